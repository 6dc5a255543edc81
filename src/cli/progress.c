#include "cli/progress.h"

#include <string.h>

enum { BAR_COLUMNS = 24, TEXT_BYTES = 64 };

static const double FIRST_BAR_SECONDS = 0.3;
static const double BAR_SECONDS = 0.1;
static const double LEAST_LINE_SECONDS = 10;
static const double MOST_LINE_SECONDS = 600;

static double clamp(double value, double least, double most)
{
    if (value > most)
        return most;
    return value > least ? value : least;
}

static void describe_time_left(const cli_meter *meter, double now_seconds, char text[TEXT_BYTES])
{
    double done = meter->fraction - meter->first_fraction;
    text[0] = '\0';
    if (done <= 0 || meter->fraction >= 1)
        return;
    double left = (now_seconds - meter->phase_seconds) * (1 - meter->fraction) / done;
    long seconds = (long)clamp(left + 0.5, 1, 1e9);
    if (seconds < 60)
        snprintf(text, TEXT_BYTES, ", %ld s left", seconds);
    else if (seconds < 3600)
        snprintf(text, TEXT_BYTES, ", %ld min %ld s left", seconds / 60, seconds % 60);
    else
        snprintf(text, TEXT_BYTES, ", %ld h %ld min left", seconds / 3600, seconds / 60 % 60);
}

static void draw_bar(cli_meter *meter, const char *time_left)
{
    char bar[BAR_COLUMNS + 1] = "";
    for (int i = 0; i < BAR_COLUMNS; i++)
        bar[i] = i < (int)(meter->fraction * BAR_COLUMNS) ? '#' : '.';
    char line[sizeof meter->phase + sizeof bar + TEXT_BYTES + TEXT_BYTES];
    snprintf(line, sizeof line, "[%s] %3d%% %s%s", bar, (int)(100 * meter->fraction), meter->phase,
             time_left);
    /* A line that wrapped could not be drawn over. */
    fprintf(meter->file, "\r%.*s\033[K", meter->columns - 1, line);
    meter->drawn = true;
}

void cli_meter_update(cli_meter *meter, const char *phase, double fraction, double now_seconds)
{
    fraction = clamp(fraction, 0, 1);
    if (!meter->started) {
        meter->started = true;
        meter->start_seconds = now_seconds;
        meter->next_seconds =
            now_seconds + (meter->columns > 0 ? FIRST_BAR_SECONDS : LEAST_LINE_SECONDS);
    }
    if (strncmp(meter->phase, phase, sizeof meter->phase - 1) != 0 || fraction < meter->fraction) {
        snprintf(meter->phase, sizeof meter->phase, "%s", phase);
        meter->phase_seconds = now_seconds;
        meter->first_fraction = fraction;
    }
    meter->fraction = fraction;
    if (fraction >= 1)
        cli_meter_clear(meter);
    if (fraction >= 1 || now_seconds < meter->next_seconds)
        return;

    char time_left[TEXT_BYTES];
    describe_time_left(meter, now_seconds, time_left);
    if (meter->columns > 0) {
        draw_bar(meter, time_left);
        meter->next_seconds = now_seconds + BAR_SECONDS;
    } else {
        fprintf(meter->file, "ibc: %s: %d%%%s\n", meter->phase, (int)(100 * fraction), time_left);
        meter->next_seconds = now_seconds + clamp((now_seconds - meter->start_seconds) / 2,
                                                  LEAST_LINE_SECONDS, MOST_LINE_SECONDS);
    }
    fflush(meter->file);
}

void cli_meter_clear(cli_meter *meter)
{
    if (!meter->drawn)
        return;
    fputs("\r\033[K", meter->file);
    fflush(meter->file);
    meter->drawn = false;
}
