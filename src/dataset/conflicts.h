/* The points whose equal rows carry different labels. */
#ifndef IBC_DATASET_CONFLICTS_H
#define IBC_DATASET_CONFLICTS_H

#include "dataset/points.h"

/* Collective. Gives every rank the conflicts and the memberships, once the repeats are known. */
ibc_status ibc_find_conflicts(ibc_points *points);

/* Local. Which of the conflicts an own row's point is, or -1. */
int64_t ibc_conflict_of(const ibc_points *points, int64_t row);

#endif
