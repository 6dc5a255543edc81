/* A point is drawn in the shape's own coordinates and placed by a random orthonormal basis, which
 * keeps all distances. Row r has class r mod C, and is drawn from that class's equal share of the
 * shape, so the classes are balanced regions whose union is the whole shape. */
#include "input/shapes.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/random.h"
#include "input/array/decode.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_VALUES = 1 << 20,
    TILE_ROWS = 16,
    TILE_FEATURES = 128,
    LANES = 16,
    BISECTIONS = 60,
    MOST_BASIS_VALUES = 1 << 27
};

/* Bytes span this many standard deviations each way, where the shape has no nearer bound. */
static const double BYTE_DEVIATIONS = 5;

typedef struct {
    const ibc_shape_plan *plan;
    int64_t coordinates;
    int64_t stride; /* an odd number of lanes, so that the axes fall in different cache sets */
    float *basis;   /* coordinates x stride; NULL where the shape fills the space */
    float byte_gain;
    int64_t block_rows;
    float *points; /* block_rows x coordinates */
    char *block;
} generator;

int64_t ibc_shape_coordinates(const ibc_shape_plan *plan)
{
    return plan->dimension + (plan->shape == IBC_SHAPE_SPHERE);
}

static double gaussian_quantile(double share)
{
    double low = -10;
    double high = 10;
    for (int step = 0; step < BISECTIONS; step++) {
        double middle = (low + high) / 2;
        *(erfc(-middle * M_SQRT1_2) / 2 < share ? &low : &high) = middle;
    }
    return low;
}

/* A class is a slab of a cube or a line, and otherwise a wedge about the first two axes' origin. */
static void draw_point(const generator *self, int64_t row, float *point)
{
    const ibc_shape_plan *plan = self->plan;
    ibc_random random = ibc_random_start(plan->seed, "generate", (uint64_t)row);
    double share =
        ((double)(row % plan->classes) + ibc_random_uniform(&random)) / (double)plan->classes;
    if (plan->shape == IBC_SHAPE_CUBE) {
        for (int64_t i = 0; i < self->coordinates; i++)
            point[i] = (float)(2 * (i == 0 ? share : ibc_random_uniform(&random)) - 1);
        return;
    }
    if (self->coordinates == 1) {
        point[0] = (float)gaussian_quantile(share);
        return;
    }
    double squared = -2 * log(ibc_random_uniform(&random));
    point[0] = (float)(sqrt(squared) * cos(2 * M_PI * share));
    point[1] = (float)(sqrt(squared) * sin(2 * M_PI * share));
    for (int64_t i = 2; i < self->coordinates; i++) {
        point[i] = (float)ibc_random_gaussian(&random);
        squared += (double)point[i] * point[i];
    }
    double shrink = 1 / sqrt(squared);
    for (int64_t i = 0; plan->shape == IBC_SHAPE_SPHERE && i < self->coordinates; i++)
        point[i] = (float)(point[i] * shrink);
}

static double dot(const float *a, const float *b, int64_t count)
{
    double sums[LANES] = {0};
    for (int64_t i = 0; i < count; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] += (double)a[i + lane] * b[i + lane];
    for (int lane = 1; lane < LANES; lane++)
        sums[0] += sums[lane];
    return sums[0];
}

/* Gram-Schmidt, done twice where the space is so tight that once would leave rounding errors. */
static void make_basis(generator *self)
{
    for (int64_t axis = 0; axis < self->coordinates; axis++) {
        float *vector = self->basis + axis * self->stride;
        ibc_random random = ibc_random_start(self->plan->seed, "basis", (uint64_t)axis);
        for (int64_t i = 0; i < self->plan->features; i++)
            vector[i] = (float)ibc_random_gaussian(&random);
        int passes = 2 * axis > self->plan->features ? 2 : 1;
        for (int64_t step = 0; step < passes * axis; step++) {
            const float *earlier = self->basis + step % axis * self->stride;
            float overlap = (float)dot(vector, earlier, self->stride);
            for (int64_t i = 0; i < self->stride; i++)
                vector[i] -= overlap * earlier[i];
        }
        double shrink = 1 / sqrt(dot(vector, vector, self->stride));
        for (int64_t i = 0; i < self->stride; i++)
            vector[i] = (float)(vector[i] * shrink);
    }
}

/* How far from 0 any feature goes. */
static double find_reach(const generator *self)
{
    double reach = 0;
    for (int64_t feature = 0; feature < (self->basis ? self->plan->features : 1); feature++) {
        double sum = !self->basis;
        double squares = sum;
        for (int64_t axis = 0; self->basis && axis < self->coordinates; axis++) {
            double weight = self->basis[axis * self->stride + feature];
            sum += fabs(weight);
            squares += weight * weight;
        }
        double own = BYTE_DEVIATIONS * sqrt(squares);
        if (self->plan->shape == IBC_SHAPE_SPHERE)
            own = fmin(sqrt(squares), own / sqrt((double)self->coordinates));
        else if (self->plan->shape == IBC_SHAPE_CUBE)
            own = fmin(sum, own / sqrt(3));
        reach = fmax(reach, own);
    }
    return reach;
}

