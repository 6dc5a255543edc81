/* Ranks: 1 3 */
#include "base/numbers.h"
#include "parallel/context.h"
#include "parallel/cores.h"

#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

static ibc_context *create_world(void)
{
    ibc_context *context = NULL;
    assert_int_equal(ibc_context_create(MPI_COMM_WORLD, &context), IBC_OK);
    return context;
}

static int cores_with(const char *variable, const char *value)
{
    unsetenv("OMP_NUM_THREADS");
    unsetenv("SLURM_CPUS_PER_TASK");
    if (variable)
        setenv(variable, value, 1);
    ibc_context *context = create_world();
    int cores = context->team.cores;
    ibc_context_free(context);
    return cores;
}

static void ranks_share_the_cores_they_have_in_common(void **state)
{
    (void)state;
    int size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    cpu_set_t mask;
    assert_int_equal(sched_getaffinity(0, sizeof mask, &mask), 0);
    int64_t usable = CPU_COUNT(&mask);
    int quota = ibc_cores_in_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    usable = quota > 0 ? ibc_min(usable, quota) : usable;
    assert_int_equal(cores_with(NULL, NULL), ibc_max(usable / size, 1));
    assert_int_equal(cores_with("SLURM_CPUS_PER_TASK", "1"), 1);
    assert_int_equal(cores_with("SLURM_CPUS_PER_TASK", "4000"), ibc_max(usable / size, 1));
    assert_int_equal(cores_with("OMP_NUM_THREADS", "300,2"), 300);

    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(cores_with(NULL, NULL), 1);
    assert_int_equal(sched_setaffinity(0, sizeof mask, &mask), 0);
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void the_tightest_quota_above_a_control_group_counts(void **state)
{
    (void)state;
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank != 0)
        return;
    const char *const FOLDERS[] = {"groups", "groups/job", "groups/job/step", "groups/cpu,cpuacct"};
    for (int i = 0; i < IBC_COUNT_OF(FOLDERS); i++)
        mkdir(FOLDERS[i], 0777);
    write_file("groups/cpu.max", "800000 100000\n");
    write_file("groups/job/cpu.max", "250000 100000\n");
    write_file("groups/job/step/cpu.max", "max 100000\n");
    write_file("groups/cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
    write_file("groups/cpu,cpuacct/cpu.cfs_period_us", "50000\n");
    write_file("membership", "0::/job/step\n");
    assert_int_equal(ibc_cores_in_quota("membership", "groups"), 3);
    write_file("membership", "5:memory:/job\n4:cpu,cpuacct:/outside/the/container\n");
    assert_int_equal(ibc_cores_in_quota("membership", "groups"), 4);
    assert_int_equal(ibc_cores_in_quota("membership", "absent"), 0);
}

static void count_notice(void *count, const char *text)
{
    *(int *)count += strcmp(text, "hello") == 0;
}

static void groups_share_the_stop_request_and_one_speaks(void **state)
{
    (void)state;
    ibc_context *world = create_world();
    int rank = ibc_context_rank(world);
    int size = ibc_context_size(world);
    int notices = 0;
    ibc_context_set_notice(world, count_notice, &notices);
    assert_int_equal(ibc_context_set_command(world, "ibc run c.yaml"), IBC_OK);
    ibc_context *group = NULL;
    assert_int_equal(ibc_context_split(world, rank % 2, &group), IBC_OK);
    assert_int_equal(ibc_context_rank(group), rank / 2);
    assert_int_equal(ibc_context_size(group), (size + 1 - rank % 2) / 2);
    assert_int_equal(group->team.node_ranks, size);

    ibc_team_notice(&group->team, "hello");
    assert_int_equal(notices, rank == 0);
    assert_false(*group->team.stop);
    ibc_context_request_stop(world);
    assert_true(*group->team.stop);

    ibc_record *provenance = ibc_record_create();
    ibc_context_provenance(group, provenance);
    assert_string_equal(ibc_record_text(provenance, "command"), "ibc run c.yaml");
    assert_int_equal(ibc_record_integer(provenance, "ranks", 0), ibc_context_size(group));
    ibc_record_free(provenance);
    ibc_context_free(group);
    ibc_context_free(world);
}

static void the_callers_communicator_may_be_freed(void **state)
{
    (void)state;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    ibc_context *context = NULL;
    assert_int_equal(ibc_context_create(comm, &context), IBC_OK);
    MPI_Comm_free(&comm);
    assert_int_equal(ibc_context_set_command(context, "a collective call"), IBC_OK);
    ibc_context_free(context);
    assert_int_equal(ibc_context_create(comm, &context), IBC_ERROR_USAGE);
}

static void a_local_context_stops_until_it_is_cleared(void **state)
{
    (void)state;
    ibc_context *context = NULL;
    ibc_context *group = NULL;
    assert_int_equal(ibc_context_create_local(&context), IBC_OK);
    assert_int_equal(ibc_context_split(context, 0, &group), IBC_OK);
    assert_int_equal(ibc_context_size(group), 1);
    assert_int_equal(group->team.cores, ibc_cores_of_process());

    ibc_context_request_stop(context);
    assert_int_equal(ibc_check_stop(), IBC_OK);
    ibc_context_watch_stop(group);
    assert_int_equal(ibc_check_stop(), IBC_STOPPED);
    ibc_context_clear_stop(context);
    assert_int_equal(ibc_check_stop(), IBC_OK);
    ibc_context_watch_stop(NULL);
    ibc_context_free(group);
    ibc_context_free(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_share_the_cores_they_have_in_common),
        cmocka_unit_test(the_tightest_quota_above_a_control_group_counts),
        cmocka_unit_test(groups_share_the_stop_request_and_one_speaks),
        cmocka_unit_test(the_callers_communicator_may_be_freed),
    };
    const struct CMUnitTest before_mpi[] = {
        cmocka_unit_test(a_local_context_stops_until_it_is_cleared),
    };
    ibc_context *early = NULL;
    if (ibc_context_create(MPI_COMM_WORLD, &early) != IBC_ERROR_USAGE ||
        cmocka_run_group_tests(before_mpi, NULL, NULL) != 0)
        return EXIT_FAILURE;
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    if (cmocka_run_group_tests(tests, NULL, NULL) != 0)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    return MPI_Finalize();
}
