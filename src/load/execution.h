/* From options to the way in which a search is run. */
#ifndef IBC_LOAD_EXECUTION_H
#define IBC_LOAD_EXECUTION_H

#include "parallel/execution.h"

#include <ibc/options.h>

/* Local. The texts are borrowed from `options`. */
void ibc_execution_from_options(const ibc_options *options, ibc_execution *execution);

#endif
