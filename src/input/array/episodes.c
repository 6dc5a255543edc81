/* Recorded control data with a group for each episode, as Minari (episode_N) and robomimic
 * (data/demo_N) save them. A step's observations, side by side, are a row, and its actions are the
 * row's targets. */
#include "input/array/episodes.h"

#include "base/convert.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/numbers.h"
#include "input/array/names.h"
#include "input/array/selection.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PARTS = 256, BLOCK_VALUES = 1 << 17 };

/* The entries from `first` up to `end`, whose names share their first `prefix` bytes. */
typedef struct {
    int64_t first;
    int64_t end;
    size_t prefix;
    unsigned long long number;
} episode;

/* Arrays to be read side by side. */
typedef struct {
    ibc_array *parts[MOST_PARTS];
    const ibc_catalog_entry *entries[MOST_PARTS];
    int count;
    int64_t width;
    int pictures_left_out;
} columns;

/* The length of the name up to and with the slash after a level such as demo_7; otherwise 0. */
static size_t episode_prefix(const char *name, bool any_word, unsigned long long *number)
{
    for (const char *level = name, *slash = NULL; (slash = strchr(level, '/')); level = slash + 1) {
        const char *digits = slash;
        while (digits > level && digits[-1] >= '0' && digits[-1] <= '9')
            digits--;
        bool usual = strncmp(level, "episode", 7) == 0 || strncmp(level, "demo", 4) == 0;
        if (digits < slash && (usual || any_word)) {
            *number = strtoull(digits, NULL, 10);
            return (size_t)(slash + 1 - name);
        }
    }
    return 0;
}

/* Whether `name` is one of a list with commas between, or inside one. */
static bool is_listed(const char *name, const char *list)
{
    for (; *list; list += *list == ',') {
        size_t length = strcspn(list, ",");
        if (strncmp(name, list, length) == 0 && (name[length] == '\0' || name[length] == '/'))
            return true;
        list += length;
    }
    return false;
}

static const char *action_names(const ibc_import_settings *settings)
{
    return settings->targets ? settings->targets : "actions,action";
}

bool ibc_episodes_found(const ibc_catalog *catalog, const ibc_import_settings *settings)
{
    if (settings->features &&
        ibc_catalog_find(catalog, settings->features + strspn(settings->features, "/")))
        return false;
    for (int64_t i = 0; i < catalog->count; i++) {
        unsigned long long number = 0;
        const char *name = catalog->entries[i].name;
        size_t prefix = episode_prefix(name, settings->control, &number);
        if (prefix > 0 && !catalog->entries[i].is_alias &&
            (is_listed(name + prefix, action_names(settings)) ||
             is_listed(name + prefix, "actions")))
            return true;
    }
    return false;
}

static int compare_episodes(const void *left, const void *right)
{
    const episode *a = left;
    const episode *b = right;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

static int64_t find_episodes(const ibc_catalog *catalog, bool any_word, episode *episodes)
{
    int64_t count = 0;
    for (int64_t i = 0; i < catalog->count;) {
        const char *name = catalog->entries[i].name;
        episode found = {.first = i++};
        found.prefix = episode_prefix(name, any_word, &found.number);
        if (found.prefix == 0 || catalog->entries[found.first].is_alias)
            continue;
        while (i < catalog->count && strncmp(catalog->entries[i].name, name, found.prefix) == 0)
            i++;
        found.end = i;
        episodes[count++] = found;
    }
    qsort(episodes, (size_t)count, sizeof *episodes, compare_episodes);
    return count;
}

/* robomimic lists the episodes of each split in mask/SPLIT. */
static const ibc_catalog_entry *find_mask(const ibc_catalog *catalog, const char *split,
                                          char *names, size_t capacity)
{
    const ibc_catalog_entry *found = NULL;
    for (int64_t i = 0; i < catalog->count; i++) {
        const ibc_catalog_entry *entry = &catalog->entries[i];
        if (!ibc_name_is_inside(entry->name, "mask"))
            continue;
        const char *name = ibc_name_last_level(entry->name);
        if (strcmp(name, split) == 0 || (!found && strcmp(name, ibc_name_split(split)) == 0))
            found = entry;
        snprintf(names + strlen(names), capacity - strlen(names), "%s, ", name);
    }
    return found;
}

static ibc_status keep_listed(const ibc_catalog *catalog, ibc_array *mask, ibc_names *listed,
                              episode *episodes, int64_t *count)
{
    char name[IBC_TEXT_CAPACITY];
    for (int64_t row = 0; mask->read_text && row < mask->shape[0]; row++) {
        IBC_TRY(mask->read_text(mask, row, name));
        IBC_TRY(ibc_names_add(listed, name, &(int32_t){0}));
    }
    int64_t kept = 0;
    for (int64_t i = 0; i < *count; i++) {
        snprintf(name, sizeof name, "%.*s", (int)episodes[i].prefix - 1,
                 catalog->entries[episodes[i].first].name);
        if (ibc_names_find(listed, ibc_name_last_level(name)) >= 0)
            episodes[kept++] = episodes[i];
    }
    *count = kept;
    if (kept > 0 && kept >= listed->count)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: names %d episodes, of which the file holds %" PRId64
                    "; mend it, or give --split all",
                    mask->place, listed->count, kept);
}

