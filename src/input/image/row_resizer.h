/* Resizing rows that are images: height x width, with 1, 3 or 4 channels after, or before, or none.
 * Unsigned samples of 8 or 16 bits stay whole, and get the values that image files would. Float32
 * stays so, and all else becomes float64. All calls are Local. */
#ifndef IBC_INPUT_IMAGE_ROW_RESIZER_H
#define IBC_INPUT_IMAGE_ROW_RESIZER_H

#include "input/data_file/row.h"

typedef struct ibc_row_resizer ibc_row_resizer;

bool ibc_rows_are_images(const ibc_row_layout *layout);

/* Changes the layout of such rows to `size`, the value of --resize. *resizer is NULL if they have
 * that size already. Free it even on failure. */
ibc_status ibc_row_resizer_create(const char *size, ibc_row_layout *layout,
                                  ibc_row_resizer **resizer);

/* Points the dense row at its new values, which last until the next call. */
void ibc_row_resize(ibc_row_resizer *resizer, ibc_row *row);

/* Accepts NULL. */
void ibc_row_resizer_free(ibc_row_resizer *resizer);

#endif
