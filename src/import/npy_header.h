/* The header of a NumPy .npy file, alone or in a .npz. */
#ifndef IBC_IMPORT_NPY_HEADER_H
#define IBC_IMPORT_NPY_HEADER_H

#include "import/input.h"
#include "io/catalog.h"

bool ibc_npy_has_magic(const uint8_t *bytes, int64_t count);

/* Local. Leaves `input` at the first value. A type that cannot be read is the entry's problem. */
ibc_status ibc_npy_read_header(ibc_input *input, ibc_entry *entry);

#endif
