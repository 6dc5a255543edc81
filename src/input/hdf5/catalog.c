/* Listing an HDF5 file, with the conventions of h5py, AnnData and MATLAB. */
#include "input/hdf5/catalog.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "input/array/names.h"
#include "input/array/provenance.h"
#include "input/hdf5/checksums.h"
#include "input/hdf5/dataset.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HALF_MANTISSA_BITS = 10, NEWEST_VERSION = 2, NULLABLE = 1, MASK_BLOCK_ROWS = 1 << 14 };

typedef struct {
    ibc_catalog *catalog;
    int64_t whole; /* the latest entry that is made of parts, or -1 */
    ibc_status status;
} listing;

/* Gives an empty text where there is no such attribute. */
static ibc_status attribute_text(hid_t object, const char *name, char text[IBC_TYPE_TEXT_BYTES])
{
    text[0] = '\0';
    if (H5Aexists(object, name) <= 0)
        return IBC_OK;
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    char **texts = NULL;
    int64_t count = 0;
    ibc_status status = ibc_hdf5_read_texts(attribute, &texts, &count);
    ibc_hdf5_close(attribute);
    if (status == IBC_OK && count == 1)
        snprintf(text, IBC_TYPE_TEXT_BYTES, "%s", texts[0]);
    free(texts);
    return status == IBC_ERROR_MEMORY ? status : IBC_OK;
}

static void describe_integer(hid_t type, bool is_signed, ibc_catalog_entry *entry)
{
    size_t bytes = H5Tget_size(type);
    static const ibc_element UNSIGNED[] = {IBC_UINT8, IBC_UINT16, IBC_UINT32, IBC_UINT64};
    static const ibc_element SIGNED[] = {IBC_INT8, IBC_INT16, IBC_INT32, IBC_INT64};
    int size = (bytes > 1) + (bytes > 2) + (bytes > 4);
    entry->element = is_signed ? SIGNED[size] : UNSIGNED[size];
    bool exact = bytes == ibc_element_bytes(entry->element);
    if (bytes > sizeof(int64_t) || (!exact && H5Tget_class(type) != H5T_INTEGER))
        entry->problem = "holds integers of an unusual size; save them as int64";
}

static void describe_float(hid_t type, ibc_catalog_entry *entry)
{
    size_t mantissa_bits = 0;
    H5Tget_fields(type, NULL, NULL, NULL, NULL, &mantissa_bits);
    entry->encoding.half = H5Tget_size(type) == 2 && mantissa_bits == HALF_MANTISSA_BITS;
    entry->element = H5Tget_size(type) <= sizeof(float) ? IBC_FLOAT32 : IBC_FLOAT64;
}

static void describe_type(hid_t type, bool from_matlab, ibc_catalog_entry *entry)
{
    H5T_class_t kind = H5Tget_class(type);
    if (kind == H5T_INTEGER) {
        describe_integer(type, H5Tget_sign(type) == H5T_SGN_2, entry);
    } else if (kind == H5T_FLOAT) {
        describe_float(type, entry);
    } else if (kind == H5T_ENUM) {
        describe_integer(type, H5Tget_sign(type) == H5T_SGN_2, entry);
        bool boolean = H5Tget_nmembers(type) == 2 && H5Tget_member_index(type, "TRUE") >= 0;
        ibc_entry_set_type(entry, boolean ? "bool" : "enum");
    } else if (kind == H5T_BITFIELD) { /* PyTables' booleans */
        describe_integer(type, false, entry);
        ibc_entry_set_type(entry, "bool");
    } else if (kind == H5T_STRING || (kind == H5T_REFERENCE && from_matlab)) {
        entry->holds = IBC_HOLDS_TEXTS;
        ibc_entry_set_type(entry, kind == H5T_STRING ? "text" : "cell");
    } else if (kind == H5T_VLEN) {
        ibc_entry_set_type(entry, "ragged");
        entry->problem = "its rows differ in length; save them as one rectangular array";
    } else {
        ibc_entry_set_type(entry, kind == H5T_COMPOUND ? "compound" : "other");
        entry->problem =
            kind == H5T_COMPOUND
                ? "holds records or complex numbers; save it as an array of plain numbers"
                : "its type is not a number or a text; save it as an array of plain numbers";
    }
}

