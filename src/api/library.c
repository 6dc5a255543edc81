#include "base/numbers.h"
#include "base/record.h"
#include "kernel/blas.h"
#include "kernel/kernel.h"
#include "parallel/cores.h"
#include "parallel/team.h"
#include "search/filters/table.h"
#include "storage/results/results.h"

#include <hdf5.h>
#include <ibc/library.h>
#include <stdio.h>
#include <string.h>

#ifdef __clang__
#define COMPILER "Clang " __clang_version__
#else
#define COMPILER "GCC " __VERSION__
#endif

const char *ibc_version(void)
{
    return IBC_VERSION_TEXT;
}

/* Those that this processor runs, by the names that --kernel takes. */
static void describe_kernels(ibc_record *build)
{
    ibc_record_set_text(build, "kernel", ibc_kernel_best()->name);
    for (int i = 0; ibc_kernel_at(i); i++)
        if (ibc_kernel_at(i)->is_supported())
            ibc_record_append_text(build, "kernels", "%s", ibc_kernel_at(i)->name);
    for (int i = 0; ibc_filter_at(i); i++)
        if (ibc_filter_at(i)->named_as_kernel)
            ibc_record_append_text(build, "kernels", "%s", ibc_filter_at(i)->name);
}

static void describe_libraries(ibc_record *build)
{
    ibc_describe_mpi(build, "mpi");

    unsigned version[3] = {0};
    H5get_libversion(&version[0], &version[1], &version[2]);
    char text[64];
    snprintf(text, sizeof text, "%u.%u.%u", version[0], version[1], version[2]);
    ibc_record_set_text(build, "hdf5", text);
    ibc_record_set_text(build, "blas_core", ibc_blas_core());

    ibc_record_set_texts(build, "optional_libraries", NULL, 0);
#ifdef IBC_HAVE_ARCHIVE
    ibc_record_append_text(build, "optional_libraries", "libarchive");
#endif
#ifdef IBC_HAVE_PNG
    ibc_record_append_text(build, "optional_libraries", "libpng");
#endif
#ifdef IBC_HAVE_JPEG
    ibc_record_append_text(build, "optional_libraries", "libjpeg");
#endif
#ifdef IBC_HAVE_LZF
    ibc_record_append_text(build, "optional_libraries", "liblzf");
#endif
#ifdef IBC_HAVE_DEFLATE
    ibc_record_append_text(build, "optional_libraries", "libdeflate");
#endif
#ifdef IBC_HAVE_TIFF
    ibc_record_append_text(build, "optional_libraries", "libtiff");
#endif
#ifdef IBC_HAVE_GIF
    ibc_record_append_text(build, "optional_libraries", "giflib");
#endif
#ifdef IBC_HAVE_WEBP
    ibc_record_append_text(build, "optional_libraries", "libwebp");
#endif
#ifdef IBC_HAVE_ZSTD
    ibc_record_append_text(build, "optional_libraries", "libzstd");
#endif
#ifdef IBC_HAVE_JANSSON
    ibc_record_append_text(build, "optional_libraries", "jansson");
#endif
#ifdef IBC_HAVE_DUCKDB
    ibc_record_append_text(build, "optional_libraries", "duckdb");
#endif
}

ibc_status ibc_describe_build(ibc_record **description)
{
    ibc_record *build = ibc_record_create();
    ibc_record_set_text(build, "version", ibc_version());
    ibc_record_set_integer(build, "results_format_version", IBC_RESULTS_FORMAT_VERSION);
    ibc_record_set_text(build, "compiler", COMPILER);
    describe_libraries(build);
    describe_kernels(build);
    ibc_record_set_integer(build, "cores", ibc_cores_of_process());
    return ibc_record_hand_over(build, IBC_OK, description);
}
