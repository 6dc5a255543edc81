#include <ibc/world.h>

#include "base/status.h"
#include "parallel/context.h"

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

ibc_status ibc_world_agree(const ibc_context *world, ibc_status status)
{
    return ibc_agree_on(&world->team, status);
}

void ibc_world_finish(ibc_context *world)
{
    ibc_context_free(world);
    MPI_Finalize();
}
