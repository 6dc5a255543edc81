#include "input/table/cell.h"

#include "base/numbers.h"
#include "base/text.h"

#include <string.h>
#include <strings.h>

/* Letter case matters, and None and - are not here, as Na, None and - are also names of classes. */
static bool is_usually_missing(const char *text)
{
    static const char *const WORDS[] = {"",    "?",    "NA",   "N/A",  "n/a",  "NaN",  "nan",
                                        "NAN", "-nan", "#N/A", "<NA>", "NULL", "null", "\\N"};
    for (int i = 0; i < IBC_COUNT_OF(WORDS); i++)
        if (text[0] == WORDS[i][0] && strcmp(text, WORDS[i]) == 0)
            return true;
    return false;
}

/* A listed number such as -999 also stands for -999.0. `value` is NULL if the field is text. */
static bool is_listed(const char *list, ibc_csv_field field, const double *value)
{
    while (*list) {
        list += strspn(list, ", ");
        int64_t length = (int64_t)strcspn(list, ",");
        double listed = 0;
        if (value ? ibc_decimal_parse(list, length, '.', &listed) && listed == *value
                  : length == field.length && memcmp(list, field.text, (size_t)length) == 0)
            return true;
        list += length;
    }
    return field.length == 0;
}

ibc_cell ibc_cell_parse(const ibc_notation *notation, ibc_csv_field field, double *value)
{
    char mark = notation->decimal_mark;
    const char *missing = notation->missing;
    if (ibc_decimal_parse(field.text, field.length, mark, value))
        return missing && is_listed(missing, field, value) ? IBC_CELL_MISSING : IBC_CELL_NUMBER;
    if (missing ? is_listed(missing, field, NULL) : is_usually_missing(field.text))
        return IBC_CELL_MISSING;
    bool percent = field.length > 1 && field.text[field.length - 1] == '%';
    if (percent)
        field.length -= 1 + (field.text[field.length - 2] == ' ');
    if (!ibc_decimal_parse_typeset(field.text, field.length, mark, notation->group_mark, value))
        return IBC_CELL_TEXT;
    if (percent)
        return IBC_CELL_PERCENT;
    return missing && is_listed(missing, field, value) ? IBC_CELL_MISSING : IBC_CELL_NUMBER;
}

bool ibc_cell_boolean(ibc_csv_field field, double *value)
{
    *value = strcasecmp(field.text, "true") == 0;
    return *value == 1 || strcasecmp(field.text, "false") == 0;
}

const char *ibc_cell_number_name(const ibc_notation *notation, ibc_csv_field field, double value,
                                 char name[IBC_CELL_NAME_BYTES])
{
    if (!ibc_decimal_parse(field.text, field.length, notation->decimal_mark, &(double){0}))
        return ibc_format_real(value, name);
    const char *comma = strchr(field.text, ',');
    if (!comma || field.length >= IBC_CELL_NAME_BYTES)
        return field.text;
    memcpy(name, field.text, (size_t)field.length + 1);
    name[comma - field.text] = '.';
    return name;
}
