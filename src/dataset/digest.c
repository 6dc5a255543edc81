#include "dataset/digest.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "parallel/transfer.h"

#include <stdlib.h>
#include <xxhash.h>

enum { PIECE_BYTES = 256 << 10 };

static void hash_in_turn(const ibc_team *team, const int64_t *sizes, const char *data, char *piece,
                         XXH3_state_t *state)
{
    if (team->rank > 0) {
        for (int64_t at = 0; at < sizes[team->rank]; at += PIECE_BYTES)
            ibc_send(team, data + at, ibc_min(PIECE_BYTES, sizes[team->rank] - at), 0,
                     IBC_TAG_ROWS);
        return;
    }
    XXH3_128bits_update(state, data, (size_t)sizes[0]);
    for (int rank = 1; rank < team->size; rank++)
        for (int64_t left = sizes[rank]; left > 0; left -= PIECE_BYTES) {
            ibc_receive(team, piece, ibc_min(PIECE_BYTES, left), rank, IBC_TAG_ROWS);
            XXH3_128bits_update(state, piece, (size_t)ibc_min(PIECE_BYTES, left));
        }
}

ibc_status ibc_hash_across_ranks(const ibc_team *team, const void *data, int64_t bytes,
                                 uint64_t seed, ibc_run_hash *hash)
{
    XXH3_state_t *state = XXH3_createState();
    int64_t *sizes = ibc_allocate(team->size, sizeof *sizes);
    char *piece = ibc_allocate_bulk(PIECE_BYTES, 1);
    ibc_status status = ibc_agree(
        team,
        state && sizes && piece ? IBC_OK : IBC_FAIL(IBC_ERROR_MEMORY, "out of memory for a hash"));
    if (status == IBC_OK) {
        ibc_team_gather_all(team, &bytes, sizeof bytes, sizes);
        XXH3_128bits_reset_withSeed(state, seed);
        hash_in_turn(team, sizes, data, piece, state);
        XXH128_hash_t wide = XXH3_128bits_digest(state);
        *hash = (ibc_run_hash){{wide.low64, wide.high64}, XXH3_64bits_digest(state)};
        ibc_team_broadcast(team, hash, sizeof *hash, 0);
    }
    XXH3_freeState(state);
    free(sizes);
    free(piece);
    return status;
}
