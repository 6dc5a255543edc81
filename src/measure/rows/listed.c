#include "measure/rows/listed.h"

#include "base/memory.h"
#include "base/names.h"
#include "input/table/row_list.h"
#include "parallel/reduce.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const char *path;
    ibc_source *source;
    const ibc_row_choice *choice;
    bool mark;
    bool ranged;     /* the source is only a part of its file */
    int64_t dropped; /* how many rows it lacks for their gaps */
} lookup;

static void mark_number(const lookup *l, int64_t number)
{
    for (int64_t low = 0, high = l->choice->own_rows; low < high;) {
        int64_t middle = low + (high - low) / 2;
        int64_t found = ibc_row_number(l->source, l->choice->first_row + middle);
        if (found == number)
            l->choice->left_out[middle] = l->mark;
        if (found < number)
            low = middle + 1;
        else
            high = middle;
    }
}

static ibc_status find_numbers(const lookup *l, const int64_t *numbers, int64_t count)
{
    int64_t rows = l->source->rows;
    int64_t end = ibc_max(ibc_row_number(l->source, rows - 1) + 1, rows + l->dropped);
    for (int64_t i = 0; i < count; i++) {
        if (numbers[i] < 0 || (numbers[i] >= end && !l->ranged))
            return IBC_FAIL(
                IBC_ERROR_INPUT,
                "%s lists row %" PRId64 ", but the rows of %s are numbered from 0 to %" PRId64 "%s",
                l->path, numbers[i], l->source->name, end - 1,
                l->source->read_name ? "; if these are names, put the line 'name' above them" : "");
        mark_number(l, numbers[i]);
    }
    return IBC_OK;
}

static ibc_status match_names(const lookup *l, const char *const *names, int64_t count,
                              ibc_names *wanted, int64_t *matches)
{
    for (int64_t i = 0; i < count; i++)
        IBC_TRY(ibc_names_add(wanted, names[i], &(int32_t){0}));
    for (int64_t own = 0; own < l->choice->own_rows; own++) {
        char *name = NULL;
        IBC_TRY(l->source->read_name(l->source, l->choice->first_row + own, &name));
        int32_t number = ibc_names_find(wanted, name);
        free(name);
        if (number >= 0) {
            matches[number]++;
            l->choice->left_out[own] = l->mark;
        }
    }
    return IBC_OK;
}

static ibc_status find_names(const ibc_team *team, const lookup *l, const char *const *names,
                             int64_t count)
{
    if (!l->source->read_name)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s is not a list of row numbers, and the rows of %s have no names; write "
                        "one number a line, or a table with a column 'row'",
                        l->path, l->source->name);
    ibc_names wanted = {0};
    int64_t *matches = ibc_allocate(count, sizeof *matches);
    ibc_status status = ibc_agree(team, matches ? match_names(l, names, count, &wanted, matches)
                                                : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        ibc_reduce_integers(team, matches, count, IBC_SUM);
    bool is_whole = !l->ranged && l->dropped == 0;
    for (int32_t i = 0; status == IBC_OK && i < wanted.count && is_whole; i++)
        if (matches[i] == 0)
            status =
                IBC_FAIL(IBC_ERROR_INPUT,
                         "%s lists '%s', but no row of %s has that name; --per-row shows the names",
                         l->path, wanted.names[i], l->source->name);
    ibc_names_free(&wanted);
    free(matches);
    return status;
}

ibc_status ibc_mark_listed_rows(const ibc_team *team, ibc_source *source, const ibc_import_job *job,
                                const char *path, bool left_out, const ibc_row_choice *choice)
{
    lookup l = {path,
                source,
                choice,
                left_out,
                job->settings.ranged,
                ibc_record_integer(source->notes, "dropped_rows", 0)};
    ibc_record *list = team->rank == 0 ? ibc_record_create() : NULL;
    ibc_status status =
        ibc_agree(team, team->rank == 0 ? ibc_row_list_read(path, &job->settings, list) : IBC_OK);
    if (status == IBC_OK)
        status = ibc_team_broadcast_record(team, &list, 0);
    int64_t name_count = 0, number_count = 0;
    const char *const *names = ibc_record_texts(list, "name", &name_count);
    const int64_t *numbers = ibc_record_integers(list, "row", &number_count);
    if (status == IBC_OK)
        status = name_count > 0 ? find_names(team, &l, names, name_count)
                                : find_numbers(&l, numbers, number_count);
    ibc_record_free(list);
    return status;
}
