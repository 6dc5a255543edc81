#include "base/status.h"
#include "storage/results/results.h"

ibc_status ibc_results_merge(const char *const *paths, int64_t path_count,
                             const ibc_options *options, ibc_record **summary)
{
    *summary = NULL;
    const char *output = ibc_options_text(options, "output");
    if (!output)
        return IBC_FAIL(IBC_ERROR_USAGE, "merging needs the option 'output', the file to write");
    return ibc_results_join(paths, path_count, output, ibc_options_flag(options, "force"), summary);
}
