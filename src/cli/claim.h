/* Tasks of one Slurm step that MPI does not join may be a task farm, or may all be running the same
 * command by mistake. To tell which, each claims its command with a hidden link in its folder. */
#ifndef IBC_CLI_CLAIM_H
#define IBC_CLI_CLAIM_H

#include <stdbool.h>

typedef enum {
    CLI_CLAIM_GRANTED,
    CLI_CLAIM_REFUSED,
    CLI_CLAIM_REFUSED_FIRST /* one task gets this, and should say so for all */
} cli_claim_outcome;

/* With `all_start_now`, it waits for a moment and is refused too if another task makes the same
 * claim. */
cli_claim_outcome cli_claim(const char *command_line, bool all_start_now);

/* Safe in a signal handler, and where there is no claim. */
void cli_claim_release(void);

#endif
