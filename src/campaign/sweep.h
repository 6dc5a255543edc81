/* One entry of a campaign's list of tasks, and the points of its sweep. All calls are Local. */
#ifndef IBC_CAMPAIGN_SWEEP_H
#define IBC_CAMPAIGN_SWEEP_H

#include "campaign/settings.h"

/* An entry with no `sweep` has one point. */
typedef struct {
    int64_t line;
    char *name;
    ibc_record *settings; /* as written, but with the values of the point that was chosen last */
    ibc_record *axes;     /* under each swept key, the texts of its values */
    int64_t point_count;
} ibc_sweep;

/* Checks the entry's keys. It may have at most `room` points. Free the sweep even on failure. */
ibc_status ibc_sweep_read(const ibc_vocabulary *words, const ibc_record *entry, int64_t room,
                          ibc_sweep *sweep);
void ibc_sweep_free(ibc_sweep *sweep);

/* Puts a point's values in the sweep's settings, and its name and values in `annotations`. */
ibc_status ibc_sweep_choose(const ibc_vocabulary *words, ibc_sweep *sweep, int64_t point,
                            ibc_record *annotations);

#endif
