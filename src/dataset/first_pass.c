/* The first pass over a rank's rows: check them, hash them, and keep them if they fit. The first
 * piece stands for all in choosing how they are stored, so that each row can be stored as soon as
 * it is read. If a later row needs another storage, they are all read again. */
#include "dataset/shard.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/stop.h"
#include "dataset/duplicates.h"
#include "dataset/scan.h"
#include "dataset/sparse_rows.h"
#include "parallel/reduce.h"
#include "source/memory.h"
#include "source/transform.h"

#include <inttypes.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_BYTES = 64 << 10 };

/* The sparse filter is offered rows that usually have at most one value in about 8 features. At
 * half of that, they are stored so that it can serve them. */
enum { SPARSE_FEATURES = 12, VERY_SPARSE_FEATURES = 24, LEAST_COUNTED_ROWS = 64 };

/* Of the rows as they are read, and of their values, which are the same unless there is a change.
 */
typedef struct {
    ibc_value_facts read, changed;
} facts;

typedef struct {
    ibc_points *points;
    ibc_shard *shard;
    ibc_source *source;           /* as it was before its change */
    const ibc_row_change *change; /* may be NULL */
    int64_t row_bytes, piece_rows;
    uint8_t *pieces;     /* two of them */
    double *values;      /* a changed row for each thread */
    bool reads_in_place; /* into the shard's own rows, which need no conversion */
    bool has_misfit;     /* a row did not suit the storage that was guessed */
    bool is_dense;       /* so the rows' values are no longer counted */
    ibc_hash *hashes;
    facts facts;
    int64_t bad_row;
    pthread_mutex_t lock; /* for those two */
} first_pass;

/* Pieces start at multiples of their length, so as to follow the file's chunks. */
static int64_t piece_start(const first_pass *s, int64_t piece)
{
    const ibc_points *points = s->points;
    int64_t start = (points->first_row / s->piece_rows + piece) * s->piece_rows;
    return ibc_min(ibc_max(start, points->first_row), points->first_row + points->own_rows);
}

static uint8_t *piece_rows(const first_pass *s, int64_t piece)
{
    if (s->reads_in_place)
        return s->shard->resident + (piece_start(s, piece) - s->points->first_row) * s->row_bytes;
    return s->pieces + piece % 2 * s->piece_rows * s->row_bytes;
}

static ibc_status read_piece(first_pass *s, int64_t piece)
{
    ibc_points *points = s->points;
    int64_t first = piece_start(s, piece), end = piece_start(s, piece + 1);
    if (first == end)
        return IBC_OK;
    IBC_TRY(ibc_check_stop());
    IBC_TRY(s->source->read(s->source, first, end - first, piece_rows(s, piece)));
    ibc_team_progress(points->team, "reading",
                      (double)(end - points->first_row) / (double)points->own_rows);
    return IBC_OK;
}

static void count_values(const first_pass *s, const void *values)
{
    const ibc_source *source = s->points->source;
    if (s->is_dense)
        return;
    int64_t count = ibc_count_nonzero(source->element, values, source->features);
    __atomic_fetch_add(&s->shard->lengths.rows[ibc_length_class(count)], 1, __ATOMIC_RELAXED);
}

/* Whether the median row so far has about one value in so many features, or fewer. */
static bool is_sparse(const first_pass *s, int64_t features)
{
    int64_t balance = 0;
    for (int bits = 0; bits < IBC_LENGTH_CLASSES; bits++) {
        bool is_short = ((int64_t)1 << bits) / 2 * features <= s->source->features;
        balance += is_short ? s->shard->lengths.rows[bits] : -s->shard->lengths.rows[bits];
    }
    return !s->is_dense && balance > 0;
}

static void judge_sparseness(first_pass *s)
{
    (s->change ? &s->facts.changed : &s->facts.read)->are_sparse =
        is_sparse(s, VERY_SPARSE_FEATURES);
}

static ibc_conversion conversion_for(const first_pass *s, const facts *known)
{
    ibc_element element = s->source->element;
    int64_t features = s->source->features;
    return s->change ? ibc_conversion_with_change(&known->read, element, &known->changed, s->change,
                                                  features)
                     : ibc_conversion_choose(&known->read, element, features);
}

