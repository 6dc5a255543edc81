/* The plan: which filter rules pairs out, and the frame in which it measures. A plan decides only
 * the time that a search takes. Every filter is a lower bound, whatever the numbers here. */
#ifndef IBC_SEARCH_PLAN_PLAN_H
#define IBC_SEARCH_PLAN_PLAN_H

#include "base/record.h"
#include "dataset/row_type.h"
#include "parallel/team.h"

typedef struct ibc_filter ibc_filter; /* see filters/filter.h */

enum {
    IBC_MAX_FINE_DEPTH = 256,
    IBC_MAX_AXES = IBC_MAX_FINE_DEPTH - 2,
    IBC_MAX_FITTED_AXES = 1024,
    IBC_MAX_CASCADE_AXES = 8192,
    IBC_MAX_LEVELS = 7,
    IBC_MAX_SLOTS = 128,
    IBC_TREE_MAX_AXES = 32,
    IBC_SLOT_RESIDUAL = -1
};

/* What one byte of a sketch holds. A wide axis is spread over several, with weights whose squares
 * sum to at most 1; an unused slot has weight 0. */
typedef struct {
    int axis; /* or IBC_SLOT_RESIDUAL */
    float weight;
} ibc_slot;

typedef struct {
    int lines, width, channels; /* all 0 if the rows are not images */
    bool interleaved; /* a pixel's channels are side by side, and not in planes of their own */
} ibc_image_layout;

/* A plain value, so that one rank can send it to the others. */
typedef struct {
    int filter;     /* its row in the table of filters */
    double gain;    /* a filter's lengths are the data's times this */
    float per_unit; /* codes in one such length */
    int axes;       /* rows of the basis */
    double shrink;  /* the basis times this lengthens no vector */

    int depth; /* the bytes of a row that the scanner reads */
    ibc_slot slots[IBC_MAX_SLOTS];
    int sketch_axes;        /* the leading axes that the slots cover */
    double residual_center; /* subtracted from the length of what those axes leave out */
    /* A fine sketch is read in one or two stages. Each holds the residual that it leaves, then the
     * next axes. */
    int fine_depth;
    int fine_stage_depth;
    bool fine_residual;

    float level_per_unit[IBC_MAX_LEVELS]; /* of a cascade */

    /* For images the basis is not stored: its axes are these coefficients of a cosine transform. */
    ibc_image_layout image;
    uint16_t order[IBC_MAX_CASCADE_AXES];

    double cycles_per_pair; /* the forecast on which the filter was chosen */
} ibc_design;

typedef struct {
    ibc_storage storage;
    const ibc_kernel *kernel;
    const ibc_filter *filter;
    ibc_design design;
    double *center;        /* one a feature */
    float *basis;          /* axes x features */
    bool holds_codes_only; /* blocks and packets have no rows, which are fetched when needed */
} ibc_plan;

static inline int64_t ibc_plan_basis_bytes(const ibc_plan *plan)
{
    return plan->design.image.lines
               ? 0
               : plan->design.axes * plan->storage.features * (int64_t)sizeof *plan->basis;
}

/* Stored rows for the ranks to work on together. Rank 0 has them all, and each other rank only its
 * own: a run that follows those of the lower ranks. */
typedef struct {
    const ibc_team *team;
    int threads;
    const uint8_t *const *rows;
    int count, own_first, own_end;
} ibc_sample;

/* What a plan is chosen for. */
typedef struct {
    unsigned allowed; /* from ibc_filters_allowed */
    int64_t points;
    int k;
    int64_t basis_bytes; /* the most that the basis may take */
    /* When rows are streamed, encodings larger than this for each row cannot be kept, and are made
     * `passes` times. Otherwise `passes` is 1. */
    int64_t spare_row_bytes;
    double passes;
    ibc_sample sample; /* distinct rows from all over the data; at least one */
} ibc_workload;

/* Collective. Fills in a plan whose storage and kernel are set. The ranks share the work on the
 * sample's rows. Rank 0 makes every decision, as other ranks may have other kernels and memory. */
ibc_status ibc_plan_choose(ibc_plan *plan, const ibc_workload *workload);

void ibc_plan_release(ibc_plan *plan);

/* Records the kernel, the filter and its sizes. */
void ibc_plan_describe(const ibc_plan *plan, ibc_record *notes);

#endif
