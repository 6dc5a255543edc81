#include "input/array/names.h"

#include "base/numbers.h"

#include <stdio.h>
#include <string.h>

enum { NAME_BYTES = 256 };

static const char *const USUAL[] = {
    [IBC_ARRAY_FEATURES] =
        " x xs data features feature feats fea images image imgs img inputs input "
        "embeddings embedding samples points ",
    [IBC_ARRAY_OBSERVATIONS] = " observations observation obs states state features ",
    [IBC_ARRAY_LABELS] = " y ys labels label lbl targets target gnd class classes classlabels "
                         "category celltype ",
    [IBC_ARRAY_GROUPS] = " groups ",
    [IBC_ARRAY_TARGETS] = " y ys targets target outputs output ",
    [IBC_ARRAY_ACTIONS] = " actions action acts targets ",
};

/* Longer words come before those that they contain. */
static const struct {
    const char *word;
    const char *split;
} SPLIT_WORDS[] = {{"training", "train"}, {"train", "train"},      {"testing", "test"},
                   {"test", "test"},      {"validation", "valid"}, {"valid", "valid"},
                   {"val", "valid"}};

/* Writes one level in lower case and without punctuation, less the word for a split at either end.
 */
static const char *reduce(const char *level, char stem[NAME_BYTES])
{
    size_t length = 0;
    for (; *level && *level != '/' && *level != '{' && length < NAME_BYTES - 1; level++)
        if (!strchr("_-. ", *level))
            stem[length++] = (char)(*level >= 'A' && *level <= 'Z' ? *level - 'A' + 'a' : *level);
    stem[length] = '\0';
    for (int i = 0; i < IBC_COUNT_OF(SPLIT_WORDS); i++) {
        size_t size = strlen(SPLIT_WORDS[i].word);
        if (strncmp(stem, SPLIT_WORDS[i].word, size) == 0) {
            size += strncmp(stem + size, "set", 3) == 0 ? 3 : 0;
            memmove(stem, stem + size, length - size + 1);
            return SPLIT_WORDS[i].split;
        }
        if (length > size && strcmp(stem + length - size, SPLIT_WORDS[i].word) == 0) {
            stem[length - size] = '\0';
            return SPLIT_WORDS[i].split;
        }
    }
    return "";
}

static bool is_usual(const char *stem, ibc_array_use use)
{
    char word[NAME_BYTES + 2];
    snprintf(word, sizeof word, " %s ", stem);
    return strstr(USUAL[use], word) != NULL;
}

bool ibc_name_suits(const char *name, ibc_array_use use)
{
    char stem[NAME_BYTES];
    reduce(ibc_name_last_level(name), stem);
    return is_usual(stem, use);
}

const char *ibc_name_split(const char *name)
{
    for (const char *level = name; level; level = strchr(level, '/')) {
        level += *level == '/';
        char stem[NAME_BYTES];
        const char *split = reduce(level, stem);
        bool known = !stem[0];
        for (int use = 0; use < IBC_COUNT_OF(USUAL); use++)
            known = known || is_usual(stem, (ibc_array_use)use);
        if (split[0] && known)
            return split;
    }
    return "";
}

const char *ibc_name_last_level(const char *name)
{
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

int ibc_name_depth(const char *name)
{
    int depth = 0;
    for (; *name; name++)
        depth += *name == '/';
    return depth;
}

bool ibc_names_are_siblings(const char *a, const char *b)
{
    size_t length = (size_t)(ibc_name_last_level(a) - a);
    return length == (size_t)(ibc_name_last_level(b) - b) && strncmp(a, b, length) == 0;
}

bool ibc_name_is_inside(const char *name, const char *group)
{
    size_t length = strlen(group);
    while (length > 0 && group[length - 1] == '/')
        length--;
    return length == 0 ||
           (strncmp(name, group, length) == 0 && (name[length] == '/' || name[length] == '{'));
}
