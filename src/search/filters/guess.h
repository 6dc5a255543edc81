/* Guessing each point's neighbours from the cascade's codes. The guesses are settled before the
 * search proper, which then starts with nearly final reaches. They can change only its time. */
#ifndef IBC_SEARCH_FILTERS_GUESS_H
#define IBC_SEARCH_FILTERS_GUESS_H

#include "search/filters/levels.h"

typedef struct {
    float square;
    int32_t position; /* in the columns' block; the hubs are numbered on from its end */
} ibc_guess;

/* For each column: its likeliest neighbours, then its likeliest points of another class. */
typedef struct {
    ibc_descent descent;
    float reaches[IBC_BUCKET_ROWS];
    ibc_guess lists[IBC_BUCKET_ROWS][IBC_MAX_GUESSES];
} ibc_guesses;

/* Guesses for the worker's columns among the hubs, which may be NULL, and the listed buckets of
 * their own block, and queues the pairs. The worker's space must suit the scan. */
void ibc_guess_neighbors(ibc_worker *worker, ibc_block *hubs, const int64_t *buckets, int count,
                         ibc_guesses *guesses);

#endif
