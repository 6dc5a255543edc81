/* Opening what is to be measured, and refusing data that cannot serve the task. */
#include "measure/job.h"

#include "base/memory.h"
#include "base/status.h"
#include "load/open.h"

#include <inttypes.h>
#include <string.h>

static size_t without_suffix(const char *name, size_t length)
{
    for (size_t end = length; end > 1; end--)
        if (name[end - 1] == '.')
            return end - 1;
    return length;
}

char *ibc_path_stem(const char *path)
{
    static const char *const COMPRESSED[] = {".gz", ".bz2", ".xz", ".zst"};
    size_t end = strlen(path);
    while (end > 1 && path[end - 1] == '/')
        end--;
    size_t start = end;
    while (start > 0 && path[start - 1] != '/')
        start--;
    const char *name = path + start;
    size_t length = end - start;
    if (strspn(name, ".") >= length)
        return ibc_text_copy("data");
    size_t stem = without_suffix(name, length);
    for (int i = 0; i < IBC_COUNT_OF(COMPRESSED); i++)
        if (strlen(COMPRESSED[i]) == length - stem &&
            strncmp(name + stem, COMPRESSED[i], length - stem) == 0)
            return ibc_text_format("%.*s", (int)without_suffix(name, stem), name);
    return ibc_text_format("%.*s", (int)stem, name);
}

char *ibc_task_name(const ibc_origin *origin, const ibc_options *options)
{
    if (ibc_options_given(options, "name"))
        return ibc_text_copy(ibc_options_text(options, "name"));
    return origin->path_count > 0 ? ibc_path_stem(origin->paths[0]) : ibc_text_copy("data");
}

static ibc_input_purpose purpose_of(const ibc_options *options)
{
    if (ibc_options_is(options, "kind", "control"))
        return IBC_INPUT_CONTROL;
    return ibc_options_is(options, "kind", "general") ? IBC_INPUT_REGRESSION : IBC_INPUT_LABELLED;
}

static ibc_status check_labels(const ibc_job *job)
{
    const ibc_source *source = job->source;
    if (ibc_options_is(job->options, "kind", "few-shot") &&
        (!source->labels.codes || !source->groups.codes))
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s has no %s, and a few-shot task needs a class and a group for each "
                        "row; name them with --labels and --groups, or import images laid out as "
                        "GROUP/CLASS/image",
                        source->name, source->labels.codes ? "groups" : "labels");
    if (source->labels.codes && source->labels.count < 2)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s has only one class ('%s'), and classification needs at least two; "
                        "check --labels and --row-range",
                        source->name, source->labels.names[0]);
    bool audit = ibc_options_flag(job->options, "audit");
    if (!source->labels.codes && (audit || ibc_options_is(job->options, "margin", "evt")))
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s has no labels, which %s needs; name them with --labels or "
                        "--labels-file",
                        source->name, audit ? "--audit" : "--margin evt");
    return ibc_options_is(job->options, "kind", "few-shot") ? ibc_job_check_groups(job) : IBC_OK;
}

static ibc_status check_test(const ibc_source *training, const ibc_source *test)
{
    if (test->features != training->features)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "the test set %s has %" PRId64 " features but %s has %" PRId64
                        "; they must have the same columns",
                        test->name, test->features, training->name, training->features);
    if (test->scale != training->scale)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "the test set %s has the scale %g but %s has %g; store both in the same "
                        "units, and give their common --scale",
                        test->name, test->scale, training->name, training->scale);
    return IBC_OK;
}

static ibc_status check_sources(const ibc_job *job, ibc_input_purpose purpose)
{
    ibc_source *source = job->source;
    if (source->rows == 0 || source->features == 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s has no %s, so there is nothing to measure",
                        source->name, source->rows == 0 ? "rows" : "features");
    if (job->test)
        IBC_TRY(check_test(source, job->test));
    if (purpose == IBC_INPUT_LABELLED)
        return check_labels(job);
    ibc_categories_free(&source->labels);
    if (purpose == IBC_INPUT_CONTROL && !job->targets)
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "a control task needs the actions; give them with ibc_rows_set_targets");
    return IBC_OK;
}

static ibc_status open_files(const ibc_team *team, const ibc_input_request *request,
                             ibc_source **features, ibc_source **targets)
{
    ibc_import_job job;
    IBC_TRY(ibc_input_job(request, team->cores, &job));
    return ibc_input_open_sources(team, &job, features,
                                  request->purpose == IBC_INPUT_LABELLED ? NULL : targets);
}

static ibc_status open_test(ibc_job *job, ibc_input_purpose purpose)
{
    const char *path = ibc_options_text(job->options, "test");
    if (!path)
        return IBC_OK;
    ibc_input_request request = {.paths = &path,
                                 .path_count = 1,
                                 .options = job->options,
                                 .purpose =
                                     purpose == IBC_INPUT_LABELLED ? IBC_INPUT_POINTS : purpose,
                                 .secondary = true};
    return open_files(job->team, &request, &job->test, NULL);
}

ibc_status ibc_job_open(ibc_job *job, const ibc_origin *origin)
{
    ibc_input_request request = {.paths = origin->paths,
                                 .path_count = origin->path_count,
                                 .options = job->options,
                                 .purpose = purpose_of(job->options)};
    if (origin->rows)
        IBC_TRY(ibc_rows_open(job->team, origin->rows, job->options, &job->source, &job->targets));
    else
        IBC_TRY(open_files(job->team, &request, &job->source, &job->targets));
    IBC_TRY(open_test(job, request.purpose));
    return ibc_agree(job->team, check_sources(job, request.purpose));
}
