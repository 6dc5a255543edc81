#include "measure/memory_rows.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "parallel/reduce.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { IMAGE_AXES = 3 };

typedef struct {
    const void *values;
    int64_t first_row; /* the number of the row at `values` */
} held_rows;

/* What all the ranks that have rows must agree on. */
typedef struct {
    int64_t features;
    int64_t element;
    int64_t target_width; /* 0 where there are no targets */
    int64_t target_element;
    int64_t has_labels;
    int64_t has_groups;
    int64_t image_shape[IMAGE_AXES];
} row_format;

struct ibc_rows {
    row_format format;
    int64_t count;
    const void *values;
    const void *targets;
    const int64_t *labels;
    const int64_t *groups;
};

static bool is_element(int64_t element)
{
    return element >= IBC_UINT8 && element <= IBC_FLOAT64;
}

ibc_status ibc_rows_create(const void *values, ibc_element element, int64_t count, int64_t features,
                           ibc_rows **rows)
{
    *rows = NULL;
    if (count < 0 || (count > 0 && (!values || features < 1)) || !is_element(element))
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "ibc_rows_create: %" PRId64 " rows of %" PRId64 " features were given; "
                        "rows need their values, an ibc_element and at least one feature",
                        count, features);
    *rows = ibc_allocate(1, sizeof **rows);
    if (!*rows)
        return IBC_ERROR_MEMORY;
    **rows = (ibc_rows){
        .format = {.features = features, .element = element}, .count = count, .values = values};
    return IBC_OK;
}

void ibc_rows_free(ibc_rows *rows)
{
    free(rows);
}

void ibc_rows_set_labels(ibc_rows *rows, const int64_t *labels)
{
    rows->labels = labels;
    rows->format.has_labels = labels != NULL;
}

void ibc_rows_set_groups(ibc_rows *rows, const int64_t *groups)
{
    rows->groups = groups;
    rows->format.has_groups = groups != NULL;
}

void ibc_rows_set_targets(ibc_rows *rows, const void *values, ibc_element element, int64_t width)
{
    rows->targets = values;
    rows->format.target_element = values ? element : 0;
    rows->format.target_width = values ? width : 0;
}

void ibc_rows_set_image_shape(ibc_rows *rows, int64_t height, int64_t width, int64_t channels)
{
    rows->format.image_shape[0] = height;
    rows->format.image_shape[1] = width;
    rows->format.image_shape[2] = channels;
}

static ibc_status check_format(const ibc_team *team, const ibc_rows *rows, const row_format *format,
                               int leader)
{
    const int64_t *shape = format->image_shape;
    if (rows->count > 0 && memcmp(&rows->format, format, sizeof *format) != 0)
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "the rows of rank %d differ from those of rank %d in their number of "
                        "features, type, image shape, or in having labels, groups or targets",
                        team->rank, leader);
    if (format->target_width < 0 || !is_element(format->target_element))
        return IBC_FAIL(IBC_ERROR_USAGE, "targets need an ibc_element and a positive width");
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
static ibc_status agree_on_format(const ibc_team *team, const ibc_rows *rows, row_format *format)
{
    int leader =
        (int)ibc_reduce_integer(team, rows->count > 0 ? team->rank : team->size, IBC_LEAST);
    if (leader == team->size)
        return IBC_FAIL(IBC_ERROR_INPUT, "no rank has any rows, so there is nothing to measure");
    *format = rows->format;
    ibc_team_broadcast(team, format, sizeof *format, leader);
    return ibc_agree(team, check_format(team, rows, format, leader));
}

static ibc_status read_held(ibc_source *source, int64_t first, int64_t count, void *out)
{
    const held_rows *held = source->state;
    size_t row_bytes = (size_t)source->features * ibc_element_bytes(source->element);
    if (count > 0)
        memcpy(out, (const char *)held->values + (size_t)(first - held->first_row) * row_bytes,
               (size_t)count * row_bytes);
    return IBC_OK;
}

