/* The Wasserstein distance. */
#include "options/options.h"

static const ibc_option ROWS[] = {
    {.name = "transport-pairs",
     .type = IBC_OPTION_INTEGER,
     .fallback = "16000000",
     .range = "[1,1e10]",
     .commands = "measure wasserstein",
     .role = IBC_ROLE_MEASUREMENT,
     .help = "the Wasserstein distance is exact up to this many pairs of rows, at 8 bytes each, "
             "and is taken on samples beyond"},
    {.name = "seed",
     .type = IBC_OPTION_INTEGER,
     .fallback = "0",
     .range = "[0,inf)",
     .commands = "wasserstein",
     .role = IBC_ROLE_MEASUREMENT,
     .help = "the seed of the samples"},
};

IBC_OPTION_TOPIC(transport, "Transport", 45, ROWS);
