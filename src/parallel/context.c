#include "parallel/context.h"

#include "base/memory.h"
#include "base/status.h"
#include "parallel/cores.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static void pass_progress(void *user, const char *phase, double fraction_done)
{
    const ibc_context *context = user;
    if (context->progress)
        context->progress(context->progress_user, phase, fraction_done);
}

static void pass_notice(void *user, const char *text)
{
    const ibc_context *context = user;
    if (context->notice)
        context->notice(context->notice_user, text);
}

static void free_communicator(MPI_Comm *comm)
{
    if (*comm == MPI_COMM_NULL)
        return;
    int finished = 0;
    MPI_Finalized(&finished);
    if (!finished)
        MPI_Comm_free(comm);
}

/* Collective. Takes `comm`, even on failure. MPI_COMM_NULL stands for this process alone. */
static ibc_status create_on(MPI_Comm comm, ibc_context **context)
{
    ibc_team team = {.comm = comm, .size = 1, .progress = pass_progress, .notice = pass_notice};
    if (comm != MPI_COMM_NULL) {
        MPI_Comm_rank(comm, &team.rank);
        MPI_Comm_size(comm, &team.size);
    }
    ibc_context *made = ibc_allocate(1, sizeof *made);
    ibc_status status = ibc_agree(&team, made ? IBC_OK : IBC_ERROR_MEMORY);
    if (status != IBC_OK) {
        free(made);
        free_communicator(&comm);
        return status;
    }
    made->team = team;
    made->team.user = made;
    made->team.stop = &made->stop;
    *context = made;
    return IBC_OK;
}

static ibc_status check_mpi_runs(void)
{
    int started = 0;
    int finished = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    if (!started || finished)
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "MPI is not running: call MPI_Init_thread before ibc_context_create");
    return IBC_OK;
}

ibc_status ibc_context_create(MPI_Comm comm, ibc_context **context)
{
    *context = NULL;
    IBC_TRY(check_mpi_runs());
    if (comm == MPI_COMM_NULL)
        return IBC_FAIL(IBC_ERROR_USAGE, "ibc_context_create was given MPI_COMM_NULL");
    MPI_Comm own = MPI_COMM_NULL;
    /* A copy. In MPI_Comm_dup, SimGrid would charge each rank with the others' time. */
    if (MPI_Comm_split(comm, 0, 0, &own) != MPI_SUCCESS)
        return IBC_FAIL(IBC_ERROR_SYSTEM, "MPI cannot duplicate the communicator");
    /* A failed MPI call cannot be agreed on, so it must not go unnoticed. */
    MPI_Comm_set_errhandler(own, MPI_ERRORS_ARE_FATAL);
    IBC_TRY(create_on(own, context));

    ibc_team *team = &(*context)->team;
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(own, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &team->node_ranks);
    team->cores = ibc_cores_of_rank(node);
    MPI_Comm_free(&node);
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    team->forbids_threads = level < MPI_THREAD_FUNNELED;
    if (team->forbids_threads)
        team->cores = 1;
    return IBC_OK;
}

ibc_status ibc_context_create_fortran(MPI_Fint comm, ibc_context **context)
{
    *context = NULL;
    IBC_TRY(check_mpi_runs());
    return ibc_context_create(MPI_Comm_f2c(comm), context);
}

ibc_status ibc_context_create_local(ibc_context **context)
{
    *context = NULL;
    IBC_TRY(create_on(MPI_COMM_NULL, context));
    (*context)->team.node_ranks = 1;
    (*context)->team.cores = ibc_cores_of_process();
    return IBC_OK;
}

ibc_status ibc_context_split(ibc_context *parent, int group, ibc_context **context)
{
    MPI_Comm comm = MPI_COMM_NULL;
    if (parent->team.size > 1)
        MPI_Comm_split(parent->team.comm, group, parent->team.rank, &comm);
    ibc_context *child = NULL;
    ibc_status status = create_on(comm, &child);
    if (status == IBC_OK)
        status = ibc_context_set_command(child, parent->command_line);
    status = ibc_agree(&parent->team, status);
    if (status != IBC_OK) {
        ibc_context_free(child);
        *context = NULL;
        return status;
    }
    child->team.cores = parent->team.cores;
    child->team.forbids_threads = parent->team.forbids_threads;
    child->team.node_ranks = parent->team.node_ranks;
    child->team.stop = parent->team.stop;
    if (parent->team.rank == 0) {
        ibc_context_set_progress(child, parent->progress, parent->progress_user);
        ibc_context_set_notice(child, parent->notice, parent->notice_user);
    }
    *context = child;
    return IBC_OK;
}

void ibc_context_free(ibc_context *context)
{
    if (!context)
        return;
    free_communicator(&context->team.comm);
    free(context->command_line);
    free(context);
}

int ibc_context_rank(const ibc_context *context)
{
    return context->team.rank;
}

int ibc_context_size(const ibc_context *context)
{
    return context->team.size;
}

void ibc_context_set_progress(ibc_context *context, ibc_progress_callback callback, void *user)
{
    context->progress = callback;
    context->progress_user = user;
}

void ibc_context_set_notice(ibc_context *context, ibc_notice_callback callback, void *user)
{
    context->notice = callback;
    context->notice_user = user;
}

ibc_status ibc_context_set_command(ibc_context *context, const char *command_line)
{
    char *copy = command_line ? ibc_text_copy(command_line) : NULL;
    free(context->command_line);
    context->command_line = copy;
    return ibc_agree(&context->team, command_line && !copy ? IBC_ERROR_MEMORY : IBC_OK);
}

void ibc_context_request_stop(ibc_context *context)
{
    *context->team.stop = 1;
}

void ibc_context_watch_stop(const ibc_context *context)
{
    ibc_stop_watch(context ? context->team.stop : NULL);
}

const ibc_stop *ibc_context_watch_call(const ibc_context *context, const ibc_options *options)
{
    bool saves = options && ibc_options_given(options, "checkpoint");
    return ibc_stop_watch(saves ? NULL : context->team.stop);
}

void ibc_context_clear_stop(ibc_context *context)
{
    *context->team.stop = 0;
}

void ibc_context_provenance(const ibc_context *context, ibc_record *provenance)
{
    ibc_record_set_text(provenance, "version", IBC_VERSION_TEXT);
    if (context)
        ibc_record_set_text(provenance, "command", context->command_line);

    char text[256] = "";
    time_t now = time(NULL);
    struct tm utc;
    if (gmtime_r(&now, &utc) && strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &utc) > 0)
        ibc_record_set_text(provenance, "date", text);
    if (gethostname(text, sizeof text - 1) == 0)
        ibc_record_set_text(provenance, "host", text);
    ibc_record_set_integer(provenance, "ranks", context ? context->team.size : 1);
    ibc_record_set_text(provenance, "slurm_job", getenv("SLURM_JOB_ID"));
}
