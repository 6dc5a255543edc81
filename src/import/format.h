/* A file format, and the one stream of rows that all formats give. All Local.
 * src/import/format_NAME.c defines `const ibc_format ibc_format_NAME`, and is found by its name. */
#ifndef IBC_IMPORT_FORMAT_H
#define IBC_IMPORT_FORMAT_H

#include "import/input.h"
#include "import/settings.h"
#include "io/limits.h"
#include "io/row.h"

typedef struct ibc_rows ibc_rows;

/* Takes a format's rows, from one thread at a time. It checks the limits on features, classes and
 * labels. A format returns at once any failure that it gets from here. */
struct ibc_rows {
    ibc_status (*begin)(ibc_rows *rows, const ibc_row_layout *layout); /* once, before any row */
    ibc_status (*add)(ibc_rows *rows, const ibc_row *row);
    /* In place of `add`, for a row that --drop-missing leaves out. Counts it and warns at the end.
     */
    ibc_status (*drop)(ibc_rows *rows);
    /* Shown to the user. Append lines to "warnings", and to "input_notes" for what was decided,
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

enum { IBC_PROBE_BYTES = 1 << 16 };

typedef struct {
    const ibc_origin *origin;
    const uint8_t *head; /* the first bytes, with gzip undone; none for a directory */
    int64_t head_bytes;  /* below IBC_PROBE_BYTES only if that is the whole file */
} ibc_probe;

struct ibc_catalog;

typedef struct {
    const char *name;  /* a lower-case word, for --input-format */
    const char *title; /* for people, as "NumPy array" */
    int priority;
    bool reads_directories; /* if not, it is never shown one */
    bool seeks;             /* it needs the bytes in place, so gzip is undone into a file first */
    bool (*recognise)(const ibc_probe *probe);
    bool (*recognise_special)(const ibc_probe *probe); /* may be NULL; has IBC_PRIORITY_SPECIAL */

    /* One of these two. A format that holds named arrays lists them, and the rest is shared. */
    ibc_status (*read)(const ibc_origin *origin, const ibc_import_settings *settings,
                       ibc_rows *rows);
    ibc_status (*list)(const ibc_origin *origin, const ibc_import_settings *settings,
                       struct ibc_catalog *catalog);
} ibc_format;

#define IBC_ENTRY(name) extern const ibc_format ibc_format_##name;
#include "formats.inc"
#undef IBC_ENTRY

/* For a source that has no splits: fails if the settings ask for one. */
ibc_status ibc_refuse_split(const ibc_origin *origin, const ibc_import_settings *settings);

/* Gives `rows` the rows of `origin`, whichever kind of format it is. */
ibc_status ibc_format_read(const ibc_format *format, const ibc_origin *origin,
                           const ibc_import_settings *settings, ibc_rows *rows);

#endif
