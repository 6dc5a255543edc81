/* The generality of models: scores, then what their curves give, then intervals. */
#include "report/terminal/terminal.h"

#include "report/text/number.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *heading;
    const char *key;
    const char *high_key; /* makes the column an interval from `key` */
} column;

static const column scores[] = {{"tasks", "tasks", NULL},
                                {"missing", "missing_tasks", NULL},
                                {"mean score", "mean_score", NULL},
                                {"+- these tasks", "bound_these_tasks", NULL},
                                {"+- new tasks", "bound_new_tasks", NULL},
                                {"subset tasks", "subset_tasks", NULL},
                                {"subset score", "subset_score", NULL},
                                {0}};

static const column curves[] = {{"capability", "capability", NULL},
                                {"expected difficulty", "expected_difficulty", NULL},
                                {"moment spread", "moment_spread", NULL},
                                {"generality", "moment_generality", NULL},
                                {"step spread", "step_spread", NULL},
                                {"generality", "step_generality", NULL},
                                {0}};

static const column intervals[] = {
    {"mean score", "mean_score_low", "mean_score_high"},
    {"capability", "capability_low", "capability_high"},
    {"moment generality", "moment_generality_low", "moment_generality_high"},
    {"step generality", "step_generality_low", "step_generality_high"},
    {0}};

static bool is_model(const ibc_record *record)
{
    return ibc_record_subject(record) == IBC_SUBJECT_MODEL;
}

/* The first model that has the key, or NULL. */
static const ibc_record *find_model(ibc_records records, const char *key)
{
    for (int64_t i = 0; i < records.count; i++)
        if (is_model(records.items[i]) && ibc_has_key(records.items[i], key))
            return records.items[i];
    return NULL;
}

static void put_cell(ibc_grid *grid, const ibc_record *model, const column *spec)
{
    ibc_buffer *cell = ibc_grid_cell(grid, true);
    ibc_field value = ibc_field_of(model, spec->key);
    if (value.type == IBC_VALUE_INTEGER && value.count == 1 && value.integers[0] != 0)
        ibc_number_put_integer(cell, value.integers[0]);
    if (value.type != IBC_VALUE_REAL)
        return;
    ibc_buffer_format(cell, "%.4f", ibc_field_real(value));
    if (spec->high_key)
        ibc_buffer_format(cell, " to %.4f", ibc_record_real(model, spec->high_key, NAN));
}

static void put_block(ibc_buffer *out, ibc_records records, const char *title,
                      const column *columns)
{
    const ibc_record *first = find_model(records, columns[0].key);
    if (!first)
        return;
    ibc_layout_gap(out);
    ibc_layout_phrase(out, first, title);
    ibc_grid grid = {.indent = 2};
    ibc_grid_heading(&grid, "model");
    for (const column *spec = columns; spec->key; spec++)
        ibc_grid_heading(&grid, spec->heading);
    ibc_grid_end_row(&grid);
    for (int64_t i = 0; i < records.count; i++) {
        if (!is_model(records.items[i]))
            continue;
        ibc_grid_value(&grid, ibc_field_of(records.items[i], "model"));
        for (const column *spec = columns; spec->key; spec++)
            put_cell(&grid, records.items[i], spec);
        ibc_grid_end_row(&grid);
    }
    ibc_grid_finish(out, &grid);
}

static void put_leads(ibc_buffer *out, ibc_records records)
{
    if (!find_model(records, "ahead_of"))
        return;
    ibc_layout_gap(out);
    ibc_buffer_format(out, "Differences in %s that exceed the noise:\n",
                      find_model(records, "capability") ? "capability" : "mean score");
    size_t start = out->length;
    for (int64_t i = 0; i < records.count; i++) {
        if (ibc_field_of(records.items[i], "ahead_of").count == 0)
            continue;
        ibc_buffer words = {0};
        ibc_layout_phrase(&words, records.items[i], "{model} is ahead of {ahead_of}");
        ibc_layout_paragraph(out, "", 2, &words);
    }
    if (out->length == start)
        ibc_buffer_put(out, "  none\n");
}

static bool all_are_warned(ibc_records records, const char *text)
{
    for (int64_t i = 0; i < records.count; i++) {
        int64_t count = 0;
        const char *const *texts = ibc_record_texts(records.items[i], "warnings", &count);
        while (count > 0 && strcmp(texts[count - 1], text) != 0)
            count--;
        if (count == 0 && is_model(records.items[i]))
            return false;
    }
    return true;
}

/* A warning that every model has is about the table of scores, and is given once. */
static void put_warnings(ibc_buffer *out, ibc_records records)
{
    const ibc_record *first = find_model(records, "model");
    size_t start = out->length;
    for (int64_t i = 0; i < records.count; i++) {
        const ibc_record *model = records.items[i];
        int64_t count = 0;
        const char *const *texts = ibc_record_texts(model, "warnings", &count);
        for (int64_t w = 0; w < count && is_model(model); w++) {
            bool shared = all_are_warned(records, texts[w]);
            if (shared && model != first)
                continue;
            if (out->length == start)
                ibc_layout_gap(out);
            ibc_layout_remark(out, "Warning: ", shared ? NULL : ibc_record_text(model, "model"),
                              texts[w]);
        }
    }
}

void ibc_terminal_put_models(ibc_buffer *out, ibc_records records)
{
    put_block(out, records, "Capability and generality (1 / spread):\n", curves);
    put_block(out, records, "Scores, with bounds at confidence {confidence}:\n", scores);
    put_block(out, records, "Intervals from {bootstrap} resamples of the tasks:\n", intervals);
    put_leads(out, records);
    put_warnings(out, records);
}
