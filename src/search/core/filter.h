/* A filter rules pairs of points out by a lower bound on their distance. Each is one descriptor, in
 * a file named filter_NAME.c, which the build finds. Nothing else asks which filter is in use. */
#ifndef IBC_SEARCH_CORE_FILTER_H
#define IBC_SEARCH_CORE_FILTER_H

#include "base/record.h"
#include "base/sparse_row.h"
#include "search/core/worker.h"

typedef struct ibc_choice ibc_choice; /* see plan/choice.h */

/* What takes a search through all its pairs; see ranks/run.h. The tiled driver has every bucket
 * meet every other. The indexed one builds a tree on a filter's coordinates. */
typedef struct ibc_driver ibc_driver;
extern const ibc_driver ibc_tiled_driver, ibc_indexed_driver;

/* What the planner must have fitted before a filter can forecast. Each costs more than the last. */
typedef enum { IBC_FIT_NOTHING, IBC_FIT_CENTER, IBC_FIT_BASIS } ibc_fit;

/* A row to be encoded. */
typedef struct {
    const uint8_t *values; /* as stored */
    /* A filter with arrays for each nonzero may get these in place of the values. */
    const ibc_sparse_row *nonzero;
    const float *coordinates; /* on the frame's axes, if it has any */
    double squares;           /* with those, the squared length of the whole centred row */
} ibc_row_to_encode;

enum { IBC_BOUND_AXES = 32 };

/* A box around some points' short forms, in the filter's lengths, and their largest slack. */
typedef struct {
    int axes;
    float slack;
    float ends[IBC_BOUND_AXES][2];
} ibc_bounds;

enum { IBC_MAX_GUESSED_BUCKETS = 128 };

/* Among how many near buckets, of so many in all, a point's neighbours are guessed. */
static inline double ibc_guessed_buckets(double buckets)
{
    return fmin(IBC_MAX_GUESSED_BUCKETS, 2 * sqrt(buckets) + 4);
}

/* Hooks that a filter has no use for are NULL. All are Local. */
struct ibc_filter {
    const char *name;
    const ibc_driver *driver;
    bool screens;      /* --search screened allows it, and --search full does not */
    bool uses_scanner; /* the kernel's */
    bool uses_blas;
    bool is_reference;                          /* --kernel reference allows it */
    bool named_as_kernel;                       /* --kernel takes its name */
    bool (*serves)(const ibc_storage *storage); /* NULL: any */

    /* Planning. The filter offers its candidate plans to the choice. If one of them wins, it may
     * complete that. Its parameters are a plain value. */
    ibc_fit needs;
    bool takes_any_basis; /* also cosines */
    size_t parameter_bytes;
    void (*forecast)(ibc_choice *choice);
    void (*adopt)(ibc_choice *choice);
    void (*describe)(const ibc_plan *plan, ibc_record *notes);

    /* Encoding. The filter declares its arrays, and fills them point by point. The points are then
     * put in order, with their items, and the filter finishes each bucket. Rows need not stay in
     * memory for a filter that has `encode`, so it must not read them when it finishes a bucket. */
    void (*declare_arrays)(const ibc_plan *plan, ibc_block_array *arrays);
    void (*encode)(const ibc_plan *plan, const ibc_row_to_encode *row, ibc_block *block,
                   int64_t position);
    void (*finish_bucket)(const ibc_plan *plan, ibc_block *block, int64_t first, int count);

    /* Where a bucket lies. Without this, every bucket is sent to every rank. */
    void (*bound_bucket)(const ibc_plan *plan, const ibc_block *block, int64_t first, int count,
                         ibc_bounds *bounds);

    /* The rest serve the tiled search. The filter offers every pair of the worker's two buckets
     * that it cannot rule out, with `space_bytes` of its own on each thread. */
    int64_t (*space_bytes)(const ibc_plan *plan);
    void (*take_columns)(ibc_worker *worker); /* called when the columns change */
    void (*search)(ibc_worker *worker);
    /* Roughly how far apart two buckets of a block are, so that near ones can meet first. */
    uint32_t (*separation)(const ibc_plan *plan, const ibc_block *block, int64_t a, int64_t b);

    /* These two are used if the plan needs its rows later. The first queues the likeliest
     * neighbours of the worker's columns, among the listed buckets of their block and the hubs,
     * which may be NULL. The second is least for the points that are most points' neighbours. */
    void (*guess)(ibc_worker *worker, ibc_block *hubs, const int64_t *buckets, int count);
    float (*hub_score)(const ibc_plan *plan, const ibc_block *block, int64_t position);
};

/* Whether a pair's rows are summed in float32 before they are summed exactly. */
static inline bool ibc_plan_bounds_by_rows(const ibc_plan *plan)
{
    return ibc_storage_has_range(&plan->storage) && !plan->filter->is_reference;
}

static inline bool ibc_plan_guesses(const ibc_plan *plan, const ibc_goal *goal)
{
    return plan->filter->guess && plan->row_need == IBC_NEEDS_ROWS_LATER &&
           ibc_goal_list_length(goal) <= IBC_MAX_GUESSES;
}

#endif
