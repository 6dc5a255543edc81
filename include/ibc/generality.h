/* Capability and generality of models, from their scores on tasks. */
#ifndef IBC_GENERALITY_H
#define IBC_GENERALITY_H

#include <ibc/options.h>
#include <ibc/record.h>

/* Local, and needs no MPI. Reads a long or wide table of scores, as `ibc generality` does, and
 * gives `sink` one record for each model, the most capable first. `options` are that command's;
 * NULL gives the defaults. With "output" the records are also saved, after the last is given. */
IBC_API ibc_status ibc_generality(const char *scores_path, const ibc_options *options,
                                  ibc_record_sink sink, void *user);

#endif
