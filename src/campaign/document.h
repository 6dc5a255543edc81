/* A campaign file as settings, free of YAML's syntax. All calls are Local.
 *
 * A setting is a record with `line` (0 for the command line) and at most one of `values` (texts;
 * `list` marks a YAML list) and `entries` (a setting under each key). With neither it is null. */
#ifndef IBC_CAMPAIGN_DOCUMENT_H
#define IBC_CAMPAIGN_DOCUMENT_H

#include "base/record.h"

typedef struct {
    ibc_record *defaults; /* a setting; may be NULL */
    ibc_record **tasks;   /* settings with entries */
    int64_t task_count;
} ibc_campaign_document;

/* Free the document even on failure. */
ibc_status ibc_campaign_document_read(const char *path, ibc_campaign_document *document);
void ibc_campaign_document_free(ibc_campaign_document *document);

/* Puts the file and line before the latest message; faults of usage become faults of the file. */
ibc_status ibc_campaign_blame(ibc_status status, const char *path, int64_t line);

/* Sets the message for a key that is none of `known`, with the nearest of them. */
void ibc_campaign_unknown_key(const char *key, const char *const *known, int64_t count,
                              const char *otherwise);

static inline int64_t ibc_setting_line(const ibc_record *setting)
{
    return ibc_record_integer(setting, "line", 0);
}

#endif
