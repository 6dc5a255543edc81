/* Opening the user's data, in any format, on every rank. */
#ifndef IBC_MEASURE_INPUT_H
#define IBC_MEASURE_INPUT_H

#include "parallel/team.h"
#include "source/source.h"

struct ibc_options;

typedef enum {
    IBC_INPUT_LABELLED = 0, /* features, with labels and groups where the data have them */
    IBC_INPUT_POINTS,       /* features alone; a table's label column is still left out */
    IBC_INPUT_CONTROL,      /* observations as the features and actions as the targets */
    IBC_INPUT_REGRESSION    /* features, and targets where the data have them */
} ibc_input_purpose;

typedef struct {
    const char *const *paths; /* several are concatenated */
    int path_count;
    const struct ibc_options *options; /* the topics input, table and image are read */
    ibc_input_purpose purpose;
    bool secondary; /* a companion, as --test is: --row-range and --labels-file do not apply */
} ibc_input_request;

/* Collective. Every rank can read every row of the sources. --row-range, --scale and --drop-missing
 * are applied. The notes of `features` hold "warnings" and "input_notes" (texts), "input_format"
 * and, where they apply, "dropped_rows" and "feature_names". `targets` may be NULL; it receives
 * NULL unless the purpose is control (where actions are required) or regression (where none means
 * autoencoding). Close each with ibc_source_close, which is Local. A temporary file goes when rank
 * 0 closes `features`, so close that only after a collective call that follows every rank's last
 * read. */
ibc_status ibc_input_open_sources(const ibc_team *team, const ibc_input_request *request,
                                  ibc_source **features, ibc_source **targets);

#endif
