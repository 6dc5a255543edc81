#include "input/text/lines.h"

#include "base/numbers.h"

#include <string.h>

int64_t ibc_line_end(const char *text, int64_t count)
{
    /* By steps, or a file with no LF would be searched to its end for every line. */
    const int64_t step = 512;
    for (int64_t start = 0; start < count; start += step) {
        const char *from = text + start;
        size_t span = (size_t)ibc_min(step, count - start);
        const char *feed = memchr(from, '\n', span);
        const char *carriage = memchr(from, '\r', feed ? (size_t)(feed - from) : span);
        if (carriage || feed)
            return (carriage ? carriage : feed) - text;
    }
    return count;
}
