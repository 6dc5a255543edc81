#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[IBC_MESSAGE_BYTES];

void ibc_set_message(const char *format, ...)
{
    char draft[IBC_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(draft, sizeof draft, format, arguments);
    va_end(arguments);
    memcpy(message, draft, strlen(draft) + 1);
}

const char *ibc_error_message(void)
{
    return message;
}
