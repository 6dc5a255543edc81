/* Equal rows, found by their 128-bit hashes, and the points that carry several labels. */
#ifndef IBC_DATASET_DUPLICATES_H
#define IBC_DATASET_DUPLICATES_H

#include "dataset/digest.h"
#include "dataset/points.h"

/* Collective. From each own row's hash, fills in the points' digest, repeats and conflicts. It may
 * change the hashes. */
ibc_status ibc_find_duplicates(ibc_points *points, ibc_hash *hashes);

#endif
