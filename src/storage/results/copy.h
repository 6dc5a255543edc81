/* Copying a result's bulk arrays, such as its neighbours, from one results file to another. */
#ifndef IBC_STORAGE_RESULTS_COPY_H
#define IBC_STORAGE_RESULTS_COPY_H

#include "storage/results/file.h"

/* Local. Puts `record` in `file`, in place of any of its name, with the arrays that the result
 * `name` has in `from`. If these are damaged the status is IBC_ERROR_INPUT and `file` is as it was.
 */
ibc_status ibc_results_file_put_with_arrays(ibc_results_file *file, const ibc_record *record,
                                            const ibc_results_file *from,
                                            ibc_results_section section, const char *name);

#endif
