/* Reading a campaign: from its settings to a task for each point of each sweep. */
#include "campaign/campaign.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/text.h"
#include "campaign/task.h"
#include "measure/measurement.h"
#include "options/series.h"

#include <stdlib.h>
#include <string.h>

/* Every result is a group in the results file, and is held in memory until its turn to print. */
enum { MOST_TASKS = 100000 };

typedef struct {
    ibc_task_builder builder;
    ibc_campaign *campaign;
    int64_t capacity;
} expansion;

static ibc_status too_many_tasks(void)
{
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "a campaign holds at most %d results; sweep fewer values, or stream a large "
                    "grid with `ibc calc`",
                    MOST_TASKS);
}

static bool is_number(const ibc_option *row)
{
    return row && (row->type == IBC_OPTION_INTEGER || row->type == IBC_OPTION_REAL);
}

static ibc_status add_series(const ibc_vocabulary *words, const char *key, const char *text,
                             ibc_record *axes)
{
    const ibc_options *options = ibc_options_find(words->calc, key) ? words->calc : words->measure;
    ibc_series series;
    IBC_TRY(ibc_series_parse(options, key, text, &series));
    ibc_status status = series.count > MOST_TASKS ? too_many_tasks() : IBC_OK;
    for (int64_t i = 0; i < series.count && status == IBC_OK; i++) {
        char number[IBC_NUMBER_TEXT_BYTES];
        ibc_record_append_text(axes, key, "%s",
                               ibc_format_real(ibc_series_value(&series, i), number));
    }
    ibc_series_free(&series);
    return status;
}

static ibc_status add_words(const char *key, const char *text, ibc_record *axes)
{
    char *copy = ibc_text_copy(text);
    if (!copy)
        return IBC_ERROR_MEMORY;
    for (char *rest = copy; rest;)
        ibc_record_append_text(axes, key, "%s", ibc_next_piece(&rest, ","));
    free(copy);
    return IBC_OK;
}

/* Sets under each swept key the texts of its values. */
static ibc_status read_axes(const ibc_vocabulary *words, const ibc_record *sweep, ibc_record *axes)
{
    IBC_TRY(ibc_settings_check(words, sweep, IBC_IN_SWEEP));
    for (int64_t i = 0; i < ibc_record_key_count(sweep); i++) {
        const char *key = ibc_record_key(sweep, i);
        const ibc_option *row = ibc_vocabulary_option(words, key);
        const ibc_record *setting = ibc_record_child(sweep, key);
        int64_t count = 0;
        const char *const *values = ibc_record_texts(setting, "values", &count);
        for (int64_t j = 0; j < count; j++) {
            ibc_status status = IBC_OK;
            if (is_number(row) && strpbrk(values[j], ",:"))
                status = add_series(words, key, values[j], axes);
            else if (row && row->type == IBC_OPTION_CHOICE)
                status = add_words(key, values[j], axes);
            else
                ibc_record_append_text(axes, key, "%s", values[j]);
            IBC_TRY(ibc_campaign_blame(status, words->path, ibc_setting_line(setting)));
        }
    }
    return ibc_record_status(axes);
}

static int64_t axis_length(const ibc_record *axes, int64_t axis)
{
    int64_t count = 0;
    (void)ibc_record_texts(axes, ibc_record_key(axes, axis), &count);
    return count;
}

/* Sets one swept value in the task's settings and annotations, and adds it to the task's name. */
static void set_swept(const ibc_vocabulary *words, const char *key, const char *value, int64_t line,
                      ibc_record *settings, ibc_record *annotations)
{
    ibc_record_remove(settings, key);
    ibc_record *setting = ibc_record_nest(settings, key);
    ibc_record_set_integer(setting, "line", line);
    ibc_record_set_texts(setting, "values", &value, 1);

    const ibc_option *row = ibc_vocabulary_option(words, key);
    ibc_record *point = ibc_record_nest(annotations, "sweep");
    int64_t integer = 0;
    double real = 0;
    if (is_number(row) && row->type == IBC_OPTION_INTEGER && ibc_parse_integer(value, &integer))
        ibc_record_set_integer(point, key, integer);
    else if (is_number(row) && ibc_parse_real(value, &real))
        ibc_record_set_real(point, key, real);
    else
        ibc_record_set_text(point, key, value);
}

static bool changes_only_formula(const ibc_vocabulary *words, const char *key)
{
    const ibc_option *row = ibc_options_find(words->measure, key);
    return row ? row->role == IBC_ROLE_FORMULA : ibc_options_find(words->calc, key) != NULL;
}

/* The last key changes fastest. The name becomes, say, noisy[noise=0.1,k=5]. */
static ibc_status set_point(const ibc_vocabulary *words, const ibc_record *sweep,
                            const ibc_record *axes, int64_t point, int64_t point_count,
                            ibc_record *settings, ibc_record *annotations)
{
    int64_t axis_count = ibc_record_key_count(axes);
    for (int64_t axis = 0; axis < axis_count; axis++) {
        const char *key = ibc_record_key(axes, axis);
        int64_t count = 0;
        const char *const *values = ibc_record_texts(axes, key, &count);
        point_count /= count;
        const char *value = values[point / point_count];
        if (value != values[0] && changes_only_formula(words, key))
            ibc_record_set_integer(annotations, "repeats_evidence", 1);
        point %= point_count;
        set_swept(words, key, value, ibc_setting_line(ibc_record_child(sweep, key)), settings,
                  annotations);
        IBC_TRY(ibc_record_status(annotations));
        char *name =
            ibc_text_format("%s%s%s=%s%s", ibc_record_text(annotations, "task"),
                            axis == 0 ? "[" : ",", key, value, axis == axis_count - 1 ? "]" : "");
        if (!name)
            return IBC_ERROR_MEMORY;
        ibc_record_set_text(annotations, "task", name);
        free(name);
    }
    IBC_TRY(ibc_record_status(annotations));
    return ibc_record_status(settings);
}

