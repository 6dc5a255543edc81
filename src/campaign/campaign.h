/* A campaign, checked and with its sweeps written out. Only rank 0 has one. All calls are Local. */
#ifndef IBC_CAMPAIGN_CAMPAIGN_H
#define IBC_CAMPAIGN_CAMPAIGN_H

#include "campaign/digest.h"

#include <ibc/options.h>

typedef enum {
    IBC_TASK_MEASURED,
    IBC_TASK_DERIVED, /* from parameters, or from a measurement in an earlier results file */
    IBC_TASK_COMBINED
} ibc_task_origin;

typedef struct {
    ibc_task_origin origin;
    int64_t line;
    ibc_options *options; /* of "measure" if it is measured, else of "calc" */
    ibc_record *labels;   /* what the campaign adds to the result; see ibc_campaign_label */
    ibc_record *start;    /* the texts `data` or `combine`; a derived task's whole result */
    int64_t members[2];   /* of a combination */
    bool is_member;

    /* Set by planning. */
    uint64_t fingerprint;    /* of all that its result depends on */
    int64_t search;          /* of a measured task: the first task that has the same search */
    ibc_path_summary inputs; /* of its search: the files, and the options other than k */
    bool in_part;
    ibc_record *saved; /* its result, if the results file has one that still holds */
} ibc_campaign_task;

typedef struct {
    const char *name;
    int64_t position;
} ibc_campaign_name;

typedef struct {
    const char *path;
    char *name;
    ibc_campaign_task *tasks;
    int64_t task_count;
    ibc_campaign_name *names; /* sorted */
} ibc_campaign;

/* Checks all that can be checked without opening the data. The given options of "run" come before
 * the file's defaults. Free the campaign even on failure. */
ibc_status ibc_campaign_read(const char *path, const ibc_options *job, ibc_campaign *campaign);
void ibc_campaign_free(ibc_campaign *campaign);

/* The task's position, or -1. */
int64_t ibc_campaign_find(const ibc_campaign *campaign, const char *name);

/* Indexes the names, refusing any that is used twice, and finds the members of combinations. */
ibc_status ibc_campaign_link(ibc_campaign *campaign);

/* The files that a task reads: its data, then those that its options name. NULL after the last. */
const char *ibc_campaign_task_input(const ibc_campaign_task *task, int64_t index);

/* Gives a result its labels: task, and where there are any sweep_of, sweep, models and more keys
 * for provenance. */
void ibc_campaign_label(ibc_record *result, const ibc_record *labels);

static inline const char *ibc_campaign_task_name(const ibc_campaign_task *task)
{
    return ibc_record_text(task->labels, "task");
}

#endif
