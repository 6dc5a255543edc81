#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    fuzz_read(&ibc_format_cifar, bytes, count,
              (ibc_import_settings){.split = count % 3 ? "test" : NULL});
    return 0;
}