/* Adds a row to the facts, and returns its values; NULL if they cannot be measured. */
static const void *examine_row(const first_pass *s, facts *known, uint8_t *row,
                               ibc_row_length *length)
{
    const ibc_routines *routines = s->shard->routines;
    ibc_element element = s->source->element;
    int64_t features = s->source->features;
    if (ibc_facts_add_row(&known->read, routines, element, row, features) >= 0)
        return NULL;
    if (!s->change)
        return row;
    double *values = s->values + omp_get_thread_num() * features;
    bool is_sound = ibc_change_row(routines, s->change, element, row, features, values, length) &&
                    ibc_facts_add_row(&known->changed, routines, IBC_FLOAT64, values, features) < 0;
    return is_sound ? values : NULL;
}

static void take_row(first_pass *s, facts *known, uint8_t *row, int64_t number)
{
    const ibc_shard *shard = s->shard;
    const ibc_source *source = s->points->source;
    int64_t own = number - s->points->first_row;
    ibc_row_length length;
    const void *values = examine_row(s, known, row, &length);
    if (!values) {
        pthread_mutex_lock(&s->lock);
        s->bad_row = ibc_min(s->bad_row, number);
        pthread_mutex_unlock(&s->lock);
        return;
    }
    count_values(s, values);
    s->hashes[own] = shard->routines->hash(values, (size_t)source->features *
                                                       ibc_element_bytes(source->element));
    if (!shard->resident || s->reads_in_place)
        return;
    ibc_conversion needed = conversion_for(s, known);
    if (!ibc_conversions_agree(&needed, &shard->conversion))
        __atomic_store_n(&s->has_misfit, true, __ATOMIC_RELAXED);
    else
        ibc_convert_to_stored(&shard->conversion,
                              ibc_conversion_changes(&shard->conversion) ? row : values, &length,
                              shard->resident + own * shard->conversion.storage.row_bytes);
}

static void merge_facts(const void *from, void *into, int bytes)
{
    facts theirs;
    facts ours;
    memcpy(&theirs, from, (size_t)bytes);
    memcpy(&ours, into, (size_t)bytes);
    ibc_facts_merge(&ours.read, &theirs.read);
    ibc_facts_merge(&ours.changed, &theirs.changed);
    memcpy(into, &ours, (size_t)bytes);
}

/* The calling thread reads the next piece while the others start on this one. */
static ibc_status take_piece(first_pass *s, int64_t piece)
{
    ibc_status status = IBC_OK;
    int64_t first = piece_start(s, piece), count = piece_start(s, piece + 1) - first;
    uint8_t *rows = piece_rows(s, piece);
    const facts before = s->facts;
#pragma omp parallel num_threads(s->points->execution.threads) if (count * s->row_bytes >          \
                                                                   BATCH_BYTES)
    {
        facts known = before;
        if (omp_get_thread_num() == 0)
            status = read_piece(s, piece + 1);
#pragma omp for schedule(dynamic, ibc_divide_up(BATCH_BYTES, s->row_bytes)) nowait
        for (int64_t i = 0; i < count; i++)
            take_row(s, &known, rows + i * s->row_bytes, first + i);
        pthread_mutex_lock(&s->lock);
        merge_facts(&known, &s->facts, sizeof known);
        pthread_mutex_unlock(&s->lock);
    }
    s->is_dense = first + count - s->points->first_row >= LEAST_COUNTED_ROWS &&
                  !is_sparse(s, SPARSE_FEATURES);
    return s->bad_row == INT64_MAX ? status : ibc_refuse_row(s->points->source, s->bad_row);
}

/* Fresh pages cost more than reading into them, and only one thread reads. */
static void touch_pages(uint8_t *memory, int64_t bytes, int threads)
{
    enum { PAGE_BYTES = 4096, WORTHWHILE_BYTES = 8 << 20 };
    if (threads == 1 || bytes < WORTHWHILE_BYTES)
        return;
#pragma omp parallel for schedule(dynamic, 512) num_threads(threads)
    for (int64_t at = 0; at < bytes; at += PAGE_BYTES)
        memory[at] = 0;
}

static const void *lend(const first_pass *s)
{
    if (ibc_conversion_is_needed(&s->shard->conversion) ||
        (s->change && !ibc_conversion_changes(&s->shard->conversion)))
        return NULL;
    return ibc_source_lend(s->source, s->points->first_row, s->points->own_rows,
                           IBC_OVERREAD_BYTES);
}

/* Planning takes the rest of the memory. Many rows that are nearly all zeros are not worth holding
 * whole. */