static void describe_shape(hid_t dataset, ibc_catalog_entry *entry)
{
    hid_t space = H5Dget_space(dataset);
    hsize_t shape[H5S_MAX_RANK] = {0};
    int axes = H5Sget_simple_extent_dims(space, shape, NULL);
    if (H5Sget_simple_extent_type(space) == H5S_NULL)
        axes = 1;
    ibc_hdf5_close(space);
    if (axes < 0 || axes > IBC_ARRAY_MAX_AXES) {
        entry->problem = "has more than 9 axes; flatten its rows";
        return;
    }
    entry->axes = axes;
    for (int axis = 0; axis < axes; axis++) {
        hsize_t length = shape[entry->reversed ? axes - 1 - axis : axis];
        entry->shape[axis] = length > INT64_MAX ? INT64_MAX : (int64_t)length;
    }
}

static ibc_status describe_matlab_class(hid_t dataset, ibc_catalog_entry *entry)
{
    char class[IBC_TYPE_TEXT_BYTES];
    IBC_TRY(attribute_text(dataset, "MATLAB_class", class));
    if (H5Aexists(dataset, "MATLAB_empty") > 0) {
        entry->problem = "is empty";
    } else if (H5Aexists(dataset, "MATLAB_object_decode") > 0) {
        ibc_entry_set_type(entry, class);
        entry->problem = "is a MATLAB object; save it through double, table2array or cellstr";
    } else if (strcmp(class, "logical") == 0) {
        ibc_entry_set_type(entry, "bool");
    } else if (strcmp(class, "char") == 0 && entry->axes == 2 && entry->element == IBC_UINT16) {
        ibc_entry_set_type(entry, "text");
        entry->holds = IBC_HOLDS_CHARACTERS;
        entry->characters = entry->shape[--entry->axes];
    }
    return IBC_OK;
}

static ibc_status describe_dataset(hid_t dataset, bool from_matlab, ibc_catalog_entry *entry)
{
    entry->reversed = from_matlab;
    hid_t type = H5Dget_type(dataset);
    describe_type(type, from_matlab, entry);
    ibc_hdf5_close(type);
    describe_shape(dataset, entry);
    return from_matlab ? describe_matlab_class(dataset, entry) : IBC_OK;
}

static int64_t part_length(hid_t group, const char *name)
{
    hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT);
    hid_t space = H5Dget_space(dataset);
    int64_t length = H5Sget_simple_extent_npoints(space);
    ibc_hdf5_close(space);
    ibc_hdf5_close(dataset);
    return ibc_max(0, length);
}

/* A pandas column that may have gaps is its values and a mask. */
static ibc_status describe_nullable(hid_t group, ibc_catalog_entry *entry)
{
    hid_t values = H5Dopen2(group, "values", H5P_DEFAULT);
    ibc_status status = describe_dataset(values, false, entry);
    ibc_hdf5_close(values);
    entry->member = NULLABLE;
    if (!entry->type[0])
        ibc_entry_set_type(entry, ibc_element_name(entry->element));
    return status;
}

