/* Sources made of the rows of others. All calls are Local. A view borrows its parents, so close it
 * first, with ibc_source_close. It has no notes, and its first_row is 0. */
#ifndef IBC_SOURCE_VIEW_H
#define IBC_SOURCE_VIEW_H

#include "source/source.h"

/* All the rows, which may then be transformed without changing the parent. They keep their numbers
 * and names, but have no labels or groups. `ranks` is the team's size, for a parent with
 * shard_starts. Close the view even on failure. */
ibc_status ibc_view_whole(ibc_source *parent, int ranks, ibc_source **view);

/* The same for some ascending rows, which are copied. */
ibc_status ibc_view_select(ibc_source *parent, const int64_t *rows, int64_t count, int ranks,
                           ibc_source **view);

/* The same, where a rank knows and reads only the rows of its own shard of the view. */
ibc_status ibc_view_select_shard(ibc_source *parent, const int64_t *own_rows,
                                 const int64_t *shard_starts, int rank, int ranks,
                                 ibc_source **view);

/* The rows of `first`, labelled 0, then those of `second`, labelled 1. They must be equally wide,
 * and every rank must be able to read all of `second`. If their element types or scales differ,
 * the view is float64 with each side's scale applied, and its own scale is 1. */
ibc_status ibc_view_join(ibc_source *first, ibc_source *second, int rank, int ranks,
                         ibc_source **view);

/* Reads rows of any source as count x features doubles, not multiplied by its scale. */
ibc_status ibc_source_read_doubles(ibc_source *source, int64_t first, int64_t count, double *out);

#endif
