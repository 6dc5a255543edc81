/* What the ending of an output's name promises. */
#ifndef IBC_CLI_ENDINGS_H
#define IBC_CLI_ENDINGS_H

#include <stdbool.h>

/* The name of the report format that a path asks for, or "table". Accepts NULL. */
const char *cli_report_format_of(const char *path);

/* Whether the ending promises something other than `format`, a report's or "hdf5". */
bool cli_ending_misleads(const char *path, const char *format);

#endif
