/* Which of the rows are measured. */
#include "options/options.h"

#define CHOOSING .commands = "measure", .role = IBC_ROLE_POINTS

static const ibc_option ROWS[] = {
    {CHOOSING, .name = "keep-classes", .type = IBC_OPTION_TEXT, .value = "A,B", .repeatable = true,
     .help = "measure only the rows of these classes, by name"},
    {CHOOSING, .name = "keep-rows", .type = IBC_OPTION_PATH,
     .help = "measure only the rows that this file lists: numbers from 0 or names, one a line, or "
             "a table with a column row or name"},
    {CHOOSING, .name = "drop-rows", .type = IBC_OPTION_PATH,
     .help = "leave out the rows that this file lists in the same way"},
    {CHOOSING, .name = "sample", .type = IBC_OPTION_INTEGER, .range = "[1,inf)",
     .help = "measure this many of the remaining rows, drawn at random with each class keeping its "
             "share"},
    {CHOOSING, .name = "replicates", .type = IBC_OPTION_INTEGER, .value = "R", .range = "[1,10000]",
     .help = "with --sample, measure this many samples and give their spread"},
};

IBC_OPTION_TOPIC(rows, "Choosing rows", 35, ROWS);
