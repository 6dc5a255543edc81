#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    static const ibc_import_settings OTHERS[] = {
        {.drop_missing = true, .groups = "y"},
        {.regression = true, .row_axis = "last"},
        {.control = true},
        {.features = "y", .labels = "x", .split = "train"}};
    fuzz_read(&ibc_format_npz, bytes, count, (ibc_import_settings){0});
    for (size_t i = 0; i < sizeof OTHERS / sizeof *OTHERS; i++)
        fuzz_read(&ibc_format_npz, bytes, count, OTHERS[i]);
    return 0;
}
