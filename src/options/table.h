/* Reading the option table: what the files of this folder share. */
#ifndef IBC_OPTIONS_TABLE_H
#define IBC_OPTIONS_TABLE_H

#include "options/options.h"

/* The topics in the order of help; NULL past the last. */
const ibc_option_topic *ibc_option_topic_at(int index);

/* Whether `word` is one of the space-separated `words`, which may be NULL. */
bool ibc_words_contain(const char *words, const char *word);

/* IBC_ERROR_USAGE unless some row serves the command. */
ibc_status ibc_option_check_command(const char *command);

/* "-" or "--", as the name is typed. */
const char *ibc_option_dashes(const char *name);

/* What a text means for a row. A flag's integer is 0 or 1; a word's real is NaN. */
typedef struct {
    int64_t integer;
    double real;
} ibc_option_number;

ibc_status ibc_option_parse(const ibc_option *row, const char *text, ibc_option_number *number);

#endif
