#include "measure/rows/sample.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/status.h"
#include "parallel/ordered.h"
#include "parallel/reduce.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    int64_t code;
    int64_t remainder;
} claim;

/* What passes from rank to rank. Without labels, all the rows are one class. */
typedef struct {
    ibc_random random;
    struct {
        int64_t left, wanted;
    } classes[];
} draw;

static int32_t class_of(const ibc_source *source, int64_t row)
{
    return source->labels.codes ? ibc_category_of(&source->labels, row) : 0;
}

static int largest_first(const void *first, const void *second)
{
    const claim *a = first, *b = second;
    if (a->remainder != b->remainder)
        return a->remainder > b->remainder ? -1 : 1;
    return a->code < b->code ? -1 : 1;
}

static void share_out(draw *d, int64_t classes, int64_t rows, int64_t size, claim *claims)
{
    int64_t unshared = size;
    for (int64_t code = 0; code < classes; code++) {
        __int128 share = (__int128)d->classes[code].left * size;
        d->classes[code].wanted = (int64_t)(share / rows);
        claims[code] = (claim){code, (int64_t)(share % rows)};
        unshared -= d->classes[code].wanted;
    }
    qsort(claims, (size_t)classes, sizeof *claims, largest_first);
    for (int64_t i = 0; i < unshared; i++)
        d->classes[claims[i].code].wanted++;
}

/* Each row is taken with the chance wanted / left of its class, which makes all samples equally
 * likely. */
static void draw_own_rows(const ibc_source *source, const ibc_row_choice *chosen, draw *d,
                          bool *left_out)
{
    for (int64_t own = 0; own < chosen->own_rows; own++) {
        int32_t code = class_of(source, chosen->first_row + own);
        left_out[own] =
            !ibc_keeps_row(chosen, own) ||
            ibc_random_below(&d->random, d->classes[code].left--) >= d->classes[code].wanted;
        d->classes[code].wanted -= !left_out[own];
    }
}

ibc_status ibc_draw_sample(const ibc_team *team, const ibc_source *source,
                           const ibc_row_choice *chosen, int64_t size, uint64_t seed,
                           ibc_row_choice *sample)
{
    *sample = (ibc_row_choice){chosen->first_row, chosen->own_rows, NULL, size};
    if (size > chosen->count)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s has only %" PRId64 " rows to draw from, so --sample %" PRId64
                        " is too large; rows are drawn without replacement",
                        source->name, chosen->count, size);
    int64_t classes = ibc_max(1, source->labels.count);
    size_t bytes = sizeof(draw) + 2 * (size_t)classes * sizeof(int64_t);
    draw *d = ibc_allocate(1, bytes);
    claim *claims = ibc_allocate(classes, sizeof *claims);
    sample->left_out = ibc_allocate(chosen->own_rows, sizeof *sample->left_out);
    ibc_status status =
        ibc_agree(team, d && claims && sample->left_out ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        for (int64_t own = 0; own < chosen->own_rows; own++)
            d->classes[class_of(source, chosen->first_row + own)].left +=
                ibc_keeps_row(chosen, own);
        ibc_reduce_integers(team, (int64_t *)d->classes, 2 * classes, IBC_SUM);
        share_out(d, classes, chosen->count, size, claims);
        d->random = ibc_random_start(seed, "sample", 0);
        ibc_relay_take(team, d, (int64_t)bytes);
        draw_own_rows(source, chosen, d, sample->left_out);
        ibc_relay_pass(team, d, (int64_t)bytes);
    }
    free(d);
    free(claims);
    return status;
}
