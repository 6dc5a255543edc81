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

static void count_distinct(text_set *seen, int64_t *distinct, int64_t index, ibc_csv_field field)
{
    if (*distinct == IBC_COLUMN_MOST_DISTINCT)
        return;
    uint64_t hash = XXH3_64bits_withSeed(field.text, (size_t)field.length, (uint64_t)index) | 1;
    if (*find_slot(seen, hash))
        return;
    if (!make_room(seen)) {
        *distinct = IBC_COLUMN_MOST_DISTINCT;
        return;
    }
    *find_slot(seen, hash) = hash;
    seen->count++;
    ++*distinct;
}

static bool is_code(const char *text)
{
    size_t letters = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return letters > 0 && ibc_is_digit(text[letters]);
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
    column->text_bytes += field.length;
    column->codes += is_code(field.text);
    column->words += is_word(field.text);
    bool is_boolean = ibc_cell_boolean(field, &truth);
    column->booleans += is_boolean;
    column->zeros += is_boolean && truth == 0;
    column->first_repeats = column->first_repeats || strcmp(field.text, table->first[index]) == 0;
    count_distinct(seen, &column->distinct, index, field);
}

static inline void observe_number(ibc_column *column, ibc_csv_field field, double value)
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
        column->long_integers += fabs(value) >= 0x1p53 && !strpbrk(field.text, ".,eE");
    }
}

static inline void observe(ibc_table *table, text_set *seen, int64_t index, ibc_csv_field field)
{
    ibc_column *column = &table->columns[index];
    double value = 0;
    ibc_cell cell = ibc_cell_read(&table->notation, field, &value);
    if (cell == IBC_CELL_NUMBER) {
        observe_number(column, field, value);
        if (column->may_identify && !column->fractional)
            count_distinct(seen, &column->distinct_numbers, index, field);
    } else if (cell != IBC_CELL_MISSING) {
        observe_text(table, seen, index, field);
    }
}

static ibc_status keep_first(ibc_table *table, const ibc_csv_record *record, const bool *nominal)
{
    table->columns = ibc_allocate(record->count, sizeof *table->columns);
    table->first = ibc_allocate(record->count, sizeof *table->first);
    if (!table->columns || !table->first)
        return IBC_ERROR_MEMORY;
    table->width = record->count;
    table->first_line = record->line;
    for (int64_t i = 0; i < table->width; i++) {
        table->columns[i] =
            (ibc_column){.least = INFINITY,
                         .greatest = -INFINITY,
                         .is_nominal = nominal && nominal[i],
                         .may_identify = i == 0 || ibc_table_names_number(record->fields[i].text)};
        table->first[i] = ibc_text_copy(record->fields[i].text);
        if (!table->first[i])
            return IBC_ERROR_MEMORY;
    }
    return IBC_OK;
}

/* A row of numbers may well equal a header of numbers. */
static bool first_has_text(const ibc_table *table)
{
    for (int64_t i = 0; i < table->width; i++)
        if (ibc_cell_parse(&table->notation, ibc_table_first_field(table, i), &(double){0}) ==
            IBC_CELL_TEXT)
            return true;
    return false;
}

/* Copies of the first record are only counted, as they may be the headers of joined files. */
static ibc_status observe_rest(ibc_table *table, const ibc_records *records, text_set *seen,
                               int64_t *copies)
{
    bool may_be_joined = !records->has_header && table->width > 1 && first_has_text(table);
    for (int64_t totals = 0;;) {
        ibc_csv_record record;
        IBC_TRY(records->next(records->state, &record));
        if (record.count == 0)
            return IBC_OK;
        table->rows++;
        if (may_be_joined && ibc_table_repeats_first(table, &record)) {
            ++*copies;
            continue;
        }
        for (int64_t i = 0; i < record.count; i++)
            observe(table, seen, i, record.fields[i]);
        bool is_total = !records->nominal &&
                        ibc_table_name_is(record.fields[0].text,
                                          " total totals grandtotal sum mean average summe ");
        totals += is_total;
        table->totals_line = is_total && totals == 1 ? record.line : 0;
    }
}

static ibc_status scan(ibc_table *table, const ibc_records *records, text_set *seen)
{
    ibc_csv_record record;
    IBC_TRY(records->next(records->state, &record));
    if (record.count == 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: the file is empty, with no rows; save it again",
                        table->name);
    table->notation = records->notation;
    table->has_header = records->has_header;
    table->is_declared = records->nominal != NULL;
    IBC_TRY(keep_first(table, &record, records->nominal));
    int64_t copies = 0;
    IBC_TRY(observe_rest(table, records, seen, &copies));
    if (!table->is_declared)
        IBC_TRY(ibc_table_find_header(table));
    table->header_repeats = table->has_header && copies > 0;
    table->rows += table->has_header ? -copies : 1;
    if (table->rows == 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: there is a header but no rows; save the data too",
                        table->name);
    for (int64_t copy = 0; copy <= copies && !table->has_header; copy++)
        for (int64_t i = 0; i < table->width; i++)
            observe(table, seen, i, ibc_table_first_field(table, i));
    return IBC_OK;
}

ibc_status ibc_table_scan(ibc_table *table, const ibc_records *records)
{
    text_set seen = {.slots = ibc_allocate(FIRST_SLOTS, sizeof *seen.slots),
                     .slot_count = FIRST_SLOTS};
    ibc_status status = seen.slots ? scan(table, records, &seen) : IBC_ERROR_MEMORY;
    free(seen.slots);
    return seen.out_of_memory ? IBC_FAIL(IBC_ERROR_MEMORY, "%s: out of memory", table->name)
                              : status;
}
