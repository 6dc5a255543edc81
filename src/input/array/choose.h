/* Which of a file's arrays is meant. Where several could be, the message lists them. All Local. */
#ifndef IBC_INPUT_ARRAY_CHOOSE_H
#define IBC_INPUT_ARRAY_CHOOSE_H

#include "input/array/catalog.h"
#include "input/array/names.h"

/* `name` is the user's, or NULL; it may be that of a group to look in. `split` may be NULL. */
ibc_status ibc_choose_features(const ibc_catalog *catalog, ibc_array_use use, const char *name,
                               const char *split, const ibc_catalog_entry **chosen);

/* The labels, groups, targets or actions that go with `features`, or NULL if there are none. With
 * NULL for `features`, the catalog is that of --labels-file, and must have them. */
ibc_status ibc_choose_companion(const ibc_catalog *catalog, ibc_array_use use, const char *name,
                                const ibc_catalog_entry *features,
                                const ibc_catalog_entry **chosen);

/* The entry of that name in the same group as `entry`, or NULL. */
const ibc_catalog_entry *ibc_choose_sibling(const ibc_catalog *catalog,
                                            const ibc_catalog_entry *entry, const char *name);

/* Whether `companion` has a row for each along the first axis of `features`, or its last. */
bool ibc_entries_fit(const ibc_catalog_entry *features, const ibc_catalog_entry *companion,
                     bool rows_last);

#endif
