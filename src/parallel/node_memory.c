#include "parallel/node_memory.h"

#include "base/numbers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const int64_t UNLIMITED = INT64_MAX;

/* A positive number times `unit`. Anything else, such as "max" or Slurm's 0, sets no limit. */
static int64_t limit_from(const char *text, int64_t unit)
{
    int64_t number = text ? strtoll(text, NULL, 10) : 0;
    return number > 0 && number < UNLIMITED / unit ? number * unit : UNLIMITED;
}

/* The limit on the first line of a file that starts with `key`. */
static int64_t limit_in_file(const char *path, const char *key, int64_t unit)
{
    FILE *file = fopen(path, "re");
    char line[256];
    int64_t limit = UNLIMITED;
    while (file && limit == UNLIMITED && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            limit = limit_from(line + strlen(key), unit);
    if (file)
        fclose(file);
    return limit;
}

static int64_t slurm_limit(void)
{
    const int64_t megabyte = 1 << 20;
    int64_t per_cpu = limit_from(getenv("SLURM_MEM_PER_CPU"), megabyte);
    int64_t per_node = limit_from(getenv("SLURM_MEM_PER_NODE"), megabyte);
    if (per_node == UNLIMITED && per_cpu != UNLIMITED)
        return limit_from(getenv("SLURM_CPUS_ON_NODE"), per_cpu);
    return per_node;
}

/* A limit may be set on the group or on any above it. */
static int64_t limit_along(const char *root, const char *mount, char *group, const char *name)
{
    int64_t limit = UNLIMITED;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        char path[3 * PATH_MAX];
        *end = '\0';
        snprintf(path, sizeof path, "%s/sys/fs/cgroup%s%s/%s", root, mount, group, name);
        limit = ibc_min(limit, limit_in_file(path, "", 1));
    }
    return limit;
}

static int64_t cgroup_limit(const char *root)
{
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    int64_t limit = UNLIMITED;
    while (file && fgets(line, sizeof line, file)) {
        char *version_1 = strstr(line, ":memory:");
        if (strncmp(line, "0::", 3) == 0)
            limit = ibc_min(limit, limit_along(root, "", line + 3, "memory.max"));
        else if (version_1)
            limit = ibc_min(limit, limit_along(root, "/memory", version_1 + strlen(":memory:"),
                                               "memory.limit_in_bytes"));
    }
    if (file)
        fclose(file);
    return limit;
}

int64_t ibc_node_memory_bytes(const char *root)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/proc/meminfo", root);
    int64_t available = limit_in_file(path, "MemAvailable:", 1 << 10);
    if (available == UNLIMITED)
        available = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return ibc_min(available, ibc_min(slurm_limit(), cgroup_limit(root)));
}
