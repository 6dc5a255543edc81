/* The routines, compiled for AVX-512 with VNNI. */
#include "kernel/routine_loops.h"

const ibc_routines ibc_routines_avx512 = ROUTINE_TABLE;
