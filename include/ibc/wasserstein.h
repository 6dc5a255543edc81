/* The distance between two point sets. */
#ifndef IBC_WASSERSTEIN_H
#define IBC_WASSERSTEIN_H

#include <ibc/context.h>
#include <ibc/options.h>
#include <ibc/record.h>
#include <ibc/rows.h>

/* Collective. The 1-Wasserstein distance between the rows of two files, as `ibc wasserstein` gives
 * it. `options` are that command's, the same on every rank; NULL gives the defaults. Every rank
 * gets the same result, to be released with ibc_record_free. */
IBC_API ibc_status ibc_wasserstein(ibc_context *context, const char *path_a, const char *path_b,
                                   const ibc_options *options, ibc_record **result);

/* Collective. The same for rows that may be in memory. Every rank gets a copy of all of `b`. */
IBC_API ibc_status ibc_wasserstein_rows(ibc_context *context, const ibc_rows *a, const ibc_rows *b,
                                        const ibc_options *options, ibc_record **result);

#endif
