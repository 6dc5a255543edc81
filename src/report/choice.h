/* The columns that a user chooses, and the order of the rows. */
#ifndef IBC_REPORT_CHOICE_H
#define IBC_REPORT_CHOICE_H

#include "report/held.h"

/* Starts as {0}, which chooses nothing. */
typedef struct {
    ibc_names columns;
    ibc_names sort;            /* each perhaps after a minus sign */
    bool shown[IBC_ROW_KINDS]; /* once applied: the rows that have something for the columns */
} ibc_table_choice;

/* Adds the names in a list with commas, in lower case and with _ between their words. */
ibc_status ibc_table_choice_parse(const char *list, ibc_names *names);

/* Sorts the rows, after checking that some row has each name. With `composed`, the columns that
 * only tables compose may be chosen too. */
ibc_status ibc_table_choice_apply(ibc_table_choice *choice, ibc_held *held, bool composed);

void ibc_table_choice_free(ibc_table_choice *choice);

#endif
