/* Warnings in a record: the list "warnings" holds their texts, for people, and "warning_codes" a
 * short fixed name for each, for programs. Failures are remembered as by any setter. */
#ifndef IBC_BASE_WARNING_H
#define IBC_BASE_WARNING_H

#include "base/record.h"

void ibc_warn(ibc_record *record, const char *code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Makes both lists, empty, unless the record has them. */
void ibc_warnings_start(ibc_record *record);

/* Adds those of `from` that `record` lacks, each after "PLACE: " unless `place` is NULL. */
void ibc_warnings_add(ibc_record *record, const ibc_record *from, const char *place);

/* `record` may be NULL. */
bool ibc_warnings_have(const ibc_record *record, const char *code);

/* Removes those with this code. */
void ibc_warnings_remove(ibc_record *record, const char *code);

#endif
