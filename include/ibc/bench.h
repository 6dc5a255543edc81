/* This machine's speed. */
#ifndef IBC_BENCH_H
#define IBC_BENCH_H

#include <ibc/context.h>
#include <ibc/options.h>

/* Collective. Times each kernel's instruction alone, then a full search of random bytes with it.
 * `options` are those of "bench". The result's table `kernels` has a row for each kernel, and its
 * rates are in billions of multiply-adds a second, on all ranks and threads together. */
IBC_API ibc_status ibc_bench(ibc_context *context, const ibc_options *options, ibc_record **result);

#endif
