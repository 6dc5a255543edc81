#include "report/csv.h"

#include "base/status.h"
#include "report/text/escape.h"
#include "report/text/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_plain_number(const char *text)
{
    char *end;
    (void)strtod(text, &end);
    return end > text && !*end && !text[strspn(text, "+-.0123456789eE")];
}

/* Whether a spreadsheet would run the text. Some drop leading white space first. */
static bool looks_like_formula(const char *text)
{
    const char *start = text + strspn(text, " \t\n");
    return *start && strchr("=+-@", *start) && !is_plain_number(text);
}

static void put_texts(ibc_buffer *out, const char *const *texts, int64_t count)
{
    if (count == 0)
        return;
    /* Semicolons and tabs too: spreadsheets in some regions split fields at them. */
    bool quoted = count > 1 || strpbrk(texts[0], ",;\"\n\t");
    ibc_buffer_repeat(out, '"', quoted);
    ibc_buffer_repeat(out, '\'', looks_like_formula(texts[0]));
    for (int64_t i = 0; i < count; i++) {
        ibc_buffer_put(out, i > 0 ? " | " : "");
        ibc_escape_csv(out, texts[i]);
    }
    ibc_buffer_repeat(out, '"', quoted);
}

static void put_cell(ibc_buffer *out, ibc_field cell)
{
    if (cell.type == IBC_VALUE_TEXT) {
        put_texts(out, cell.texts, cell.count);
        return;
    }
    for (int64_t i = 0; i < cell.count; i++) {
        ibc_buffer_repeat(out, ' ', i > 0);
        if (cell.type == IBC_VALUE_INTEGER)
            ibc_number_put_integer(out, cell.integers[i]);
        else if (cell.reals[i] > -INFINITY)
            ibc_number_put_exact(out, cell.reals[i]);
    }
}

void ibc_csv_put_heading(ibc_buffer *out, const ibc_flat *flat)
{
    for (int64_t i = 0; i < flat->columns; i++) {
        const char *name = flat->names[i];
        ibc_buffer_repeat(out, ',', i > 0);
        put_texts(out, &name, 1);
    }
    ibc_buffer_put(out, "\n");
}

ibc_status ibc_csv_put_rows(ibc_buffer *out, ibc_flat *flat, const ibc_record *record)
{
    for (int64_t row = 0, rows = ibc_flat_rows_of(record); row < rows; row++) {
        IBC_TRY(ibc_flat_load(flat, record, row));
        for (int64_t i = 0; i < flat->columns; i++) {
            ibc_buffer_repeat(out, ',', i > 0);
            put_cell(out, flat->cells[i]);
        }
        ibc_buffer_put(out, "\n");
    }
    return IBC_OK;
}
