#include "base/memory.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/sort.h"
#include "base/status.h"
#include "kernel/blas.h"
#include "kernel/pace.h"
#include "load/execution.h"
#include "parallel/context.h"
#include "parallel/reduce.h"
#include "search/graph.h"

#include <ibc/bench.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_KERNELS = 8, MAX_REPEATS = 100, NEIGHBORS = 5 };
enum { PEAK, RATE, SHARE, MEDIAN, LEAST, MOST, COLUMNS };

static const double PEAK_SECONDS = 0.1;

typedef struct {
    const ibc_team *team;
    ibc_source source;
    ibc_execution execution;
    int repeats, count, threads;
    const char *names[MAX_KERNELS], *instructions[MAX_KERNELS];
    double columns[COLUMNS][MAX_KERNELS];
} bench;

static ibc_status read_noise(ibc_source *source, int64_t first, int64_t count, void *out)
{
    for (int64_t row = 0; row < count; row++) {
        ibc_random random = ibc_random_start(0, "bench", (uint64_t)(first + row));
        for (int64_t f = 0; f < source->features; f += sizeof(uint64_t)) {
            uint64_t bits = ibc_random_bits(&random);
            memcpy((char *)out + row * source->features + f, &bits,
                   (size_t)ibc_min(sizeof bits, source->features - f));
        }
    }
    return IBC_OK;
}

/* The peak is timed beside each search, so that both see the same clock speed. */
static ibc_status time_once(bench *b, ibc_points *points, const ibc_scanner *scanner,
                            double *seconds)
{
    double peak = ibc_pace_peak(scanner, b->threads, PEAK_SECONDS);
    ibc_reduce_reals(b->team, &peak, 1, IBC_SUM);
    b->columns[PEAK][b->count] = fmax(b->columns[PEAK][b->count], peak / 1e9);
    ibc_graph *graph = NULL;
    *seconds = -ibc_clock_seconds();
    IBC_TRY(ibc_graph_search(points, &(ibc_goal){.k = NEIGHBORS}, &graph));
    *seconds += ibc_clock_seconds();
    ibc_graph_free(graph);
    ibc_reduce_reals(b->team, seconds, 1, IBC_GREATEST);
    return IBC_OK;
}

static ibc_status time_kernel(bench *b, const char *name)
{
    ibc_points *points = NULL;
    b->execution.kernel = name;
    IBC_TRY(ibc_points_read(b->team, &b->source, &b->execution, &points));
    const ibc_kernel *kernel = ibc_kernel_named(name);
    double seconds[MAX_REPEATS] = {0};
    ibc_status status = IBC_OK;
    b->threads = points->execution.threads;
    b->columns[PEAK][b->count] = NAN;
    for (int i = 0; status == IBC_OK && i < b->repeats; i++)
        status = time_once(b, points, kernel->bytes, &seconds[i]);
    ibc_points_free(points);
    IBC_TRY(status);
    ibc_sort_magnitudes(seconds, b->repeats);
    int at = b->count++;
    double rows = (double)b->source.rows,
           products = rows * (rows - 1) / 2 * (double)b->source.features;
    b->names[at] = kernel->name;
    b->instructions[at] = kernel->instruction;
    b->columns[MEDIAN][at] = (seconds[b->repeats / 2] + seconds[(b->repeats - 1) / 2]) / 2;
    b->columns[LEAST][at] = seconds[0];
    b->columns[MOST][at] = seconds[b->repeats - 1];
    b->columns[RATE][at] = products / b->columns[MEDIAN][at] / 1e9;
    b->columns[SHARE][at] = b->columns[RATE][at] / b->columns[PEAK][at];
    return IBC_OK;
}

static ibc_status time_kernels(bench *b, const char *wanted)
{
    if (wanted && strcmp(wanted, "auto") != 0)
        return time_kernel(b, wanted);
    for (int i = 0; ibc_kernel_at(i); i++) {
        const ibc_kernel *kernel = ibc_kernel_at(i);
        bool runs = ibc_reduce_integer(b->team, kernel->is_supported(), IBC_LEAST);
        if (runs && (b->count == 0 || (!wanted && kernel->bytes->spin)))
            IBC_TRY(time_kernel(b, kernel->name));
    }
    return IBC_OK;
}

static void add_processor(ibc_record *provenance)
{
    char line[256];
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && fgets(line, sizeof line, file)) {
        char *value = strstr(line, ": ");
        if (value && strncmp(line, "model name", strlen("model name")) == 0) {
            value[strcspn(value, "\n")] = '\0';
            ibc_record_set_text(provenance, "processor", value + 2);
            break;
        }
    }
    if (file)
        fclose(file);
}

static void describe(const bench *b, const ibc_context *context, ibc_record *result)
{
    static const char *const KEYS[COLUMNS] = {"peak_giga_per_second", "giga_per_second",
                                              "share_of_peak",        "seconds",
                                              "least_seconds",        "most_seconds"};
    ibc_context_provenance(context, result);
    add_processor(result);
    ibc_record_set_integer(result, "threads", b->threads);
    ibc_record_set_text(result, "blas_core", ibc_blas_core());
    ibc_record_set_integer(result, "rows", b->source.rows);
    ibc_record_set_integer(result, "features", b->source.features);
    ibc_record_set_integer(result, "k", NEIGHBORS);
    ibc_record_set_integer(result, "repeats", b->repeats);
    ibc_record *table = ibc_record_nest(result, "kernels");
    ibc_record_set_texts(table, "kernel", b->names, b->count);
    ibc_record_set_texts(table, "instruction", b->instructions, b->count);
    for (int i = 0; i < COLUMNS; i++)
        ibc_record_set_reals(table, KEYS[i], b->columns[i], b->count);
}

ibc_status ibc_bench(ibc_context *context, const ibc_options *options, ibc_record **result)
{
    char name[] = "the benchmark's rows";
    bench b = {.team = &context->team,
               .repeats = (int)ibc_options_integer(options, "repeats"),
               .source = {.name = name,
                          .rows = ibc_options_integer(options, "rows"),
                          .features = ibc_options_integer(options, "features"),
                          .element = IBC_UINT8,
                          .scale = 1,
                          .read = read_noise}};
    *result = NULL;
    if (b.repeats < 1)
        return IBC_FAIL(IBC_ERROR_USAGE, "ibc_bench takes the options of the command \"bench\"");
    ibc_execution_from_options(options, &b.execution);
    b.execution.search = "full";
    IBC_TRY(time_kernels(&b, b.execution.kernel));
    ibc_record *made = ibc_record_create();
    describe(&b, context, made);
    return ibc_record_hand_over(made, ibc_agree(b.team, ibc_record_status(made)), result);
}
