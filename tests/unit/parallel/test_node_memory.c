/* The default memory budget, read from a made-up system under the test's folder. */
#include "parallel/node_memory.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

static const int64_t MEGABYTE = 1 << 20;

static void write_file(const char *path, const char *text)
{
    char folder[256];
    for (const char *end = strchr(path, '/'); end; end = strchr(end + 1, '/')) {
        snprintf(folder, sizeof folder, "%.*s", (int)(end - path), path);
        mkdir(folder, 0777);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int leave_slurm(void **state)
{
    (void)state;
    return unsetenv("SLURM_MEM_PER_NODE") | unsetenv("SLURM_MEM_PER_CPU");
}

static void a_limit_above_the_own_cgroup_counts(void **state)
{
    (void)state;
    write_file("v2/proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable: 8388608 kB\n");
    write_file("v2/proc/self/cgroup", "0::/job/step\n");
    write_file("v2/sys/fs/cgroup/job/step/memory.max", "max\n");
    write_file("v2/sys/fs/cgroup/job/memory.max", "max\n");
    assert_int_equal(ibc_node_memory_bytes("v2"), 8192 * MEGABYTE);
    write_file("v2/sys/fs/cgroup/job/memory.max", "1073741824\n");
    assert_int_equal(ibc_node_memory_bytes("v2"), 1024 * MEGABYTE);
}

static void first_version_cgroups_count(void **state)
{
    (void)state;
    write_file("v1/proc/meminfo", "MemAvailable: 8388608 kB\n");
    write_file("v1/proc/self/cgroup", "5:cpuset:/other\n4:memory:/job\n");
    write_file("v1/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    write_file("v1/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "536870912\n");
    assert_int_equal(ibc_node_memory_bytes("v1"), 512 * MEGABYTE);
}

static void slurm_limits_count(void **state)
{
    (void)state;
    write_file("slurm/proc/meminfo", "MemAvailable: 8388608 kB\n");
    setenv("SLURM_MEM_PER_CPU", "100", 1);
    setenv("SLURM_CPUS_ON_NODE", "6", 1);
    assert_int_equal(ibc_node_memory_bytes("slurm"), 600 * MEGABYTE);
    unsetenv("SLURM_MEM_PER_CPU");
    setenv("SLURM_MEM_PER_NODE", "2000", 1);
    assert_int_equal(ibc_node_memory_bytes("slurm"), 2000 * MEGABYTE);
    setenv("SLURM_MEM_PER_NODE", "0", 1); /* all of the node's */
    assert_int_equal(ibc_node_memory_bytes("slurm"), 8192 * MEGABYTE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_limit_above_the_own_cgroup_counts),
        cmocka_unit_test(first_version_cgroups_count),
        cmocka_unit_test(slurm_limits_count),
    };
    return cmocka_run_group_tests(tests, leave_slurm, NULL);
}
