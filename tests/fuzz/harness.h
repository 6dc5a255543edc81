/* What the fuzz targets share. A target is a file fuzz_NAME.c that defines LLVMFuzzerTestOneInput.
 * tools/fuzz starts it from inputs/NAME, and the test fuzz.NAME replays those files. */
#ifndef IBC_TESTS_FUZZ_HARNESS_H
#define IBC_TESTS_FUZZ_HARNESS_H

#include "input/formats.h"

#include <stddef.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

/* Aborts, which the fuzzer reports, unless `condition` holds. */
#define FUZZ_REQUIRE(condition) fuzz_require((condition), #condition)
void fuzz_require(bool holds, const char *condition);

/* Shows the bytes to the format's recogniser and reads them, whatever that says. Aborts if the rows
 * break their contract, or a failure has no message. Threads and limits are set here. */
void fuzz_read(const ibc_format *format, const uint8_t *bytes, size_t count,
               ibc_import_settings settings);

#endif
