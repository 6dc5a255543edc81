#include "measure/data.h"

#include "base/memory.h"
#include "base/status.h"
#include "dataset/category_index.h"
#include "dataset/sparse_rows.h"
#include "load/distance_matrix.h"
#include "load/memory_rows.h"
#include "load/open.h"
#include "measure/prepare.h"

#include <inttypes.h>
#include <stdlib.h>

static ibc_status check_groups(const ibc_team *team, const ibc_source *source, int k)
{
    int64_t *sizes = ibc_allocate(source->groups.count, sizeof *sizes);
    ibc_status status = ibc_agree(team, sizes ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        ibc_count_categories(team, source, &source->groups, sizes);
    for (int32_t group = 0; status == IBC_OK && group < source->groups.count; group++)
        if (sizes[group] <= k)
            status = IBC_FAIL(IBC_ERROR_INPUT,
                              "%s: group '%s' has only %" PRId64 " row%s, and -k %d needs at "
                              "least %d; use a smaller -k, or leave the group out",
                              source->name, source->groups.names[group], sizes[group],
                              sizes[group] == 1 ? "" : "s", k, k + 1);
    free(sizes);
    return status;
}

static ibc_status check_labels(const ibc_source *source, const ibc_measure_settings *settings)
{
    if (settings->kind->grouped && (!source->labels.codes || !source->groups.codes))
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s has no %s, and a few-shot task needs a class and a group for each "
                        "row; name them with --labels and --groups, or import images laid out as "
                        "GROUP/CLASS/image",
                        source->name, source->labels.codes ? "groups" : "labels");
    if (source->labels.codes && source->labels.count < 2)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s has only one class ('%s'), and classification needs at least two; "
                        "check --labels and the choice of rows",
                        source->name, source->labels.names[0]);
    const char *option = NULL;
    if (settings->margin.method == IBC_MARGIN_EVT)
        option = "--margin evt";
    if (settings->margin.method == IBC_MARGIN_QUANTILE)
        option = "--margin quantile";
    if (settings->evidence.audit)
        option = "--audit";
    if (!source->labels.codes && option)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s has no labels, which %s needs; name them with --labels or "
                        "--labels-file",
                        source->name, option);
    return IBC_OK;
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

static ibc_status check_data(const ibc_task_data *data, const ibc_measure_settings *settings)
{
    ibc_source *source = data->source;
    if (source->rows == 0 || source->features == 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s has no %s, so there is nothing to measure",
                        source->name, source->rows == 0 ? "rows" : "features");
    if (data->test)
        IBC_TRY(check_test(source, data->test));
    if (!isnan(settings->within) && source->rows > INT32_MAX)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s has more than 2^31 rows, the most that --within and --similarity take; "
                        "measure it in parts, with --row-range",
                        source->name);
    if (ibc_kind_has_classes(settings->kind))
        return IBC_OK;
    ibc_categories_free(&source->labels);
    if (settings->margin.by_targets && !data->targets)
        return IBC_FAIL(
            IBC_ERROR_USAGE,
            "%s has no targets by which to measure a margin; name them with --targets, or for "
            "autoencoding give the finest detail that matters in the features as --margin NUMBER",
            source->name);
    if (settings->kind->predicts == IBC_PREDICTS_ACTIONS && !data->targets)
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "a %s task needs the actions; give them with ibc_rows_set_targets",
                        settings->kind->name);
    return IBC_OK;
}

ibc_status ibc_task_data_open(const ibc_team *team, ibc_measure_settings *settings,
                              ibc_task_data *data)
{
    const ibc_input_settings *input = &settings->input;
    ibc_source **targets = ibc_kind_has_classes(settings->kind) ? NULL : &data->targets;
    if (input->rows)
        IBC_TRY(ibc_rows_open(team, input->rows, input->job.scale, &data->source, &data->targets));
    else
        IBC_TRY(ibc_input_open_sources(team, &input->job, &data->source, targets));
    if (settings->values.finds_metric)
        IBC_TRY(ibc_agree(team, ibc_take_stated_metric(data->source, &settings->values.cosine)));
    if (!input->job.settings.insists)
        IBC_TRY(ibc_refuse_distance_matrix(team, data->source));
    IBC_TRY(ibc_test_set_open(team, &input->test, data->source, &data->test));
    IBC_TRY(ibc_agree(team, check_data(data, settings)));
    /* A gap in the test set must not come to light only after a long search. */
    if (data->test && !ibc_element_is_integer(data->test->element))
        return ibc_check_rows(team, data->test);
    return IBC_OK;
}

ibc_status ibc_task_data_check(const ibc_team *team, const ibc_measure_settings *settings,
                               const ibc_task_data *data)
{
    if (ibc_kind_has_classes(settings->kind))
        IBC_TRY(ibc_agree(team, check_labels(data->source, settings)));
    if (settings->kind->grouped)
        IBC_TRY(check_groups(team, data->source, ibc_largest_k(&settings->dimension)));
    return IBC_OK;
}

void ibc_task_data_close(ibc_task_data *data)
{
    if (data->borrowed)
        return;
    ibc_source_close(data->test);
    ibc_source_close(data->targets);
    ibc_source_close(data->source);
    *data = (ibc_task_data){0};
}
