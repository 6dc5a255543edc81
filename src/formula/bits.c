#include "formula/bits.h"

#include "formula/logarithms.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* The terms of the general formula, to which every kind but control reduces. */
typedef struct {
    double dimension;
    double log_rows;
    double log_resolution; /* 2 pi radius / margin */
    double log_outputs;
    double log_manifolds;
    double log_bound;
    double log_error;
    double log_relative_wasserstein; /* over the radius; NaN for the approximation */
    bool whole_frequency;
    bool manifolds_in_volume;
} formula;

/* Beyond this, a number is handled only through its logarithm. */
static const double log_huge = 300;
static const double log_two_pi = 1.8378770664093453;
static const double log_pi = 1.1447298858494002;

/* K, the highest frequency that is resolved: the root of K (K + m - 1) = M^2. */
static double log_frequency(double dimension, double log_resolution, bool whole)
{
    if (log_resolution > log_huge || (dimension == 1 && !whole))
        return log_resolution;
    double resolution = exp(log_resolution);
    /* The usual form of the root cancels when M is small. */
    double divisor = (hypot(dimension - 1, 2 * resolution) + (dimension - 1)) / 2;
    if (!whole)
        return 2 * log_resolution - log(divisor);
    return resolution < 1 ? -INFINITY : log(floor(resolution * (resolution / divisor)));
}

/* E = binom(m + K, m) + binom(m + K - 1, m), the spherical harmonics up to frequency K. */
static double log_harmonics(double dimension, double log_highest)
{
    if (log_highest > log_huge)
        return M_LN2 + dimension * log_highest - ibc_log_gamma(dimension + 1);
    double highest = exp(log_highest);
    return ibc_log_binomial(dimension, highest) + log1p(highest / (dimension + highest));
}

static double approximate_log_relative_wasserstein(const formula *terms)
{
    double half = (terms->dimension + 1) / 2;
    double log_volume = M_LN2 + half * log_pi - ibc_log_gamma(half);
    if (terms->manifolds_in_volume)
        log_volume += terms->log_manifolds;
    return log(terms->dimension / 6) / 2 + (log_volume - terms->log_rows) / terms->dimension;
}

static ibc_bits no_bits(const char *note)
{
    return (ibc_bits){-INFINITY, note};
}

/* outputs * (freedom - rows) * log2(precision) */
static ibc_bits product(double log_outputs, double log_freedom, double log_rows,
                        double log_precision)
{
    double log_free = ibc_log_excess(log_freedom, log_rows);
    if (log_free == -INFINITY)
        return no_bits("the training rows already fix the function");
    if (!(log_precision > 1e-14))
        return no_bits("any fit to the training rows meets the target error");
    return (ibc_bits){(log_outputs + log_free + log(log_precision / M_LN2)) / M_LN10, NULL};
}

static ibc_bits evaluate(const formula *terms)
{
    double log_highest =
        log_frequency(terms->dimension, terms->log_resolution, terms->whole_frequency);
    if (log_highest == -INFINITY)
        return no_bits("at so wide a margin only a constant is resolved");
    double log_distance = isnan(terms->log_relative_wasserstein)
                              ? approximate_log_relative_wasserstein(terms)
                              : terms->log_relative_wasserstein;
    double log_freedom =
        M_LN2 + terms->log_manifolds + log_harmonics(terms->dimension, log_highest);
    double log_precision = terms->log_bound + terms->log_manifolds / 2 + terms->log_outputs +
                           log_highest + log_distance - terms->log_error;
    return product(terms->log_outputs, log_freedom, terms->log_rows, log_precision);
}

static double log_error_gap(const ibc_task_parameters *task)
{
    return log(task->error - task->train_error);
}

/* With one output, one manifold and a bound of 1. */
static formula shared_terms(const ibc_task_parameters *task)
{
    return (formula){
        .dimension = task->dimension,
        .log_rows = log(task->rows),
        .log_resolution = log_two_pi + log(task->radius) - log(task->margin),
        .log_error = log_error_gap(task),
        .log_relative_wasserstein = log(task->wasserstein) - log(task->radius),
        .whole_frequency = task->convention != IBC_CONVENTION_SCRIPT,
        .manifolds_in_volume = task->convention != IBC_CONVENTION_PAPER,
    };
}

static ibc_bits classification_bits(const ibc_task_parameters *task)
{
    formula terms = shared_terms(task);
    terms.log_manifolds = log(task->classes);
    terms.log_outputs =
        log(task->convention == IBC_CONVENTION_EQUATION ? task->classes : task->classes - 1);
    return evaluate(&terms);
}

