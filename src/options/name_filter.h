/* The names that an option picks: a list, with commas, of names and of patterns such as cifar*.
 * A comma within a name is written as ?. All calls are Local. */
#ifndef IBC_OPTIONS_NAME_FILTER_H
#define IBC_OPTIONS_NAME_FILTER_H

#include "base/names.h"

#include <ibc/options.h>

typedef struct {
    const char *option;
    ibc_names items;
    bool *used; /* for each item: whether it has picked a name */
} ibc_name_filter;

/* Free the filter even if this fails. */
ibc_status ibc_name_filter_start(ibc_name_filter *filter, const ibc_options *options,
                                 const char *option);
void ibc_name_filter_free(ibc_name_filter *filter);

bool ibc_name_filter_picks(ibc_name_filter *filter, const char *name);

/* Fails if some item has picked nothing, and suggests the nearest of the `known` names. */
ibc_status ibc_name_filter_check(const ibc_name_filter *filter, const char *path,
                                 const char *const *known, int64_t known_count);

#endif
