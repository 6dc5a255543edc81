/* The program: parse the command line, start MPI if the command needs it, run, and report. */
#include "cli/launch.h"
#include "cli/program.h"

#include <errno.h>
#include <fcntl.h>
#include <ibc/library.h>
#include <ibc/world.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_STOPPED = 75 };

static int exit_status(ibc_status status)
{
    switch (status) {
    case IBC_OK:
        return EXIT_DONE;
    case IBC_ERROR_USAGE:
        return EXIT_USAGE;
    case IBC_STOPPED:
        return EXIT_STOPPED;
    default:
        return EXIT_FAILED;
    }
}

/* If a standard stream is closed, a file opened later would take its number, and its text. */
static void reserve_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return;
}

static ibc_status finish_output(ibc_status status)
{
    bool written = fflush(stdout) == 0 && !ferror(stdout);
    if (status == IBC_OK && !written)
        return cli_fail(IBC_ERROR_SYSTEM, "cannot write to standard output: %s", strerror(errno));
    return status;
}

static void report_failure(ibc_status status, const cli_command *command)
{
    if (status == IBC_OK)
        return;
    cli_say(cli_message());
    if (status == IBC_ERROR_USAGE)
        fprintf(stderr, "See 'ibc %s%s--help'.\n", command ? command->name : "",
                command ? " " : "");
}

static ibc_status run_on_ranks(cli_request *request, ibc_context *context)
{
    ibc_status status = ibc_context_set_command(context, request->line);
    if (status != IBC_OK)
        return status;
    ibc_context_set_progress(context, cli_progress, NULL);
    ibc_context_set_notice(context, cli_notice, NULL);
    cli_signal_context(context);
    request->call.context = context;
    status = cli_run(request, ibc_context_rank(context) == 0);
    cli_signal_context(NULL);
    return finish_output(status);
}

static ibc_status refuse_unjoined_tasks(int joined_ranks)
{
    long tasks = cli_unjoined_tasks(joined_ranks);
    if (tasks == 0)
        return IBC_OK;
    return cli_fail(IBC_ERROR_USAGE,
                    "srun started %ld tasks that MPI does not join, so each would do the whole job "
                    "alone; use srun --mpi=pmix (srun --mpi=list shows the choices) or mpirun",
                    tasks);
}

static ibc_status start_world(ibc_context **world)
{
    ibc_status status = cli_is_launched() ? IBC_OK : refuse_unjoined_tasks(1);
    cli_choose_quick_start();
    if (status == IBC_OK)
        status = ibc_world_start(world);
    if (status != IBC_OK)
        return status;
    status = refuse_unjoined_tasks(ibc_context_size(*world));
    if (status != IBC_OK)
        ibc_world_finish(*world);
    return status;
}

static ibc_status run_with_mpi(cli_request *request, ibc_status parsed)
{
    ibc_context *world = NULL;
    ibc_status status = start_world(&world);
    if (status != IBC_OK) {
        if (status != IBC_ERROR_USAGE || cli_is_first_task())
            cli_say(cli_message());
        return status;
    }
    /* A launcher's terminal would get long lines in pieces, which Open MPI 5 can lose. */
    static char output_buffer[1 << 16];
    setvbuf(stdout, output_buffer, _IOFBF, sizeof output_buffer);
    /* Ranks parse the same words, but one alone may have run out of memory. */
    status = ibc_world_agree(world, parsed);
    if (status == IBC_OK)
        status = run_on_ranks(request, world);
    else if (parsed == IBC_OK)
        cli_fail(status, "another rank could not read its command line");
    if (ibc_context_rank(world) == 0)
        report_failure(status, request->command);
    /* A launcher ends the job when one rank fails, so none may leave before rank 0 has spoken. */
    status = ibc_world_agree(world, status);
    ibc_world_finish(world);
    return status;
}

static ibc_status run_without_mpi(cli_request *request)
{
    if (request->action == CLI_RUN && request->command)
        return cli_run(request, true);
    switch (request->action) {
    case CLI_VERSION:
        printf("ibc %s\n", ibc_version());
        return IBC_OK;
    case CLI_MANUAL:
        return cli_manual();
    case CLI_COMPLETION:
        return cli_completion();
    default:
        return cli_help(request->command);
    }
}

/* Whether stopping on a signal would keep any work: a campaign also saves to its results file. */
static bool can_stop(const cli_request *request)
{
    const ibc_options *options = request->call.options;
    return ibc_options_given(options, "checkpoint") ||
           (ibc_options_given(options, "output") && strcmp(request->command->name, "run") == 0);
}

int main(int argc, char **argv)
{
    ibc_take_over_blas();
    reserve_standard_streams();
    cli_request request;
    ibc_status status = cli_parse(argc, argv, &request);
    cli_handle_signals(status == IBC_OK && can_stop(&request));
    bool needs_mpi = request.action == CLI_RUN && request.command && request.command->uses_mpi;
    if (needs_mpi && (status == IBC_OK || cli_is_launched())) {
        status = run_with_mpi(&request, status);
    } else if (cli_is_spare_rank()) {
        status = IBC_OK; /* rank 0 does the work, and its status is the job's */
    } else {
        if (status == IBC_OK)
            status = finish_output(run_without_mpi(&request));
        report_failure(status, request.command);
    }
    cli_request_free(&request);
    /* HDF5 crashes at exit if it could not close a file, as on a full disk. */
    if (status == IBC_ERROR_SYSTEM)
        _exit(EXIT_FAILED);
    return exit_status(status);
}
