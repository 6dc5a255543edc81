/* Control, as in reinforcement learning: from observations to actions. */
#include "formula/logarithms.h"
#include "formula/terms.h"

#include <math.h>

/* Observations fill the cube [-pi, pi]^m, so the basis is Fourier's and E is a ball's volume. */
static ibc_bits control_bits(const ibc_task_parameters *task)
{
    double dimension = task->dimension * task->observations;
    double log_rows = log(task->rows);
    double log_outputs = log(task->outputs);
    double log_highest = IBC_LOG_TWO_PI - log(task->margin);
    double log_modes =
        dimension * (log_highest + IBC_LOG_PI / 2) - ibc_log_gamma(dimension / 2 + 1);
    double log_distance = isnan(task->wasserstein)
                              ? IBC_LOG_TWO_PI + log(dimension / 6) / 2 - log_rows / dimension
                              : log(task->wasserstein);
    return ibc_product_bits(log_outputs, M_LN2 + log_modes, log_rows,
                            log_outputs + log_highest + log_distance - ibc_log_error_gap(task));
}

const ibc_kind ibc_kind_control = {
    .name = "control",
    .bits = control_bits,
    .reads = IBC_READS_OBSERVATIONS | IBC_READS_OUTPUTS,
    .default_error = 0.001,
    .default_margin = 0.001,
    .predicts = IBC_PREDICTS_ACTIONS,
    .periodic = true,
};
