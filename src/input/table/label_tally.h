/* Counts the labels that people typed, to find those that look like slips. All Local. */
#ifndef IBC_INPUT_TABLE_LABEL_TALLY_H
#define IBC_INPUT_TABLE_LABEL_TALLY_H

#include "base/record.h"

typedef struct ibc_label_tally ibc_label_tally;

ibc_label_tally *ibc_label_tally_create(void);
ibc_status ibc_label_tally_add(ibc_label_tally *tally, const char *label, int64_t line);

/* Warns of a label that occurs once. Two that look alike are an error, or if `trusted` a warning.
 */
ibc_status ibc_label_tally_check(const ibc_label_tally *tally, const char *name, bool trusted,
                                 ibc_record *notes);

/* Accepts NULL. */
void ibc_label_tally_free(ibc_label_tally *tally);

#endif
