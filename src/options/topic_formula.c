/* The step from a measurement to bits. */
#include "options/options.h"

#define FORMULA .commands = "measure calc run", .lists = "calc", .role = IBC_ROLE_FORMULA

static const ibc_option ROWS[] = {
    {FORMULA, .name = "error", .type = IBC_OPTION_REAL, .range = "(0,inf)",
     .help = "the target test error, as a fraction (default: 0.01; for control 0.001)"},
    {FORMULA, .name = "train-error", .type = IBC_OPTION_REAL, .range = "[0,inf)",
     .help = "the error left on the training rows, which is taken off the target (default: 0)"},
    {FORMULA, .name = "convention", .type = IBC_OPTION_CHOICE, .choices = "paper equation script",
     .fallback = "paper",
     .help = "follow the paper's tables, its equation 9 or its authors' script"},
    {FORMULA, .name = "wasserstein", .type = IBC_OPTION_REAL, .range = "(0,inf)",
     .help = "a known distance from training to test data, in place of the approximation"},
    {FORMULA, .name = "ways", .type = IBC_OPTION_INTEGER, .range = "[2,1e6]", .fallback = "20",
     .help = "few-shot: the classes to tell apart"},
    {FORMULA, .name = "shots", .type = IBC_OPTION_INTEGER, .range = "[1,1e6]", .fallback = "1",
     .help = "few-shot: the examples of each class"},
    {FORMULA, .name = "observations", .type = IBC_OPTION_INTEGER, .range = "[1,1e6]",
     .fallback = "1", .help = "control: the observations needed to choose an action"},
    {FORMULA, .name = "outputs", .type = IBC_OPTION_INTEGER, .range = "[1,inf)",
     .help = "control and general: the dimension of the action or output"},
    {FORMULA, .name = "manifolds", .type = IBC_OPTION_INTEGER, .range = "[1,inf)", .fallback = "1",
     .help = "general: the separate manifolds on which the inputs lie"},
    {FORMULA, .name = "bound", .type = IBC_OPTION_REAL, .range = "(0,inf)",
     .help = "general: the largest norm of an output (default: measured, else 1)"},
};

IBC_OPTION_TOPIC(formula, "Difficulty", 50, ROWS);
