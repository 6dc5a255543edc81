/* Saving a result. Rank 0 writes, and fetches the neighbours from their ranks a piece at a time. */
#include "measure/measured.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "parallel/transfer.h"
#include "storage/results/results.h"

#include <stdlib.h>

enum { PIECE_VALUES = 1 << 16, TAG_ORDER = 7301, TAG_PIECE };

enum { NEIGHBORS, DISTANCES, ROW_NUMBERS };

/* What rank 0 asks of another rank. No rows means that the writing is over. */
typedef struct {
    int64_t first_row;
    int64_t row_count;
    int64_t array;
    int64_t width;
} order;

typedef struct {
    const ibc_measurement *measurement;
    int which;
    int width;
} neighbor_array;

static void copy_piece(const ibc_measurement *measurement, order wanted, void *out)
{
    const ibc_graph *graph = measurement->graph;
    const ibc_source *source = measurement->data.source;
    int64_t own = wanted.first_row - measurement->shard_starts[measurement->team->rank];
    for (int64_t i = 0, k = wanted.width; i < wanted.row_count * k; i++) {
        ibc_neighbor neighbor = graph->neighbors[(own + i / k) * graph->k + i % k];
        if (wanted.array == DISTANCES)
            ((double *)out)[i] = neighbor.distance * source->scale;
        else if (wanted.array == NEIGHBORS)
            ((int64_t *)out)[i] = neighbor.row;
        else
            ((int64_t *)out)[i] = ibc_row_number(source, wanted.first_row + i);
    }
}

static int64_t piece_bytes(order wanted)
{
    return wanted.row_count * wanted.width * (int64_t)sizeof(int64_t);
}

static ibc_status fetch_rows(void *user, int64_t first_row, int64_t row_count, void *out)
{
    const neighbor_array *array = user;
    const ibc_measurement *measurement = array->measurement;
    int owner = 0;
    for (int64_t done = 0; done < row_count;) {
        order wanted = {
            .first_row = first_row + done, .array = array->which, .width = array->width};
        while (measurement->shard_starts[owner + 1] <= wanted.first_row)
            owner++;
        wanted.row_count =
            ibc_min(ibc_min(row_count - done, ibc_max(1, PIECE_VALUES / array->width)),
                    measurement->shard_starts[owner + 1] - wanted.first_row);
        void *place = (char *)out + done * array->width * (int64_t)sizeof(int64_t);
        if (owner == 0) {
            copy_piece(measurement, wanted, place);
        } else {
            ibc_send(measurement->team, &wanted, sizeof wanted, owner, TAG_ORDER);
            ibc_receive(measurement->team, place, piece_bytes(wanted), owner, TAG_PIECE);
        }
        done += wanted.row_count;
    }
    return IBC_OK;
}

static void serve_orders(const ibc_measurement *measurement, void *piece)
{
    const ibc_team *team = measurement->team;
    for (;;) {
        order wanted;
        ibc_receive(team, &wanted, sizeof wanted, 0, TAG_ORDER);
        if (wanted.row_count == 0)
            return;
        copy_piece(measurement, wanted, piece);
        ibc_send(team, piece, piece_bytes(wanted), 0, TAG_PIECE);
    }
}

static ibc_status write_with_neighbors(const ibc_measurement *measurement, const ibc_record *result,
                                       int k, const char *path, bool replace)
{
    const ibc_team *team = measurement->team;
    int64_t rows = measurement->shard_starts[team->size];
    neighbor_array neighbors = {measurement, NEIGHBORS, k};
    neighbor_array distances = {measurement, DISTANCES, k};
    neighbor_array numbers = {measurement, ROW_NUMBERS, 1};
    ibc_results_array arrays[] = {
        {"neighbors", IBC_VALUE_INTEGER, rows, k, fetch_rows, &neighbors},
        {"distances", IBC_VALUE_REAL, rows, k, fetch_rows, &distances},
        {"row_numbers", IBC_VALUE_INTEGER, rows, 1, fetch_rows, &numbers}};
    const ibc_source *source = measurement->data.source;
    bool skips_rows = source->parent.rows || source->jump_count > 0;
    ibc_status status = ibc_results_add(path, result, arrays, skips_rows ? 3 : 2, replace);
    order last = {0};
    for (int rank = 1; rank < team->size; rank++)
        ibc_send(team, &last, sizeof last, rank, TAG_ORDER);
    return status;
}

ibc_status ibc_measurement_save(const ibc_measurement *measurement, const ibc_record *result,
                                const char *path, bool replace, bool neighbors)
{
    const ibc_team *team = measurement->team;
    if (!neighbors)
        return ibc_agree(team, team->rank == 0 ? ibc_results_add(path, result, NULL, 0, replace)
                                               : IBC_OK);
    int k = (int)ibc_record_integer(result, "k", 0);
    ibc_team_broadcast(team, &k, sizeof k, 0);
    if (!measurement->graph || k < 1 || k > measurement->graph->k)
        return IBC_FAIL(IBC_ERROR_USAGE, "the neighbours were not kept; use --save-neighbors");
    void *piece = ibc_allocate(ibc_max(PIECE_VALUES, k), sizeof(int64_t));
    ibc_status status = ibc_agree(team, piece ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        if (team->rank == 0)
            status = write_with_neighbors(measurement, result, k, path, replace);
        else
            serve_orders(measurement, piece);
        status = ibc_agree(team, status);
    }
    free(piece);
    return status;
}
