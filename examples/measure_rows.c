/* Measures rows that exist only in memory. Each rank makes its own share of a toy data set:
 * points on two concentric spheres, labelled by their sphere. */
#include <ibc/ibc.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 2000, FEATURES = 3 };

/* Rows 2i and 2i + 1 lie in one direction, on the spheres of radius 1 and 1.25. */
static void make_row(int64_t row, double *values, int64_t *label)
{
    int64_t direction = row / 2;
    double height = 2 * fmod((double)direction * sqrt(2), 1) - 1;
    double angle = (double)direction * (double)direction;
    double radius = row % 2 ? 1.25 : 1;
    values[0] = radius * sqrt(1 - height * height) * cos(angle);
    values[1] = radius * sqrt(1 - height * height) * sin(angle);
    values[2] = radius * height;
    *label = row % 2;
}

/* Some calls can fail on this rank alone, so the simple way out is to end the whole job. */
static void check(ibc_status status)
{
    if (status != IBC_OK) {
        fprintf(stderr, "%s\n", ibc_error_message());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    static double values[ROWS][FEATURES];
    static int64_t labels[ROWS];
    ibc_context *context = NULL;
    ibc_options *options = NULL;
    ibc_rows *rows = NULL;
    ibc_record *result = NULL;

    int thread_level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
    check(ibc_context_create(MPI_COMM_WORLD, &context));

    int64_t rank = ibc_context_rank(context);
    int64_t first = ROWS * rank / ibc_context_size(context);
    int64_t count = ROWS * (rank + 1) / ibc_context_size(context) - first;
    for (int64_t i = 0; i < count; i++)
        make_row(first + i, values[i], &labels[i]);

    check(ibc_rows_create(values, IBC_FLOAT64, count, FEATURES, &rows));
    ibc_rows_set_labels(rows, labels);
    check(ibc_options_create("measure", &options));
    check(ibc_options_set(options, "error", "0.05"));
    check(ibc_measure_rows(context, rows, options, &result));

    if (rank == 0)
        printf("dimension %.2f, margin %.2f, %s bits\n", ibc_record_real(result, "dimension", NAN),
               ibc_record_real(result, "margin", NAN), ibc_record_text(result, "bits"));

    ibc_record_free(result);
    ibc_options_free(options);
    ibc_rows_free(rows);
    ibc_context_free(context);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
