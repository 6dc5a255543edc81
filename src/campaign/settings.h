/* What a campaign's keys mean, and how they become options. All calls are Local. */
#ifndef IBC_CAMPAIGN_SETTINGS_H
#define IBC_CAMPAIGN_SETTINGS_H

#include "campaign/document.h"
#include "options/options.h"

/* What is needed to read any setting of one campaign. */
typedef struct {
    const char *path;
    ibc_options *measure; /* at their defaults: they say which options exist */
    ibc_options *calc;
    const char **keys;
    int64_t key_count;
} ibc_vocabulary;

typedef enum { IBC_IN_TASK, IBC_IN_DEFAULTS, IBC_IN_SWEEP } ibc_setting_place;

/* Free it even on failure. */
ibc_status ibc_vocabulary_init(const char *path, ibc_vocabulary *words);
void ibc_vocabulary_free(ibc_vocabulary *words);

/* The option of this name in "calc", else in "measure", else NULL. */
const ibc_option *ibc_vocabulary_option(const ibc_vocabulary *words, const char *key);

/* Refuses keys that are unknown or out of place, and values of the wrong shape. */
ibc_status ibc_settings_check(const ibc_vocabulary *words, const ibc_record *settings,
                              ibc_setting_place place);

/* The first value under `key`, or NULL. */
const char *ibc_settings_text(const ibc_record *settings, const char *key);

/* Adds as settings the given options that tasks can have, or any given options. */
void ibc_settings_from_options(ibc_record *settings, const ibc_options *options);

/* A path as the campaign means it, to be freed; NULL if memory ran out. */
char *ibc_setting_path(const char *campaign_path, const ibc_record *setting, const char *path);

/* Sets the option `key`, which `options` must have. The failure names the setting's line. */
ibc_status ibc_setting_apply(const char *campaign_path, const char *key, const ibc_record *setting,
                             ibc_options *options);

#endif