/* Leaves the entry's type empty unless the group stands for one array. */
static ibc_status describe_group(hid_t group, ibc_catalog_entry *entry)
{
    char encoding[IBC_TYPE_TEXT_BYTES] = "";
    bool older = H5Aexists(group, "h5sparse_format") > 0;
    IBC_TRY(attribute_text(group, older ? "h5sparse_format" : "encoding-type", encoding));
    double shape[2] = {-1, -1};
    if (strncmp(encoding, "csr", 3) == 0 || strncmp(encoding, "csc", 3) == 0) {
        ibc_hdf5_attribute_numbers(group, older ? "h5sparse_shape" : "shape", 2, shape);
        ibc_entry_set_sparse(entry, IBC_HOLDS_SPARSE, shape, encoding[2] == 'c');
    } else if (strcmp(encoding, "categorical") == 0) {
        *entry =
            (ibc_catalog_entry){.holds = IBC_HOLDS_CATEGORIES, .axes = 1, .type = "categorical"};
        entry->shape[0] = part_length(group, "codes");
    } else if (strncmp(encoding, "nullable-", strlen("nullable-")) == 0) {
        return describe_nullable(group, entry);
    } else if (ibc_hdf5_attribute_numbers(group, "MATLAB_sparse", 1, shape)) {
        shape[1] = (double)(part_length(group, "jc") - 1);
        ibc_entry_set_sparse(entry, IBC_HOLDS_MATLAB_SPARSE, shape, true);
    }
    return IBC_OK;
}

static ibc_status list_object(listing *list, hid_t object, const char *name)
{
    ibc_catalog *catalog = list->catalog;
    bool is_part =
        strstr(name, "/__categories/") ||
        (list->whole >= 0 && ibc_name_is_inside(name, catalog->entries[list->whole].name));
    ibc_catalog_entry entry = {0};
    H5I_type_t kind = H5Iget_type(object);
    if (kind == H5I_DATASET) {
        IBC_TRY(describe_dataset(object, catalog->from_matlab, &entry));
    } else if (kind == H5I_GROUP) {
        IBC_TRY(describe_group(object, &entry));
        if (!entry.type[0])
            return IBC_OK;
        if (!is_part)
            list->whole = catalog->count;
    } else {
        entry = (ibc_catalog_entry){
            .type = "link", .problem = "is a link to something that is missing, or is damaged"};
    }
    entry.is_part = is_part || (catalog->is_own && ibc_name_is_provenance(name));
    entry.names_rows = strcmp(name, "obs/_index") == 0 || strcmp(name, "obs/index") == 0;
    return ibc_catalog_add(catalog, name, &entry);
}

static herr_t visit_link(hid_t root, const char *name, const H5L_info_t *link, void *user)
{
    (void)link;
    listing *list = user;
    if (list->catalog->from_matlab && name[0] == '#') /* the insides of cells and objects */
        return 0;
    if (list->catalog->is_own && ibc_name_is_inside(name, IBC_CHECKSUM_GROUP))
        return 0;
    hid_t object = H5Oopen(root, name, H5P_DEFAULT);
    list->status = list_object(list, object, name);
    ibc_hdf5_close(object);
    return list->status != IBC_OK;
}

/* Before version 0.8, AnnData kept the names of a column's codes in GROUP/__categories/COLUMN. */
static ibc_status name_older_categories(const ibc_catalog *catalog, const ibc_catalog_entry *entry,
                                        ibc_array *array)
{
    const char *slash = strrchr(entry->name, '/');
    if (!slash || entry->is_part)
        return IBC_OK;
    char *name =
        ibc_text_format("%.*s/__categories%s", (int)(slash - entry->name), entry->name, slash);
    if (!name)
        return IBC_ERROR_MEMORY;
    const ibc_catalog_entry *categories = ibc_catalog_find(catalog, name);
    free(name);
    if (!categories)
        return IBC_OK;
    ibc_array *names = NULL;
    IBC_TRY(ibc_catalog_open(catalog, categories, false, &names));
    ibc_value_names_free(&array->value_names);
    ibc_status status = ibc_value_names_read(names, &array->value_names);
    ibc_array_close(names);
    return status;
}

