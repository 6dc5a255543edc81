/* The search that `bench` times. */
#include "options/options.h"

#define COUNT .type = IBC_OPTION_INTEGER, .commands = "bench", .role = IBC_ROLE_POINTS

static const ibc_option ROWS[] = {
    {COUNT, .name = "rows", .fallback = "30000", .range = "[16,1e9]", .help = "rows to search"},
    {COUNT, .name = "features", .fallback = "784", .range = "[8,1e7]", .help = "bytes in a row"},
    {COUNT, .name = "repeats", .fallback = "3", .range = "[1,100]", .help = "runs of each kernel"},
};

IBC_OPTION_TOPIC(bench, "Benchmark", 10, ROWS);
