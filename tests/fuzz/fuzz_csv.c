#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    static const ibc_import_settings OTHERS[] = {
        {.drop_missing = true},
        {.drop_missing = true, .labels = "1", .header = "no", .decimal = "comma"},
        {.features = "a*,2-", .groups = "name:1", .exclude = "b", .skip_lines = 1},
        {.regression = true, .delimiter = "space", .header = "yes"},
        {.control = true, .unlabelled = true, .drop_missing = true}};
    fuzz_read(&ibc_format_csv, bytes, count, (ibc_import_settings){0});
    fuzz_read(&ibc_format_csv, bytes, count, OTHERS[count % (sizeof OTHERS / sizeof *OTHERS)]);
    return 0;
}
