/* Lists and ranges of numbers: 0.1,0.01 and 48:99 and 0:1:0.25 and 1e2:1e19:x10, or any of them
 * joined by commas. A range includes its end if a step lands on it, and takes no memory.
 * All calls are Local. */
#ifndef IBC_OPTIONS_SERIES_H
#define IBC_OPTIONS_SERIES_H

#include <ibc/options.h>

typedef struct {
    double first;
    double last;
    double step;
    int64_t count;
    bool geometric;
} ibc_series_run;

typedef struct {
    ibc_series_run *runs;
    int64_t run_count;
    int64_t count;
    double least;
    double most;
} ibc_series;

/* Reads values for the option `name`, and refuses any that it would not take. */
ibc_status ibc_series_parse(const ibc_options *options, const char *name, const char *text,
                            ibc_series *series);

double ibc_series_value(const ibc_series *series, int64_t index);
void ibc_series_free(ibc_series *series);

/* The text up to the next separator, without the spaces around it. It is cut out of *rest, which
 * moves on, and is NULL after the last piece. */
char *ibc_next_piece(char **rest, const char *separators);

#endif
