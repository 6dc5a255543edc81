/* Few-shot learning: a few classes of one group, told apart from a few examples of each. */
#include "formula/logarithms.h"
#include "formula/terms.h"

#include <math.h>

static double log_few_shot_tasks(const ibc_task_parameters *task)
{
    if (task->group_count == 0)
        return log(task->rows);
    double log_tasks = -INFINITY;
    for (int64_t group = 0; group < task->group_count; group++) {
        double classes = (double)task->group_classes[group];
        double class_rows = (double)task->group_rows[group] / classes;
        if (!(class_rows >= task->shots))
            continue;
        double log_class_choices = ibc_log_binomial(task->ways, fmax(classes - task->ways, 0));
        double log_row_choices = ibc_log_binomial(task->shots, class_rows - task->shots);
        log_tasks = ibc_log_add(log_tasks, log_class_choices + task->ways * log_row_choices);
    }
    return log_tasks;
}

static double log10_tasks(const ibc_task_parameters *task)
{
    return log_few_shot_tasks(task) / M_LN10;
}

/* The learner maps ways * shots examples to the coefficients of a classifier. */
static ibc_bits few_shot_bits(const ibc_task_parameters *task)
{
    ibc_terms terms = ibc_shared_terms(task);
    double log_classifier_harmonics = ibc_log_harmonics(
        task->group_dimension,
        ibc_log_frequency(task->group_dimension, terms.log_resolution, terms.whole_frequency));
    double examples = task->ways * task->shots;
    double log_way_pairs = log(task->ways * (task->ways - 1));

    terms.dimension += (examples - 1) * task->group_dimension;
    terms.log_rows = log_few_shot_tasks(task);
    terms.log_resolution += log(examples) / 2;
    terms.log_relative_wasserstein -= log(examples) / 2;
    terms.log_outputs = M_LN2 + log_way_pairs + log_classifier_harmonics;
    terms.log_bound = log_way_pairs / 2;
    return ibc_terms_bits(&terms);
}

const ibc_kind ibc_kind_few_shot = {
    .name = "few-shot",
    .bits = few_shot_bits,
    .log10_training_tasks = log10_tasks,
    .reads = IBC_READS_RADIUS | IBC_READS_EPISODES,
    .default_error = 0.01,
    .predicts = IBC_PREDICTS_CLASSES,
    .grouped = true,
};
