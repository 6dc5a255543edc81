/* Guessing which name a mistyped one meant. */
#include "base/numbers.h"

#include <ibc/options.h>
#include <string.h>

enum { MAX_LETTERS = 63, FAR = 1000 };

/* Letter case, and _ for -, are the commonest slips: they cost nothing. */
static int fold(char letter)
{
    if (letter == '_' || letter == ' ')
        return '-';
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* Insertions, deletions, changes and swaps of neighbours. */
static int64_t edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int64_t rows[3][MAX_LETTERS + 1] = {{0}};
    for (int j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (int i = 1; i <= a_length; i++) {
        int64_t *row = rows[i % 3];
        const int64_t *above = rows[(i + 2) % 3];
        const int64_t *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (int j = 1; j <= b_length; j++) {
            row[j] = ibc_min(ibc_min(above[j], row[j - 1]) + 1,
                             above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                row[j] = ibc_min(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

/* Lower is closer: slips of a few letters first, then a name that is part of the other. */
static int64_t remoteness(const char *name, const char *known)
{
    if (strlen(name) > MAX_LETTERS || strlen(known) > MAX_LETTERS)
        return FAR;
    int name_length = (int)strlen(name);
    int known_length = (int)strlen(known);
    int64_t edits = edit_distance(name, name_length, known, known_length);
    if (edits <= ibc_max(name_length, known_length) / 3)
        return edits;
    bool part = ibc_min(name_length, known_length) >= 3 &&
                (strstr(known, name) != NULL || strstr(name, known) != NULL);
    return part ? MAX_LETTERS + edits : FAR;
}

const char *ibc_nearest_name(const char *name, const char *const *known, int64_t count)
{
    const char *nearest = NULL;
    int64_t least = FAR;
    for (int64_t i = 0; i < count; i++) {
        int64_t distance = remoteness(name, known[i]);
        if (distance < least) {
            least = distance;
            nearest = known[i];
        }
    }
    return nearest;
}
