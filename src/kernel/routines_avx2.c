/* The routines, compiled for AVX2. */
#include "kernel/routine_loops.h"

const ibc_routines ibc_routines_avx2 = ROUTINE_TABLE;
