/* Settings of OpenBLAS that are the whole process's, and so are made only on request. */
#include "kernel/blas.h"

#include <dlfcn.h>
#include <ibc/library.h>
#include <stdlib.h>
#include <string.h>

enum { OPENBLAS_OWN_THREADS = 1 };

/* Sets a function pointer of any type. A site's BLAS may have none of these calls. */
static bool find_call(const char *name, void *call)
{
    void *address = dlsym(RTLD_DEFAULT, name);
    memcpy(call, (const void *)&address, sizeof address);
    return address != NULL;
}

/* OpenBLAS starts threads as it loads, and they spin. Its OpenMP build has none of its own. */
static void dismiss_threads(void)
{
    int (*threading)(void) = NULL;
    int (*end_threads)(void) = NULL;
    if (find_call("openblas_get_parallel", (void *)&threading) &&
        threading() == OPENBLAS_OWN_THREADS &&
        find_call("blas_thread_shutdown_", (void *)&end_threads)) {
        ibc_blas_set_threads(1);
        end_threads();
    }
}

/* OpenBLAS's name for the kernels that this processor's features allow, or NULL. */
static const char *core_by_features(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
        return "SkylakeX";
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return "Haswell";
#endif
    return NULL;
}

/* OpenBLAS goes by model numbers, and gives a processor newer than itself its oldest kernels. */
static void replace_slow_core(void)
{
    const char *core = core_by_features();
    void (*forget_core)(void) = NULL;
    void (*choose_core)(void) = NULL;
    if (!core || getenv("OPENBLAS_CORETYPE") || !ibc_blas_core_is_slow() ||
        !find_call("gotoblas_dynamic_quit", (void *)&forget_core) ||
        !find_call("gotoblas_dynamic_init", (void *)&choose_core))
        return;
    setenv("OPENBLAS_CORETYPE", core, 0);
    forget_core();
    choose_core();
    unsetenv("OPENBLAS_CORETYPE");
}

void ibc_take_over_blas(void)
{
    dismiss_threads();
    replace_slow_core();
}