static ibc_status reserve(expansion *state, int64_t more)
{
    ibc_campaign *campaign = state->campaign;
    if (campaign->task_count + more > MOST_TASKS)
        return too_many_tasks();
    if (campaign->task_count + more <= state->capacity)
        return IBC_OK;
    int64_t capacity = 2 * (campaign->task_count + more);
    ibc_campaign_task *tasks = ibc_reallocate(campaign->tasks, capacity, sizeof *tasks);
    if (!tasks)
        return IBC_ERROR_MEMORY;
    campaign->tasks = tasks;
    state->capacity = capacity;
    return IBC_OK;
}

static ibc_status add_points(expansion *state, const ibc_record *written, const ibc_record *sweep,
                             const ibc_record *axes, const char *name)
{
    ibc_campaign *campaign = state->campaign;
    int64_t line = ibc_setting_line(written);
    int64_t count = 1;
    for (int64_t axis = 0; axis < ibc_record_key_count(axes) && count <= MOST_TASKS; axis++)
        count *= axis_length(axes, axis);
    IBC_TRY(ibc_campaign_blame(reserve(state, count), campaign->path, line));

    ibc_record *settings = ibc_record_copy(ibc_record_child(written, "entries"));
    ibc_status status = ibc_record_status(settings);
    for (int64_t point = 0; point < count && status == IBC_OK; point++) {
        ibc_campaign_task *task = &campaign->tasks[campaign->task_count++];
        *task = (ibc_campaign_task){.line = line, .annotations = ibc_record_create()};
        ibc_record_set_text(task->annotations, "task", name);
        if (ibc_record_key_count(axes) > 0)
            ibc_record_set_text(task->annotations, "sweep_of", name);
        status = set_point(&state->builder.words, sweep, axes, point, count, settings,
                           task->annotations);
        if (status == IBC_OK)
            status = ibc_task_build(&state->builder, settings, task);
    }
    ibc_record_free(settings);
    return status;
}

static ibc_status name_task(const ibc_record *settings, char **name)
{
    int64_t count = 0;
    const char *const *members =
        ibc_record_texts(ibc_record_child(settings, "combine"), "values", &count);
    const char *given = ibc_settings_text(settings, "name");
    const char *earlier = ibc_settings_text(settings, "from-task");
    const char *data = ibc_settings_text(settings, "data");
    if (given && given[0])
        *name = ibc_text_copy(given);
    else if (count == 2)
        *name = ibc_text_format("%s+%s", members[0], members[1]);
    else if (earlier || data)
        *name = earlier ? ibc_text_copy(earlier) : ibc_path_stem(data);
    else
        return IBC_FAIL(IBC_ERROR_INPUT, "this task needs a 'name'");
    return *name ? IBC_OK : IBC_ERROR_MEMORY;
}

static ibc_status add_task(expansion *state, const ibc_record *written)
{
    const ibc_vocabulary *words = &state->builder.words;
    const ibc_record *settings = ibc_record_child(written, "entries");
    const ibc_record *sweep = ibc_record_child(ibc_record_child(settings, "sweep"), "entries");
    IBC_TRY(ibc_settings_check(words, settings, IBC_IN_TASK));
    char *name = NULL;
    IBC_TRY(ibc_campaign_blame(name_task(settings, &name), words->path, ibc_setting_line(written)));
    ibc_record *axes = ibc_record_create();
    ibc_status status = read_axes(words, sweep, axes);
    if (status == IBC_OK)
        status = add_points(state, written, sweep, axes, name);
    ibc_record_free(axes);
    free(name);
    return status;
}

ibc_status ibc_campaign_read(const char *path, const ibc_options *job, ibc_campaign *campaign)
{
    *campaign = (ibc_campaign){.path = path, .name = ibc_path_stem(path)};
    if (!campaign->name)
        return IBC_ERROR_MEMORY;
    expansion state = {.campaign = campaign};
    ibc_campaign_document document;
    ibc_status status = ibc_campaign_document_read(path, &document);
    if (status == IBC_OK)
        status = ibc_task_builder_init(path, ibc_record_child(document.defaults, "entries"), job,
                                       &state.builder);
    for (int64_t i = 0; i < document.task_count && status == IBC_OK; i++)
        status = add_task(&state, document.tasks[i]);
    ibc_task_builder_free(&state.builder);
    ibc_campaign_document_free(&document);
    return status == IBC_OK ? ibc_campaign_link(campaign) : status;
}

void ibc_campaign_free(ibc_campaign *campaign)
{
    for (int64_t i = 0; i < campaign->task_count; i++) {
        ibc_campaign_task *task = &campaign->tasks[i];
        ibc_options_free(task->options);
        ibc_record_free(task->annotations);
        ibc_record_free(task->start);
        ibc_record_free(task->saved);
    }
    free(campaign->tasks);
    free(campaign->names);
    free(campaign->name);
    *campaign = (ibc_campaign){0};
}
