/* ibc report: results files as a table, CSV, JSON Lines or a web page. */
#include "cli/command.h"

#include <ibc/report.h>
#include <ibc/results.h>

#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char *format_by_ending(const char *output)
{
    static const char *const endings[][2] = {{".html", "html"},
                                             {".htm", "html"},
                                             {".csv", "csv"},
                                             {".json", "json"},
                                             {".jsonl", "json"}};
    const char *ending = output ? strrchr(output, '.') : NULL;
    for (size_t i = 0; ending && i < sizeof endings / sizeof endings[0]; i++)
        if (strcasecmp(ending, endings[i][0]) == 0)
            return endings[i][1];
    return "table";
}

static ibc_status choose_format(const ibc_options *options, ibc_report_format *format)
{
    const char *name = ibc_options_text(options, "format");
    if (!name && ibc_options_flag(options, "json"))
        name = "json";
    return ibc_report_format_from_name(
        name ? name : format_by_ending(ibc_options_text(options, "output")), format);
}

static void note_each(const ibc_record *overview, const char *key)
{
    int64_t count = 0;
    const char *const *texts = ibc_record_texts(overview, key, &count);
    for (int64_t i = 0; i < count; i++)
        cli_note("warning: %s", texts[i]);
}

/* Before anything is printed, so that a bad file gives no half report. */
static ibc_status check_files(const cli_call *call)
{
    ibc_record *overview = NULL;
    ibc_status status = ibc_results_survey(call->arguments, call->argument_count, &overview);
    if (status != IBC_OK)
        return status;
    note_each(overview, "warnings");
    note_each(overview, "missing_parts");
    ibc_record_free(overview);
    return IBC_OK;
}

static ibc_status run(const cli_call *call)
{
    const char *output = ibc_options_text(call->options, "output");
    ibc_report_format format = IBC_REPORT_TABLE;
    ibc_status status = choose_format(call->options, &format);
    if (status == IBC_OK && format == IBC_REPORT_HTML && !output && isatty(STDOUT_FILENO))
        return cli_fail(IBC_ERROR_USAGE, "a web page is not for a terminal; add -o report.html");
    if (status == IBC_OK)
        status = check_files(call);
    if (status == IBC_OK && output) {
        status = ibc_report_save(call->arguments, call->argument_count, format, output);
        if (status == IBC_OK)
            cli_note("wrote %s", output);
        return status;
    }
    for (int i = 0; i < call->argument_count && status == IBC_OK; i++)
        status = ibc_results_read(call->arguments[i], cli_print, call->printer);
    return status;
}

const cli_command cli_command_report = {
    .name = "report",
    .usage = "RESULTS.h5...",
    .summary = "show results as a table, CSV, JSON Lines or a web page",
    .description = "Shows every task and model in the results files, in the order given. CSV has "
                   "a row for each task, each point of a sweep and each model. The web page is one "
                   "file that opens offline, and each of its plots can be saved as SVG.",
    .examples = {{"see what a campaign found", "ibc report results.h5"},
                 {"make a page to look at or mail", "ibc report results.h5 -o report.html"},
                 {"tidy rows for pandas, from a job array",
                  "ibc report part-*.h5 --format csv -o all.csv"}},
    .least_arguments = 1,
    .most_arguments = CLI_ANY_NUMBER,
    .run = run,
};
