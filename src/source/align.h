/* Two sources that are to be compared, given the same columns. Local. */
#ifndef IBC_SOURCE_ALIGN_H
#define IBC_SOURCE_ALIGN_H

#include "source/source.h"

/* Sparse input may lack a column because it is zero throughout. Each source gains, as zeros, those
 * that only the other has. Sources that state different widths are left as they are. */
ibc_status ibc_sources_align(ibc_source *first, ibc_source *second);

#endif
