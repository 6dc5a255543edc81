#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    fuzz_read(&ibc_format_idx, bytes, count, (ibc_import_settings){0});
    fuzz_read(&ibc_format_idx, bytes, count, (ibc_import_settings){.row_axis = "last"});
    return 0;
}
