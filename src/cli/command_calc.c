#include "cli/command.h"

#include <ibc/calc.h>

static ibc_status run(const cli_call *call)
{
    return ibc_calc(call->arguments[0], call->options, cli_print, call->printer);
}

const cli_command cli_command_calc = {
    .name = "calc",
    .usage = "KIND",
    .summary = "give a task's difficulty from its parameters",
    .description =
        "Gives the difficulty of a task from its parameters, with no data. Every KIND needs --rows "
        "and --dimension, and besides:\n"
        "classification: --radius, --margin and --classes\n"
        "few-shot: --radius, --margin and --group-dimension\n"
        "control: --outputs\n"
        "general: --radius, --margin and --outputs\n"
        "Any number may be a list (0.1,0.01) or a range (48:99, 0.1:0.5:0.1 or 1e2:1e19:x10), and "
        "--convention a list. Several of them form a grid.",
    .words = "classification few-shot control general",
    .examples = {{"MNIST, as in the paper",
                  "ibc calc classification --rows 60000 --dimension 14 --radius "
                  "17.179 --margin 2.3987 --classes 10 --error 0.001"},
                 {"noisy Cartpole, with 1 to 5 observations",
                  "ibc calc control --rows 10000 --dimension 2 --outputs 1 --observations 1:5"},
                 {"a grid, for pandas",
                  "ibc calc general --rows 1e2:1e6:x10 --dimension 5:10 --radius 1 "
                  "--margin 0.01 --outputs 3 --format csv"}},
    .least_arguments = 1,
    .most_arguments = 1,
    .streams = true,
    .run = run,
};
