/* An array read as one label a row: numbers, named values, texts or one-hot rows. All Local. */
#ifndef IBC_INPUT_ARRAY_LABELS_H
#define IBC_INPUT_ARRAY_LABELS_H

#include "input/array/array.h"

/* Set `array`, which it then owns, and leave the rest zero. */
typedef struct {
    ibc_array *array;
    void *block;
    int64_t block_first;
    int64_t block_rows;
    char text[IBC_LABEL_CAPACITY];
} ibc_labels;

/* `text` lasts until the next call. A missing label (NaN, an empty text, or a categorical code
 * of -1) gives NULL if `may_be_missing`, and otherwise fails. */
ibc_status ibc_labels_read(ibc_labels *labels, int64_t row, bool may_be_missing, const char **text);

/* Takes `names` for the numbers 0, 1, 2 and so on, if they are distinct and name every label. */
ibc_status ibc_labels_name(ibc_labels *labels, ibc_array *names);

ibc_status ibc_labels_to_categories(ibc_labels *labels, int64_t first, int64_t count,
                                    ibc_categories *categories);

void ibc_labels_close(ibc_labels *labels);

#endif
