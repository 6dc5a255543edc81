/* Progress with the time remaining: a bar on a terminal, occasional plain lines in a log. */
#ifndef IBC_CLI_PROGRESS_H
#define IBC_CLI_PROGRESS_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *file;
    int columns; /* of the terminal; 0 for a log */

    /* The rest starts as zeros. */
    char phase[128];
    double fraction;
    double first_fraction; /* of this phase, which a resumed job starts part of the way through */
    double phase_seconds;
    double start_seconds;
    double next_seconds;
    bool started;
    bool drawn;
} cli_meter;

void cli_meter_update(cli_meter *meter, const char *phase, double fraction, double now_seconds);

/* Takes the bar off the screen, for other text to be written. */
void cli_meter_clear(cli_meter *meter);

#endif
