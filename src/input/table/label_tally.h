/* Counts the labels or categories that people typed, to find those that look like slips. All Local.
 */
#ifndef IBC_INPUT_TABLE_LABEL_TALLY_H
#define IBC_INPUT_TABLE_LABEL_TALLY_H

#include "input/table/table.h"

typedef struct ibc_label_tally ibc_label_tally;

/* Makes the tally if `*made` is NULL. */
ibc_status ibc_label_tally_add(ibc_label_tally **made, const char *label, int64_t line);

/* Two texts that look alike are an error, or a warning if the user has named the column. A label
 * that occurs once gets a warning too. */
ibc_status ibc_label_tally_check(const ibc_label_tally *tally, const ibc_table *table,
                                 int64_t column);

/* Accepts NULL. */
void ibc_label_tally_free(ibc_label_tally *tally);

#endif
