/* A stratified random sample of the rows. */
#ifndef IBC_MEASURE_ROWS_SAMPLE_H
#define IBC_MEASURE_ROWS_SAMPLE_H

#include "measure/rows/choice.h"

/* Collective. Draws `size` of the chosen rows. Each class gets its share, and the rows left over go
 * to the classes with the largest remainders. The draw does not depend on the ranks. Free
 * sample->left_out even on failure. */
ibc_status ibc_draw_sample(const ibc_team *team, const ibc_source *source,
                           const ibc_row_choice *chosen, int64_t size, uint64_t seed,
                           ibc_row_choice *sample);

#endif
