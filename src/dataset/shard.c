#include "dataset/shard.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 2 << 20, MAX_ALIGNED_PIECES = 4 };

int64_t *ibc_shard_starts(const ibc_source *source, int ranks)
{
    int64_t *starts = ibc_allocate(ranks + 1, sizeof *starts);
    for (int rank = 0; starts && rank <= ranks; rank++)
        starts[rank] = ibc_shard_start(source, rank, ranks);
    return starts;
}

int64_t ibc_shard_piece_rows(const ibc_source *source)
{
    int64_t row_bytes = source->features * (int64_t)ibc_element_bytes(source->element);
    int64_t rows = ibc_divide_up(PIECE_BYTES, row_bytes);
    bool align = source->chunk_rows > 0 && source->chunk_rows <= MAX_ALIGNED_PIECES * rows;
    return align ? ibc_round_up(rows, source->chunk_rows) : rows;
}

ibc_status ibc_shard_load(const ibc_points *points, int64_t first, int64_t count, uint8_t *stored)
{
    const ibc_shard *shard = points->shard;
    ibc_source *source = points->source;
    int64_t row_bytes = shard->conversion.storage.row_bytes;
    if (count == 0)
        return IBC_OK;
    if (shard->resident) {
        memcpy(stored, shard->resident + (first - points->first_row) * row_bytes,
               (size_t)(count * row_bytes));
        return IBC_OK;
    }
    if (!ibc_conversion_is_needed(&shard->conversion))
        return source->read(source, first, count, stored);
    int64_t piece_rows = ibc_min(count, ibc_shard_piece_rows(source));
    void *piece = ibc_allocate(piece_rows * source->features, ibc_element_bytes(source->element));
    ibc_status status = piece ? IBC_OK : IBC_ERROR_MEMORY;
    for (int64_t done = 0; status == IBC_OK && done < count; done += piece_rows) {
        int64_t rows = ibc_min(piece_rows, count - done);
        status = source->read(source, first + done, rows, piece);
        if (status == IBC_OK)
            ibc_convert_to_stored(&shard->conversion, piece, rows * source->features,
                                  stored + done * row_bytes);
    }
    free(piece);
    return status;
}

/* A call to the source costs about as much as reading a short gap, so near rows are read together.
 */
ibc_status ibc_shard_load_listed(const ibc_points *points, const int64_t *rows, int64_t count,
                                 uint8_t *stored)
{
    enum { GAP_BYTES = 48 << 10, SPAN_BYTES = 512 << 10 };
    int64_t row_bytes = points->shard->conversion.storage.row_bytes;
    int64_t longest_step = points->shard->resident ? 1 : 1 + GAP_BYTES / row_bytes;
    uint8_t *span = ibc_allocate_bulk(SPAN_BYTES, 1);
    ibc_status status = span ? IBC_OK : IBC_ERROR_MEMORY;
    for (int64_t first = 0, end = 1; status == IBC_OK && first < count; first = end++) {
        while (end < count && rows[end] > rows[end - 1] &&
               rows[end] - rows[end - 1] <= longest_step &&
               (rows[end] - rows[first] + 1) * row_bytes <= SPAN_BYTES)
            end++;
        int64_t length = rows[end - 1] - rows[first] + 1;
        bool has_gaps = length > end - first;
        status = ibc_shard_load(points, rows[first], length,
                                has_gaps ? span : stored + first * row_bytes);
        for (int64_t i = first; status == IBC_OK && has_gaps && i < end; i++)
            memcpy(stored + i * row_bytes, span + (rows[i] - rows[first]) * row_bytes,
                   (size_t)row_bytes);
    }
    free(span);
    return status;
}

ibc_status ibc_shard_hold(const ibc_points *points)
{
    ibc_shard *shard = points->shard;
    if (shard->resident)
        return IBC_OK;
    uint8_t *rows = ibc_allocate_bulk(
        points->own_rows * shard->conversion.storage.row_bytes + IBC_OVERREAD_BYTES, 1);
    ibc_status status =
        rows ? ibc_shard_load(points, points->first_row, points->own_rows, rows) : IBC_ERROR_MEMORY;
    if (status == IBC_OK)
        shard->resident = rows;
    else
        free(rows);
    return status;
}

void ibc_shard_let_go(ibc_shard *shard)
{
    if (!shard->is_lent)
        free(shard->resident);
    shard->resident = NULL;
    shard->is_lent = false;
}
