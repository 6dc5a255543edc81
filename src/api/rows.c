#include "load/rows.h"

#include "base/element.h"
#include "base/memory.h"
#include "base/status.h"

#include <inttypes.h>
#include <stdlib.h>

static ibc_status create(ibc_rows made, ibc_rows **rows)
{
    *rows = ibc_allocate(1, sizeof **rows);
    if (!*rows)
        return IBC_ERROR_MEMORY;
    **rows = made;
    return IBC_OK;
}

static ibc_status create_in_memory(ibc_rows made, ibc_element element, int64_t features,
                                   ibc_rows **rows)
{
    *rows = NULL;
    bool readable = (made.values || made.reader) && features > 0;
    if (made.count < 0 || (made.count > 0 && !readable) || !ibc_element_exists(element))
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "ibc_rows_create: %" PRId64 " rows of %" PRId64 " features were given; "
                        "rows need their values, an ibc_element and at least one feature",
                        made.count, features);
    made.format = (ibc_rows_format){.features = features, .element = element};
    return create(made, rows);
}

ibc_status ibc_rows_create(const void *values, ibc_element element, int64_t count, int64_t features,
                           ibc_rows **rows)
{
    return create_in_memory((ibc_rows){.count = count, .values = values}, element, features, rows);
}

ibc_status ibc_rows_create_reader(ibc_row_reader reader, void *user, ibc_element element,
                                  int64_t count, int64_t features, ibc_rows **rows)
{
    ibc_rows made = {.count = count, .reader = reader, .reader_user = user};
    return create_in_memory(made, element, features, rows);
}

ibc_status ibc_rows_create_sparse(const void *values, const int32_t *columns, const int64_t *starts,
                                  ibc_element element, int64_t count, int64_t features,
                                  ibc_rows **rows)
{
    *rows = NULL;
    for (int64_t row = 0; row < count; row++) {
        bool is_sound = starts && starts[row] >= 0 && starts[row] <= starts[row + 1];
        for (int64_t at = is_sound ? starts[row] : 0; is_sound && at < starts[row + 1]; at++)
            is_sound = values && columns && columns[at] >= 0 && columns[at] < features;
        if (!is_sound)
            return IBC_FAIL(IBC_ERROR_USAGE,
                            "row %" PRId64 " of the sparse matrix ends before it starts, or has a "
                            "column outside 0 to %" PRId64 "; make the matrix again",
                            row, features - 1);
    }
    static const int32_t NONE[2] = {0}; /* for a matrix of zeros */
    ibc_rows made = {.count = count,
                     .values = values ? values : NONE,
                     .sparse_columns = columns ? columns : NONE,
                     .sparse_starts = starts};
    return create_in_memory(made, element, features, rows);
}

ibc_status ibc_rows_create_files(const char *const *paths, int path_count, ibc_rows **rows)
{
    *rows = NULL;
    if (!paths || path_count < 1)
        return IBC_FAIL(IBC_ERROR_USAGE, "no data were given; name a file");
    return create((ibc_rows){.paths = paths, .path_count = path_count}, rows);
}

ibc_status ibc_rows_create_columns(int64_t count, ibc_rows **rows)
{
    *rows = NULL;
    if (count < 0)
        return IBC_FAIL(IBC_ERROR_USAGE, "ibc_rows_create_columns: %" PRId64 " rows were given",
                        count);
    ibc_rows made = {.count = count,
                     .path_count = 1,
                     .name = "the table in memory",
                     .columns = ibc_allocate(1, sizeof *made.columns)};
    if (!made.columns || create(made, rows) != IBC_OK) {
        free(made.columns);
        return IBC_ERROR_MEMORY;
    }
    (*rows)->paths = &(*rows)->name;
    return IBC_OK;
}

static ibc_status add_column(ibc_rows *rows, ibc_given_column column)
{
    if (!rows->columns || !ibc_element_exists(column.element) ||
        (rows->count > 0 && !column.values))
        return IBC_FAIL(
            IBC_ERROR_USAGE,
            "a column needs its values, an ibc_element, and rows from ibc_rows_create_columns");
    IBC_TRY(ibc_grow((void *)&rows->columns, rows->column_count, sizeof column));
    rows->columns[rows->column_count++] = column;
    return IBC_OK;
}

ibc_status ibc_rows_add_numbers(ibc_rows *rows, const char *name, const void *values,
                                ibc_element element, int64_t stride_bytes)
{
    return add_column(rows,
                      (ibc_given_column){name, values, element, .stride_bytes = stride_bytes});
}

ibc_status ibc_rows_add_lists(ibc_rows *rows, const char *name, const void *values,
                              ibc_element element, int64_t length)
{
    if ((element != IBC_FLOAT32 && element != IBC_FLOAT64) || length < 1)
        return IBC_FAIL(IBC_ERROR_USAGE, "lists need a length, and IBC_FLOAT32 or IBC_FLOAT64");
    return add_column(rows, (ibc_given_column){name, values, element,
                                               length * (int64_t)ibc_element_bytes(element),
                                               .length = length});
}

ibc_status ibc_rows_add_texts(ibc_rows *rows, const char *name, ibc_text_kind kind,
                              const void *codes, ibc_element element, const char *const *texts,
                              int64_t text_count)
{
    static const char *const NONE[] = {""};
    if (!ibc_element_exists(element) || !ibc_element_is_integer(element) ||
        (unsigned)kind > IBC_TEXTS_DATES || (!texts && text_count > 0))
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "a column of texts needs an ibc_text_kind, integer codes and their texts");
    return add_column(rows,
                      (ibc_given_column){name, codes, element, (int64_t)ibc_element_bytes(element),
                                         kind, texts ? texts : NONE, .text_count = text_count});
}

void ibc_rows_free(ibc_rows *rows)
{
    if (rows)
        free(rows->columns);
    free(rows);
}

void ibc_rows_set_labels(ibc_rows *rows, const int64_t *labels)
{
    rows->labels.numbers = labels;
    rows->format.has_labels = labels != NULL;
}

void ibc_rows_set_groups(ibc_rows *rows, const int64_t *groups)
{
    rows->groups.numbers = groups;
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

void ibc_rows_set_name(ibc_rows *rows, const char *name)
{
    rows->name = name || !rows->columns ? name : rows->name;
}

void ibc_rows_set_scale(ibc_rows *rows, double scale)
{
    rows->format.scale = scale;
}

void ibc_rows_set_feature_names(ibc_rows *rows, const char *const *names)
{
    rows->feature_names = names;
}

void ibc_rows_set_table(ibc_rows *rows)
{
    rows->format.is_table = true;
}

void ibc_rows_set_class_names(ibc_rows *rows, const char *const *names, int64_t count)
{
    rows->labels.names = names;
    rows->labels.name_count = count;
}

void ibc_rows_set_group_names(ibc_rows *rows, const char *const *names, int64_t count)
{
    rows->groups.names = names;
    rows->groups.name_count = count;
}

void ibc_rows_set_test(ibc_rows *rows, const ibc_rows *test)
{
    rows->test = test;
}
