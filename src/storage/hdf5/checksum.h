/* Checksums for what HDF5 itself does not check: the values of datasets, and strings. One is kept
 * as its object's comment, which h5dump shows, and which is no attribute. All calls are Local. */
#ifndef IBC_STORAGE_HDF5_CHECKSUM_H
#define IBC_STORAGE_HDF5_CHECKSUM_H

#include "base/record.h"

#include <hdf5.h>

/* Both are sums, so members may come in any order. Damage cannot change the `layout` unnoticed by
 * HDF5, so another layout means that a program has edited the object. */
typedef struct {
    uint64_t layout;
    uint64_t values;
} ibc_hdf5_checksum;

/* `order` is the member's number among the attributes, or the links, in the order of their making.
 */
void ibc_hdf5_checksum_member(ibc_hdf5_checksum *sum, const char *name, int64_t order);

/* Adds `count` values, as a record holds them. `seed` tells them from equal ones elsewhere. */
void ibc_hdf5_checksum_values(ibc_hdf5_checksum *sum, uint64_t seed, ibc_value_type type,
                              const void *values, int64_t count);

/* The messages give only the cause. An object that has no checksum, or was edited, passes. */
ibc_status ibc_hdf5_checksum_write(hid_t object, ibc_hdf5_checksum sum);
ibc_status ibc_hdf5_checksum_compare(hid_t object, ibc_hdf5_checksum sum);

#endif