static ibc_status keep_split(const ibc_catalog *catalog, const char *split, ibc_record *notes,
                             episode *episodes, int64_t *count)
{
    char names[IBC_MESSAGE_BYTES / 4] = "";
    const ibc_catalog_entry *entry = find_mask(catalog, split ? split : "all", names, sizeof names);
    if (!split && names[0])
        ibc_record_append_text(notes, "input_notes",
                               "every episode is used; --split takes %sor all", names);
    if (!split || strcmp(split, "all") == 0)
        return IBC_OK;
    if (!names[0])
        return ibc_refuse_split(catalog->file_name, &(ibc_import_settings){.split = split});
    if (!entry)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: has no split '%s'; give --split as %sor all",
                        catalog->file_name, split, names);
    ibc_array *mask = NULL;
    ibc_names listed = {0};
    IBC_TRY(ibc_catalog_open(catalog, entry, false, &mask));
    ibc_status status = keep_listed(catalog, mask, &listed, episodes, count);
    ibc_names_free(&listed);
    ibc_array_close(mask);
    return status;
}

static void close_columns(columns *set)
{
    while (set->count > 0)
        ibc_array_close(set->parts[--set->count]);
}

/* Camera images would swamp the few numbers of state beside them, so they have to be asked for. */
static ibc_status open_columns(const ibc_catalog *catalog, const episode *where, const char *names,
                               bool named, const char *option, columns *set)
{
    bool has_state = false;
    for (int64_t i = where->first; i < where->end; i++)
        has_state |= is_listed(catalog->entries[i].name + where->prefix, names) &&
                     catalog->entries[i].axes <= 2 && ibc_entry_is_numeric(&catalog->entries[i]);
    for (int64_t i = where->first; i < where->end; i++) {
        const ibc_catalog_entry *entry = &catalog->entries[i];
        if (!is_listed(entry->name + where->prefix, names) || !ibc_entry_is_numeric(entry))
            continue;
        if (!named && has_state && entry->axes > 2) {
            set->pictures_left_out++;
            continue;
        }
        if (set->count == MOST_PARTS)
            return IBC_FAIL(IBC_ERROR_INPUT, "%s: an episode has over %d arrays; pick with --%s",
                            catalog->file_name, MOST_PARTS, option);
        IBC_TRY(ibc_catalog_open(catalog, entry, false, &set->parts[set->count]));
        set->entries[set->count] = entry;
        set->width += ibc_array_width(set->parts[set->count++]);
    }
    if (set->width > 0 && set->width <= IBC_LIMIT_FEATURES)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: the episode %.*s has no usable numbers under '%s'; 'ibc info' shows what "
                    "it holds, and --%s takes names within an episode, with commas between",
                    catalog->file_name, (int)where->prefix - 1, catalog->entries[where->first].name,
                    names, option);
}

/* Observations may have one more row than actions: the state after the last step. */
static ibc_status check_lengths(const columns *set, const ibc_array *actions, int64_t extra)
{
    for (int part = 0; part < set->count; part++) {
        int64_t rows = set->parts[part]->shape[0];
        if (rows < actions->shape[0] || rows - extra > actions->shape[0])
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s has %" PRId64 " rows, but %s has %" PRId64
                            "; an episode needs an observation for each action",
                            set->parts[part]->place, rows, actions->place, actions->shape[0]);
    }
    return IBC_OK;
}

static ibc_status read_columns(const columns *set, int64_t first, int64_t count,
                               ibc_element element, void *scratch, void *out)
{
    size_t bytes = ibc_element_bytes(element);
    int64_t offset = 0;
    for (int part = 0; part < set->count; part++) {
        ibc_array *array = set->parts[part];
        int64_t width = ibc_array_width(array);
        IBC_TRY(array->read(array, first, count, scratch));
        for (int64_t row = 0; row < count; row++)
            ibc_element_convert(array->element,
                                (char *)scratch + row * width * ibc_element_bytes(array->element),
                                width, element, (char *)out + (row * set->width + offset) * bytes);
        offset += width;
    }
    return IBC_OK;
}

