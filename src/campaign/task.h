/* One task from its settings. All calls are Local. */
#ifndef IBC_CAMPAIGN_TASK_H
#define IBC_CAMPAIGN_TASK_H

#include "campaign/campaign.h"
#include "campaign/settings.h"

typedef struct {
    ibc_vocabulary words;
    ibc_record *defaults; /* the file's, and over them the command line's */
    ibc_record *earlier;  /* the result last read for 'from', which a sweep asks for many times */
    char *earlier_path;
} ibc_task_builder;

/* Free it even on failure. */
ibc_status ibc_task_builder_init(const char *path, const ibc_record *defaults,
                                 const ibc_options *job, ibc_task_builder *builder);
void ibc_task_builder_free(ibc_task_builder *builder);

/* Completes and checks a task that has its line and, in its labels, its name. */
ibc_status ibc_task_build(ibc_task_builder *builder, const ibc_record *settings,
                          ibc_campaign_task *task);

#endif
