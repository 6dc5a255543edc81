#include "search/filters/cascade/cascade.h"

#include <string.h>

static void describe(const ibc_plan *plan, ibc_record *notes)
{
    const ibc_cascade *cascade = plan->parameters;
    const ibc_image_layout *image = &plan->frame.image;
    ibc_record_set_integer(notes, "sketch_depth", cascade->depth);
    ibc_record_set_text(notes, "basis", image->lines ? "cosines" : "fitted");
    ibc_record_set_text(notes, "settling",
                        plan->row_need == IBC_NEEDS_ROWS_LATER ? "queued" : "at once");
    if (image->lines)
        ibc_record_set_integers(notes, "image_shape",
                                image->interleaved
                                    ? (int64_t[]){image->lines, image->width, image->channels}
                                    : (int64_t[]){image->channels, image->lines, image->width},
                                3);
}

static void declare_arrays(const ibc_plan *plan, ibc_block_array *arrays)
{
    const ibc_cascade *cascade = plan->parameters;
    arrays[IBC_SKETCHES].item_bytes = ibc_max(cascade->depth, IBC_BOX_CODES);
    arrays[IBC_SKETCH_MOMENTS].item_bytes = sizeof(ibc_moments);
    arrays[IBC_SKETCH_SLACKS].item_bytes = arrays[IBC_LEVEL_SLACKS].item_bytes = sizeof(float);
    arrays[IBC_RESIDUALS].item_bytes = cascade->levels * (int64_t)sizeof(ibc_range);
    for (int level = 0; level < cascade->levels; level++)
        arrays[IBC_FIRST_LEVEL + level].item_bytes = ibc_level_bytes(cascade, level);
    arrays[IBC_CASCADE_BUCKETS] =
        (ibc_block_array){IBC_FOR_EACH_BUCKET, sizeof(ibc_cascade_bucket)};
}

static void encode(const ibc_plan *plan, const ibc_row_to_encode *row, ibc_block *block,
                   int64_t position)
{
    const ibc_cascade *cascade = plan->parameters;
    uint8_t *codes = ibc_block_item(block, IBC_SKETCHES, position);
    ibc_moments *moments = block->arrays[IBC_SKETCH_MOMENTS];
    float *sketch_slacks = block->arrays[IBC_SKETCH_SLACKS];
    float *level_slacks = block->arrays[IBC_LEVEL_SLACKS];
    memset(codes, 0, IBC_BOX_CODES);
    sketch_slacks[position] = ibc_encode_sketch(plan, row->coordinates, row->squares, codes);
    moments[position] = ibc_moments_of(plan, codes, cascade->depth);
    level_slacks[position] = ibc_encode_levels(plan, row, block, position);
}

static uint32_t separation(const ibc_plan *plan, const ibc_block *block, int64_t a, int64_t b)
{
    ibc_row_pair pair = ibc_lone_pair(ibc_cascade_bucket_of(block, a)->centroid,
                                      ibc_cascade_bucket_of(block, b)->centroid);
    return (uint32_t)plan->kernel->routines->byte_distance(&pair, IBC_BOX_CODES);
}

static int64_t space_bytes(const ibc_plan *plan)
{
    return (int64_t)sizeof(ibc_cascade_space) + ibc_scan_space_bytes(ibc_sketch_form(plan)) +
           ibc_crowd_bytes(plan);
}

static void take_columns(ibc_worker *worker)
{
    ibc_cascade_space *space = worker->space;
    space->crowd =
        ibc_crowd_start(space->scan + ibc_scan_space_bytes(ibc_sketch_form(worker->plan)));
    ibc_scan_take_columns(ibc_cascade_scan(worker), worker, ibc_sketch_form(worker->plan),
                          ibc_sketches_of(&worker->columns));
}

