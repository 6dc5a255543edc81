/* AVX2 for sketches, at twice the exact scanner's rate. The sketch limits keep vpmaddubsw from
 * saturating, and scores are summed modulo 2^16. Wrapping can only bring a negative score nearer
 * to 0, so it adds a rare false hit and never loses a true one. Depths are multiples of 16. */
#include "kernel/kernel.h"
#include "kernel/lanes_avx2.h"

enum { STRIP_ROWS = 4, COLUMN_OFFSET = 128 };
enum { ROW_WORDS = (IBC_SKETCH_MAX_DEPTH + 16) / 2 };

/* A leaf's values as 16-bit lanes. */
typedef struct {
    lanes low, high;
} leaf_lanes;

/* The layout is [pair of features][place][2]. Packing two vectors into one mask interleaves their
 * lanes by eights, so the columns are placed to come out in order. */
static int place_of(int column)
{
    return (column & 7) | (column & 8) << 1 | (column & 16) >> 1;
}

static void pack(const uint8_t *const *columns, int depth, void *packed)
{
    enum { PAIR_OFFSET = COLUMN_OFFSET * 0x0101 };
    for (int column = 0; column < IBC_LEAF_ROWS; column++) {
        uint16_t *out = (uint16_t *)packed + place_of(column), pair = 0;
        for (int f = 0; f < depth; f += 2, out += IBC_LEAF_ROWS) {
            memcpy(&pair, columns[column] + f, sizeof pair);
            *out = pair ^ PAIR_OFFSET;
        }
    }
}

static inline lanes low_halves(lanes first, lanes second)
{
    const lanes mask = _mm256_set1_epi32(0xffff);
    lanes packed =
        _mm256_packus_epi32(_mm256_and_si256(first, mask), _mm256_and_si256(second, mask));
    return _mm256_permute4x64_epi64(packed, 0xd8);
}

/* As unsigned 16-bit numbers, floors from -2^16 to -1 keep their order. */
static inline lanes clamp_floors(lanes floors)
{
    return _mm256_max_epi32(_mm256_min_epi32(floors, _mm256_set1_epi32(-1)),
                            _mm256_set1_epi32(-65536));
}

static inline lanes load_eight(const int32_t *values, bool are_floors)
{
    return are_floors ? clamp_floors(lanes_load(values)) : lanes_load(values);
}

static inline leaf_lanes narrow_leaf(const int32_t *values, bool are_floors)
{
    return (leaf_lanes){
        low_halves(load_eight(values, are_floors), load_eight(values + 16, are_floors)),
        low_halves(load_eight(values + 8, are_floors), load_eight(values + 24, are_floors))};
}

/* Puts 16 bits in both halves of a word, which a plain load can then broadcast. */
static inline void store_doubled(int32_t *out, lanes words)
{
    lanes_store(out, _mm256_blend_epi16(words, _mm256_slli_epi32(words, 16), 0xaa));
}

static inline void double_row(const uint8_t *row, int depth, int32_t *out)
{
    for (int f = 0; f < depth; f += 16)
        store_doubled(out + f / 2, _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)(row + f))));
}

static inline lanes multiply_add(lanes sums, lanes row, lanes columns)
{
    __asm__("vpaddw %1, %0, %0" : "+x"(sums) : "x"(_mm256_maddubs_epi16(row, columns)));
    return sums;
}

static inline lanes reaches(lanes scores, lanes floors, lanes other_floors)
{
    lanes floor = _mm256_min_epu16(floors, other_floors);
    return _mm256_cmpeq_epi16(_mm256_min_epu16(scores, floor), floor);
}

static inline void accumulate(leaf_lanes *sums, int32_t (*strip)[ROW_WORDS], const lanes *columns,
                              int depth)
{
    size_t word = 0;
    do {
#pragma GCC unroll 2
        for (int half = 0; half < 2; half++, word++, columns += 2) {
            lanes low = lanes_keep(lanes_load(columns)), high = lanes_keep(lanes_load(columns + 1));
#pragma GCC unroll 4
            for (int r = 0; r < STRIP_ROWS; r++) {
                lanes row = lanes_splat(&strip[r][word]);
                sums[r].low = multiply_add(sums[r].low, row, low);
                sums[r].high = multiply_add(sums[r].high, row, high);
            }
        }
    } while (2 * word < (size_t)depth);
}

static int scan_leaves(const ibc_scan *scan, ibc_hit *restrict hits)
{
    leaf_lanes biases[IBC_BUCKET_LEAVES], floors[IBC_BUCKET_LEAVES];
    int32_t row_biases[IBC_LEAF_ROWS], row_floors[IBC_LEAF_ROWS];
    for (size_t leaf = 0; leaf < IBC_BUCKET_LEAVES; leaf++) {
        biases[leaf] = narrow_leaf(scan->column_biases + leaf * IBC_LEAF_ROWS, false);
        floors[leaf] = narrow_leaf(scan->column_floors + leaf * IBC_LEAF_ROWS, true);
    }
    for (int row = 0; row < IBC_LEAF_ROWS; row += LANES) {
        store_doubled(row_biases + row, load_eight(scan->row_biases + row, false));
        store_doubled(row_floors + row, load_eight(scan->row_floors + row, true));
    }
    size_t leaf_vectors = (size_t)scan->depth;
    int count = 0;
    for (int first = 0; first < IBC_LEAF_ROWS; first += STRIP_ROWS) {
        _Alignas(32) int32_t strip[STRIP_ROWS][ROW_WORDS];
        for (int r = 0; r < STRIP_ROWS; r++)
            double_row(scan->rows[first + r], scan->depth, strip[r]);
        for (unsigned live = scan->live_leaves; live; live &= live - 1) {
            int leaf = __builtin_ctz(live);
            leaf_lanes sums[STRIP_ROWS];
#pragma GCC unroll 4
            for (int r = 0; r < STRIP_ROWS; r++) {
                lanes bias = lanes_splat(row_biases + first + r);
                sums[r] = (leaf_lanes){_mm256_add_epi16(bias, biases[leaf].low),
                                       _mm256_add_epi16(bias, biases[leaf].high)};
            }
            accumulate(sums, strip, (const lanes *)scan->columns + leaf * leaf_vectors,
                       scan->depth);
#pragma GCC unroll 4
            for (int r = 0; r < STRIP_ROWS; r++) {
                lanes floor = lanes_splat(row_floors + first + r);
                uint32_t found = (uint32_t)_mm256_movemask_epi8(
                    _mm256_packs_epi16(reaches(sums[r].low, floor, floors[leaf].low),
                                       reaches(sums[r].high, floor, floors[leaf].high)));
                hits[count] = (ibc_hit){found, (uint16_t)(first + r), (uint16_t)leaf};
                count += found != 0;
            }
        }
    }
    return count;
}

const ibc_scanner ibc_scanner_avx2_sketches = {
    .column_offset = COLUMN_OFFSET,
    .packed_bytes = 1,
    .products_per_cycle = 54,
    .pack = pack,
    .scan = scan_leaves,
};
