/* The warning that one column decides the distances. A column's share of the total variance is its
 * share of the mean squared distance between two rows. */
#include "measure/job.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/warning.h"

#include <inttypes.h>
#include <stdlib.h>

/* The sample is a few runs of rows, which are far cheaper to read than scattered ones. */
enum { SAMPLE_VALUES = 1 << 17, MIN_SAMPLE_ROWS = 32, MAX_SAMPLE_ROWS = 4096, RUNS = 8 };
enum { MAX_COLUMNS = 1 << 15, MAX_BYTE_COLUMNS = 255 };

static const double DOMINANT_SHARE = 0.8;
static const double DOMINANT_OVER_AVERAGE = 20;

static double squared_spread(const double *column, int64_t count, int64_t stride)
{
    double mean = 0;
    for (int64_t i = 0; i < count; i++)
        mean += column[i * stride];
    mean /= (double)count;
    double total = 0;
    for (int64_t i = 0; i < count; i++)
        total += (column[i * stride] - mean) * (column[i * stride] - mean);
    return total;
}

static void warn_if_dominant(const ibc_job *job, const double *sample, int64_t count)
{
    int64_t features = job->source->features;
    int64_t widest = 0;
    double greatest = 0;
    double total = 0;
    for (int64_t column = 0; column < features; column++) {
        double spread = squared_spread(sample + column, count, features);
        total += spread;
        if (spread > greatest) {
            greatest = spread;
            widest = column;
        }
    }
    double others_average = (total - greatest) / (double)(features - 1);
    if (!(greatest > DOMINANT_SHARE * total && greatest > DOMINANT_OVER_AVERAGE * others_average))
        return;
    int64_t name_count = 0;
    const char *const *names = ibc_record_texts(job->source->notes, "feature_names", &name_count);
    bool named = name_count == features;
    ibc_warn(job->record, "dominant-feature",
             "feature %" PRId64 " of %" PRId64 "%s%s%s has %.1f%% of the variance, "
             "so it dominates the distances; if the columns are in different units, "
             "use --standardize",
             widest + 1, features, named ? " ('" : "", named ? names[widest] : "",
             named ? "')" : "", 100 * greatest / total);
}

/* The pixels of an image share one unit. */
static bool could_mix_units(const ibc_job *job)
{
    const ibc_source *source = job->source;
    int64_t limit = ibc_element_bytes(source->element) == 1 ? MAX_BYTE_COLUMNS : MAX_COLUMNS;
    return source->features > 1 && source->features <= limit && source->row_axes < 2 &&
           !ibc_options_flag(job->options, "standardize") &&
           !ibc_options_is(job->options, "kind", "control");
}

ibc_status ibc_job_check_columns(const ibc_job *job)
{
    const ibc_source *source = job->source;
    if (!could_mix_units(job))
        return IBC_OK;
    int64_t count = ibc_max(MIN_SAMPLE_ROWS, SAMPLE_VALUES / source->features);
    count = ibc_min(source->rows, ibc_min(count, MAX_SAMPLE_ROWS));
    int64_t *rows = ibc_allocate(count, sizeof *rows);
    double *sample =
        ibc_allocate(job->team->rank == 0 ? count * source->features : 0, sizeof *sample);
    ibc_status status = ibc_agree(job->team, rows && sample ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        for (int64_t i = 0; i < count; i++)
            rows[i] = i + ibc_part_start(source->rows - count, i * RUNS / count, RUNS - 1);
        status = ibc_points_gather(job->points, rows, count, sample);
    }
    if (status == IBC_OK && job->team->rank == 0)
        warn_if_dominant(job, sample, count);
    free(rows);
    free(sample);
    return status;
}
