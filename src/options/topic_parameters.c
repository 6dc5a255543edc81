/* What would be measured, where it is given instead. */
#include "options/options.h"

#define PARAMETER .commands = "calc", .lists = "calc", .role = IBC_ROLE_FORMULA

static const ibc_option ROWS[] = {
    {PARAMETER, .name = "rows", .type = IBC_OPTION_REAL, .value = "N", .range = "[1,inf)",
     .help = "the training points; for few-shot, the training tasks"},
    {PARAMETER, .name = "dimension", .type = IBC_OPTION_REAL, .range = "(0,1e9]",
     .help = "the intrinsic dimension, which is rounded as a measured one is"},
    {PARAMETER, .name = "radius", .type = IBC_OPTION_REAL, .range = "(0,inf)",
     .help = "the largest norm of a point; not for control"},
    {PARAMETER, .name = "margin", .type = IBC_OPTION_REAL, .range = "(0,inf)",
     .help = "the least distance between classes, or the resolution (default for control: 0.001)"},
    {PARAMETER, .name = "classes", .type = IBC_OPTION_INTEGER, .range = "[2,inf)",
     .help = "classification: the number of classes"},
    {PARAMETER, .name = "group-dimension", .type = IBC_OPTION_REAL, .range = "(0,1e9]",
     .help = "few-shot: the intrinsic dimension within one group"},
};

IBC_OPTION_TOPIC(parameters, "The task", 45, ROWS);
