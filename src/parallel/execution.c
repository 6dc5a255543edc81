#include "parallel/execution.h"

#include "base/numbers.h"
#include "base/status.h"
#include "parallel/cores.h"
#include "parallel/node_memory.h"
#include "parallel/reduce.h"

#include <string.h>
#include <unistd.h>

enum { DEFAULT_CHECKPOINT_SECONDS = 300 };

static ibc_status check_kernel(const ibc_team *team, const char *name)
{
    if (!ibc_kernel_is_unavailable(name))
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "--kernel %s: the processor of rank %d cannot run it; leave the option out to "
                    "use %s",
                    name, team->rank, ibc_kernel_best()->name);
}

static void warn_of_threads(const ibc_team *team, int threads)
{
    static bool warned; /* a campaign would repeat it for every task */
    if (warned)
        return;
    int allowed = ibc_cores_allowed();
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    warned = true;
    if (team->forbids_threads && (threads > 1 || allowed > team->node_ranks))
        ibc_team_notice(team,
                        "warning: MPI granted only MPI_THREAD_SINGLE, so %s; start it with "
                        "MPI_Init_thread and MPI_THREAD_FUNNELED, or use a rank for each core",
                        threads > 1 ? "these threads are not safe" : "each rank uses one thread");
    else if (threads > 1 && allowed == 1 && cores > 1)
        ibc_team_notice(team,
                        "warning: %d threads were asked for, but the rank is bound to one core; "
                        "use mpirun --bind-to none or --map-by slot:PE=%d, or srun "
                        "--cpus-per-task=%d",
                        threads, threads, threads);
    else if (threads > allowed || (long)threads * team->node_ranks > cores)
        ibc_team_notice(team,
                        "warning: more threads than cores (ranks on this node: %d, threads in "
                        "each: %d, cores open to a rank: %d); use fewer ranks or --threads",
                        team->node_ranks, threads, allowed);
    else
        warned = false;
}

/* Leaves room for the libraries, and for the system's file cache. */
static int64_t default_memory_bytes(const ibc_team *team)
{
    const int64_t overhead = 64 << 20;
    int64_t share = ibc_node_memory_bytes("") / 8 * 7 / ibc_max(team->node_ranks, 1);
    return ibc_max(share - overhead, share / 4);
}

ibc_status ibc_execution_resolve(const ibc_team *team, ibc_execution *execution)
{
    if (!execution->kernel)
        execution->kernel = "auto";
    if (!execution->search)
        execution->search = "auto";
    if (execution->threads <= 0)
        execution->threads = (int)ibc_max(team->cores, 1);
    if (execution->checkpoint_seconds <= 0)
        execution->checkpoint_seconds = DEFAULT_CHECKPOINT_SECONDS;
    if (execution->memory_bytes <= 0)
        execution->memory_bytes = default_memory_bytes(team);
    execution->memory_bytes = ibc_reduce_integer(team, execution->memory_bytes, IBC_LEAST);
    warn_of_threads(team, execution->threads);
    return ibc_agree(team, check_kernel(team, execution->kernel));
}

const ibc_kernel *ibc_execution_kernel(const ibc_execution *execution)
{
    const ibc_kernel *kernel = ibc_kernel_named(execution->kernel);
    return kernel ? kernel : ibc_kernel_best();
}
