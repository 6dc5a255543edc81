#include "search/plan/allowed_filters.h"

#include "base/numbers.h"

#include <string.h>

static const unsigned FULL_FILTERS = 1U << IBC_FILTER_BYTES | 1U << IBC_FILTER_BITS |
                                     1U << IBC_FILTER_QUANTIZED | 1U << IBC_FILTER_BLAS;
static const unsigned SCREENS = 1U << IBC_FILTER_SKETCH | 1U << IBC_FILTER_TREE;
static const unsigned SCANNER_FILTERS =
    1U << IBC_FILTER_BYTES | 1U << IBC_FILTER_QUANTIZED | 1U << IBC_FILTER_SKETCH;

/* The names that --kernel takes besides the scanners': filters that need none. */
static unsigned filter_named(const char *name)
{
    static const ibc_filter NAMED[] = {IBC_FILTER_BLAS, IBC_FILTER_BITS, IBC_FILTER_TREE};
    for (int i = 0; i < IBC_COUNT_OF(NAMED); i++)
        if (strcmp(name, ibc_filter_name(NAMED[i])) == 0)
            return 1U << NAMED[i];
    return 0;
}

unsigned ibc_execution_filters(const ibc_team *team, const ibc_execution *execution,
                               const ibc_storage *storage)
{
    unsigned of_search = FULL_FILTERS | SCREENS;
    if (strcmp(execution->search, "auto") != 0)
        of_search = strcmp(execution->search, "full") == 0 ? FULL_FILTERS : SCREENS;
    if (strcmp(execution->kernel, "auto") == 0)
        return of_search;
    if (strcmp(execution->kernel, "reference") == 0 && of_search != SCREENS)
        return 1U << (storage->type == IBC_STORED_BYTES ? IBC_FILTER_BYTES : IBC_FILTER_NONE);
    unsigned allowed = filter_named(execution->kernel);
    allowed = of_search & (allowed ? allowed : SCANNER_FILTERS);
    if (!ibc_storage_suits_bits(storage))
        allowed &= ~(1U << IBC_FILTER_BITS);
    if (!allowed)
        ibc_team_notice(team,
                        "--kernel %s does not serve these data with --search %s; choosing another",
                        execution->kernel, execution->search);
    return allowed ? allowed : of_search;
}
