#include <ibc/generality.h>

#include "base/memory.h"
#include "base/warning.h"
#include "generality/ranking.h"
#include "options/name_filter.h"
#include "options/options.h"
#include "parallel/context.h"
#include "storage/results/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { AUTO_RESAMPLES = 1000, AUTO_MAX_SCORES = 200000, AUTO_MAX_MODELS = 1000 };

static ibc_status load_table(ibc_scores *table, const ibc_options *options)
{
    const char *difficulty_path = ibc_options_text(options, "difficulty");
    ibc_import_settings dialect = {.encoding = ibc_options_text(options, "encoding"),
                                   .decimal = ibc_options_text(options, "decimal")};
    table->notes = ibc_record_create();
    IBC_TRY(ibc_record_status(table->notes));
    IBC_TRY(ibc_scores_read(table, options));
    if (difficulty_path)
        IBC_TRY(ibc_scores_read_difficulties(table, difficulty_path, dialect));
    IBC_TRY(ibc_scores_arrange(table, difficulty_path));
    if (table->set.difficulties && ibc_options_given(options, "bins"))
        ibc_task_set_bin(&table->set, ibc_options_integer(options, "bins"));
    return IBC_OK;
}

static ibc_status check_output(const ibc_scores *table, const ibc_options *options)
{
    const char *output = ibc_options_text(options, "output");
    const char *difficulty_path = ibc_options_text(options, "difficulty");
    if (!output)
        return IBC_OK;
    /* A results file may give the difficulties and take the models too: its tasks are kept. */
    const char *inputs[] = {table->path, difficulty_path};
    int input_count = difficulty_path && !ibc_results_recognize(difficulty_path) ? 2 : 1;
    return ibc_results_check(output, inputs, input_count, IBC_RESULTS_MODELS,
                             (const char *const *)table->model_names.names,
                             table->model_names.count, ibc_options_flag(options, "force"));
}

static ibc_status pick_subset(ibc_ranking *ranking, const ibc_options *options)
{
    const ibc_scores *table = ranking->table;
    if (!ibc_options_given(options, "subset"))
        return IBC_OK;
    double *weights = ibc_allocate(table->set.count, sizeof *weights);
    if (!weights)
        return IBC_ERROR_MEMORY;
    ranking->subset = (ibc_task_set){NULL, weights, table->set.count};
    ibc_name_filter filter;
    ibc_status status = ibc_name_filter_start(&filter, options, "subset");
    for (int32_t task = 0; task < table->set.count && status == IBC_OK; task++) {
        if (ibc_name_filter_picks(&filter, table->set_names[task])) {
            weights[task] = table->set.weights[task];
            ranking->subset_count++;
        }
    }
    if (status == IBC_OK)
        status = ibc_name_filter_check(&filter, table->path, table->set_names, table->set.count);
    ibc_name_filter_free(&filter);
    return status;
}

/* The greater first, and NaN last. */
static int compare_descending(double a, double b)
{
    a = isnan(a) ? -1 : a;
    b = isnan(b) ? -1 : b;
    return (a < b) - (a > b);
}

static int compare_merit(const ibc_ranked_model *a, const ibc_ranked_model *b)
{
    const double *left = a->statistics.of;
    const double *right = b->statistics.of;
    int order = compare_descending(left[IBC_CAPABILITY], right[IBC_CAPABILITY]);
    return order ? order : compare_descending(left[IBC_MEAN_SCORE], right[IBC_MEAN_SCORE]);
}

static int compare_models(const void *left, const void *right)
{
    const ibc_ranked_model *a = left;
    const ibc_ranked_model *b = right;
    int order = compare_merit(a, b);
    return order ? order : strcmp(a->name, b->name);
}

static ibc_status rank_models(ibc_ranking *ranking)
{
    const ibc_scores *table = ranking->table;
    ranking->count = table->model_names.count;
    ibc_ranked_model *models = ranking->models = ibc_allocate(ranking->count, sizeof *models);
    ranking->curve.difficulty = ibc_allocate(table->set.count, sizeof(double));
    ranking->curve.score = ibc_allocate(table->set.count, sizeof(double));
    if (!models || !ranking->curve.difficulty || !ranking->curve.score)
        return IBC_ERROR_MEMORY;
    for (int32_t model = 0; model < ranking->count; model++)
        models[model] = (ibc_ranked_model){
            .statistics = ibc_model_statistics(&table->models[model], &table->set, &ranking->curve),
            .name = table->model_names.names[model],
            .model = model};
    qsort(models, (size_t)ranking->count, sizeof *models, compare_models);
    for (int32_t place = 0; place < ranking->count; place++) {
        bool tied = place > 0 && compare_merit(&models[place - 1], &models[place]) == 0;
        models[place].rank = tied ? models[place - 1].rank : place + 1;
    }
    return IBC_OK;
}

