/* A user's file, opened and recognised by its content. All Local. */
#ifndef IBC_INPUT_FILE_H
#define IBC_INPUT_FILE_H

#include "input/array/catalog.h"
#include "input/format.h"

typedef struct {
    ibc_stream_origin origin;
    const ibc_format *format;
    ibc_catalog catalog; /* filled if the format has `list` */
    char *copy;          /* a temporary file that stands in for a pipe or a compressed file */
} ibc_file;

/* `format_name` is NULL or "auto" to recognise it. Close `file` whatever the outcome. */
ibc_status ibc_file_open(const char *path, const char *format_name,
                         const ibc_import_settings *settings, ibc_file *file);

/* The same for a second file that holds labels, which always gets a catalog: a text file's columns
 * are its arrays. The file must stay open for as long as they do. */
ibc_status ibc_file_open_labels(const char *path, const ibc_import_settings *settings,
                                ibc_file *file);

/* Accepts one that is all zeros. */
void ibc_file_close(ibc_file *file);

/* Copies what is left of `stream` to a new temporary file, which is left open. */
ibc_status ibc_stream_spool(ibc_stream *stream, const char *directory, char **path,
                            int *descriptor);

/* Lists the columns of delimited text as arrays of texts. */
ibc_status ibc_text_columns_list(const ibc_stream_origin *origin,
                                 const ibc_import_settings *settings, ibc_catalog *catalog);

#endif
