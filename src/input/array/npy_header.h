/* The header of a NumPy .npy file, alone or in a .npz. */
#ifndef IBC_INPUT_ARRAY_NPY_HEADER_H
#define IBC_INPUT_ARRAY_NPY_HEADER_H

#include "input/array/catalog.h"
#include "input/stream.h"

bool ibc_npy_has_magic(const uint8_t *bytes, int64_t count);

/* Local. Leaves `stream` at the first value. A type that cannot be read is the entry's problem. */
ibc_status ibc_npy_read_header(ibc_stream *stream, ibc_catalog_entry *entry);

#endif
