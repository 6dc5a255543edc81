/* Holds the number parser against the C library's. */
#include "harness.h"

#include "input/text/decimal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    char text[1000] = "";
    if (count == 0 || count >= sizeof text)
        return 0;
    memcpy(text, bytes, count);
    char *end = NULL;
    double expected = strtod(text, &end);
    bool is_decimal =
        end == text + count && strspn(text, "0123456789+-.eE") == count && isfinite(expected);
    const char *unterminated = (const char *)bytes;
    double value = 0;
    FUZZ_REQUIRE(ibc_decimal_parse(unterminated, (int64_t)count, '.', &value) == is_decimal);
    FUZZ_REQUIRE(!is_decimal || value == expected);
    bool is_typeset = ibc_decimal_parse_typeset(unterminated, (int64_t)count, '.', ',', &value);
    FUZZ_REQUIRE(!is_decimal || (is_typeset && value == expected));
    return 0;
}
