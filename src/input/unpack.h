/* Undoing gzip and zstd, which are fast enough to be undone again for each pass. All Local. */
#ifndef IBC_INPUT_UNPACK_H
#define IBC_INPUT_UNPACK_H

#include "base/status.h"

#include <stdint.h>

/* A source of bytes. `read` gives 0 bytes only at the end. */
typedef struct {
    ibc_status (*read)(void *state, void *out, int64_t capacity, int64_t *got);
    void (*close)(void *state); /* may be NULL; also called if wrapping fails */
    void *state;
} ibc_byte_reader;

typedef enum { IBC_NOT_PACKED, IBC_PACKED_GZIP /* or zlib */, IBC_PACKED_ZSTD } ibc_packing;

enum { IBC_PACKING_MAGIC_BYTES = 4 };

ibc_packing ibc_packing_of(const uint8_t *head, int64_t count);

/* Puts a reader of the unpacked bytes in the place of `reader`. `name` is borrowed. */
ibc_status ibc_unpack(const char *name, ibc_packing packing, ibc_byte_reader *reader);

#endif
