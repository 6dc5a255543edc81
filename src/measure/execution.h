/* From options to the way in which a search is run. */
#ifndef IBC_MEASURE_EXECUTION_H
#define IBC_MEASURE_EXECUTION_H

#include "dataset/points.h"

#include <ibc/options.h>

/* Local. The texts are borrowed from `options`. */
void ibc_execution_from_options(const ibc_options *options, ibc_execution *execution);

#endif
