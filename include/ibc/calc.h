/* Difficulty from a task's parameters, with no data and no MPI. */
#ifndef IBC_CALC_H
#define IBC_CALC_H

#include <ibc/options.h>

/* Local. `kind` is "classification", "few-shot", "control" or "general", and `options` are those of
 * the command "calc". Options that hold a list or range form a grid. All of it is checked first;
 * then `sink` gets a record for each point, in constant memory. Of two options, the later in the
 * command's help changes faster. */
IBC_API ibc_status ibc_calc(const char *kind, const ibc_options *options, ibc_record_sink sink,
                            void *user);

#endif
