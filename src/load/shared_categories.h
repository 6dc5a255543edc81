/* Giving one numbering to the labels or groups that each rank has read for its own rows. */
#ifndef IBC_LOAD_SHARED_CATEGORIES_H
#define IBC_LOAD_SHARED_CATEGORIES_H

#include "parallel/team.h"
#include "source/source.h"

/* Collective. Afterwards every rank has all the names, in the order that one rank would give. */
ibc_status ibc_share_categories(const ibc_team *team, ibc_source *source);

#endif
