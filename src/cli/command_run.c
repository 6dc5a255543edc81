#include "cli/command.h"

#include <ibc/campaign.h>

static ibc_status run(const cli_call *call)
{
    return ibc_run(call->context, call->arguments[0], call->options, cli_print, call->printer);
}

const cli_command cli_command_run = {
    .name = "run",
    .usage = "CAMPAIGN.yaml [-o RESULTS.h5]",
    .summary = "run many tasks and sweeps in one job",
    .description =
        "Runs the tasks of a campaign: a YAML file with a list of 'tasks' and, for all of them, "
        "'defaults'. A task's keys are the long options of 'ibc measure' and 'ibc calc', and name, "
        "data, from, from-task, models, combine and sweep. Paths are relative to the campaign "
        "file. Options given here come before the defaults, but after a task's own keys.\n"
        "The whole campaign is checked first. Each data set is searched once: a large one on all "
        "ranks, small ones side by side. With -o, tasks are saved as they finish. A task that "
        "fails is recorded with its reason, the others go on, and the exit status is 1.",
    .examples = {{"the paper's figures and tables", "ibc run inputs/paper.yaml -o paper.h5"},
                 {"go on after an interruption, even within a search",
                  "mpirun ibc run campaign.yaml -o results.h5 --resume --checkpoint checkpoints"},
                 {"the first of four jobs of an array",
                  "ibc run campaign.yaml --part 0/4 -o part0.h5"}},
    .least_arguments = 1,
    .most_arguments = 1,
    .uses_mpi = true,
    .run = run,
};
