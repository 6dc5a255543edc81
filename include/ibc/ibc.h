/* libibc: the inductive bias complexity of machine-learning tasks. This includes all of the API. */
#ifndef IBC_IBC_H
#define IBC_IBC_H

#include <ibc/bench.h>
#include <ibc/calc.h>
#include <ibc/campaign.h>
#include <ibc/context.h>
#include <ibc/data.h>
#include <ibc/element.h>
#include <ibc/generality.h>
#include <ibc/library.h>
#include <ibc/measure.h>
#include <ibc/neighbors.h>
#include <ibc/options.h>
#include <ibc/progress.h>
#include <ibc/record.h>
#include <ibc/report.h>
#include <ibc/results.h>
#include <ibc/rows.h>
#include <ibc/status.h>
#include <ibc/wasserstein.h>
#include <ibc/world.h>

#endif
