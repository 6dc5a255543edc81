/* The result for one model of a ranking. */
#ifndef IBC_GENERALITY_MODEL_RECORD_H
#define IBC_GENERALITY_MODEL_RECORD_H

#include "generality/ranking.h"

/* Local. Sets the keys of the model at `place`, counted from 0. */
ibc_status ibc_model_record(ibc_ranking *ranking, int32_t place, ibc_record *record);

#endif
