#include "measure/per_row.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "dataset/trace.h"
#include "estimate/dimension.h"
#include "parallel/transfer.h"
#include "report/csv.h"
#include "report/text/number.h"
#include "storage/atomic.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 1 << 16, TAG_LINES = 7311 };
enum { NEAREST, REPEATED, NEARLY_REPEATED, RELATIONS };

static const char HEADER[] =
    "row,name,label,nearest_row,nearest_distance,local_dimension,duplicate_of,near_duplicate_of\n";

/* NaN where all the neighbours tie. */
static double local_dimension(const ibc_neighbor *neighbors, int k)
{
    double total = 0;
    for (int j = 0; j < k - 1; j++)
        total += ibc_log_ratio(neighbors[k - 1].distance, neighbors[j].distance);
    return total > 0 ? (k - 1) / total : NAN;
}

ibc_status ibc_row_table_make(const ibc_points *points, const ibc_graph *graph, int k,
                              const int64_t *near_earlier, ibc_row_table *table)
{
    *table =
        (ibc_row_table){points, graph, k, ibc_allocate(points->own_rows, sizeof *table->related)};
    IBC_TRY(ibc_agree(points->team, table->related ? IBC_OK : IBC_ERROR_MEMORY));
    for (int64_t own = 0, row = points->first_row; own < points->own_rows; own++, row++) {
        int64_t point = ibc_point_of(points, row);
        table->related[own][NEAREST] = graph->neighbors[own * graph->k].row;
        table->related[own][REPEATED] = point == row ? -1 : point;
        table->related[own][NEARLY_REPEATED] = near_earlier[own] - 1;
    }
    return ibc_number_rows(points->team, points->source, (int64_t *)table->related,
                           RELATIONS * points->own_rows);
}

void ibc_row_table_release(ibc_row_table *table)
{
    free(table->related);
}

ibc_status ibc_row_line_of(const ibc_row_table *table, int64_t own, ibc_row_line *line)
{
    const ibc_points *points = table->points;
    ibc_source *source = points->source;
    const ibc_neighbor *neighbors = table->graph->neighbors + own * table->graph->k;
    int64_t row = points->first_row + own;
    *line = (ibc_row_line){
        .row = ibc_row_number(source, row),
        .label = source->labels.codes ? source->labels.names[ibc_label_of(points, row)] : NULL,
        .nearest_row = table->related[own][NEAREST],
        .nearest_distance = neighbors->distance * source->scale,
        .local_dimension = neighbors->row < 0 ? NAN : local_dimension(neighbors, table->k),
        .duplicate_of = table->related[own][REPEATED],
        .near_duplicate_of = table->related[own][NEARLY_REPEATED]};
    return source->read_name ? source->read_name(source, row, &line->name) : IBC_OK;
}

static void put_row(ibc_buffer *out, int64_t row, const char *after)
{
    if (row >= 0)
        ibc_number_put_integer(out, row);
    ibc_buffer_put(out, after);
}

static void put_real(ibc_buffer *out, double value)
{
    if (!isnan(value))
        ibc_number_put_exact(out, value);
    ibc_buffer_put(out, ",");
}

static void put_text(ibc_buffer *out, const char *text)
{
    ibc_csv_put_texts(out, &text, text != NULL);
    ibc_buffer_put(out, ",");
}

static ibc_status put_line(ibc_buffer *out, const ibc_row_table *table, int64_t own)
{
    ibc_row_line line;
    IBC_TRY(ibc_row_line_of(table, own, &line));
    put_row(out, line.row, ",");
    put_text(out, line.name);
    put_text(out, line.label);
    put_row(out, line.nearest_row, ",");
    put_real(out, line.nearest_distance);
    put_real(out, line.local_dimension);
    put_row(out, line.duplicate_of, ",");
    put_row(out, line.near_duplicate_of, "\n");
    free(line.name);
    return out->failed ? IBC_ERROR_MEMORY : IBC_OK;
}

/* A piece follows its length, and a length of 0 ends a rank's lines. */
static void send_text(const ibc_team *team, const char *text, int64_t bytes)
{
    do {
        int64_t piece = ibc_min(bytes, PIECE_BYTES);
        ibc_send(team, &piece, sizeof piece, 0, TAG_LINES);
        ibc_send(team, text, piece, 0, TAG_LINES);
        text += piece;
        bytes -= piece;
    } while (bytes > 0);
}

static void receive_lines(const ibc_team *team, int rank, char *piece, FILE *file)
{
    for (int64_t bytes = 1; bytes > 0;) {
        ibc_receive(team, &bytes, sizeof bytes, rank, TAG_LINES);
        ibc_receive(team, piece, bytes, rank, TAG_LINES);
        (void)fwrite(piece, 1, (size_t)bytes, file);
    }
}

/* To the file, or to rank 0 if that is NULL. */
static ibc_status give_own_lines(const ibc_row_table *table, FILE *file)
{
    const ibc_points *points = table->points;
    ibc_buffer lines = {0};
    ibc_status status = IBC_OK;
    for (int64_t own = 0; status == IBC_OK && own < points->own_rows;) {
        while (status == IBC_OK && own < points->own_rows && lines.length < PIECE_BYTES / 2)
            status = put_line(&lines, table, own++);
        if (status == IBC_OK && file)
            (void)fwrite(lines.text, 1, lines.length, file);
        else if (status == IBC_OK)
            send_text(points->team, lines.text, (int64_t)lines.length);
        ibc_buffer_clear(&lines);
    }
    if (!file)
        send_text(points->team, "", 0);
    ibc_buffer_free(&lines);
    return status;
}

static ibc_status cannot_write(const char *path)
{
    return IBC_FAIL(IBC_ERROR_SYSTEM, "%s: cannot write the table of rows: %s", path,
                    strerror(errno));
}

static ibc_status start_file(const char *path, ibc_atomic *output, FILE **file)
{
    IBC_TRY(ibc_atomic_begin(path, output));
    *file = fopen(output->partial, "we");
    return *file && fputs(HEADER, *file) >= 0 ? IBC_OK : cannot_write(path);
}

ibc_status ibc_row_table_write(const ibc_row_table *table, const char *path)
{
    const ibc_team *team = table->points->team;
    ibc_atomic output = {0};
    FILE *file = NULL;
    char *piece = ibc_allocate(PIECE_BYTES, 1);
    ibc_status status = piece ? IBC_OK : IBC_ERROR_MEMORY;
    if (status == IBC_OK && team->rank == 0)
        status = start_file(path, &output, &file);
    status = ibc_agree(team, status);
    if (status == IBC_OK) {
        status = give_own_lines(table, file);
        for (int rank = 1; file && rank < team->size; rank++)
            receive_lines(team, rank, piece, file);
    }
    bool failed = file && ferror(file);
    if (file && (fclose(file) != 0 || failed) && status == IBC_OK)
        status = cannot_write(path);
    free(piece);
    status = ibc_agree(team, status);
    return ibc_agree(team, team->rank == 0 ? ibc_atomic_end(&output, status) : status);
}
