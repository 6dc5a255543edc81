/* The points that `generate` makes. */
#include "options/options.h"

#define COUNT .type = IBC_OPTION_INTEGER, .commands = "generate", .role = IBC_ROLE_POINTS

static const ibc_option ROWS[] = {
    {COUNT, .name = "rows", .fallback = "10000", .range = "[1,1e12]", .help = "how many points"},
    {COUNT, .name = "dimension", .fallback = "8", .range = "[1,16777215]",
     .help = "the shape's intrinsic dimension"},
    {COUNT, .name = "features", .range = "[1,16777216]",
     .help = "the dimension of the space around it (default: the least that holds it)"},
    {COUNT, .name = "classes", .fallback = "2", .range = "[1,1048576]",
     .help = "how many classes, each an equal region of the shape"},
    {COUNT, .name = "groups", .range = "[1,1048576]",
     .help = "deal the classes into this many groups, for few-shot tasks"},
    {COUNT, .name = "seed", .fallback = "0", .range = "[0,inf)", .help = "the random seed"},
    {.name = "element",
     .type = IBC_OPTION_CHOICE,
     .choices = "float32 uint8",
     .fallback = "float32",
     .commands = "generate",
     .role = IBC_ROLE_POINTS,
     .help = "the type of the features"},
};

IBC_OPTION_TOPIC(generate, "Points", 10, ROWS);
