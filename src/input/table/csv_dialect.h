/* How a table is written, as told from its first records. All Local. */
#ifndef IBC_INPUT_TABLE_CSV_DIALECT_H
#define IBC_INPUT_TABLE_CSV_DIALECT_H

#include "input/table/csv.h"

/* The start of a file, as UTF-8. */
typedef struct {
    const char *name;
    const char *text;
    int64_t bytes;
    bool is_whole;
} ibc_csv_sample;

/* Completes `dialect`, in which the separator and the decimal mark may be given. */
ibc_status ibc_csv_find_dialect(const ibc_csv_sample *sample, ibc_csv_dialect *dialect);

/* The part of that which finds the decimal mark, once the rest is known. */
ibc_status ibc_csv_find_decimal_mark(const ibc_csv_sample *sample, ibc_csv_dialect *dialect);

#endif
