/* How fast this processor runs a scanner, with all of a rank's threads at work. */
#ifndef IBC_KERNEL_PACE_H
#define IBC_KERNEL_PACE_H

#include "kernel/kernel.h"

/* Products a second from the scanner's instruction alone; NaN if it has no single one. */
double ibc_pace_peak(const ibc_scanner *scanner, int threads, double seconds);

/* Products a second from whole scans, on rows that are in the cache. */
double ibc_pace_scan(const ibc_scanner *scanner, int threads, double seconds);

#endif
