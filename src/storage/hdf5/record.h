/* Records as HDF5 groups. Single values and the record's own lists are attributes. Arrays of more
 * axes, and the columns of nested records, are datasets. Nested records are groups. All calls are
 * Local. Their messages give only the cause, so add the file's name. */
#ifndef IBC_STORAGE_HDF5_RECORD_H
#define IBC_STORAGE_HDF5_RECORD_H

#include "storage/hdf5/hdf5.h"
#include "storage/hdf5/members.h"

/* A dataset that has this attribute belongs to the group but is too large to be in its record. */
#define IBC_HDF5_BULK_MARK "bulk"

/* Any text as the name of a link, and back. The caller frees the name. */
char *ibc_hdf5_escape(const char *text);
void ibc_hdf5_unescape(char *name);

/* A group that remembers the order of its links and attributes. `name` is already escaped. */
ibc_status ibc_hdf5_create_group(hid_t parent, const char *name, hid_t *group);

ibc_status ibc_hdf5_write_record(hid_t group, const ibc_record *record);

/* The same in a new group, with a checksum that ibc_hdf5_read_record will hold it to. */
ibc_status ibc_hdf5_write_checked_record(hid_t group, const ibc_record *record);

/* Reads attributes first, then datasets and groups. It passes over what a record cannot hold. */
ibc_status ibc_hdf5_read_record(hid_t group, ibc_record *record);

/* Adds one attribute of an object to a record, if it is there. */
ibc_status ibc_hdf5_read_attribute(hid_t object, const char *name, ibc_record *record);

/* The type in which a record holds an HDF5 type's values, and the HDF5 type of a record's numbers.
 */
ibc_value_type ibc_hdf5_value_type(hid_t type);
hid_t ibc_hdf5_number_type(ibc_value_type type);

#endif
