/* The plan: which filter rules pairs out, and the frame in which it measures. A plan decides only
 * the time that a search takes. Every filter is a lower bound, whatever the numbers here. */
#ifndef IBC_SEARCH_CORE_PLAN_H
#define IBC_SEARCH_CORE_PLAN_H

#include "frame/frame.h"

typedef struct ibc_filter ibc_filter; /* see filter.h */

/* When a filter reads the whole rows of the pairs that it lets through. */
typedef enum {
    IBC_NEEDS_ROWS_AT_ONCE,
    IBC_NEEDS_ROWS_LATER, /* it leaves so few pairs that they can wait in a queue */
    IBC_NEEDS_NO_ROWS     /* its codes give exact distances */
} ibc_row_need;

typedef struct {
    ibc_storage storage;
    const ibc_kernel *kernel;
    ibc_frame frame;
    const ibc_filter *filter;
    void *parameters; /* the filter's own */
    ibc_row_need row_need;
    double cycles_per_pair; /* the forecast on which the filter was chosen */
} ibc_plan;

#endif
