/* The form of a report. */
#include "options/options.h"

static const ibc_option ROWS[] = {
    {.name = "format",
     .type = IBC_OPTION_CHOICE,
     .choices = "table csv json html",
     .commands = "report",
     .role = IBC_ROLE_OUTPUT,
     .help = "what to write (default: by the ending of the output file's name, else table)"},
};

IBC_OPTION_TOPIC(report, "Output", 89, ROWS);
