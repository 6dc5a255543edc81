#include <ibc/world.h>

#include "base/status.h"
#include "parallel/context.h"
#include "parallel/reduce.h"

bool ibc_world_may_use_slurm_pmi(void)
{
#ifdef OPEN_MPI
    /* It has this setting only if it was built with that component. */
    int provided = 0;
    int index = 0;
    return MPI_T_init_thread(MPI_THREAD_FUNNELED, &provided) == MPI_SUCCESS &&
           MPI_T_cvar_get_index("pmix_s1_priority", &index) == MPI_SUCCESS;
#else
    return true;
#endif
}

ibc_status ibc_world_start(ibc_context **world)
{
    *world = NULL;
    int started = 0;
    int provided = 0;
    MPI_Initialized(&started);
    if (started)
        return IBC_FAIL(IBC_ERROR_USAGE, "MPI has been started already: use ibc_context_create");
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS)
        return IBC_FAIL(IBC_ERROR_SYSTEM, "MPI cannot start");
    ibc_status status = ibc_context_create(MPI_COMM_WORLD, world);
    if (status != IBC_OK)
        MPI_Finalize();
    return status;
}

bool ibc_world_is_unanimous(const ibc_context *world, int64_t number)
{
    int64_t bounds[] = {number, ~number};
    ibc_reduce_integers(&world->team, bounds, 2, IBC_GREATEST);
    return bounds[0] == ~bounds[1];
}

ibc_status ibc_world_agree(const ibc_context *world, ibc_status status)
{
    return ibc_agree_on(&world->team, status);
}

void ibc_world_finish(ibc_context *world)
{
    ibc_context_free(world);
    MPI_Finalize();
}
