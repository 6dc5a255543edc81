/* Filling a table of scores from users' files. All calls are Local. */
#ifndef IBC_GENERALITY_READ_H
#define IBC_GENERALITY_READ_H

#include "generality/scores.h"
#include "generality/settings.h"

/* Reads table->path, a long or a wide table. */
ibc_status ibc_scores_read(ibc_scores *table, ibc_score_settings *settings);

/* Replaces every task's difficulty by that in a results file or a table, or by none.
 * A table shares the encoding and the decimal mark of the scores. */
ibc_status ibc_scores_read_difficulties(ibc_scores *table, const char *path,
                                        const ibc_score_settings *settings);

#endif
