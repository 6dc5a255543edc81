/* Arrays that lie as plain values at some offset in a stream of bytes, as in IDX, NumPy and MATLAB
 * files. All Local. */
#ifndef IBC_INPUT_ARRAY_RAW_H
#define IBC_INPUT_ARRAY_RAW_H

#include "input/array/catalog.h"
#include "input/format.h"

typedef struct ibc_raw_file ibc_raw_file;

/* What the origin and the folder point to must outlive the arrays. */
struct ibc_raw_file {
    ibc_stream_origin origin;
    int64_t max_unpacked_bytes;
    const char *temporary_directory;
    /* Opens the stream that an entry's offset counts in, from its `member` and `member_bytes`.
     * NULL if that is always the origin itself. */
    ibc_status (*open_member)(const ibc_raw_file *raw_file, const ibc_catalog_entry *entry,
                              ibc_stream **stream);
    bool ends_with_array; /* then further bytes are an error */
};

/* Sets up a catalog whose entries of numbers and characters are raw arrays. Its state is a copy of
 * `stream`, with the limit and the folder taken from the settings. */
ibc_status ibc_raw_catalog_start(ibc_raw_file raw_file, const ibc_import_settings *settings,
                                 ibc_catalog *catalog);

ibc_status ibc_raw_array_open(const ibc_catalog *catalog, const ibc_catalog_entry *entry,
                              const char *place, ibc_array **array);

/* Refuses an entry whose values would not fit in a stream of `most_bytes`. */
ibc_status ibc_raw_check_promise(const char *name, const ibc_catalog_entry *entry,
                                 int64_t most_bytes);

/* Lists a file that is one header and one array. */
ibc_status ibc_raw_list_single(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                               ibc_status (*read_header)(ibc_stream *stream,
                                                         ibc_catalog_entry *entry),
                               ibc_catalog *catalog);

#endif
