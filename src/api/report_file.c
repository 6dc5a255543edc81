/* From results files to a report file. */
#include <ibc/report.h>

#include "base/status.h"
#include "storage/atomic.h"
#include "storage/results/results.h"

#include <errno.h>
#include <string.h>

typedef struct {
    const char *const *paths;
    int64_t path_count;
    ibc_report_format format;
    const char *columns; /* this and `sort` may be NULL */
    const char *sort;
} request;

static ibc_status add_files(const request *asked, ibc_report *report)
{
    IBC_TRY(ibc_report_set_columns(report, asked->columns, asked->sort));
    bool named = asked->path_count > 1 || (asked->columns && strstr(asked->columns, "file"));
    for (int64_t i = 0; i < asked->path_count; i++) {
        if (named)
            IBC_TRY(ibc_report_set_file(report, asked->paths[i]));
        IBC_TRY(ibc_results_read(asked->paths[i], ibc_report_add, report));
    }
    return IBC_OK;
}

static ibc_status write_report(const request *asked, FILE *file)
{
    ibc_report *report;
    IBC_TRY(ibc_report_open(file, asked->format, &report));
    ibc_status status = add_files(asked, report);
    if (status == IBC_OK)
        return ibc_report_close(report);
    ibc_report_discard(report);
    return status;
}

static ibc_status cannot_write(const char *output, int error)
{
    return IBC_FAIL(IBC_ERROR_SYSTEM, "cannot write %s: %s; the file is as it was", output,
                    strerror(error));
}

static ibc_status write_partial(const request *asked, const char *partial, const char *output)
{
    FILE *file = fopen(partial, "we");
    if (!file)
        return cannot_write(output, errno);
    ibc_status status = write_report(asked, file);
    if (ferror(file))
        status = IBC_FAIL(IBC_ERROR_SYSTEM, "%s: %s; the file is as it was", output,
                          ibc_error_message());
    if (fclose(file) != 0 && status == IBC_OK)
        status = cannot_write(output, errno);
    return status;
}

static ibc_status save(const request *asked, const char *output)
{
    IBC_TRY(ibc_output_check(output, asked->paths, asked->path_count));
    if (ibc_results_recognize(output))
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s is a results file, and a report would replace it; give -o another "
                        "name, or use ibc merge to join results",
                        output);
    ibc_atomic file = {0};
    ibc_status status = ibc_atomic_begin(output, &file);
    if (status == IBC_OK)
        status = write_partial(asked, file.partial, output);
    return ibc_atomic_end(&file, status);
}

ibc_status ibc_report_save(const char *const *results_paths, int64_t path_count,
                           ibc_report_format format, const char *output)
{
    return save(&(request){.paths = results_paths, .path_count = path_count, .format = format},
                output);
}

ibc_status ibc_report_results(const char *const *results_paths, int64_t path_count,
                              ibc_report_format format, const ibc_options *options, FILE *file)
{
    request asked = {results_paths, path_count, format, ibc_options_text(options, "columns"),
                     ibc_options_text(options, "sort")};
    const char *output = ibc_options_text(options, "output");
    return output ? save(&asked, output) : write_report(&asked, file);
}
