/* Many tasks: a row each, then a table for each sweep, then models and remarks. */
#include "report/terminal/terminal.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

static const char *const parameters[] = {"kind",   "rows",   "classes", "dimension",
                                         "radius", "margin", "error"};

static bool is_task(const ibc_record *record)
{
    return ibc_record_subject(record) == IBC_SUBJECT_TASK;
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* With a NULL `sweep`, whether the record is a task outside all sweeps. */
static bool belongs_to(const ibc_record *record, const char *sweep)
{
    return is_task(record) && same_text(ibc_record_text(record, "sweep_of"), sweep);
}

/* Whether the tasks of a sweep differ in a key. */
static bool varies(ibc_records records, const char *sweep, const char *key)
{
    const ibc_record *first = NULL;
    for (int64_t i = 0; i < records.count; i++) {
        const ibc_record *task = records.items[i];
        if (!belongs_to(task, sweep) || !ibc_has_key(task, key))
            continue;
        first = first ? first : task;
        if (ibc_record_real(task, key, 0) != ibc_record_real(first, key, 0) ||
            !same_text(ibc_record_text(task, key), ibc_record_text(first, key)))
            return true;
    }
    return false;
}

static void put_result_headings(ibc_grid *grid)
{
    ibc_grid_heading(grid, "bits");
    ibc_grid_heading(grid, "log10_bits");
    ibc_grid_heading(grid, "range (log10)");
    ibc_grid_end_row(grid);
}

static void put_logarithm(ibc_buffer *out, double log10_bits)
{
    if (!isnan(log10_bits))
        ibc_buffer_format(out, "%.3f", log10_bits);
}

static void put_result(ibc_grid *grid, const ibc_record *task)
{
    bool combined = ibc_has_key(task, "log10_bits_lower");
    double log10_bits = combined ? NAN : ibc_record_real(task, "log10_bits", NAN);
    double low = ibc_record_real(task, combined ? "log10_bits_lower" : "log10_bits_low", NAN);
    double high = ibc_record_real(task, combined ? "log10_bits_upper" : "log10_bits_high", NAN);
    ibc_buffer *cell = ibc_grid_cell(grid, true);
    if (ibc_has_key(task, "failure")) {
        ibc_buffer_put(cell, "failed");
    } else if (combined) {
        ibc_layout_bits(cell, low);
        ibc_buffer_put(cell, " to ");
        ibc_layout_bits(cell, high);
    } else {
        ibc_layout_bits(cell, log10_bits);
    }
    put_logarithm(ibc_grid_cell(grid, true), log10_bits);
    cell = ibc_grid_cell(grid, true);
    if (isfinite(high))
        ibc_buffer_format(cell, "%.1f to %.1f", low, high);
    ibc_grid_end_row(grid);
}

static void put_single_tasks(ibc_buffer *out, ibc_records records)
{
    bool mixed = varies(records, NULL, "convention");
    ibc_grid grid = {0};
    ibc_grid_heading(&grid, "task");
    for (int p = 0; p < IBC_COUNT_OF(parameters); p++)
        ibc_grid_heading(&grid, parameters[p]);
    ibc_grid_heading(&grid, "convention");
    put_result_headings(&grid);
    for (int64_t i = 0; i < records.count; i++) {
        const ibc_record *task = records.items[i];
        if (!belongs_to(task, NULL))
            continue;
        ibc_grid_value(&grid, ibc_field_of(task, "task"));
        for (int p = 0; p < IBC_COUNT_OF(parameters); p++)
            ibc_grid_value(&grid, ibc_field_of(task, parameters[p]));
        ibc_grid_value(&grid, ibc_field_of(mixed ? task : NULL, "convention"));
        put_result(&grid, task);
    }
    ibc_grid_finish(out, &grid);
}

/* `records` starts at the sweep's first task. */
static void put_sweep(ibc_buffer *out, ibc_records records, const char *name)
{
    const ibc_record *options = ibc_record_child(records.items[0], "sweep");
    ibc_layout_gap(out);
    ibc_layout_phrase(out, records.items[0], "Sweep of {sweep_of}:\n");
    ibc_grid grid = {.indent = 2};
    for (int64_t o = 0; o < ibc_record_key_count(options); o++)
        ibc_grid_heading(&grid, ibc_record_key(options, o));
    bool shown[IBC_COUNT_OF(parameters)];
    for (int p = 0; p < IBC_COUNT_OF(parameters); p++) {
        shown[p] = !ibc_has_key(options, parameters[p]) && varies(records, name, parameters[p]);
        ibc_grid_heading(&grid, parameters[p]);
    }
    put_result_headings(&grid);
    for (int64_t i = 0; i < records.count; i++) {
        const ibc_record *task = records.items[i];
        if (!belongs_to(task, name))
            continue;
        const ibc_record *values = ibc_record_child(task, "sweep");
        for (int64_t o = 0; o < ibc_record_key_count(options); o++)
            ibc_grid_value(&grid, ibc_field_of(values, ibc_record_key(options, o)));
        for (int p = 0; p < IBC_COUNT_OF(parameters); p++)
            ibc_grid_value(&grid, ibc_field_of(shown[p] ? task : NULL, parameters[p]));
        put_result(&grid, task);
    }
    ibc_grid_finish(out, &grid);
}

static void put_sweeps(ibc_buffer *out, ibc_records records)
{
    for (int64_t i = 0; i < records.count; i++) {
        const char *name = ibc_record_text(records.items[i], "sweep_of");
        if (!name || !is_task(records.items[i]))
            continue;
        int64_t earlier = i - 1;
        while (earlier >= 0 && !belongs_to(records.items[earlier], name))
            earlier--;
        if (earlier < 0)
            put_sweep(out, (ibc_records){records.items + i, records.count - i}, name);
    }
}

static void put_model_biases(ibc_buffer *out, ibc_records records)
{
    static const char *const columns[] = {"model", "error", "bits"};
    ibc_grid grid = {.indent = 2};
    ibc_grid_heading(&grid, "task");
    for (int c = 0; c < IBC_COUNT_OF(columns); c++)
        ibc_grid_heading(&grid, columns[c]);
    ibc_grid_heading(&grid, "log10_bits");
    ibc_grid_end_row(&grid);
    for (int64_t i = 0; i < records.count; i++) {
        const ibc_record *task = records.items[i];
        const ibc_record *models = is_task(task) ? ibc_record_child(task, "models") : NULL;
        for (int64_t line = 0; line < ibc_table_length(models); line++) {
            ibc_grid_value(&grid, ibc_field_of(task, "task"));
            for (int c = 0; c < IBC_COUNT_OF(columns); c++)
                ibc_grid_value(&grid, ibc_field_element(ibc_field_of(models, columns[c]), line));
            ibc_field bias = ibc_field_element(ibc_field_of(models, "log10_bits"), line);
            put_logarithm(ibc_grid_cell(&grid, true), ibc_field_real(bias));
            ibc_grid_end_row(&grid);
        }
    }
    ibc_layout_gap(out);
    ibc_buffer_put(out, "Inductive bias of models, at their test errors:\n");
    ibc_grid_finish(out, &grid);
}

/* Whether the task before, in the same sweep, already said this. */
static bool repeats(const ibc_record *task, const ibc_record *before, const char *key)
{
    const char *sweep = ibc_record_text(task, "sweep_of");
    ibc_field now = ibc_field_of(task, key);
    ibc_field then = ibc_field_of(before, key);
    bool same = sweep && belongs_to(before, sweep) && now.type == IBC_VALUE_TEXT &&
                then.type == IBC_VALUE_TEXT && now.count == then.count;
    for (int64_t i = 0; same && i < now.count; i++)
        same = same_text(now.texts[i], then.texts[i]);
    return same;
}

static void put_remarks(ibc_buffer *out, ibc_records records, const char *lead, const char *key)
{
    bool first = true;
    for (int64_t i = 0; i < records.count; i++) {
        const ibc_record *task = records.items[i];
        if (!is_task(task) || ibc_field_of(task, key).count == 0)
            continue;
        if (first)
            ibc_layout_gap(out);
        first = false;
        ibc_layout_remarks(out, lead, ibc_record_text(task, "task"), task, key);
        int64_t start = i;
        while (i + 1 < records.count && repeats(records.items[i + 1], task, key))
            i++;
        if (i > start)
            ibc_buffer_format(out, "%*s(likewise the next %lld of this sweep)\n", (int)strlen(lead),
                              "", (long long)(i - start));
    }
}

void ibc_terminal_put_tasks(ibc_buffer *out, ibc_records records)
{
    bool singles = false;
    bool models = false;
    for (int64_t i = 0; i < records.count; i++) {
        const ibc_record *task = records.items[i];
        singles |= belongs_to(task, NULL);
        models |= is_task(task) && ibc_table_length(ibc_record_child(task, "models")) > 0;
    }
    if (singles)
        put_single_tasks(out, records);
    put_sweeps(out, records);
    if (models)
        put_model_biases(out, records);
    put_remarks(out, records, "Note: ", "note");
    put_remarks(out, records, "Warning: ", "warnings");
    put_remarks(out, records, "Failed: ", "failure");
}