static bool take_candidates(ibc_worker *worker, ibc_candidate *pairs, int count, void *user)
{
    const ibc_cascade *cascade = worker->plan->parameters;
    const ibc_side *rows = &worker->rows, *columns = &worker->columns;
    ibc_descent *descent = user;
    descent->pairs = pairs;
    descent->count = count;
    ibc_descend(worker, rows->reaches, columns->reaches, cascade->levels - 1, 0, descent);
    float *bounds = descent->bounds, slack = ibc_descent_slack(worker);
    for (int i = 0; i < descent->count; i++)
        bounds[i] = ibc_wider(0, sqrtf(bounds[i]) - slack);
    if (worker->plan->row_need == IBC_NEEDS_ROWS_AT_ONCE) {
        ibc_worker_take(worker, pairs, bounds, descent->count);
        return true;
    }
    for (int i = 0; i < descent->count; i++)
        if (bounds[i] <= ibc_worker_reach(worker, pairs[i].row, pairs[i].column))
            ibc_queue_add(worker->queue, ibc_side_point(columns, pairs[i].column),
                          ibc_side_point(rows, pairs[i].row));
    return true;
}

static bool take_unless_crowd(ibc_worker *worker, ibc_candidate *pairs, int count, void *descent)
{
    return !ibc_is_crowd(worker, pairs, count) && take_candidates(worker, pairs, count, descent);
}

/* Scans these rows against these columns, less any that are finished. */
static void scan_some(ibc_worker *worker, const uint32_t *rows, uint32_t row_flip,
                      const uint32_t *columns)
{
    ibc_cascade_space *space = worker->space;
    ibc_side *sides[] = {&worker->rows, &worker->columns};
    uint32_t any_row = 0, any_column = 0;
    for (int leaf = 0; leaf < IBC_BUCKET_LEAVES; leaf++) {
        uint32_t wanted[] = {rows[leaf] ^ row_flip, columns ? columns[leaf] : UINT32_MAX};
        for (int i = 0; i < 2; i++)
            sides[i]->left_out[leaf] =
                sides[i]->block->buckets[sides[i]->bucket].finished[leaf] | ~wanted[i];
        any_row |= wanted[0];
        any_column |= wanted[1];
    }
    if (any_row && any_column)
        ibc_scan_pairs(ibc_cascade_scan(worker), ibc_sketches_of(&worker->rows), take_candidates,
                       &space->descent);
}

/* After a crowd, the pairs are left that have a row outside it, or else such a column. The scan
 * that comes last leaves out no column, as the next rows expect. */
static void search(ibc_worker *worker)
{
    ibc_cascade_space *space = worker->space;
    if (ibc_scan_pairs(ibc_cascade_scan(worker), ibc_sketches_of(&worker->rows), take_unless_crowd,
                       &space->descent))
        return;
    uint32_t other_rows[IBC_BUCKET_LEAVES], other_columns[IBC_BUCKET_LEAVES];
    ibc_postponed *postponed = worker->postponed;
    worker->postponed = NULL; /* the pairs that were taken already now come again */
    ibc_search_crowd(worker, other_rows, other_columns);
    scan_some(worker, other_rows, UINT32_MAX, other_columns);
    scan_some(worker, other_rows, 0, NULL);
    worker->postponed = postponed;
}

const ibc_filter ibc_filter_cascade = {
    .name = "cascade",
    .driver = &ibc_tiled_driver,
    .screens = true,
    .uses_scanner = true,
    .uses_blas = true,
    .needs = IBC_FIT_BASIS,
    .takes_any_basis = true,
    .parameter_bytes = sizeof(ibc_cascade),
    .forecast = ibc_cascade_forecast,
    .describe = describe,
    .declare_arrays = declare_arrays,
    .encode = encode,
    .finish_bucket = ibc_sketch_finish_bucket,
    .bound_bucket = ibc_sketch_bound_bucket,
    .space_bytes = space_bytes,
    .take_columns = take_columns,
    .search = search,
    .separation = separation,
    .guess = ibc_cascade_guess,
    .hub_score = ibc_head_residual, /* the smoothest pictures are near most others */
};
