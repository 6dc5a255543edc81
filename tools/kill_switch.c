/* Preloaded into each rank by kill_test.py. It counts the job's changes to files, and sends a
 * signal to one rank just before the chosen change. So a seed names the same moment on any machine.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRITE, SYNC, RENAME, REMOVE, KINDS, MOST_RANKS = 16 };

/* The file that KILL_SWITCH names, which all ranks share. */
static struct {
    int kind;
    int moment; /* from 1 */
    int signal;
    int victim; /* in the order of starting; -1 for the rank that makes the change */
    atomic_int fired;
    atomic_int counts[KINDS];
    atomic_int rank_count;
    atomic_int pids[MOST_RANKS];
} * job;

__attribute__((constructor)) static void join_job(void)
{
    const char *path = getenv("KILL_SWITCH");
    int descriptor = path ? open(path, O_RDWR) : -1;
    if (descriptor < 0)
        abort();
    job = mmap(NULL, sizeof *job, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    job->pids[job->rank_count++ % MOST_RANKS] = getpid();
}

static void count(int kind)
{
    if (!job || ++job->counts[kind] != job->moment || kind != job->kind)
        return;
    pid_t victim = job->victim < 0 ? getpid() : job->pids[job->victim];
    job->fired = victim > 0;
    if (victim > 0 && kill(victim, job->signal) != 0)
        job->fired = 0;
}

static int is_file(int descriptor)
{
    struct stat about;
    return fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode);
}

#define NEXT(function) (__extension__(__typeof__(&(function))) dlsym(RTLD_NEXT, #function))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
ssize_t write(int descriptor, const void *bytes, size_t length)
{
    if (is_file(descriptor))
        count(WRITE);
    return NEXT(write)(descriptor, bytes, length);
}

ssize_t pwrite(int descriptor, const void *bytes, size_t length, off_t offset)
{
    count(WRITE);
    return NEXT(pwrite)(descriptor, bytes, length, offset);
}

ssize_t pwrite64(int descriptor, const void *bytes, size_t length, off64_t offset)
{
    count(WRITE);
    return NEXT(pwrite64)(descriptor, bytes, length, offset);
}

int fsync(int descriptor)
{
    count(SYNC);
    return NEXT(fsync)(descriptor);
}

int rename(const char *from, const char *to)
{
    count(RENAME);
    return NEXT(rename)(from, to);
}

int unlink(const char *path)
{
    count(REMOVE);
    return NEXT(unlink)(path);
}

int rmdir(const char *path)
{
    count(REMOVE);
    return NEXT(rmdir)(path);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