static bool is_worth_holding(const first_pass *s)
{
    enum { INDEX_ROW_BYTES = 64 /* hashes and their table */, MANY_PIECES = 16 };
    const ibc_points *points = s->points;
    const ibc_storage *storage = &s->shard->conversion.storage;
    bool is_wasteful = (s->facts.read.are_sparse || s->facts.changed.are_sparse) &&
                       (storage->type != IBC_STORED_BYTES || s->shard->reads_sparse);
    return points->own_rows * (storage->row_bytes + INDEX_ROW_BYTES) <=
               points->execution.memory_bytes / 8 * 5 &&
           !(is_wasteful && points->own_rows * storage->row_bytes >= MANY_PIECES * (2 << 20));
}

/* Guesses the storage from the first piece, and makes room for the rows if they are to be held. */
static ibc_status start_holding(first_pass *s)
{
    ibc_shard *shard = s->shard;
    int64_t count = piece_start(s, 1) - piece_start(s, 0);
    for (int64_t i = 0; i < count; i++) {
        const void *values =
            examine_row(s, &s->facts, s->pieces + i * s->row_bytes, &(ibc_row_length){0});
        if (!values)
            return ibc_refuse_row(s->points->source, s->points->first_row + i);
        count_values(s, values);
    }
    judge_sparseness(s);
    shard->lengths = (ibc_row_lengths){0}; /* these rows are yet to be taken */
    if (count == 0)
        return IBC_OK;
    shard->conversion = conversion_for(s, &s->facts);
    if (lend(s) || !is_worth_holding(s))
        return IBC_OK;
    int64_t bytes = s->points->own_rows * shard->conversion.storage.row_bytes;
    shard->resident = ibc_allocate_bulk(bytes + IBC_OVERREAD_BYTES, 1);
    if (!shard->resident)
        return IBC_ERROR_MEMORY;
    s->reads_in_place = !ibc_conversion_is_needed(&shard->conversion) &&
                        (!s->change || ibc_conversion_changes(&shard->conversion));
    if (s->reads_in_place) {
        touch_pages(shard->resident, bytes, s->points->execution.threads);
        memcpy(shard->resident, s->pieces, (size_t)(count * s->row_bytes));
    }
    return IBC_OK;
}

static void take_sparse_row(void *user, int64_t own, const ibc_packed_row *row)
{
    first_pass *s = user;
    const ibc_routines *routines = s->shard->routines;
    const ibc_sparse_row *nonzero = &row->nonzero;
    ibc_facts_add_row(&s->facts.read, routines, s->source->element, row->as_read, row->length);
    if (s->change)
        ibc_facts_add_row(&s->facts.changed, routines, IBC_FLOAT64, row->values, row->length);
    s->shard->lengths.rows[ibc_length_class(nonzero->count)]++;
    ibc_hash parts[] = {
        {(uint64_t)s->source->features, 0},
        routines->hash(nonzero->columns, (size_t)nonzero->count * sizeof *nonzero->columns),
        routines->hash(nonzero->values, (size_t)nonzero->count * sizeof *nonzero->values)};
    s->hashes[own] = routines->hash(parts, sizeof parts);
}

static ibc_status read_shard(first_pass *s)
{
    const ibc_points *points = s->points;
    IBC_TRY(ibc_shard_check_rereads(points->team, points->source));
    s->hashes = ibc_allocate_bulk(points->own_rows, sizeof *s->hashes);
    if (s->hashes && s->shard->reads_sparse)
        return ibc_visit_sparse(points->source, NULL, points->first_row, points->own_rows,
                                take_sparse_row, s);
    int64_t rows = s->piece_rows + ibc_min(s->piece_rows, points->own_rows);
    s->pieces = ibc_allocate_bulk(rows * s->row_bytes + IBC_OVERREAD_BYTES, 1);
    s->values = ibc_allocate_bulk(s->change ? points->execution.threads * s->source->features : 0,
                                  sizeof *s->values);
    if (!s->pieces || !s->values || !s->hashes)
        return IBC_ERROR_MEMORY;
    IBC_TRY(read_piece(s, 0));
    IBC_TRY(start_holding(s));
    for (int64_t piece = 0; piece_start(s, piece) < points->first_row + points->own_rows; piece++)
        IBC_TRY(take_piece(s, piece));
    return IBC_OK;
}

