#include "input/image/split_folders.h"

#include "base/numbers.h"
#include "input/array/names.h"
#include "input/format.h"

#include <string.h>
#include <strings.h>

typedef enum { NO_SPLIT, TRAINING, VALIDATION, TEST, OTHER_SPLIT, KINDS } split_kind;

static const struct {
    const char *word;
    split_kind kind;
} WORDS[] = {{"train", TRAINING},
             {"training", TRAINING},
             {"trainset", TRAINING},
             {"trainingset", TRAINING},
             {"val", VALIDATION},
             {"valid", VALIDATION},
             {"validation", VALIDATION},
             {"dev", OTHER_SPLIT},
             {"eval", OTHER_SPLIT},
             {"test", TEST},
             {"testing", TEST},
             {"testset", TEST},
             {"images_background", TRAINING},
             {"images_evaluation", TEST} /* Omniglot's */};

static bool is_named(const char *text, size_t length, const char *name, size_t name_length)
{
    return length == name_length && strncasecmp(text, name, length) == 0;
}

static split_kind kind_of_word(const char *text, size_t length)
{
    for (int i = 0; i < IBC_COUNT_OF(WORDS); i++)
        if (is_named(text, length, WORDS[i].word, strlen(WORDS[i].word)))
            return WORDS[i].kind;
    return NO_SPLIT;
}

/* By the whole name, or by any word in it, as in training_set, seg_test and val2017. */
static split_kind kind_of(const char *name, size_t length)
{
    split_kind kind = kind_of_word(name, length);
    for (size_t at = 0, word = 0; kind == NO_SPLIT && at < length; at += word + 1) {
        word = strcspn(name + at, "/,+_-. 0123456789");
        kind = kind_of_word(name + at, word);
    }
    return kind;
}

/* The length of the name of the folder that `rest` starts with; 0 for a file. */
static size_t folder_length(const char *rest)
{
    size_t length = strcspn(rest, "/");
    return rest[length] ? length : 0;
}

/* A word such as train may also be a class, so one folder alone never decides. */
ibc_split_layout ibc_split_layout_at(const ibc_image_list *list, int level)
{
    const char *first[KINDS] = {0};
    bool plain = true; /* each name is just a word for a split */
    bool several_training = false;
    bool has_classes = false;
    for (int64_t i = 0; i < list->count; i++) {
        const char *rest = ibc_path_below(list->files[i].path, level);
        size_t length = folder_length(rest);
        if (length == 0)
            continue;
        split_kind kind = kind_of(rest, length);
        first[kind] = first[kind] ? first[kind] : rest;
        plain = plain && kind_of_word(rest, length) != NO_SPLIT;
        several_training =
            several_training || (kind == TRAINING && strncmp(first[kind], rest, length + 1) != 0);
        has_classes = has_classes || ibc_name_depth(rest) > 1;
    }
    int held_out = !!first[VALIDATION] + !!first[TEST] + !!first[OTHER_SPLIT];
    bool paired = first[TRAINING] && held_out > 0 && !several_training;
    bool may_guess = !ibc_is_chosen(list->settings->folders);
    bool only = (plain && (has_classes || (may_guess && held_out > 1))) ||
                (paired && !first[NO_SPLIT] && (has_classes || may_guess));
    bool is_split = only || (paired && has_classes && may_guess);
    return (ibc_split_layout){is_split, only, is_split && first[TRAINING]};
}

/* From the narrowest sense of a name to the widest. */
enum { AT_THE_LEVEL, BY_KIND, ABOVE_THE_LEVEL, SENSES };

static bool lies_in(const char *path, int level, const char *name, size_t length, int sense)
{
    for (int at = sense == ABOVE_THE_LEVEL ? 0 : level; at <= level; at++) {
        const char *rest = ibc_path_below(path, at);
        split_kind kind = sense == BY_KIND || at < level ? kind_of_word(name, length) : NO_SPLIT;
        if (is_named(rest, folder_length(rest), name, length) ||
            (kind != NO_SPLIT && kind_of(rest, folder_length(rest)) == kind))
            return true;
    }
    return false;
}

static ibc_status mark_split(ibc_image_list *list, int level, const char *name, size_t length,
                             bool is_split)
{
    bool found = false;
    for (int sense = 0; !found && sense < SENSES; sense++)
        for (int64_t i = 0; (is_split || sense != BY_KIND) && i < list->count; i++)
            if (lies_in(list->files[i].path, level, name, length, sense))
                found = list->files[i].in_split = true;
    if (found)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: no folder of images at its top is named %.*s; check --split",
                    list->origin->name, (int)length, name);
}

ibc_status ibc_split_keep(ibc_image_list *list, int level, const char *names)
{
    bool is_split = ibc_split_layout_at(list, level).is_split;
    for (const char *name = names; *name; name += strspn(name, ",+")) {
        size_t length = strcspn(name, ",+");
        if (length > 0)
            IBC_TRY(mark_split(list, level, name, length, is_split));
        name += length;
    }
    for (int64_t i = 0; i < list->count; i++)
        if (!list->files[i].in_split)
            ibc_image_file_leave_out(&list->files[i]);
    ibc_image_list_compact(list);
    if (list->count > 0)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_USAGE, "--split names no folder; give one, or all");
}
