/* Inductive bias complexity from a task's parameters (Boopathy et al., ICML 2023). */
#ifndef IBC_FORMULA_BITS_H
#define IBC_FORMULA_BITS_H

#include <stdint.h>

typedef enum {
    IBC_TASK_CLASSIFICATION,
    IBC_TASK_FEW_SHOT,
    IBC_TASK_CONTROL,
    IBC_TASK_GENERAL
} ibc_task_kind;

typedef enum {
    IBC_CONVENTION_PAPER,
    IBC_CONVENTION_EQUATION,
    IBC_CONVENTION_SCRIPT
} ibc_convention;

/* Each kind reads only its own members. Dimensions are used as they are, whole or not. */
typedef struct {
    ibc_task_kind kind;
    ibc_convention convention;
    double rows;
    double dimension;
    double radius;
    double margin;
    double error;
    double train_error;
    double wasserstein; /* NaN: use the approximation */

    double classes; /* classification */

    double outputs; /* control and general */
    double observations;
    double manifolds;
    double bound;

    double ways; /* few-shot */
    double shots;
    double group_dimension;
    int64_t group_count; /* 0: `rows` is the number of training tasks */
    const int64_t *group_classes;
    const int64_t *group_rows;
} ibc_task_parameters;

typedef struct {
    double log10_bits; /* -INFINITY at 0 bits */
    const char *note;  /* why the result is 0 bits, or NULL */
} ibc_bits;

ibc_bits ibc_task_bits(const ibc_task_parameters *task);

/* The number of few-shot training tasks; -INFINITY if no group can supply one. */
double ibc_few_shot_log10_tasks(const ibc_task_parameters *task);

/* Bounds on solving two classification tasks at once (theorem 3). */
void ibc_combination_bits(const ibc_task_parameters *first, const ibc_task_parameters *second,
                          ibc_convention convention, ibc_bits *lower, ibc_bits *upper);

#endif
