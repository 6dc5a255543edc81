#include "base/stop.h"

static _Thread_local const ibc_stop *watched;

const ibc_stop *ibc_stop_watch(const ibc_stop *flag)
{
    const ibc_stop *before = watched;
    watched = flag;
    return before;
}

const ibc_stop *ibc_stop_flag(void)
{
    static const ibc_stop NEVER = 0;
    return watched ? watched : &NEVER;
}

ibc_status ibc_check_stop(void)
{
    return *ibc_stop_flag() ? IBC_FAIL(IBC_STOPPED, "stopped on request") : IBC_OK;
}
