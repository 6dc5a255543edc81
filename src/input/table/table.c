#include "input/table/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { QUOTED_BYTES = 60 };

void ibc_table_free(ibc_table *table)
{
    for (int64_t i = 0; i < table->width; i++)
        free(table->first[i]);
    free((void *)table->first);
    free(table->columns);
}

int ibc_table_quoted_length(const char *text)
{
    int length = 0;
    while (length < QUOTED_BYTES && (unsigned char)text[length] >= ' ')
        length++;
    while (length > 0 && (text[length] & 0xC0) == 0x80)
        length--;
    return length;
}

ibc_csv_field ibc_table_first_field(const ibc_table *table, int64_t column)
{
    return (ibc_csv_field){table->first[column], (int64_t)strlen(table->first[column])};
}

const char *ibc_table_column_name(const ibc_table *table, int64_t column)
{
    return table->has_header ? table->first[column] : "";
}

char *ibc_table_column_title(const ibc_table *table, int64_t column,
                             char title[IBC_COLUMN_TITLE_BYTES])
{
    const char *name = ibc_table_column_name(table, column);
    if (*name)
        snprintf(title, IBC_COLUMN_TITLE_BYTES, "column %" PRId64 " (\"%.*s\")", column + 1,
                 ibc_table_quoted_length(name), name);
    else
        snprintf(title, IBC_COLUMN_TITLE_BYTES, "column %" PRId64, column + 1);
    return title;
}

bool ibc_table_name_is(const char *name, const char *words)
{
    char word[24] = " ";
    size_t length = 1;
    if (ibc_is_digit(*name))
        return false;
    for (; *name; name++) {
        if (length + 2 >= sizeof word)
            return false;
        if (!strchr(" _-.:", *name))
            word[length++] = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
    }
    word[length] = ' ';
    return length > 1 && strstr(words, word);
}

bool ibc_table_names_label(const char *name)
{
    return ibc_table_name_is(name, " label labels class classes classlabel classname classid "
                                   "target targets y category species outcome diagnosis ");
}

int64_t ibc_table_count_role(const ibc_table *table, ibc_column_role role)
{
    int64_t count = 0;
    for (int64_t i = 0; i < table->width; i++)
        count += table->columns[i].role == role;
    return count;
}

const ibc_column *ibc_table_find_role(const ibc_table *table, ibc_column_role role)
{
    for (int64_t i = 0; i < table->width; i++)
        if (table->columns[i].role == role)
            return &table->columns[i];
    return NULL;
}

static bool is_lower(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

bool ibc_table_name_ends_in(const char *name, const char *words)
{
    const char *last = name;
    for (const char *at = name; *at && at[1]; at++)
        if (strchr(" _-.:", *at) || (is_lower(*at) && at[1] >= 'A' && at[1] <= 'Z'))
            last = at + 1;
    return ibc_table_name_is(last, words);
}

bool ibc_table_names_number(const char *name)
{
    return ibc_table_name_ends_in(name, " id key no nr number ");
}

bool ibc_table_repeats_first(const ibc_table *table, const ibc_csv_record *record)
{
    static const char BYTE_ORDER_MARK[] =
        "\xEF\xBB\xBF"; /* each joined file may have brought one */
    for (int64_t i = 0; i < table->width; i++) {
        const char *text = record->fields[i].text;
        if (i == 0 && strncmp(text, BYTE_ORDER_MARK, 3) == 0)
            text += 3;
        if (strcmp(text, table->first[i]) != 0)
            return false;
    }
    return true;
}
