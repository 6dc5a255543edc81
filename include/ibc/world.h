/* For a program that leaves MPI to this library, as the `ibc` program does. */
#ifndef IBC_WORLD_H
#define IBC_WORLD_H

#include <ibc/context.h>
#include <stdbool.h>
#include <stdint.h>

/* Local. Whether MPI may be able to join the tasks of a plain `srun`, through Slurm's first PMI,
 * which leaves no sign in the environment. If not, starting it there would abort the program. */
IBC_API bool ibc_world_may_use_slurm_pmi(void);

/* Collective. Starts MPI, which a process can do only once, and makes a context of all the ranks
 * that were launched. On failure MPI is not running. */
IBC_API ibc_status ibc_world_start(ibc_context **world);

/* Collective. Whether every rank gives the same number. */
IBC_API bool ibc_world_is_unanimous(const ibc_context *world, int64_t number);

/* Collective. The status of the lowest rank that failed, or IBC_OK. No rank returns before all have
 * called. */
IBC_API ibc_status ibc_world_agree(const ibc_context *world, ibc_status status);

/* Collective. Frees the context and ends MPI. */
IBC_API void ibc_world_finish(ibc_context *world);

#endif
