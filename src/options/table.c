#include "options/table.h"

#include "base/status.h"

#include <string.h>

#define IBC_ENTRY(name) extern const ibc_option_topic ibc_topic_##name;
#include "option_topics.inc"
#undef IBC_ENTRY

static const ibc_option_topic *const TOPICS[] = {
#define IBC_ENTRY(name) &ibc_topic_##name,
#include "option_topics.inc"
#undef IBC_ENTRY
};

const ibc_option_topic *ibc_option_topic_at(int index)
{
    for (int i = 0; i < IBC_COUNT_OF(TOPICS); i++) {
        int earlier = 0;
        for (int j = 0; j < IBC_COUNT_OF(TOPICS); j++)
            earlier += TOPICS[j]->order < TOPICS[i]->order ||
                       (TOPICS[j]->order == TOPICS[i]->order && j < i);
        if (earlier == index)
            return TOPICS[i];
    }
    return NULL;
}

bool ibc_words_contain(const char *words, const char *word)
{
    size_t word_length = strlen(word);
    while (words && *words) {
        size_t length = strcspn(words, " ");
        if (length == word_length && strncmp(words, word, length) == 0)
            return true;
        words += length + strspn(words + length, " ");
    }
    return false;
}

ibc_status ibc_option_check_command(const char *command)
{
    for (int i = 0; command && i < IBC_COUNT_OF(TOPICS); i++)
        for (int j = 0; j < TOPICS[i]->row_count; j++)
            if (ibc_words_contain(TOPICS[i]->rows[j].commands, command))
                return IBC_OK;
    return IBC_FAIL(IBC_ERROR_USAGE, "there is no command '%s'", command ? command : "");
}

const char *ibc_option_dashes(const char *name)
{
    return strlen(name) == 1 ? "-" : "--";
}

static const struct {
    const char *name;
    const char *placeholder;
} TYPES[] = {
    [IBC_OPTION_FLAG] = {"flag", NULL},       [IBC_OPTION_INTEGER] = {"integer", "N"},
    [IBC_OPTION_REAL] = {"real", "X"},        [IBC_OPTION_SIZE] = {"size", "SIZE"},
    [IBC_OPTION_TEXT] = {"text", "TEXT"},     [IBC_OPTION_PATH] = {"path", "FILE"},
    [IBC_OPTION_CHOICE] = {"choice", "WORD"},
};

static void describe_row(const ibc_option *row, const char *topic, ibc_record *description)
{
    ibc_record_set_text(description, "topic", topic);
    ibc_record_set_text(description, "type", TYPES[row->type].name);
    ibc_record_set_text(description, "help", row->help);
    const char letter[] = {row->letter, '\0'};
    if (row->letter && row->name[1] != '\0')
        ibc_record_set_text(description, "letter", letter);
    const char *value = row->value ? row->value : TYPES[row->type].placeholder;
    ibc_record_set_text(description, "value", value);
    ibc_record_set_text(description, "default", row->fallback);
    for (const char *words = row->choices; words && *words;) {
        size_t length = strcspn(words, " ");
        ibc_record_append_text(description, "choices", "%.*s", (int)length, words);
        words += length + strspn(words + length, " ");
    }
    if (row->repeatable)
        ibc_record_set_integer(description, "repeatable", 1);
}

ibc_status ibc_options_describe(const char *command, ibc_record **description)
{
    *description = NULL;
    IBC_TRY(ibc_option_check_command(command));
    ibc_record *rows = ibc_record_create();
    for (int i = 0; i < IBC_COUNT_OF(TOPICS); i++) {
        const ibc_option_topic *topic = ibc_option_topic_at(i);
        for (const ibc_option *row = topic->rows; row < topic->rows + topic->row_count; row++)
            if (ibc_words_contain(row->commands, command))
                describe_row(row, topic->title, ibc_record_nest(rows, row->name));
    }
    return ibc_record_hand_over(rows, IBC_OK, description);
}