static ibc_status check_mask(ibc_array *mask, const char *place)
{
    for (int64_t first = 0; first < mask->shape[0]; first += MASK_BLOCK_ROWS) {
        uint8_t masked[MASK_BLOCK_ROWS];
        int64_t count = ibc_min(MASK_BLOCK_ROWS, mask->shape[0] - first);
        IBC_TRY(mask->read(mask, first, count, masked));
        const uint8_t *gap = memchr(masked, 1, (size_t)count);
        if (gap)
            return IBC_FAIL(
                IBC_ERROR_INPUT,
                "%s: row %" PRId64
                " is missing; fill the gaps, or save the column as categorical for --drop-missing",
                place, first + (gap - masked));
    }
    return IBC_OK;
}

static ibc_status open_nullable(const ibc_catalog *catalog, const ibc_catalog_entry *entry,
                                const char *place, ibc_array **array)
{
    ibc_array *mask = NULL;
    IBC_TRY(ibc_catalog_open_part(catalog, entry, "mask", &mask));
    bool plain = mask->read && mask->axes == 1 && ibc_element_bytes(mask->element) == 1;
    ibc_status status =
        plain ? check_mask(mask, place)
              : IBC_FAIL(IBC_ERROR_INPUT, "%s: its mask is not a list of booleans", place);
    ibc_array_close(mask);
    return status == IBC_OK ? ibc_catalog_open_part(catalog, entry, "values", array) : status;
}

static ibc_status open_entry(const ibc_catalog *catalog, const ibc_catalog_entry *entry,
                             const char *place, ibc_array **array)
{
    if (entry->member == NULLABLE)
        return open_nullable(catalog, entry, place, array);
    IBC_TRY(ibc_hdf5_open_array(*(hid_t *)catalog->state, entry, place, array));
    return ibc_array_keep(array, name_older_categories(catalog, entry, *array));
}

/* HDF5 keeps the file open for as long as any of its datasets is. */
static void release_file(void *state)
{
    ibc_hdf5_close(*(hid_t *)state);
    free(state);
}

static ibc_status describe_own_file(hid_t file, ibc_catalog *catalog)
{
    catalog->is_own = true;
    double number = 0;
    if (ibc_hdf5_attribute_numbers(file, "format_version", 1, &number) && number > NEWEST_VERSION)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: is a data file of version %g, from a newer ibc; update this one",
                        catalog->file_name, number);
    if (ibc_hdf5_attribute_numbers(file, "source_width", 1, &number) && number >= 1 &&
        number <= IBC_LIMIT_FEATURES + 1)
        catalog->columns.width = (int64_t)number;
    catalog->columns.indexed = ibc_hdf5_attribute_numbers(file, "first_index", 1, &number);
    catalog->columns.first_index = catalog->columns.indexed && number == 1;
    return IBC_OK;
}

ibc_status ibc_hdf5_list(const char *path, ibc_catalog *catalog)
{
    hid_t *file = ibc_allocate(1, sizeof *file);
    if (!file)
        return IBC_ERROR_MEMORY;
    *file = H5I_INVALID_HID;
    catalog->state = file;
    catalog->release = release_file;
    catalog->open = open_entry;
    catalog->random_access = true;
    IBC_TRY(ibc_hdf5_open(path, catalog->file_name, IBC_HDF5_READ, file));

    char format[IBC_TYPE_TEXT_BYTES];
    IBC_TRY(attribute_text(*file, "format", format));
    if (strcmp(format, "ibc-results") == 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: holds results, not data; read it with 'ibc report'",
                        catalog->file_name);
    if (strcmp(format, "ibc-data") == 0 || (H5Aexists(*file, "format_version") > 0 &&
                                            H5Lexists(*file, IBC_CHECKSUM_GROUP, H5P_DEFAULT) > 0))
        IBC_TRY(describe_own_file(*file, catalog));
    listing list = {.catalog = catalog, .whole = -1};
    if (H5Lvisit(*file, H5_INDEX_NAME, H5_ITER_INC, visit_link, &list) < 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: cannot list what it holds (%s); it may be damaged",
                        catalog->file_name, ibc_hdf5_reason());
    IBC_TRY(list.status);
    return ibc_hdf5_list_splits(*file, catalog);
}