/* Takes the storage that all the ranks' rows need. */
static ibc_status settle_storage(first_pass *s)
{
    ibc_points *points = s->points;
    ibc_shard *shard = s->shard;
    const ibc_value_facts *values = s->change ? &s->facts.changed : &s->facts.read;
    points->radius = values->radius;
    points->least = (double)values->least;
    points->greatest = (double)values->greatest;
    ibc_conversion guess = shard->conversion;
    judge_sparseness(s);
    shard->conversion = conversion_for(s, &s->facts);
    ibc_storage *storage = &shard->conversion.storage;
    if (is_sparse(s, SPARSE_FEATURES) && shard->conversion.offset == 0 &&
        storage->type != IBC_STORED_NARROW && storage->type != IBC_STORED_WIDE)
        storage->lengths = &shard->lengths;
    if (ibc_conversion_changes(&shard->conversion)) {
        shard->form_room =
            ibc_allocate(2 * s->source->features + IBC_CHANGE_PADDING, sizeof *shard->form_room);
        if (!shard->form_room)
            return IBC_ERROR_MEMORY;
        ibc_conversion_complete(&shard->conversion, points->radius, shard->form_room);
    }
    if (s->has_misfit || !ibc_conversions_agree(&guess, &shard->conversion))
        ibc_shard_let_go(shard);
    if (shard->resident)
        return IBC_OK;
    shard->resident = (uint8_t *)lend(s);
    shard->is_lent = shard->resident;
    return is_worth_holding(s) ? ibc_shard_hold(points) : IBC_OK;
}

static ibc_status make_first_pass(ibc_points *points)
{
    ibc_source *source = ibc_unchanged_source(points->source);
    first_pass s = {points,
                    points->shard,
                    source,
                    ibc_source_change(points->source),
                    .row_bytes = source->features * (int64_t)ibc_element_bytes(source->element),
                    .piece_rows = ibc_shard_piece_rows(source),
                    .facts = {IBC_NO_VALUES, IBC_NO_VALUES},
                    .bad_row = INT64_MAX,
                    .lock = PTHREAD_MUTEX_INITIALIZER};
    points->shard->routines = ibc_execution_kernel(&points->execution)->routines;
    points->shard->reads_sparse = ibc_reduce_integer(
        points->team, points->own_rows == 0 || ibc_can_read_sparse(points->source), IBC_LEAST);
    ibc_status status = ibc_agree(points->team, read_shard(&s));
    free(s.pieces);
    free(s.values);
    if (status == IBC_OK) {
        ibc_reduce_with(points->team, &s.facts, sizeof s.facts, merge_facts);
        ibc_reduce_integers(points->team, points->shard->lengths.rows, IBC_LENGTH_CLASSES, IBC_SUM);
        s.is_dense = ibc_reduce_integer(points->team, s.is_dense, IBC_GREATEST);
        status = ibc_agree(points->team, settle_storage(&s));
    }
    if (status == IBC_OK)
        status = ibc_find_duplicates(points, s.hashes);
    free(s.hashes);
    return status;
}

static ibc_status start_points(const ibc_team *team, ibc_source *source, ibc_points *points)
{
    if (source->rows < 1 || source->features < 1 || source->features > INT32_MAX ||
        source->rows >> IBC_ROW_BITS)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: cannot measure %" PRId64 " rows of %" PRId64
                        " features; there must be "
                        "at least one of each, and fewer than 2^40 and 2^31",
                        source->name, source->rows, source->features);
    points->team = team;
    points->source = source;
    points->shard = ibc_allocate(1, sizeof *points->shard);
    points->shard_starts = ibc_shard_starts(source, team->size);
    if (!points->shard || !points->shard_starts)
        return IBC_ERROR_MEMORY;
    points->first_row = points->shard_starts[team->rank];
    points->own_rows = points->shard_starts[team->rank + 1] - points->first_row;
    return IBC_OK;
}

ibc_status ibc_points_read(const ibc_team *team, ibc_source *source, const ibc_execution *execution,
                           ibc_points **points)
{
    ibc_points *made = ibc_allocate(1, sizeof *made);
    ibc_status status = ibc_agree(team, made ? start_points(team, source, made) : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        made->execution = *execution;
        status = ibc_execution_resolve(team, &made->execution);
    }
    if (status == IBC_OK)
        status = make_first_pass(made);
    if (status != IBC_OK)
        ibc_points_free(made);
    *points = status == IBC_OK ? made : NULL;
    return status;
}

void ibc_points_free(ibc_points *points)
{
    if (!points)
        return;
    if (points->shard) {
        ibc_shard_let_go(points->shard);
        free(points->shard->form_room);
        free(points->shard->memberships);
    }
    free(points->shard);
    free(points->shard_starts);
    free(points->repeat_gaps);
    free(points->copies);
    free(points->conflicts);
    free(points);
}
