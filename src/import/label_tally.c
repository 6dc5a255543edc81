#include "import/label_tally.h"

#include "base/memory.h"
#include "import/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

/* Past this many classes, a rare one is no surprise, and counting stops. */
enum { MOST_CLASSES = 1024, SLOTS = 4 * MOST_CLASSES, MOST_WARNINGS = 3, USUAL_ROWS = 5 };

typedef struct {
    char *text;
    int64_t rows;
    int64_t line;
} label_count;

struct ibc_label_tally {
    label_count labels[MOST_CLASSES];
    int16_t slots[SLOTS]; /* an index into `labels`, plus 1 */
    int count;
    int64_t rows;
};

ibc_label_tally *ibc_label_tally_create(void)
{
    return ibc_allocate(1, sizeof(ibc_label_tally));
}

ibc_status ibc_label_tally_add(ibc_label_tally *tally, const char *label, int64_t line)
{
    if (tally->count == MOST_CLASSES)
        return IBC_OK;
    uint64_t slot = XXH3_64bits(label, strlen(label)) % SLOTS;
    while (tally->slots[slot] && strcmp(tally->labels[tally->slots[slot] - 1].text, label) != 0)
        slot = (slot + 1) % SLOTS;
    if (!tally->slots[slot]) {
        tally->labels[tally->count] = (label_count){.text = ibc_text_copy(label), .line = line};
        if (!tally->labels[tally->count].text)
            return IBC_ERROR_MEMORY;
        tally->slots[slot] = (int16_t)++tally->count;
    }
    tally->labels[tally->slots[slot] - 1].rows++;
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
    bool rare_stands_out = tally->rows >= (int64_t)USUAL_ROWS * tally->count;
    int warnings = 0;
    for (int i = 0; i < tally->count && tally->count < MOST_CLASSES; i++) {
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
    for (int i = 0; tally && i < tally->count; i++)
        free(tally->labels[i].text);
    free(tally);
}
