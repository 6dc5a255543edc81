/* Linked into every program of a sanitized build, so that leak checking can stay on under MPI.
 * Open MPI leaks as it starts and ends, and in threads of its own. */
#include <dlfcn.h>
#include <mpi.h>
#include <sanitizer/lsan_interface.h>

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    __lsan_disable();
    int status = PMPI_Init_thread(argc, argv, required, provided);
    __lsan_enable();
    return status;
}

int MPI_Init(int *argc, char ***argv)
{
    int provided = 0;
    return MPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, &provided);
}

int MPI_T_init_thread(int required, int *provided)
{
    __lsan_disable();
    int status = PMPI_T_init_thread(required, provided);
    __lsan_enable();
    return status;
}

int MPI_Finalize(void)
{
    __lsan_disable();
    int status = PMPI_Finalize();
    __lsan_enable();
    return status;
}

/* Plug-ins stay loaded, so that a leak in one can be told by its name. */
__attribute__((visibility("default"))) int dlclose(void *handle)
{
    (void)handle;
    return 0;
}

__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:/mca_\nleak:libpmix\nleak:libevent\n";
}
