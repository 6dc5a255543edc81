#include "load/memory_rows.h"

#include "base/memory.h"
#include "base/status.h"
#include "parallel/gather.h"
#include "parallel/reduce.h"
#include "source/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static ibc_status check_format(const ibc_team *team, const ibc_rows *rows,
                               const ibc_rows_format *format, int leader)
{
    const int64_t *shape = format->image_shape;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the scales must have the same bits */
    if (rows->count > 0 && memcmp(&rows->format, format, sizeof *format) != 0)
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "the rows of rank %d differ from those of rank %d in their number of "
                        "features, type, scale, image shape, or in being a table or having labels, "
                        "groups or targets",
                        team->rank, leader);
    if (format->target_width < 0 || !ibc_element_exists(format->target_element))
        return IBC_FAIL(IBC_ERROR_USAGE, "targets need an ibc_element and a positive width");
    if (!(format->scale >= 0 && isfinite(format->scale)))
        return IBC_FAIL(IBC_ERROR_USAGE, "the rows' scale must be a positive number");
    bool shaped = shape[0] != 0 || shape[1] != 0 || shape[2] != 0;
    double pixels = (double)shape[0] * (double)shape[1] * (double)shape[2];
    if (shaped && (shape[0] < 1 || shape[1] < 1 || pixels != (double)format->features))
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "an image of %" PRId64 " x %" PRId64 " x %" PRId64 " does not have the "
                        "rows' %" PRId64 " features",
                        shape[0], shape[1], shape[2], format->features);
    return IBC_OK;
}

/* The format is that of the lowest rank with rows; a rank without any may say what it likes. */
static ibc_status agree_on_format(const ibc_team *team, const ibc_rows *rows,
                                  ibc_rows_format *format)
{
    int leader =
        (int)ibc_reduce_integer(team, rows->count > 0 ? team->rank : team->size, IBC_LEAST);
    leader = leader < team->size ? leader : 0;
    *format = rows->format;
    ibc_team_broadcast(team, format, sizeof *format, leader);
    return ibc_agree(team, check_format(team, rows, format, leader));
}

ibc_status ibc_share_out_rows(const ibc_team *team, int64_t count, ibc_source *source)
{
    source->rows = count;
    if (team->size == 1)
        return IBC_OK;
    int64_t *starts = source->shard_starts = ibc_allocate(team->size + 1, sizeof *starts);
    IBC_TRY(ibc_agree(team, starts ? IBC_OK : IBC_ERROR_MEMORY));
    ibc_team_gather_all(team, &count, sizeof count, starts + 1);
    for (int rank = 0; rank < team->size; rank++)
        starts[rank + 1] += starts[rank];
    source->rows = starts[team->size];
    return IBC_OK;
}

static ibc_status open_run(const ibc_team *team, const char *name, ibc_memory_run run,
                           int64_t count, ibc_source shape, ibc_source **source)
{
    ibc_source *made = *source = ibc_allocate(1, sizeof *made);
    if (made) {
        *made = shape;
        made->name = ibc_text_copy(name);
    }
    IBC_TRY(ibc_agree(team, made && made->name ? IBC_OK : IBC_ERROR_MEMORY));
    IBC_TRY(ibc_share_out_rows(team, count, made));
    run.first_row = ibc_shard_start(made, team->rank, team->size);
    return ibc_agree(team, ibc_source_read_from_memory(made, run));
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Leaves the distinct numbers at the front, ascending, and gives how many they are. */
static int64_t keep_distinct(int64_t *numbers, int64_t count)
{
    int64_t distinct = 0;
    qsort(numbers, (size_t)count, sizeof *numbers, compare_numbers);
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || numbers[i] != numbers[distinct - 1])
            numbers[distinct++] = numbers[i];
    return distinct;
}

static ibc_status name_numbers(const ibc_given_categories *given, const int64_t *numbers,
                               int64_t distinct, ibc_categories *categories)
{
    if (distinct > INT32_MAX)
        return IBC_FAIL(IBC_ERROR_INPUT, "the rows have more than %d different labels", INT32_MAX);
    if (given->names && (numbers[0] < 0 || numbers[distinct - 1] >= given->name_count))
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "labels or groups run from %" PRId64 " to %" PRId64 ", but have %" PRId64
                        " names; number them from 0",
                        numbers[0], numbers[distinct - 1], given->name_count);
    categories->names = ibc_allocate(distinct, sizeof *categories->names);
    if (!categories->names)
        return IBC_ERROR_MEMORY;
    categories->count = (int32_t)distinct;
    for (int64_t code = 0; code < distinct; code++) {
        categories->names[code] = given->names ? ibc_text_copy(given->names[numbers[code]])
                                               : ibc_text_format("%" PRId64, numbers[code]);
        if (!categories->names[code])
            return IBC_ERROR_MEMORY;
    }
    return IBC_OK;
}