static int64_t choose_resamples(const ibc_scores *table, const ibc_options *options)
{
    if (!ibc_options_is(options, "bootstrap", "auto"))
        return ibc_options_integer(options, "bootstrap");
    int64_t scores = 0;
    for (int32_t model = 0; model < table->model_names.count; model++)
        scores += table->models[model].count;
    if (scores <= AUTO_MAX_SCORES && table->model_names.count <= AUTO_MAX_MODELS)
        return AUTO_RESAMPLES;
    ibc_warn(table->notes, "no-intervals",
             "a table this large gets no intervals unless --bootstrap N asks for them");
    return 0;
}

static ibc_status build_ranking(ibc_ranking *ranking, const ibc_options *options)
{
    const ibc_scores *table = ranking->table;
    ranking->confidence = ibc_options_real(options, "confidence");
    ranking->resamples = choose_resamples(table, options);
    IBC_TRY(ibc_record_status(table->notes));
    IBC_TRY(pick_subset(ranking, options));
    IBC_TRY(rank_models(ranking));
    if (ranking->resamples == 0)
        return IBC_OK;
    return ibc_bootstrap_run(table->models, ranking->count, &table->set, ranking->resamples,
                             (uint64_t)ibc_options_integer(options, "seed"), &ranking->bootstrap);
}

static ibc_record *describe_origin(const char *path, const ibc_options *options)
{
    ibc_record *provenance = ibc_record_create();
    ibc_context_provenance(NULL, provenance);
    ibc_record_set_text(provenance, "input", path);
    ibc_record_set_integer(provenance, "seed", ibc_options_integer(options, "seed"));
    ibc_options_record(options, IBC_ROLES_RESULT, ibc_record_nest(provenance, "options"));
    return provenance;
}

/* Records are kept only if they are to be saved, which is done in one change to the file. */
static ibc_status deliver(ibc_ranking *ranking, const ibc_options *options, ibc_record_sink sink,
                          void *user)
{
    const char *output = ibc_options_text(options, "output");
    ibc_record *provenance = describe_origin(ranking->table->path, options);
    ibc_record **records = ibc_allocate(ranking->count, sizeof(ibc_record *));
    ibc_status status = records ? ibc_record_status(provenance) : IBC_ERROR_MEMORY;
    for (int32_t place = 0; place < ranking->count && status == IBC_OK; place++) {
        ibc_record *record = ibc_record_create();
        status = ibc_ranking_record(ranking, place, record);
        ibc_record_update(ibc_record_nest(record, "provenance"), provenance);
        if (status == IBC_OK)
            status = ibc_record_status(record);
        if (status == IBC_OK && sink)
            status = sink(user, record);
        if (output)
            records[place] = record;
        else
            ibc_record_free(record);
    }
    if (status == IBC_OK && output)
        status = ibc_results_add_all(output, (const ibc_record *const *)records, ranking->count,
                                     ibc_options_flag(options, "force"));
    for (int32_t place = 0; records && place < ranking->count; place++)
        ibc_record_free(records[place]);
    free(records);
    ibc_record_free(provenance);
    return status;
}

ibc_status ibc_generality(const char *scores_path, const ibc_options *options, ibc_record_sink sink,
                          void *user)
{
    ibc_options *own = NULL;
    IBC_TRY(ibc_options_create("generality", &own));
    ibc_scores table = {.path = scores_path};
    ibc_ranking ranking = {.table = &table};
    ibc_status status = options ? ibc_options_update(own, options, IBC_ROLES_ALL) : IBC_OK;
    if (status == IBC_OK)
        status = load_table(&table, own);
    if (status == IBC_OK)
        status = check_output(&table, own);
    if (status == IBC_OK)
        status = build_ranking(&ranking, own);
    if (status == IBC_OK)
        status = deliver(&ranking, own, sink, user);
    ibc_bootstrap_free(ranking.bootstrap);
    free(ranking.models);
    free(ranking.subset.weights);
    free(ranking.curve.difficulty);
    free(ranking.curve.score);
    ibc_scores_free(&table);
    ibc_options_free(own);
    return status;
}
