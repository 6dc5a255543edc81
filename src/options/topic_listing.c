/* The form in which many results are printed. */
#include "options/options.h"

static const ibc_option ROWS[] = {
    {.name = "format",
     .type = IBC_OPTION_CHOICE,
     .choices = "table csv json latex markdown",
     .commands = "calc run",
     .role = IBC_ROLE_OUTPUT,
     .help = "what to print (default: table)"},
};

IBC_OPTION_TOPIC(listing, "Output", 89, ROWS);
