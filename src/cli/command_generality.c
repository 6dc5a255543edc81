#include "cli/command.h"

#include <ibc/generality.h>

static ibc_status run(const cli_call *call)
{
    return ibc_generality(call->arguments[0], call->options, cli_print, call->printer);
}

const cli_command cli_command_generality = {
    .name = "generality",
    .usage = "SCORES.csv",
    .summary = "give models' capability and generality from their scores",
    .description =
        "Draws each model's curve of score against task difficulty. Capability is the area under "
        "it, and generality says how sharply it falls.\n"
        "A long table has the columns model, task and score, and may have difficulty, weight and "
        "samples. A wide table has a row for each model and a column for each task. Scores lie in "
        "[0, 1], unless they or their column are marked with %.",
    .examples = {{"a table that has a difficulty column", "ibc generality scores.csv"},
                 {"a leaderboard, with difficulties from a campaign",
                  "ibc generality leaderboard.csv --percent --difficulty results.h5"},
                 {"score a fixed benchmark beside the whole, and save for `ibc report`",
                  "ibc generality scores.csv --subset mnist,svhn -o results.h5"}},
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
