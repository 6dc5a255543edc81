/* All that a running command writes: results, notes, progress and its failure. */
#include "cli/program.h"
#include "cli/progress.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static bool talks;
static cli_meter meter;
static char own_message[CLI_MESSAGE_BYTES];

/* 0 where a bar cannot be drawn. */
static int terminal_columns(void)
{
    const char *terminal = getenv("TERM");
    if (!cli_error_is_terminal() || (terminal && strcmp(terminal, "dumb") == 0))
        return 0;
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void cli_set_talkative(bool talkative)
{
    talks = talkative;
    cli_meter_clear(&meter);
    meter = (cli_meter){.file = stderr, .columns = talkative ? terminal_columns() : 0};
}

void cli_progress(void *user, const char *phase, double fraction_done)
{
    (void)user;
    struct timespec now;
    if (talks && clock_gettime(CLOCK_MONOTONIC, &now) == 0)
        cli_meter_update(&meter, phase, fraction_done,
                         (double)now.tv_sec + 1e-9 * (double)now.tv_nsec);
}

void cli_say(const char *text)
{
    cli_meter_clear(&meter);
    fprintf(stderr, "ibc: %s\n", text);
}

void cli_notice(void *user, const char *text)
{
    (void)user;
    if (talks)
        cli_say(text);
}

void cli_note(const char *format, ...)
{
    char text[CLI_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cli_notice(NULL, text);
}

ibc_status cli_fail(ibc_status status, const char *format, ...)
{
    char text[CLI_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(own_message, text, strlen(text) + 1);
    return status;
}

const char *cli_message(void)
{
    return own_message[0] ? own_message : ibc_error_message();
}

static ibc_status open_report(cli_printer *printer)
{
    const char *name = ibc_options_text(printer->options, "format");
    ibc_report_format format = IBC_REPORT_TABLE;
    ibc_status status = name ? ibc_report_format_from_name(name, &format) : IBC_OK;
    if (ibc_options_flag(printer->options, "json"))
        format = IBC_REPORT_JSON;
    if (status == IBC_OK)
        status = ibc_report_open(stdout, format, &printer->report);
    if (status != IBC_OK)
        return status;
    ibc_report_set_streaming(printer->report, printer->streams);
    ibc_report_set_timing(printer->report, ibc_options_flag(printer->options, "timing"));
    return IBC_OK;
}

ibc_status cli_print(void *printer, const ibc_record *record)
{
    cli_printer *out = printer;
    if (out->silent)
        return IBC_OK;
    cli_meter_clear(&meter);
    ibc_status status = out->report ? IBC_OK : open_report(out);
    return status == IBC_OK ? ibc_report_add(out->report, record) : status;
}

ibc_status cli_printer_close(cli_printer *printer)
{
    cli_meter_clear(&meter);
    ibc_report *report = printer->report;
    printer->report = NULL;
    return ibc_report_close(report);
}
