/* From results files to a report file. */
#include <ibc/report.h>

#include "base/status.h"
#include "storage/atomic.h"
#include "storage/results/results.h"

#include <errno.h>
#include <string.h>

static ibc_status write_report(const char *const *paths, int64_t path_count,
                               ibc_report_format format, FILE *file)
{
    ibc_report *report;
    IBC_TRY(ibc_report_open(file, format, &report));
    for (int64_t i = 0; i < path_count; i++) {
        ibc_status status = ibc_results_read(paths[i], ibc_report_add, report);
        if (status != IBC_OK) {
            ibc_report_discard(report);
            return status;
        }
    }
    return ibc_report_close(report);
}

static ibc_status cannot_write(const char *output, int error)
{
    return IBC_FAIL(IBC_ERROR_SYSTEM, "cannot write %s: %s; the file is as it was", output,
                    strerror(error));
}

static ibc_status write_partial(const char *const *paths, int64_t path_count,
                                ibc_report_format format, const char *partial, const char *output)
{
    FILE *file = fopen(partial, "we");
    if (!file)
        return cannot_write(output, errno);
    ibc_status status = write_report(paths, path_count, format, file);
    if (ferror(file))
        status = IBC_FAIL(IBC_ERROR_SYSTEM, "%s: %s; the file is as it was", output,
                          ibc_error_message());
    if (fclose(file) != 0 && status == IBC_OK)
        status = cannot_write(output, errno);
    return status;
}

ibc_status ibc_report_save(const char *const *results_paths, int64_t path_count,
                           ibc_report_format format, const char *output)
{
    IBC_TRY(ibc_output_check(output, results_paths, path_count));
    if (ibc_results_recognize(output))
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s is a results file, and a report would replace it; give -o another "
                        "name, or use ibc merge to join results",
                        output);
    ibc_atomic file = {0};
    ibc_status status = ibc_atomic_begin(output, &file);
    if (status == IBC_OK)
        status = write_partial(results_paths, path_count, format, file.partial, output);
    return ibc_atomic_end(&file, status);
}
