/* Gives each row its label or targets from --labels-file: by name if the file lists the rows'
 * names, and otherwise by position. All Local. */
#ifndef IBC_INPUT_LABELS_FILE_H
#define IBC_INPUT_LABELS_FILE_H

#include "base/names.h"
#include "input/array/selection.h"

typedef struct {
    int64_t row;   /* of the file; negative if several with different labels have the key */
    bool is_whole; /* and not only the end of a longer path */
} ibc_key_place;

/* All zeros is one that is not open. */
typedef struct {
    const ibc_catalog *catalog;
    ibc_selection selection;
    double *targets;

    bool by_name;
    bool whole_names;
    char *first_name;
    ibc_names keys;
    ibc_key_place *places; /* one a key */
    ibc_names labels;
    int32_t *label_codes; /* NULL, or one a row of the file; negative if it is missing */
} ibc_labels_file;

/* Close it whatever the outcome. */
ibc_status ibc_labels_file_open(const ibc_catalog *catalog, const ibc_import_settings *settings,
                                ibc_labels_file *file);

/* Sets the label or the targets of the row that is at `position` in its source. */
ibc_status ibc_labels_file_attach(ibc_labels_file *file, int64_t position, bool may_be_missing,
                                  ibc_row *row, bool *missing);

/* After the last of the source's `rows`. */
ibc_status ibc_labels_file_finish(const ibc_labels_file *file, const char *source, int64_t rows,
                                  ibc_record *notes);

void ibc_labels_file_close(ibc_labels_file *file);

#endif
