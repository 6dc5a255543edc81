/* How images are read. */
#include "options/options.h"

#include "base/status.h"

#include <stdlib.h>
#include <string.h>

static ibc_status check_size(const char *text)
{
    const char *next = text;
    for (int side = 0; side < 2; side++) {
        size_t digits = strspn(next, "0123456789");
        if (digits == 0 || digits > 5 || strtol(next, NULL, 10) == 0)
            break;
        next += digits;
        if (*next == '\0')
            return IBC_OK;
        if (*next++ != 'x')
            break;
    }
    return IBC_FAIL(IBC_ERROR_USAGE, "\"%s\" is not a size in pixels, such as 64 or 64x48", text);
}

static const ibc_option ROWS[] = {
    {.name = "resize",
     .type = IBC_OPTION_TEXT,
     .value = "WIDTHxHEIGHT",
     .check = check_size,
     .commands = "measure import wasserstein info neighbors",
     .role = IBC_ROLE_POINTS,
     .help = "scale every image, in files or in an array, to this size; one number gives a square"},
    {.name = "folders",
     .type = IBC_OPTION_CHOICE,
     .choices = "auto class group/class",
     .fallback = "auto",
     .commands = "measure import wasserstein info neighbors",
     .role = IBC_ROLE_POINTS,
     .help = "what the top folders above the images name"},
};

IBC_OPTION_TOPIC(image, "Images", 25, ROWS);
