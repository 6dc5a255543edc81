#include "search/filters/table.h"

#include "base/numbers.h"

#include <string.h>

extern const ibc_filter ibc_filter_none, ibc_filter_bytes, ibc_filter_quantized, ibc_filter_blas,
    ibc_filter_bits, ibc_filter_tree, ibc_filter_sketch, ibc_filter_cascade, ibc_filter_sparse;

static const ibc_filter *const FILTERS[] = {
    &ibc_filter_none,   &ibc_filter_bytes,   &ibc_filter_quantized,
    &ibc_filter_blas,   &ibc_filter_bits,    &ibc_filter_tree,
    &ibc_filter_sketch, &ibc_filter_cascade, &ibc_filter_sparse,
};

const ibc_filter *ibc_filter_at(int index)
{
    return index < IBC_COUNT_OF(FILTERS) ? FILTERS[index] : NULL;
}

static bool suits_kernel(const ibc_filter *filter, const char *kernel, const char *search)
{
    if (strcmp(kernel, "auto") == 0)
        return filter->uses_scanner || filter->named_as_kernel;
    if (strcmp(kernel, "reference") == 0 && strcmp(search, "screened") != 0)
        return filter->is_reference;
    return ibc_kernel_named(kernel) ? filter->uses_scanner : strcmp(kernel, filter->name) == 0;
}

static unsigned select_filters(const char *name, const char *kernel, const char *search,
                               const ibc_storage *storage)
{
    unsigned allowed = 0;
    for (int i = 0; i < IBC_COUNT_OF(FILTERS); i++) {
        const ibc_filter *filter = FILTERS[i];
        bool is_wanted = name ? strcmp(name, filter->name) == 0
                              : suits_kernel(filter, kernel, search) &&
                                    strcmp(search, filter->screens ? "full" : "screened") != 0;
        if (is_wanted && (!filter->serves || filter->serves(storage)))
            allowed |= 1U << i;
    }
    return allowed;
}

unsigned ibc_filters_allowed(const ibc_team *team, const ibc_execution *execution,
                             const ibc_storage *storage)
{
    unsigned allowed =
        select_filters(execution->filter, execution->kernel, execution->search, storage);
    if (allowed)
        return allowed;
    ibc_team_notice(team,
                    "--kernel %s does not serve these data with --search %s; choosing another",
                    execution->kernel, execution->search);
    return select_filters(NULL, "auto", execution->search, storage);
}
