/* The kinds of task. */
#ifndef IBC_FORMULA_KINDS_H
#define IBC_FORMULA_KINDS_H

#include "formula/task.h"

#include <ibc/status.h>

/* The first is the default, and NULL follows the last. */
extern const ibc_kind *const ibc_kinds[];

/* A NULL name gives the default. */
ibc_status ibc_kind_from_name(const char *name, const ibc_kind **kind);

enum { IBC_KIND_NAMES_BYTES = 256 };

/* Lists for a message the kinds that pass the test, as in "control or general". */
const char *ibc_kind_names(bool (*passes)(const ibc_kind *kind), char text[IBC_KIND_NAMES_BYTES]);

#endif
