/* The options of `ibc generality`, typed. All calls are Local. */
#ifndef IBC_GENERALITY_SETTINGS_H
#define IBC_GENERALITY_SETTINGS_H

#include "input/settings.h"
#include "options/name_filter.h"

enum { IBC_RESAMPLES_AUTO = -1 };

/* Where the score of a model that guesses comes from. */
typedef enum {
    IBC_CHANCE_NONE,
    IBC_CHANCE_GIVEN,
    IBC_CHANCE_CLASSES,
    IBC_CHANCE_TABLE
} ibc_chance_source;

typedef struct {
    ibc_import_settings text;
    bool percent;
    ibc_name_filter excluded;
    const char *name_columns; /* one or two headings, with a comma between; may be NULL */
    ibc_chance_source chance_source;
    double chance; /* if given */
} ibc_score_settings;

typedef struct {
    bool has_subset;
    ibc_name_filter subset;
    int64_t least_tasks; /* of a model that is ranked; 0 for the default */
    double confidence;
    int64_t resamples; /* or IBC_RESAMPLES_AUTO */
    int64_t seed;
} ibc_ranking_settings;

/* Texts are borrowed from the options. */
typedef struct {
    ibc_score_settings scores;
    const char *difficulty_path; /* may be NULL */
    int64_t bins;                /* 0 for a level at each distinct difficulty */
    ibc_ranking_settings ranking;
    const char *output; /* may be NULL */
    bool replace;
} ibc_generality_settings;

/* Free the settings even if this fails. */
ibc_status ibc_generality_settings_read(const ibc_options *options,
                                        ibc_generality_settings *settings);
void ibc_generality_settings_free(ibc_generality_settings *settings);

#endif