static ibc_status give_steps(const columns *observations, const columns *actions, bool drop_missing,
                             ibc_row_sink *rows)
{
    int64_t steps = actions->parts[0]->shape[0];
    int64_t width = observations->width + actions->width;
    int64_t block_rows = ibc_max(1, ibc_min(steps, BLOCK_VALUES / width));
    double *scratch = ibc_allocate_bulk(2 * block_rows * width, sizeof *scratch);
    if (!scratch)
        return IBC_ERROR_MEMORY;
    double *targets = scratch + block_rows * width;
    char *features = (char *)(targets + block_rows * actions->width);
    ibc_element element = observations->parts[0]->element;
    for (int part = 1; part < observations->count; part++)
        element = ibc_element_holding(element, observations->parts[part]->element);
    ibc_status status = IBC_OK;
    for (int64_t first = 0; status == IBC_OK && first < steps; first += block_rows) {
        int64_t count = ibc_min(block_rows, steps - first);
        status = read_columns(observations, first, count, element, scratch, features);
        if (status == IBC_OK)
            status = read_columns(actions, first, count, IBC_FLOAT64, scratch, targets);
        for (int64_t i = 0; status == IBC_OK && i < count; i++) {
            ibc_row row = {.features =
                               features + i * observations->width * ibc_element_bytes(element),
                           .element = element,
                           .targets = targets + i * actions->width};
            bool gap =
                drop_missing && (ibc_values_have_gap(element, row.features, observations->width) ||
                                 ibc_values_have_gap(IBC_FLOAT64, row.targets, actions->width));
            status = gap ? rows->drop(rows) : rows->add(rows, &row);
        }
    }
    free(scratch);
    return status;
}

static void note_columns(const columns *set, const char *use, size_t prefix, ibc_record *notes)
{
    for (int part = 0; part < set->count; part++)
        ibc_record_append_text(notes, "input_notes", "%s: '%s' of each episode", use,
                               set->entries[part]->name + prefix);
    if (set->pictures_left_out > 0)
        ibc_record_append_text(notes, "input_notes",
                               "%d arrays of images are left out; --features can name them",
                               set->pictures_left_out);
}

static ibc_status give_episode(const ibc_catalog *catalog, const episode *where,
                               const ibc_import_settings *settings, columns sets[2],
                               ibc_row_layout *layout, ibc_row_sink *rows)
{
    columns *observations = &sets[0];
    columns *actions = &sets[1];
    const char *names = settings->features ? settings->features : "observations,observation,obs";
    IBC_TRY(
        open_columns(catalog, where, names, settings->features != NULL, "features", observations));
    IBC_TRY(open_columns(catalog, where, action_names(settings), true, "actions", actions));
    IBC_TRY(check_lengths(actions, actions->parts[0], 0));
    IBC_TRY(check_lengths(observations, actions->parts[0], 1));
    if (layout->features == 0) {
        *layout = (ibc_row_layout){.features = observations->width, .scale = 1};
        if (observations->count == 1)
            ibc_array_layout(observations->parts[0], layout);
        layout->targets = actions->width;
        note_columns(observations, "observations", where->prefix, rows->notes);
        note_columns(actions, "actions", where->prefix, rows->notes);
        IBC_TRY(rows->begin(rows, layout));
    }
    if (observations->width != layout->features || actions->width != layout->targets)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: the episode %.*s has %" PRId64 " observed values and %" PRId64
                        " actions a step, but the first has %" PRId64 " and %" PRId64,
                        catalog->file_name, (int)where->prefix - 1,
                        catalog->entries[where->first].name, observations->width, actions->width,
                        layout->features, layout->targets);
    return give_steps(observations, actions, settings->drop_missing, rows);
}

ibc_status ibc_episodes_read(const ibc_catalog *catalog, const ibc_import_settings *settings,
                             ibc_row_sink *rows)
{
    episode *episodes = ibc_allocate(catalog->count, sizeof *episodes);
    if (!episodes)
        return IBC_ERROR_MEMORY;
    int64_t count = find_episodes(catalog, settings->control, episodes);
    ibc_status status = keep_split(catalog, settings->split, rows->notes, episodes, &count);
    ibc_record_append_text(rows->notes, "input_notes", "episodes: %" PRId64, count);
    ibc_warn_unused(rows->notes, catalog->file_name, settings->labels, "labels", "classes");
    ibc_warn_unused(rows->notes, catalog->file_name, settings->groups, "groups", "classes");
    ibc_warn_unused(rows->notes, catalog->file_name, ibc_is_chosen(settings->row_axis), "row-axis",
                    "arrays outside episodes");
    ibc_row_layout layout = {0};
    for (int64_t i = 0; status == IBC_OK && i < count; i++) {
        columns sets[2] = {0};
        status = give_episode(catalog, &episodes[i], settings, sets, &layout, rows);
        close_columns(&sets[0]);
        close_columns(&sets[1]);
        ibc_progress_tell(&settings->progress, "converting", catalog->file_name, i + 1, count);
    }
    free(episodes);
    return status;
}
