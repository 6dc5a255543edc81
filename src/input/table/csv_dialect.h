/* How a table is written, as told from its first records. All Local. */
#ifndef IBC_INPUT_TABLE_CSV_DIALECT_H
#define IBC_INPUT_TABLE_CSV_DIALECT_H

#include "input/table/csv_split.h"

typedef struct {
    char separator; /* a space stands for any run of blanks */
    char decimal_mark;
    char group_mark; /* between thousands; 0 unless the file or the user has left no doubt */
    int64_t width;
    int64_t first_offset; /* of the first record, and the lines and titles above it */
    int64_t lines_before;
    int64_t title_rows;
    bool commented_header; /* the first record starts with a # that is no part of it */
    bool short_header;     /* it lacks its first field */
} ibc_csv_dialect;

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
