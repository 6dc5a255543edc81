#include "input/table/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

bool ibc_table_boolean(ibc_csv_field field, double *value)
{
    *value = strcasecmp(field.text, "true") == 0;
    return *value == 1 || strcasecmp(field.text, "false") == 0;
}