static ibc_status open_array(const ibc_team *team, const char *name, const void *values,
                             int64_t count, ibc_source shape, ibc_source **source)
{
    ibc_source *made = ibc_allocate(1, sizeof *made);
    if (made) {
        *made = shape;
        made->name = ibc_text_copy(name);
        made->shard_starts = ibc_allocate(team->size + 1, sizeof *made->shard_starts);
        made->state = ibc_allocate(1, sizeof(held_rows));
        made->read = read_held;
        made->release = free;
    }
    *source = made;
    bool allocated = made && made->name && made->shard_starts && made->state;
    IBC_TRY(ibc_agree(team, allocated ? IBC_OK : IBC_ERROR_MEMORY));
    int64_t *starts = made->shard_starts;
    ibc_team_gather_all(team, &count, sizeof count, starts + 1);
    for (int rank = 0; rank < team->size; rank++)
        starts[rank + 1] += starts[rank];
    made->rows = starts[team->size];
    *(held_rows *)made->state = (held_rows){values, starts[team->rank]};
    return IBC_OK;
}

/* Completes an array with an entry for every row, of which each rank has set its own. */
static void share_shards(const ibc_team *team, const int64_t *starts, void *entries, int64_t bytes)
{
    for (int rank = 0; rank < team->size; rank++)
        ibc_team_broadcast(team, (char *)entries + starts[rank] * bytes,
                           (starts[rank + 1] - starts[rank]) * bytes, rank);
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Leaves the distinct numbers at the front of `numbers`, ascending, and names them. */
static ibc_status name_numbers(int64_t *numbers, int64_t rows, ibc_categories *categories)
{
    qsort(numbers, (size_t)rows, sizeof *numbers, compare_numbers);
    int64_t distinct = 1;
    for (int64_t row = 1; row < rows; row++)
        if (numbers[row] != numbers[distinct - 1])
            numbers[distinct++] = numbers[row];
    if (distinct > INT32_MAX)
        return IBC_FAIL(IBC_ERROR_INPUT, "the rows have more than %d different labels", INT32_MAX);
    categories->names = ibc_allocate(distinct, sizeof *categories->names);
    if (!categories->names)
        return IBC_ERROR_MEMORY;
    categories->count = (int32_t)distinct;
    for (int64_t code = 0; code < distinct; code++) {
        categories->names[code] = ibc_text_format("%" PRId64, numbers[code]);
        if (!categories->names[code])
            return IBC_ERROR_MEMORY;
    }
    return IBC_OK;
}

static ibc_status categorize(const ibc_team *team, const ibc_source *source, const int64_t *own,
                             ibc_categories *categories)
{
    int64_t first = source->shard_starts[team->rank];
    int64_t count = source->shard_starts[team->rank + 1] - first;
    int64_t *numbers = ibc_allocate(source->rows, sizeof *numbers);
    categories->codes = ibc_allocate(source->rows, sizeof *categories->codes);
    ibc_status status = ibc_agree(team, numbers && categories->codes ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        for (int64_t i = 0; i < count; i++)
            numbers[first + i] = own[i];
        share_shards(team, source->shard_starts, numbers, sizeof *numbers);
        status = ibc_agree(team, name_numbers(numbers, source->rows, categories));
    }
    if (status == IBC_OK) {
        for (int64_t i = 0; i < count; i++) {
            const int64_t *found = bsearch(&own[i], numbers, (size_t)categories->count,
                                           sizeof *numbers, compare_numbers);
            categories->codes[first + i] = (int32_t)(found - numbers);
        }
        share_shards(team, source->shard_starts, categories->codes, sizeof *categories->codes);
    }
    free(numbers);
    return status;
}

ibc_status ibc_rows_open(const ibc_team *team, const ibc_rows *rows, double scale,
                         ibc_source **features, ibc_source **targets)
{
    row_format format;
    IBC_TRY(agree_on_format(team, rows, &format));
    ibc_source shape = {.features = format.features,
                        .element = (ibc_element)format.element,
                        .scale = format.element == IBC_UINT8 ? 1.0 / UINT8_MAX : 1,
                        .row_axes = format.image_shape[0] > 0 ? IMAGE_AXES : 0};
    memcpy(shape.row_shape, format.image_shape, sizeof format.image_shape);
    if (scale > 0)
        shape.scale = scale;
    IBC_TRY(open_array(team, "the data in memory", rows->values, rows->count, shape, features));
    if (format.has_labels)
        IBC_TRY(categorize(team, *features, rows->labels, &(*features)->labels));
    if (format.has_groups)
        IBC_TRY(categorize(team, *features, rows->groups, &(*features)->groups));
    if (format.target_width == 0)
        return IBC_OK;
    shape = (ibc_source){
        .features = format.target_width, .element = (ibc_element)format.target_element, .scale = 1};
    return open_array(team, "the targets in memory", rows->targets, rows->count, shape, targets);
}
