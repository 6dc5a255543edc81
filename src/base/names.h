/* Numbers distinct names from 0, in the order in which they are first seen. */
#ifndef IBC_BASE_NAMES_H
#define IBC_BASE_NAMES_H

#include "base/status.h"

#include <stdint.h>

/* All zeros is the empty set. */
typedef struct {
    char **names; /* by number */
    int32_t count;
    int32_t *slots; /* a hash table of numbers plus 1, at most half full */
    int64_t slot_count;
} ibc_names;

/* The name's number, or -1. */
int32_t ibc_names_find(const ibc_names *names, const char *name);

/* The name's number. A new name is copied and gets the next one. */
ibc_status ibc_names_add(ibc_names *names, const char *name, int32_t *number);

void ibc_names_free(ibc_names *names);

#endif
