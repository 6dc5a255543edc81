/* The values in one record of a table whose roles are known. All Local. */
#ifndef IBC_INPUT_TABLE_VALUES_H
#define IBC_INPUT_TABLE_VALUES_H

#include "input/table/table.h"

static inline bool ibc_table_number(const ibc_table *table, int64_t column, ibc_csv_field field,
                                    double *value)
{
    return ibc_cell_read(&table->notation, field, value) == IBC_CELL_NUMBER ||
           (ibc_column_holds_truths(&table->columns[column]) && ibc_cell_boolean(field, value));
}

/* The name of a class, group or category, or NULL if the field is missing, or is stray text among
 * numbers. It is the field's text, a constant or `name`. */
const char *ibc_table_category(const ibc_table *table, int64_t column, ibc_csv_field field,
                               char name[IBC_CELL_NAME_BYTES]);

/* Fails, saying why, if the record is no row of data or has a field that cannot be read. With
 * --drop-missing it returns IBC_OK instead, where leaving the row out can be right.
 * `column` is the field at fault, or the table's width for a repeated header or a row of totals. */
ibc_status ibc_table_refuse(const ibc_table *table, const ibc_csv_record *record, int64_t column);

static inline bool ibc_table_is_data(const ibc_table *table, const ibc_csv_record *record)
{
    return (table->totals_line == 0 || record->line != table->totals_line) &&
           !(table->header_repeats && ibc_table_repeats_first(table, record));
}

#endif
