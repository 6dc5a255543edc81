/* The options about input, as a job for the import layer. */
#ifndef IBC_TASK_INPUT_JOB_H
#define IBC_TASK_INPUT_JOB_H

#include "import/import.h"
#include "task/input.h"

/* Local. The job borrows from the request. `cores` is the default number of threads. */
ibc_status ibc_input_job(const ibc_input_request *request, int cores, ibc_import_job *job);

#endif