/* Each value is summed in the order of the axes, so no vector width or thread count changes it. */
static void combine(const generator *self, const float *point, int64_t first, int64_t count,
                    float *values)
{
    typedef float quad __attribute__((vector_size(4 * sizeof(float)), aligned(sizeof(float))));
    for (int64_t i = 0; i < count; i += LANES) {
        quad sums[LANES / 4] = {{0}};
        for (int64_t axis = 0; axis < self->coordinates; axis++) {
            const quad *weights = (const quad *)(self->basis + axis * self->stride + first + i);
            for (int part = 0; part < LANES / 4; part++)
                sums[part] += point[axis] * weights[part];
        }
        memcpy(values + i, sums, sizeof sums);
    }
}

static void store(const generator *self, const float *restrict values, int64_t count, int64_t at)
{
    if (!self->plan->bytes) {
        memcpy((float *)self->block + at, values, (size_t)count * sizeof *values);
        return;
    }
    uint8_t *restrict out = (uint8_t *)self->block + at;
    float gain = self->byte_gain;
    for (int64_t i = 0; i < count; i++) {
        int32_t level = (int32_t)(values[i] * gain + 128);
        out[i] = (uint8_t)(level < 0 ? 0 : level > UINT8_MAX ? UINT8_MAX : level);
    }
}

static void fill_tile(const generator *self, int64_t first_row, int64_t end_row, int64_t first)
{
    int64_t features = self->plan->features;
    int64_t count = ibc_min(TILE_FEATURES, features - first);
    for (int64_t row = first_row; row < end_row; row++) {
        const float *point = self->points + row * self->coordinates;
        float values[TILE_FEATURES];
        if (self->basis)
            combine(self, point, first, count, values);
        store(self, self->basis ? values : point + first, count, row * features + first);
    }
}

static void fill_block(const generator *self, int64_t first_row, int64_t rows)
{
#pragma omp parallel num_threads(self->plan->threads)
    {
#pragma omp for schedule(static)
        for (int64_t row = 0; row < rows; row++)
            draw_point(self, first_row + row, self->points + row * self->coordinates);
#pragma omp for collapse(2) schedule(static)
        for (int64_t row = 0; row < rows; row += TILE_ROWS)
            for (int64_t first = 0; first < self->plan->features; first += TILE_FEATURES)
                fill_tile(self, row, ibc_min(rows, row + TILE_ROWS), first);
    }
}

static ibc_status write_rows(const generator *self, ibc_data_writer *writer)
{
    const ibc_shape_plan *plan = self->plan;
    ibc_row_layout layout = {
        .rows = plan->rows, .features = plan->features, .scale = plan->bytes ? IBC_BYTE_SCALE : 1};
    IBC_TRY(ibc_data_writer_begin(writer, "generate", &layout));
    char label[IBC_TEXT_CAPACITY];
    char group[IBC_TEXT_CAPACITY];
    ibc_row row = {.element = plan->bytes ? IBC_UINT8 : IBC_FLOAT32,
                   .label = label,
                   .group = plan->groups > 0 ? group : NULL};
    for (int64_t first = 0; first < plan->rows; first += self->block_rows) {
        int64_t rows = ibc_min(self->block_rows, plan->rows - first);
        fill_block(self, first, rows);
        for (int64_t i = 0; i < rows; i++) {
            int64_t class = (first + i) % plan->classes;
            int64_t its_group = class * plan->groups / plan->classes;
            ibc_format_value(IBC_INT64, &class, label);
            if (row.group)
                ibc_format_value(IBC_INT64, &its_group, group);
            row.features = self->block + i * plan->features * ibc_element_bytes(row.element);
            IBC_TRY(ibc_data_writer_add(writer, &row));
        }
        ibc_progress_tell(&plan->progress, "generating", "rows", first + rows, plan->rows);
    }
    return IBC_OK;
}

/* Each block takes a pass over the basis, so even wide rows go a tile at a time if they can. */
static int64_t choose_block_rows(int64_t features)
{
    int64_t rows = ibc_round_up(ibc_divide_up(BLOCK_VALUES, features), TILE_ROWS);
    return ibc_min(rows, ibc_divide_up(8 * BLOCK_VALUES, features));
}

ibc_status ibc_shape_write(const ibc_shape_plan *plan, ibc_data_writer *writer)
{
    generator self = {.plan = plan,
                      .coordinates = ibc_shape_coordinates(plan),
                      .stride = ibc_round_up(plan->features, LANES) | LANES,
                      .block_rows = ibc_min(plan->rows, choose_block_rows(plan->features))};
    if (self.coordinates < plan->features) {
        if (self.coordinates * self.stride > MOST_BASIS_VALUES)
            return IBC_FAIL(IBC_ERROR_USAGE,
                            "--dimension times --features is above %d; lower one, or leave out "
                            "--features",
                            MOST_BASIS_VALUES);
        self.basis = ibc_allocate(self.coordinates * self.stride, sizeof *self.basis);
        if (!self.basis)
            return IBC_ERROR_MEMORY;
        make_basis(&self);
    }
    self.byte_gain = (float)(128 / find_reach(&self));
    self.points = ibc_allocate_bulk(self.block_rows * self.coordinates, sizeof *self.points);
    self.block =
        ibc_allocate_bulk(self.block_rows * plan->features, plan->bytes ? 1 : sizeof(float));
    ibc_status status = self.points && self.block ? write_rows(&self, writer) : IBC_ERROR_MEMORY;
    free(self.block);
    free(self.points);
    free(self.basis);
    return status;
}
