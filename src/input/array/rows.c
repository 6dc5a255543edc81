/* Chosen arrays, as a stream of rows. */
#include "input/array/selection.h"

#include "base/convert.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { TARGET_BLOCK_VALUES = 1 << 17 };

static ibc_status give_row(ibc_selection *selection, const ibc_row_layout *layout, int64_t number,
                           bool drop_missing, ibc_row row, ibc_row_sink *rows)
{
    bool missing = false;
    if (selection->labels.array) {
        IBC_TRY(ibc_category_read(&selection->labels, number, drop_missing, &row.label));
        missing = !row.label;
    }
    if (selection->groups.array) {
        IBC_TRY(ibc_category_read(&selection->groups, number, drop_missing, &row.group));
        missing = missing || !row.group;
    }
    if (drop_missing && (missing ||
                         ibc_values_have_gap(row.element, row.features,
                                             row.columns ? row.count : layout->features) ||
                         ibc_values_have_gap(IBC_FLOAT64, row.targets, layout->targets)))
        return rows->drop(rows);
    char name[IBC_TEXT_CAPACITY];
    if (selection->row_names) {
        IBC_TRY(selection->row_names->read_text(selection->row_names, number, name));
        row.name = name;
    }
    return rows->add(rows, &row);
}

typedef struct {
    int64_t rows;
    char *features;
    double *targets;
    int64_t *numbers;
    ibc_sparse_row sparse;
} block;

/* Puts a row's values back in the columns of the data file's own source, so that files which left
 * out different columns can be joined. */
static ibc_status take_features(const ibc_selection *selection, block *room, int64_t number,
                                int64_t slot, ibc_row *row)
{
    ibc_array *features = selection->features;
    const ibc_column_map *map = &selection->provenance.columns;
    ibc_sparse_row *sparse = &room->sparse;
    row->element = features->element;
    if (features->read_sparse) {
        IBC_TRY(features->read_sparse(features, number, sparse));
        ibc_element_convert(IBC_FLOAT64, sparse->values, sparse->count, row->element,
                            sparse->values);
        row->features = sparse->values;
    } else {
        sparse->count = ibc_array_width(features);
        row->features = room->features + slot * sparse->count * ibc_element_bytes(row->element);
        if (map->width == 0)
            return IBC_OK;
        IBC_TRY(ibc_sparse_row_reserve(sparse, sparse->count));
    }
    for (int32_t i = 0; map->width > 0 && i < sparse->count; i++) {
        int32_t feature = features->read_sparse ? sparse->columns[i] : i;
        sparse->columns[i] = map->first_index + (map->kept ? map->kept[feature] : feature);
    }
    row->columns = sparse->columns;
    row->count = sparse->count;
    return IBC_OK;
}

static ibc_status give_blocks(ibc_selection *selection, const ibc_row_layout *layout, block *room,
                              const char *name, const ibc_import_settings *settings,
                              ibc_row_sink *rows)
{
    ibc_array *features = selection->features;

    int64_t end = selection->first_row + selection->rows;
    for (int64_t first = selection->first_row; first < end; first += room->rows) {
        int64_t count = ibc_min(room->rows, end - first);
        if (!features->read_sparse)
            IBC_TRY(features->read(features, first, count, room->features));
        IBC_TRY(ibc_provenance_number_rows(&selection->provenance, first, count, room->numbers));
        if (selection->targets)
            IBC_TRY(ibc_array_read_doubles(selection->targets, first, count, room->targets));
        for (int64_t i = 0; i < count; i++) {
            ibc_row row = {.number = &room->numbers[i],
                           .targets = room->targets + i * layout->targets};
            IBC_TRY(take_features(selection, room, first + i, i, &row));
            IBC_TRY(give_row(selection, layout, first + i, settings->drop_missing, row, rows));
        }
        ibc_progress_tell(&settings->progress, "converting", name,
                          first + count - selection->first_row, selection->rows);
    }
    return IBC_OK;
}

ibc_row_layout ibc_selection_layout(const ibc_selection *selection)
{
    ibc_row_layout layout;
    ibc_array_layout(selection->features, &layout);
    const ibc_provenance *provenance = &selection->provenance;
    layout.rows = selection->rows;
    memcpy(layout.distance, selection->distance, sizeof layout.distance);
    layout.targets = selection->targets ? ibc_array_width(selection->targets) : 0;
    layout.feature_names = (const char *const *)provenance->feature_names.names;
    if (provenance->columns.width > 0) {
        layout.first_index = provenance->columns.first_index;
        layout.features = layout.first_index + provenance->columns.width;
        layout.sparse = layout.indexed = provenance->columns.indexed;
        layout.row_axes = 0;
    }
    const ibc_catalog_entry *features = selection->features_entry;
    ibc_append(layout.contents, sizeof layout.contents, "%" PRId64 " %s features in '%s'",
               layout.indexed ? 0 : layout.features, features->type, features->name);
    if (selection->labels_entry)
        ibc_append(layout.contents, sizeof layout.contents, " and labels in '%s'",
                   selection->labels_entry->name);
    return layout;
}

static ibc_status give_selection(ibc_selection *selection, const char *name,
                                 const ibc_import_settings *settings, ibc_row_sink *rows)
{
    ibc_row_layout layout = ibc_selection_layout(selection);
    IBC_TRY(rows->begin(rows, &layout));
    block room = {.rows = ibc_min(ibc_array_block_rows(selection->features),
                                  ibc_max(1, TARGET_BLOCK_VALUES / ibc_max(1, layout.targets)))};
    room.features = ibc_allocate_bulk(room.rows * ibc_array_width(selection->features),
                                      ibc_element_bytes(selection->features->element));
    room.targets = ibc_allocate_bulk(room.rows * layout.targets, sizeof *room.targets);
    room.numbers = ibc_allocate_bulk(room.rows, sizeof *room.numbers);
    ibc_status status = room.features && room.targets && room.numbers
                            ? give_blocks(selection, &layout, &room, name, settings, rows)
                            : IBC_ERROR_MEMORY;
    free(room.features);
    free(room.targets);
    free(room.numbers);
    ibc_sparse_row_free(&room.sparse);
    return status;
}

ibc_status ibc_catalog_read_rows(const ibc_catalog *catalog, const ibc_catalog *labels_file,
                                 const ibc_import_settings *settings, ibc_row_sink *rows)
{

    ibc_selection selection;
    ibc_status status = ibc_selection_open(catalog, labels_file, settings, rows->notes, &selection);
    if (status == IBC_OK)
        status = give_selection(&selection, catalog->file_name, settings, rows);
    ibc_selection_close(&selection);
    return status;
}
