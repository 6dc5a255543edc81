#include "input/table/selection.h"

#include "base/memory.h"
#include "base/warning.h"
#include "input/text/utf8.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LISTED_COLUMNS = 12 };

typedef struct {
    ibc_table *table;
    const char *option;
    ibc_column_role role;
} selection;

static ibc_status choose(const selection *chosen, int64_t index)
{
    ibc_column *column = &chosen->table->columns[index];
    if (chosen->role == IBC_COLUMN_CATEGORY) {
        column->is_nominal = true;
        return IBC_OK;
    }
    if (column->role == IBC_COLUMN_UNDECIDED)
        column->role = chosen->role;
    /* A list of features may span columns that have another use. */
    if (column->role == chosen->role || chosen->role == IBC_COLUMN_FEATURE)
        return IBC_OK;
    char title[IBC_COLUMN_TITLE_BYTES];
    return IBC_FAIL(IBC_ERROR_USAGE, "%s: --%s names %s, but so does another option; drop one",
                    chosen->table->name, chosen->option,
                    ibc_table_column_title(chosen->table, index, title));
}

typedef enum { EXACTLY, IN_ANY_CASE, AS_PATTERN } matching;

static bool matches(const char *name, const char *wanted, matching how)
{
    if (how == AS_PATTERN)
        return fnmatch(wanted, name, 0) == 0;
    return (how == EXACTLY ? strcmp(name, wanted) : strcasecmp(name, wanted)) == 0;
}

static ibc_status choose_named(const selection *chosen, const char *wanted, matching loosest,
                               bool *found)
{
    const ibc_table *table = chosen->table;
    *found = false;
    for (int how = EXACTLY; how <= (int)loosest && table->has_header && !*found; how++)
        for (int64_t i = 0; i < table->width; i++)
            if (matches(table->first[i], wanted, (matching)how)) {
                IBC_TRY(choose(chosen, i));
                *found = true;
            }
    return IBC_OK;
}

/* Reads 3, 3-7 or 3- as columns that the table has. */
static bool parse_range(const char *text, int64_t width, int64_t *first, int64_t *last)
{
    char *end = NULL;
    if (!ibc_is_digit(*text))
        return false;
    *first = *last = strtoll(text, &end, 10);
    if (*end == '-') {
        end++;
        *last = ibc_is_digit(*end) ? strtoll(end, &end, 10) : width;
    }
    return *end == '\0' && *first >= 1 && *first <= *last && *last <= width;
}

static ibc_status no_such_column(const selection *chosen, const char *item)
{
    const ibc_table *table = chosen->table;

    ibc_set_message("%s: --%s: there is no column \"%s\"; give a number from 1 to %" PRId64 "%s",
                    table->name, chosen->option, item, table->width,
                    table->has_header ? " or one of the names" : ", as there is no header");
    for (int64_t i = 0; i < table->width && table->has_header; i++) {
        const char *name = table->first[i];
        if (i < LISTED_COLUMNS || i == table->width - 1)
            ibc_set_message("%s%s \"%.*s\"", ibc_error_message(),
                            i > LISTED_COLUMNS ? ", ...," : (i > 0 ? "," : ""),
                            ibc_table_quoted_length(name), name);
    }
    return IBC_ERROR_INPUT;
}

static void warn_if_also_a_name(const selection *chosen, const char *item, int64_t number)
{
    const ibc_table *table = chosen->table;
    for (int64_t i = 0; i < table->width && table->has_header; i++)
        if (i + 1 != number && strcmp(table->first[i], item) == 0)
            ibc_warn(table->notes, "column-number",
                     "--%s %s was taken as a column's number; for column %" PRId64
                     ", which has that name, write name:%s",
                     chosen->option, item, i + 1, item);
}

static ibc_status choose_item(const selection *chosen, const char *item)
{
    int64_t first = 0;
    int64_t last = 0;
    if (parse_range(item, chosen->table->width, &first, &last)) {
        warn_if_also_a_name(chosen, item, first);
        for (int64_t number = first; number <= last; number++)
            IBC_TRY(choose(chosen, number - 1));
        return IBC_OK;
    }
    bool found = false;
    IBC_TRY(choose_named(chosen, item, AS_PATTERN, &found));
    if (!found && strncmp(item, "name:", 5) == 0)
        IBC_TRY(choose_named(chosen, item + 5, IN_ANY_CASE, &found));
    return found ? IBC_OK : no_such_column(chosen, item);
}

static ibc_status choose_list(const selection *chosen, char *list)
{
    bool found = false;
    if (strchr(list, ',')) /* a name may hold commas */
        IBC_TRY(choose_named(chosen, list, IN_ANY_CASE, &found));
    for (char *rest = found ? NULL : list; rest;) {
        char *item = strsep(&rest, ",");
        item += strspn(item, " ");
        for (char *end = item + strlen(item); end > item && end[-1] == ' ';)
            *--end = '\0';
        IBC_TRY(choose_item(chosen, item));
    }
    return IBC_OK;
}

ibc_status ibc_table_select(ibc_table *table, const char *option, const char *list,
                            ibc_column_role role)
{
    if (!list)
        return IBC_OK;
    char *copy = ibc_utf8_copy(list);
    selection chosen = {table, option, role};
    ibc_status status = copy ? choose_list(&chosen, copy) : IBC_ERROR_MEMORY;
    free(copy);
    IBC_TRY(status);
    int64_t count = ibc_table_count_role(table, role);
    if (count > 1 &&
        (role == IBC_COLUMN_LABEL || role == IBC_COLUMN_GROUP || role == IBC_COLUMN_NAME))
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "%s: --%s %s names %" PRId64 " columns; give the number of one",
                        table->name, option, list, count);
    return IBC_OK;
}
