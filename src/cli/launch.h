/* How this process was started. None of these needs MPI. */
#ifndef IBC_CLI_LAUNCH_H
#define IBC_CLI_LAUNCH_H

#include <stdbool.h>

/* Whether it is a rank of an MPI launcher. */
bool cli_is_launched(void);

/* Whether a launcher started this very process as a rank other than 0. */
bool cli_is_spare_rank(void);

/* Whether standard error ends at a terminal, through mpirun if need be. */
bool cli_error_is_terminal(void);

/* The number of tasks that srun started, if they are several and MPI joins only one; else 0. */
long cli_unjoined_tasks(int joined_ranks);
bool cli_is_first_task(void);

/* Sets the variables that make Open MPI start quickly, where the user has not chosen otherwise. */
void cli_choose_quick_start(void);

#endif
