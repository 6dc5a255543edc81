/* A campaign, checked and with its sweeps written out. Only rank 0 has one. All calls are Local. */
#ifndef IBC_CAMPAIGN_CAMPAIGN_H
#define IBC_CAMPAIGN_CAMPAIGN_H

#include "campaign/task.h"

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

#endif
