/* A measurement under way, and its steps, each of which is in a measure_*.c file. A step writes
 * what it learns into the job's records. Unless marked Local, a step is Collective, and fails on
 * every rank if it fails on any. */
#ifndef IBC_MEASURE_JOB_H
#define IBC_MEASURE_JOB_H

#include "options/options.h"
#include "parallel/context.h"
#include "search/graph.h"

#include "measure/measurement.h"
#include <ibc/measure.h>

typedef enum {
    IBC_PHASE_OPEN,
    IBC_PHASE_PREPARE,
    IBC_PHASE_READ,
    IBC_PHASE_SEARCH,
    IBC_PHASE_ESTIMATE,
    IBC_PHASE_EVIDENCE,
    IBC_PHASE_GROUPS,
    IBC_PHASE_TEST,
    IBC_PHASE_COUNT
} ibc_phase;

typedef struct {
    double lap_start;
    double seconds[IBC_PHASE_COUNT];
    double waited_seconds[IBC_PHASE_COUNT]; /* the part spent waiting for other ranks */
} ibc_stopwatch;

/* What depends on the number of neighbours. */
typedef struct {
    int k;
    ibc_record *record;
} ibc_record_at_k;

typedef struct {
    const ibc_team *team;
    const ibc_options *options;
    ibc_execution execution;
    bool evidence;
    bool keep_neighbors;

    ibc_source *source;
    ibc_source *targets; /* may be NULL */
    ibc_source *test;    /* may be NULL */
    ibc_points *points;
    ibc_graph *graph;      /* NULL if nothing had to be searched for */
    int64_t *shard_starts; /* the points', once they have been freed */

    ibc_record *record;
    ibc_record_at_k *at_k; /* by ascending k; at least one */
    int k_count;
    ibc_stopwatch stopwatch;
} ibc_job;

struct ibc_measurement {
    const ibc_team *team;
    ibc_record *record;
    ibc_record_at_k *at_k;
    int k_count;
    ibc_graph *graph;      /* kept only for saving the neighbours, as are the next three */
    int64_t *shard_starts; /* ranks + 1 entries */
    int64_t first_row;     /* row 0's number in the user's file */
    double scale;
    char *checkpoint_directory; /* may be NULL */
};

/* Where the data come from: files, or else the caller's memory. */
typedef struct {
    const char *const *paths;
    int path_count;
    const ibc_rows *rows;
} ibc_origin;

static inline int ibc_job_largest_k(const ibc_job *job)
{
    return job->at_k[job->k_count - 1].k;
}

static inline uint64_t ibc_job_seed(const ibc_job *job)
{
    return (uint64_t)ibc_options_integer(job->options, "seed");
}

/* The neighbours of an own row, counted from the shard's start; NULL unless the row stands for its
 * point and they were sought. */
static inline const ibc_neighbor *ibc_job_anchor(const ibc_job *job, int64_t own_row)
{
    int64_t row = job->points->first_row + own_row;
    const ibc_neighbor *neighbors = job->graph->neighbors + own_row * job->graph->k;
    return ibc_point_of(job->points, row) == row && neighbors->row >= 0 ? neighbors : NULL;
}

/* measurement.c. ibc_measurement_make for any origin, and the plan of a dry run. */
ibc_status ibc_measurement_make_from(ibc_context *context, const ibc_origin *origin,
                                     const ibc_options *const *option_sets, int set_count,
                                     ibc_measurement **measurement);
ibc_status ibc_measurement_plan(ibc_context *context, const ibc_origin *origin,
                                const ibc_options *options, ibc_record **plan);

/* measure_steps.c. All that follows the opening, for a measurement and for a dry run. */
ibc_status ibc_job_run(ibc_job *job);
ibc_status ibc_job_plan(ibc_job *job);

/* measure_open.c. Opens the sources, and refuses those that cannot serve the task. */
ibc_status ibc_job_open(ibc_job *job, const ibc_origin *origin);
/* Local. The task's name, given or from the origin; the caller frees it. NULL if out of memory. */
char *ibc_task_name(const ibc_origin *origin, const ibc_options *options);

/* measure_rows.c. Sets `targets` only if the caller gave some. Close both even on failure. */
ibc_status ibc_rows_open(const ibc_team *team, const ibc_rows *rows, const ibc_options *options,
                         ibc_source **features, ibc_source **targets);

/* measure_prepare.c. Inverts, rescales and adds noise, and does the same to the test set. */
ibc_status ibc_job_prepare(ibc_job *job);

/* measure_search.c. Refuses a checkpoint of other data or options; for use after the survey. */
ibc_status ibc_job_claim_checkpoint(const ibc_job *job);
/* With `find_margin` false, only neighbours are sought. */
ibc_status ibc_job_search(ibc_job *job, bool find_neighbors, bool find_margin);
ibc_status ibc_job_forecast(const ibc_job *job, bool find_neighbors, bool find_margin);

/* measure_dimension.c. The dimension, with its interval and its values by k and by class. */
ibc_status ibc_job_dimension(const ibc_job *job, const ibc_record_at_k *at_k);

/* Local. Takes the status of ibc_job_dimension. Where the data defeat only one of several k, as a
 * lattice defeats the small ones, that k's record keeps the `failure` and the job goes on. */
ibc_status ibc_job_confine_failure(const ibc_job *job, int k_index, ibc_status status);

/* measure_scales.c. TwoNN and GRIDE. */
ibc_status ibc_job_second_opinions(const ibc_job *job);

/* measure_margin.c. Exact, by extreme values or as given. */
ibc_status ibc_job_margin(const ibc_job *job);

/* measure_lists.c. Local. */
ibc_status ibc_job_list_conflicts(const ibc_job *job);
ibc_status ibc_job_list_duplicates(const ibc_job *job);
ibc_status ibc_job_list_closest_pairs(const ibc_job *job);

/* measure_pictures.c. Does nothing unless the rows are images. */
ibc_status ibc_job_pictures(const ibc_job *job);

/* measure_classes.c. */
ibc_status ibc_job_nearest_neighbor_error(const ibc_job *job);
ibc_status ibc_job_audit(const ibc_job *job);

/* measure_columns.c. Warns if one column decides the distances. */
ibc_status ibc_job_check_columns(const ibc_job *job);

/* measure_groups.c. The first is Local, and for use before the search. */
ibc_status ibc_job_check_groups(const ibc_job *job);
ibc_status ibc_job_groups(const ibc_job *job);

/* measure_timing.c. Local: the time since the last lap goes to `phase`. */
void ibc_job_lap(ibc_job *job, ibc_phase phase);
void ibc_job_record_timing(const ibc_job *job);

#endif
