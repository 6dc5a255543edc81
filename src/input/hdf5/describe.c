#include "input/hdf5/describe.h"

#include "base/numbers.h"

#include <string.h>

enum { HALF_MANTISSA_BITS = 10 };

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
    IBC_TRY(ibc_hdf5_attribute_text(dataset, "MATLAB_class", class, sizeof class));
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

ibc_status ibc_hdf5_describe_dataset(hid_t dataset, bool from_matlab, ibc_catalog_entry *entry)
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
    ibc_status status = ibc_hdf5_describe_dataset(values, false, entry);
    ibc_hdf5_close(values);
    entry->member = IBC_HDF5_NULLABLE;
    if (!entry->type[0])
        ibc_entry_set_type(entry, ibc_element_name(entry->element));
    return status;
}

/* Cell Ranger keeps genes x cells by columns, which is cells x genes by rows. */
static void describe_10x(hid_t group, ibc_catalog_entry *entry)
{
    static const char *const PARTS[] = {"barcodes", "data", "indices", "indptr", "shape"};
    for (int i = 0; i < IBC_COUNT_OF(PARTS); i++)
        if (H5Lexists(group, PARTS[i], H5P_DEFAULT) <= 0)
            return;
    double shape[2] = {-1, -1};
    hid_t lengths = H5Dopen2(group, "shape", H5P_DEFAULT);
    if (ibc_hdf5_length(lengths) == 2)
        ibc_hdf5_read_slab(lengths, H5T_NATIVE_DOUBLE, 0, 0, 2, shape);
    ibc_hdf5_close(lengths);
    ibc_entry_set_sparse(entry, IBC_HOLDS_SPARSE, (double[]){shape[1], shape[0]}, false);
}

ibc_status ibc_hdf5_describe_group(hid_t group, ibc_catalog_entry *entry)
{
    char encoding[IBC_TYPE_TEXT_BYTES] = "";
    bool older = H5Aexists(group, "h5sparse_format") > 0;
    IBC_TRY(ibc_hdf5_attribute_text(group, older ? "h5sparse_format" : "encoding-type", encoding,
                                    sizeof encoding));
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
    } else {
        describe_10x(group, entry);
    }
    return IBC_OK;
}

void ibc_hdf5_describe_field(hid_t records, unsigned field, ibc_catalog_entry *entry)
{
    *entry = (ibc_catalog_entry){
        .axes = 1, .shape = {entry->shape[0]}, .member = IBC_HDF5_FIELD, .offset = field};
    hid_t type = H5Tget_member_type(records, field);
    hid_t element = H5Tget_class(type) == H5T_ARRAY ? H5Tget_super(type) : H5Tcopy(type);
    describe_type(element, false, entry);
    int axes = H5Tget_class(type) == H5T_ARRAY ? H5Tget_array_ndims(type) : 0;
    hsize_t shape[H5S_MAX_RANK] = {0};
    if (axes >= IBC_ARRAY_MAX_AXES || (axes > 0 && H5Tget_array_dims2(type, shape) < 0))
        entry->problem = "has more than 9 axes; flatten its rows";
    for (int axis = 0; axis < axes && axis + 1 < IBC_ARRAY_MAX_AXES; axis++)
        entry->shape[entry->axes++] = (int64_t)shape[axis];
    if (axes > 0 && entry->holds == IBC_HOLDS_TEXTS)
        entry->problem = "is a table of texts; save one column of it";
    ibc_hdf5_close(element);
    ibc_hdf5_close(type);
}

hid_t ibc_hdf5_stored_type(hid_t dataset, const ibc_catalog_entry *entry)
{
    hid_t whole = H5Dget_type(dataset);
    if (entry->member != IBC_HDF5_FIELD)
        return whole;
    hid_t field = H5Tget_member_type(whole, (unsigned)entry->offset);
    hid_t value = entry->axes > 1 ? H5Tget_super(field) : H5Tcopy(field);
    ibc_hdf5_close(field);
    ibc_hdf5_close(whole);
    return value;
}

hid_t ibc_hdf5_row_type(hid_t dataset, const ibc_catalog_entry *entry, hid_t value)
{
    if (entry->member != IBC_HDF5_FIELD)
        return value;
    hsize_t shape[IBC_ARRAY_MAX_AXES] = {0};
    for (int axis = 1; axis < entry->axes; axis++)
        shape[axis - 1] = (hsize_t)entry->shape[axis];
    hid_t field = entry->axes > 1 ? H5Tarray_create2(value, (unsigned)entry->axes - 1, shape)
                                  : H5Tcopy(value);
    hid_t whole = H5Dget_type(dataset);
    char *name = H5Tget_member_name(whole, (unsigned)entry->offset);
    hid_t row = H5Tcreate(H5T_COMPOUND, H5Tget_size(field));
    H5Tinsert(row, name, 0, field);
    H5free_memory(name);
    ibc_hdf5_close(whole);
    ibc_hdf5_close(field);
    ibc_hdf5_close(value);
    return row;
}
