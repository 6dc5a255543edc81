/* The options about input, as a job for the import layer. */
#ifndef IBC_MEASURE_INPUT_JOB_H
#define IBC_MEASURE_INPUT_JOB_H

#include "input/import.h"
#include "measure/input.h"

/* Local. The job borrows from the request. `cores` is the default number of threads. */
ibc_status ibc_input_job(const ibc_input_request *request, int cores, ibc_import_job *job);

#endif
