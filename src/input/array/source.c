/* Chosen arrays, read in place as a source. */
#include "input/array/selection.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { NUMBERED_AT_ONCE = 1 << 11 };

typedef struct {
    ibc_array *values;
    ibc_array *names;
    int64_t first;
} arrays;

static ibc_status read_values(ibc_source *source, int64_t first, int64_t count, void *out)
{
    arrays *self = source->state;
    return self->values->read(self->values, self->first + first, count, out);
}

static ibc_status read_sparse(ibc_source *source, int64_t row, ibc_sparse_row *out)
{
    arrays *self = source->state;
    return self->values->read_sparse(self->values, self->first + row, out);
}

static ibc_status read_name(ibc_source *source, int64_t row, char **name)
{
    arrays *self = source->state;
    char text[IBC_TEXT_CAPACITY];
    IBC_TRY(self->names->read_text(self->names, self->first + row, text));
    *name = ibc_text_copy(text);
    return *name ? IBC_OK : IBC_ERROR_MEMORY;
}

static void release_arrays(void *state)
{
    arrays *self = state;
    ibc_array_close(self->values);
    ibc_array_close(self->names);
    free(self);
}

static ibc_status make_source(ibc_array **values, const char *name, int64_t first, int64_t count,
                              ibc_source **source)
{
    *source = ibc_allocate(1, sizeof **source);
    arrays *self = *source ? ibc_allocate(1, sizeof *self) : NULL;
    if (!self)
        return IBC_ERROR_MEMORY;
    *self = (arrays){.values = *values, .first = first};
    *values = NULL;
    ibc_row_layout layout;
    ibc_array_layout(self->values, &layout);
    **source = (ibc_source){.name = ibc_text_copy(name),
                            .rows = count,
                            .features = layout.features,
                            .element = self->values->element,
                            .scale = layout.scale,
                            .row_axes = layout.row_axes,
                            .first_row = first,
                            .chunk_rows = self->values->chunk_rows,
                            .read = read_values,
                            .release = release_arrays,
                            .state = self};
    ibc_element element = self->values->element;
    if (self->values->read_sparse &&
        (!ibc_element_is_integer(element) || ibc_element_bytes(element) <= 2))
        (*source)->read_sparse = read_sparse;
    memcpy((*source)->row_shape, layout.row_shape, sizeof layout.row_shape);
    return (*source)->name ? IBC_OK : IBC_ERROR_MEMORY;
}

static ibc_status number_rows(const ibc_provenance *provenance, int64_t first, ibc_source *source)
{
    for (int64_t row = 0; provenance->row_numbers && row < source->rows; row += NUMBERED_AT_ONCE) {
        int64_t numbers[NUMBERED_AT_ONCE];
        int64_t count = ibc_min(NUMBERED_AT_ONCE, source->rows - row);
        IBC_TRY(ibc_provenance_number_rows(provenance, first + row, count, numbers));
        if (row == 0)
            source->first_row = numbers[0];
        for (int64_t i = 0; i < count; i++)
            IBC_TRY(ibc_set_row_number(source, row + i, numbers[i]));
    }
    return IBC_OK;
}

/* Only a table's features have names. */
static ibc_status take_features(ibc_provenance *provenance, ibc_source *source, ibc_record *notes)
{
    source->columns = provenance->columns;
    provenance->columns.kept = NULL;
    const char *const *names = (const char *const *)provenance->feature_names.names;
    if (!names)
        return IBC_OK;
    ibc_record_set_texts(notes, "feature_names", names, source->features);
    return ibc_source_set_table(source, names, true);
}

ibc_status ibc_selection_to_sources(ibc_selection *selection, const char *name, int64_t first,
                                    int64_t count, ibc_shard_choice shard, ibc_record *notes,
                                    ibc_source **features, ibc_source **targets)
{
    IBC_TRY(make_source(&selection->features, name, first, count, features));
    ibc_source *source = *features;
    memcpy(source->distance, selection->distance, sizeof source->distance);
    IBC_TRY(take_features(&selection->provenance, source, notes));
    IBC_TRY(number_rows(&selection->provenance, first, source));
    if (selection->row_names) {
        ((arrays *)source->state)->names = selection->row_names;
        selection->row_names = NULL;
        source->read_name = read_name;
    }
    int shards = shard.count > 0 ? shard.count : 1;
    int64_t start = ibc_shard_start(source, shard.number, shards);
    int64_t own = ibc_shard_start(source, shard.number + 1, shards) - start;
    source->labels.first_row = source->groups.first_row = start;
    if (selection->labels.array)
        IBC_TRY(ibc_category_read_all(&selection->labels, first + start, own, &source->labels));
    if (selection->groups.array)
        IBC_TRY(ibc_category_read_all(&selection->groups, first + start, own, &source->groups));
    if (!targets || !selection->targets)
        return IBC_OK;
    IBC_TRY(make_source(&selection->targets, name, first, count, targets));
    (*targets)->scale = 1;
    return number_rows(&selection->provenance, first, *targets);
}
