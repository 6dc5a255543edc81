/* The routines, for any processor. */
#include "kernel/routine_loops.h"

const ibc_routines ibc_routines_portable = ROUTINE_TABLE;
