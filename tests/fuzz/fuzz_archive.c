#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    ibc_import_settings settings = {.drop_missing = true};
    if (count % 2)
        settings = (ibc_import_settings){.resize = "3x2", .split = count % 3 ? NULL : "train"};
    fuzz_read(&ibc_format_images, bytes, count, settings);
    return 0;
}
