#include "input/table/scan.h"

#include "base/memory.h"
#include "input/table/header.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { FIRST_SLOTS = 1 << 6, MOST_SLOTS = 1 << 18 };

/* The hashes of the texts seen in all columns. It is at most half full, and its size is bounded. */
typedef struct {
    uint64_t *slots;
    int64_t slot_count;
    int64_t count;
    bool out_of_memory;
} text_set;

static uint64_t *find_slot(const text_set *seen, uint64_t hash)
{
    uint64_t mask = (uint64_t)seen->slot_count - 1;
    uint64_t slot = (hash >> 1) & mask;
    while (seen->slots[slot] && seen->slots[slot] != hash)
        slot = (slot + 1) & mask;
    return &seen->slots[slot];
}

static bool make_room(text_set *seen)
{
    if (2 * seen->count < seen->slot_count)
        return true;
    if (seen->slot_count == MOST_SLOTS)
        return false;
    text_set old = *seen;
    uint64_t *slots = ibc_allocate(2 * old.slot_count, sizeof *slots);
    if (!slots) {
        seen->out_of_memory = true;
        return false;
    }
    seen->slots = slots;
    seen->slot_count *= 2;
    for (int64_t i = 0; i < old.slot_count; i++)
        if (old.slots[i])
            *find_slot(seen, old.slots[i]) = old.slots[i];
    free(old.slots);
    return true;
}

static void count_distinct(text_set *seen, ibc_column *column, int64_t index, ibc_csv_field field)
{
    if (column->distinct == IBC_COLUMN_MOST_DISTINCT)
        return;
    uint64_t hash = XXH3_64bits_withSeed(field.text, (size_t)field.length, (uint64_t)index) | 1;
    if (*find_slot(seen, hash))
        return;
    if (!make_room(seen)) {
        column->distinct = IBC_COLUMN_MOST_DISTINCT;
        return;
    }
    *find_slot(seen, hash) = hash;
    seen->count++;
    column->distinct++;
}

static bool is_word(const char *text)
{
    static const char *const SIGNS[] = {"\u2212", "\u20AC", "\u00A3", "\u00A5"};
    for (size_t i = 0; i < sizeof SIGNS / sizeof *SIGNS; i++)
        if (strncmp(text, SIGNS[i], strlen(SIGNS[i])) == 0)
            return false;
    return !ibc_is_digit(text[strspn(text, "+-($., ")]);
}

static void observe_text(ibc_table *table, text_set *seen, int64_t index, ibc_csv_field field)
{
    ibc_column *column = &table->columns[index];
    double truth = 0;
    column->texts++;
    column->words += is_word(field.text);
    bool is_boolean = ibc_table_boolean(field, &truth);
    column->booleans += is_boolean;
    column->zeros += is_boolean && truth == 0;
    column->first_repeats = column->first_repeats || strcmp(field.text, table->first[index]) == 0;
    count_distinct(seen, column, index, field);
}

static inline void observe_number(ibc_column *column, double value)
{
    column->numbers++;
    column->least = value < column->least ? value : column->least;
    column->greatest = value > column->greatest ? value : column->greatest;
    if (fabs(value) < 0x1p53 && value == (double)(int64_t)value) {
        uint64_t whole = (uint64_t)(int64_t)value;
        column->zeros += whole == 0;
        column->residues |= UINT64_C(1) << (uint32_t)(whole + INT32_MAX) % IBC_COLUMN_RESIDUES;
    } else {
        column->fractional = true;
    }
}

static inline void observe(ibc_table *table, const ibc_csv *csv, text_set *seen, int64_t index,
                           ibc_csv_field field)
{
    double value = 0;
    ibc_cell cell = ibc_table_cell(csv, field, &value);
    if (cell == IBC_CELL_NUMBER)
        observe_number(&table->columns[index], value);
    else if (cell != IBC_CELL_MISSING)
        observe_text(table, seen, index, field);
}

static ibc_status keep_first(ibc_table *table, const ibc_csv_record *record)
{
    table->columns = ibc_allocate(record->count, sizeof *table->columns);
    table->first = ibc_allocate(record->count, sizeof *table->first);
    if (!table->columns || !table->first)
        return IBC_ERROR_MEMORY;
    table->width = record->count;
    table->first_line = record->line;
    for (int64_t i = 0; i < table->width; i++) {
        table->columns[i] = (ibc_column){.least = INFINITY, .greatest = -INFINITY};
        table->first[i] = ibc_text_copy(record->fields[i].text);
        if (!table->first[i])
            return IBC_ERROR_MEMORY;
    }
    return IBC_OK;
}

static ibc_status observe_rest(ibc_table *table, ibc_csv *csv, text_set *seen)
{
    int64_t totals = 0;
    for (;;) {
        ibc_csv_record record;
        IBC_TRY(ibc_csv_next(csv, &record));
        if (record.count == 0)
            return IBC_OK;
        for (int64_t i = 0; i < record.count; i++)
            observe(table, csv, seen, i, record.fields[i]);
        table->rows++;
        bool is_total = ibc_table_name_is(record.fields[0].text,
                                          " total totals grandtotal sum mean average summe ");
        totals += is_total;
        table->totals_line = is_total && totals == 1 ? record.line : 0;
    }
}

static ibc_status scan(ibc_table *table, ibc_csv *csv, text_set *seen)
{
    ibc_csv_record record;
    IBC_TRY(ibc_csv_next(csv, &record));
    if (record.count == 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: the file is empty, with no rows; save it again",
                        table->name);
    IBC_TRY(keep_first(table, &record));
    IBC_TRY(observe_rest(table, csv, seen));
    IBC_TRY(ibc_table_find_header(table, csv));
    if (table->has_header && table->rows == 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: there is a header but no rows; save the data too",
                        table->name);
    for (int64_t i = 0; i < table->width && !table->has_header; i++)
        observe(table, csv, seen, i,
                (ibc_csv_field){table->first[i], (int64_t)strlen(table->first[i])});
    table->rows += !table->has_header;
    return IBC_OK;
}

ibc_status ibc_table_scan(ibc_table *table, ibc_csv *csv)
{
    text_set seen = {.slots = ibc_allocate(FIRST_SLOTS, sizeof *seen.slots),
                     .slot_count = FIRST_SLOTS};
    ibc_status status = seen.slots ? scan(table, csv, &seen) : IBC_ERROR_MEMORY;
    free(seen.slots);
    return seen.out_of_memory ? IBC_FAIL(IBC_ERROR_MEMORY, "%s: out of memory", table->name)
                              : status;
}
