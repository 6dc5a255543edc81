/* What the name of an array says about its use. Names are paths, with / between the levels,
 * and MATLAB's cells are NAME{1}, NAME{2} and so on. */
#ifndef IBC_INPUT_ARRAY_NAMES_H
#define IBC_INPUT_ARRAY_NAMES_H

#include <stdbool.h>

typedef enum {
    IBC_ARRAY_FEATURES,
    IBC_ARRAY_OBSERVATIONS,
    IBC_ARRAY_LABELS,
    IBC_ARRAY_GROUPS,
    IBC_ARRAY_TARGETS,
    IBC_ARRAY_ACTIONS
} ibc_array_use;

/* Whether it is a usual name for that use, whatever its case and its split, as X_train is. */
bool ibc_name_suits(const char *name, ibc_array_use use);

/* "train", "test" or "valid" if a part of the name says so; otherwise "". */
const char *ibc_name_split(const char *name);

const char *ibc_name_last_level(const char *name);
int ibc_name_depth(const char *name);
bool ibc_names_are_siblings(const char *a, const char *b);
bool ibc_name_is_inside(const char *name, const char *group);

#endif
