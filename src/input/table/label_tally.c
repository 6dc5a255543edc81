#include "input/table/label_tally.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/warning.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Past this many classes, a rare one is no surprise, and counting stops. */
enum { MOST_CLASSES = 1024, MOST_WARNINGS = 3, USUAL_ROWS = 5 };

typedef struct {
    const char *text;
    int64_t rows;
    int64_t line;
} label_count;

struct ibc_label_tally {
    label_count labels[MOST_CLASSES];
    ibc_names names;
    int64_t rows;
};

ibc_status ibc_label_tally_add(ibc_label_tally **made, const char *label, int64_t line)
{
    if (!*made)
        *made = ibc_allocate(1, sizeof **made);
    ibc_label_tally *tally = *made;
    if (!tally)
        return IBC_ERROR_MEMORY;
    if (tally->names.count == MOST_CLASSES)
        return IBC_OK;
    int32_t number = 0;
    IBC_TRY(ibc_names_add(&tally->names, label, &number));
    if (tally->labels[number].rows == 0)
        tally->labels[number] = (label_count){.text = tally->names.names[number], .line = line};
    tally->labels[number].rows++;
    tally->rows++;
    return IBC_OK;
}

/* Takes the next byte: in lower case and plain width, any blank as a space, and no last stop. */
static int next_telling(const unsigned char **text)
{
    const unsigned char *at = *text;
    int byte = at[0];
    *text += byte != 0;
    if (byte == 0xC2 && at[1] == 0xA0) {
        byte = ' ';
        *text += 1;
    } else if (byte == 0xEF && (at[1] == 0xBC || at[1] == 0xBD) && at[2]) {
        byte = at[2] - (at[1] == 0xBC ? 0x60 : 0x20); /* U+FF01 is a wide ! */
        *text += 2;
    }
    if (byte == '.' && !**text)
        return 0;
    return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

/* Single letters are left alone, as a and A are two classes of handwriting; so are numbers. */
static bool look_alike(const char *one, const char *other)
{
    const unsigned char *a = (const unsigned char *)one;
    const unsigned char *b = (const unsigned char *)other;
    if ((!one[1] && !other[1]) || ibc_decimal_parse(one, (int64_t)strlen(one), '.', &(double){0}))
        return false;
    for (int byte = 1; byte != 0;) {
        byte = next_telling(&a);
        if (byte != next_telling(&b))
            return false;
    }
    return true;
}

/* A label that looks like this one, and is the more usual. */
static const label_count *find_twin(const ibc_label_tally *tally, int index)
{
    const label_count *label = &tally->labels[index];
    for (int i = 0; i < tally->names.count; i++) {
        const label_count *other = &tally->labels[i];
        if ((other->rows > label->rows || (other->rows == label->rows && i < index)) &&
            look_alike(label->text, other->text))
            return other;
    }
    return NULL;
}

ibc_status ibc_label_tally_check(const ibc_label_tally *tally, const ibc_table *table,
                                 int64_t column)
{
    int count = tally->names.count;
    bool is_label = table->columns[column].role == IBC_COLUMN_LABEL;
    bool trusted = table->columns[column].is_nominal || (is_label && table->settings->labels);
    bool rare_stands_out = is_label && tally->rows >= (int64_t)USUAL_ROWS * count;
    const char *what = is_label ? "label" : "category";
    for (int i = 0, warnings = 0; i < count && count < MOST_CLASSES; i++) {
        const label_count *label = &tally->labels[i];
        const label_count *twin = find_twin(tally, i);
        int shown = ibc_table_quoted_length(label->text);
        if (twin && !trusted)
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s, %s %" PRId64 ": the %s \"%.*s\" differs from \"%.*s\" (%s "
                            "%" PRId64 ") only in case, blanks or a stop; write them alike, or if "
                            "they are meant to differ, pass --%s %" PRId64,
                            table->name, table->unit, label->line, what, shown, label->text,
                            ibc_table_quoted_length(twin->text), twin->text, table->unit,
                            twin->line, is_label ? "labels" : "categorical", column + 1);
        if (twin && warnings++ < MOST_WARNINGS)
            ibc_warn(table->notes, "similar-labels",
                     "the %s \"%.*s\" (%s %" PRId64 ") looks like \"%.*s\", yet counts as another",
                     what, shown, label->text, table->unit, label->line,
                     ibc_table_quoted_length(twin->text), twin->text);
        else if (!twin && label->rows == 1 && rare_stands_out && warnings++ < MOST_WARNINGS)
            ibc_warn(table->notes, "rare-label",
                     "the label \"%.*s\" occurs only on %s %" PRId64
                     "; if it is a slip, mend it, as it counts as a class",
                     shown, label->text, table->unit, label->line);
    }
    return IBC_OK;
}

void ibc_label_tally_free(ibc_label_tally *tally)
{
    if (tally)
        ibc_names_free(&tally->names);
    free(tally);
}
