/* Which of a campaign's tasks a job runs. */
#include "base/status.h"
#include "options/options.h"

#include <stdlib.h>
#include <string.h>

static ibc_status check_part(const char *text)
{
    static const char digits[] = "0123456789";
    size_t index_digits = strspn(text, digits);
    const char *count = text[index_digits] == '/' ? text + index_digits + 1 : "";
    size_t count_digits = strspn(count, digits);
    if (index_digits == 0 || count_digits == 0 || count_digits > 6 || count[count_digits] ||
        strtoll(text, NULL, 10) >= strtoll(count, NULL, 10))
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "expected I/N with I from 0 to N-1, such as 0/4 to 3/4, not '%s'", text);
    return IBC_OK;
}

static const ibc_option ROWS[] = {
    {.name = "resume",
     .type = IBC_OPTION_FLAG,
     .commands = "run",
     .role = IBC_ROLE_EXECUTION,
     .help = "skip the tasks that the results file holds, unless their input or options changed"},
    {.name = "part",
     .type = IBC_OPTION_TEXT,
     .value = "I/N",
     .commands = "run",
     .role = IBC_ROLE_EXECUTION,
     .check = check_part,
     .help = "run only part I of N, counting from 0; join the parts with `ibc merge`"},
};

IBC_OPTION_TOPIC(campaign, "Campaign", 5, ROWS);