static ibc_bits general_bits(const ibc_task_parameters *task)
{
    formula terms = shared_terms(task);
    terms.log_manifolds = log(task->manifolds);
    terms.log_outputs = log(task->outputs);
    terms.log_bound = log(task->bound);
    return evaluate(&terms);
}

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

double ibc_few_shot_log10_tasks(const ibc_task_parameters *task)
{
    return log_few_shot_tasks(task) / M_LN10;
}

/* The learner maps ways * shots examples to the coefficients of a classifier. */
static ibc_bits few_shot_bits(const ibc_task_parameters *task)
{
    formula terms = shared_terms(task);
    double log_classifier_harmonics = log_harmonics(
        task->group_dimension,
        log_frequency(task->group_dimension, terms.log_resolution, terms.whole_frequency));
    double examples = task->ways * task->shots;
    double log_way_pairs = log(task->ways * (task->ways - 1));

    terms.dimension += (examples - 1) * task->group_dimension;
    terms.log_rows = log_few_shot_tasks(task);
    terms.log_resolution += log(examples) / 2;
    terms.log_relative_wasserstein -= log(examples) / 2;
    terms.log_outputs = M_LN2 + log_way_pairs + log_classifier_harmonics;
    terms.log_bound = log_way_pairs / 2;
    return evaluate(&terms);
}

/* Observations fill the cube [-pi, pi]^m, so the basis is Fourier's and E is a ball's volume. */
static ibc_bits control_bits(const ibc_task_parameters *task)
{
    double dimension = task->dimension * task->observations;
    double log_rows = log(task->rows);
    double log_outputs = log(task->outputs);
    double log_highest = log_two_pi - log(task->margin);
    double log_modes = dimension * (log_highest + log_pi / 2) - ibc_log_gamma(dimension / 2 + 1);
    double log_distance = isnan(task->wasserstein)
                              ? log_two_pi + log(dimension / 6) / 2 - log_rows / dimension
                              : log(task->wasserstein);
    return product(log_outputs, M_LN2 + log_modes, log_rows,
                   log_outputs + log_highest + log_distance - log_error_gap(task));
}

ibc_bits ibc_task_bits(const ibc_task_parameters *task)
{
    switch (task->kind) {
    case IBC_TASK_FEW_SHOT:
        return few_shot_bits(task);
    case IBC_TASK_CONTROL:
        return control_bits(task);
    case IBC_TASK_GENERAL:
        return general_bits(task);
    default:
        return classification_bits(task);
    }
}

static ibc_bits distracted_bits(const ibc_task_parameters *task,
                                const ibc_task_parameters *distractor, ibc_convention convention)
{
    bool as_printed = convention == IBC_CONVENTION_EQUATION;
    double log_radius = ibc_log_add(2 * log(task->radius), 2 * log(distractor->radius)) / 2;
    formula terms = {
        .dimension = task->dimension + distractor->dimension,
        .log_rows = log(task->rows) + log(distractor->rows),
        .log_resolution = log_two_pi + log_radius - log(task->margin),
        .log_outputs = log(task->classes),
        .log_manifolds = log(task->classes) + log(distractor->classes),
        .log_bound = as_printed ? M_LN2 / 2 : 0,
        .log_error = log_error_gap(task),
        .log_relative_wasserstein = NAN,
        .whole_frequency = as_printed,
        .manifolds_in_volume = convention != IBC_CONVENTION_PAPER,
    };
    return evaluate(&terms);
}

/* -log2(2^-easier + 2^-harder), which is within one bit of the easier. */
static ibc_bits either_bits(ibc_bits easier, ibc_bits harder)
{
    if (easier.note || easier.log10_bits > 17)
        return easier;
    double bits = pow(10, easier.log10_bits);
    bits -= log1p(exp2(bits - pow(10, harder.log10_bits))) / M_LN2;
    return bits > 0 ? (ibc_bits){log10(bits), NULL} : no_bits("the lower bound is not positive");
}

void ibc_combination_bits(const ibc_task_parameters *first, const ibc_task_parameters *second,
                          ibc_convention convention, ibc_bits *lower, ibc_bits *upper)
{
    ibc_bits one = distracted_bits(first, second, convention);
    ibc_bits other = distracted_bits(second, first, convention);
    *lower = one.log10_bits < other.log10_bits ? either_bits(one, other) : either_bits(other, one);
    upper->log10_bits = ibc_log_add(one.log10_bits * M_LN10, other.log10_bits * M_LN10) / M_LN10;
    upper->note = other.note ? one.note : NULL;
}
