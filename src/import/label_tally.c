#include "import/label_tally.h"

#include "base/memory.h"
#include "base/names.h"
#include "import/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

ibc_label_tally *ibc_label_tally_create(void)
{
    return ibc_allocate(1, sizeof(ibc_label_tally));
}

ibc_status ibc_label_tally_add(ibc_label_tally *tally, const char *label, int64_t line)
{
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

/* Single letters are left alone: a and A are two classes of handwriting. */
static const label_count *find_twin(const ibc_label_tally *tally, int index)
{
    const char *text = tally->labels[index].text;
    for (int i = 0; i < index && strlen(text) > 1; i++)
        if (strcasecmp(tally->labels[i].text, text) == 0)
            return &tally->labels[i];
    return NULL;
}

void ibc_label_tally_warn(const ibc_label_tally *tally, ibc_record *notes)
{
    bool rare_stands_out = tally->rows >= (int64_t)USUAL_ROWS * tally->names.count;
    int warnings = 0;
    for (int i = 0; i < tally->names.count && tally->names.count < MOST_CLASSES; i++) {
        const label_count *label = &tally->labels[i];
        const label_count *twin = find_twin(tally, i);
        int shown = ibc_table_quoted_length(label->text);
        if (twin && warnings++ < MOST_WARNINGS)
            ibc_record_append_text(notes, "warnings",
                                   "the labels \"%.*s\" (line %" PRId64 ") and \"%.*s\" (line "
                                   "%" PRId64 ") differ only in letter case, yet are two classes",
                                   shown, twin->text, twin->line, shown, label->text, label->line);
        else if (!twin && label->rows == 1 && rare_stands_out && warnings++ < MOST_WARNINGS)
            ibc_record_append_text(notes, "warnings",
                                   "the label \"%.*s\" occurs only on line %" PRId64
                                   "; if it is a slip, mend it, as it counts as a class",
                                   shown, label->text, label->line);
    }
}

void ibc_label_tally_free(ibc_label_tally *tally)
{
    if (tally)
        ibc_names_free(&tally->names);
    free(tally);
}