static ibc_status categorize(const ibc_team *team, const ibc_source *source,
                             const ibc_given_categories *given, ibc_categories *categories)
{
    categories->first_row = ibc_shard_start(source, team->rank, team->size);
    int64_t count = ibc_shard_start(source, team->rank + 1, team->size) - categories->first_row;
    int64_t *own = ibc_allocate(count, sizeof *own), *all = NULL, total = 0;
    categories->codes = ibc_allocate(count, sizeof *categories->codes);
    ibc_status status = ibc_agree(team, own && categories->codes ? IBC_OK : IBC_ERROR_MEMORY);
    for (int64_t i = 0; status == IBC_OK && i < count; i++)
        own[i] = given->numbers[i];
    if (status == IBC_OK)
        status = ibc_team_gather_items(team, own, keep_distinct(own, count), sizeof *own,
                                       (void **)&all, &total);
    if (status == IBC_OK)
        status = ibc_agree(team, name_numbers(given, all, keep_distinct(all, total), categories));
    for (int64_t i = 0; status == IBC_OK && i < count; i++) {
        const int64_t *found = bsearch(&given->numbers[i], all, (size_t)categories->count,
                                       sizeof *all, compare_numbers);
        categories->codes[i] = (int32_t)(found - all);
    }
    free(own);
    free(all);
    return status;
}

static ibc_status name_features(const ibc_rows *rows, ibc_source *source)
{
    if (!rows->feature_names || rows->format.features != source->features)
        return IBC_OK;
    source->notes = ibc_record_create();
    ibc_record_set_texts(source->notes, "feature_names", rows->feature_names, source->features);
    return ibc_record_status(source->notes);
}

static ibc_source shape_of(const ibc_rows_format *format, double scale)
{
    ibc_source shape = {.features = format->features,
                        .element = (ibc_element)format->element,
                        .scale = scale > 0 ? scale : format->scale,
                        .row_axes = format->image_shape[0] > 0 ? IBC_IMAGE_AXES : 0};
    memcpy(shape.row_shape, format->image_shape, sizeof format->image_shape);
    if (shape.scale == 0)
        shape.scale = shape.element == IBC_UINT8 ? 1.0 / UINT8_MAX : 1;
    return shape;
}

static bool has_large_integers(const ibc_rows *rows)
{
    ibc_element element = (ibc_element)rows->format.element;
    for (int64_t row = 0; ibc_element_is_integer(element) && row < rows->count; row++) {
        double sum = 0, value = 0;
        for (int64_t at = rows->sparse_starts[row]; at < rows->sparse_starts[row + 1]; at++) {
            ibc_element_to_doubles(
                element, (const char *)rows->values + at * ibc_element_bytes(element), 1, &value);
            sum += fabs(value);
        }
        if (sum > 0x1p26)
            return true;
    }
    return false;
}

ibc_status ibc_rows_open(const ibc_team *team, const ibc_rows *rows, double scale,
                         ibc_source **features, ibc_source **targets)
{
    ibc_rows_format format;
    IBC_TRY(agree_on_format(team, rows, &format));
    ibc_memory_run run = {rows->values, rows->sparse_columns, rows->sparse_starts, rows->reader,
                          .user = rows->reader_user};
    IBC_TRY(open_run(team, rows->name ? rows->name : "the data in memory", run, rows->count,
                     shape_of(&format, scale), features));
    ibc_source *source = *features;
    if (source->read_sparse && has_large_integers(rows))
        source->read_sparse = NULL;
    IBC_TRY(ibc_agree(team, name_features(rows, source)));
    if (format.is_table) {
        const char *const *names = rows->count > 0 ? rows->feature_names : NULL;
        IBC_TRY(ibc_agree(team, ibc_source_set_table(source, names, false)));
        source->mixed_units = ibc_reduce_integer(team, source->mixed_units, IBC_GREATEST);
    }
    if (format.has_labels && source->rows > 0)
        IBC_TRY(categorize(team, source, &rows->labels, &source->labels));
    if (format.has_groups && source->rows > 0)
        IBC_TRY(categorize(team, source, &rows->groups, &source->groups));
    if (format.target_width == 0 || !targets)
        return IBC_OK;
    ibc_source shape = {
        .features = format.target_width, .element = (ibc_element)format.target_element, .scale = 1};
    return open_run(team, "the targets in memory", (ibc_memory_run){.values = rows->targets},
                    rows->count, shape, targets);
}
