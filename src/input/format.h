/* A file format, and the one stream of rows that all formats give. All Local.
 * A file format_NAME.c in a folder here defines `const ibc_format ibc_format_NAME`, and is found by
 * its name. */
#ifndef IBC_INPUT_FORMAT_H
#define IBC_INPUT_FORMAT_H

#include "input/data_file/row.h"
#include "input/limits.h"
#include "input/settings.h"
#include "input/stream.h"

typedef struct ibc_row_sink ibc_row_sink;

/* Takes a format's rows, from one thread at a time. It checks the limits on features, classes and
 * labels. A format returns at once any failure that it gets from here. */
struct ibc_row_sink {
    ibc_status (*begin)(ibc_row_sink *rows,
                        const ibc_row_layout *layout); /* once, before any row */
    ibc_status (*add)(ibc_row_sink *rows, const ibc_row *row);
    /* In place of `add`, for a row that --drop-missing leaves out. Counts it and warns at the end.
     */
    ibc_status (*drop)(ibc_row_sink *rows);
    /* Shown to the user. Use ibc_warn, or append lines to "input_notes" for what was decided,
     * such as which column is the label. */
    ibc_record *notes;
    void *state;
};

/* The highest priority among the formats that recognise a file wins. */
enum {
    IBC_PRIORITY_FALLBACK = 10,  /* any text */
    IBC_PRIORITY_GUESS = 20,     /* a pattern, with no signature */
    IBC_PRIORITY_SIGNATURE = 30, /* magic bytes, or a directory */
    IBC_PRIORITY_SPECIAL = 40    /* a special case of another format, as .npz is of zip */
};

enum { IBC_HEAD_BYTES = 1 << 16 };

typedef struct {
    const ibc_stream_origin *origin;
    const uint8_t *bytes; /* the first bytes, with gzip undone; none for a directory */
    int64_t count;        /* below IBC_HEAD_BYTES only if that is the whole file */
} ibc_file_head;

struct ibc_catalog;

typedef struct {
    const char *name;  /* a lower-case word, for --input-format */
    const char *title; /* for people, as "NumPy array" */
    int priority;
    bool reads_directories; /* if not, it is never shown one */
    bool seeks;             /* it needs the bytes in place, so gzip is undone into a file first */
    bool (*recognise)(const ibc_file_head *head);
    bool (*recognise_special)(
        const ibc_file_head *head); /* may be NULL; has IBC_PRIORITY_SPECIAL */

    /* One of these two. A format that holds named arrays lists them, and the rest is shared. */
    ibc_status (*read)(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                       ibc_row_sink *rows);
    ibc_status (*list)(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                       struct ibc_catalog *catalog);
} ibc_format;

#define IBC_ENTRY(name) extern const ibc_format ibc_format_##name;
#include "formats.inc"
#undef IBC_ENTRY

/* For a source that has no splits: fails if the settings ask for one. */
ibc_status ibc_refuse_split(const ibc_stream_origin *origin, const ibc_import_settings *settings);

/* Gives `rows` the rows of `origin`, whichever kind of format it is. */
ibc_status ibc_format_read(const ibc_format *format, const ibc_stream_origin *origin,
                           const ibc_import_settings *settings, ibc_row_sink *rows);

#endif
