/* The vector loops around the scanners. They are portable C, compiled once for each instruction
 * set, and the exact distances come out the same to the bit in every copy. */
#ifndef IBC_KERNEL_ROUTINES_H
#define IBC_KERNEL_ROUTINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    IBC_LEAF_ROWS = 32,
    IBC_BUCKET_LEAVES = 8,
    IBC_BUCKET_ROWS = IBC_LEAF_ROWS * IBC_BUCKET_LEAVES,
    IBC_BOX_CODES = 32,  /* leading codes of a sketch that a box bounds */
    IBC_FINE_STEP = 16,  /* fine codes come in multiples of this */
    IBC_LEVEL_STEP = 64, /* and a level's bytes in multiples of this */
    IBC_LINE_STEP = 16,  /* and that of a line in a cosine transform of this */
    IBC_COMBINED_LINES = 4,
    IBC_MAX_BYTE_LINE = 1 << 14,
    IBC_LIST_EXCESS = 8,
    IBC_RUNNING_SUMS = 8, /* of an exact distance between floating rows */
    IBC_BITS_BATCH = 16   /* a list of set bits is padded to a multiple of this */
};

/* Centred values are clamped to this many typical lengths. Rounding errors grow with a row's
 * length, so rows that carry a marker such as 1e20 would otherwise all pass every filter. */
#define IBC_CENTERED_LIMIT 0x1p13

/* Vectors of the compiler's own, which it splits to suit the processor. */
typedef float eight_floats __attribute__((vector_size(32), aligned(4), may_alias));
typedef double four_doubles __attribute__((vector_size(32), aligned(8), may_alias));

typedef struct {
    uint8_t low[IBC_BOX_CODES], high[IBC_BOX_CODES];
} ibc_box;

/* One feature of a bucket of two-valued rows: row r is bit r / 16 of lane r % 16. */
typedef struct {
    uint16_t lanes[16];
} ibc_bit_slice;

typedef struct {
    double least, greatest;
    double squares; /* summed in the order of the exact distances; NaN if any value is */
} ibc_row_summary;

typedef struct {
    uint32_t columns; /* a bit for each column of the leaf */
    uint16_t row;
    uint16_t leaf;
} ibc_hit;

/* A row of one bucket and a column of another. */
typedef struct {
    uint8_t row, column;
} ibc_candidate;

/* Bounds on a length, and on a squared one. */
typedef struct {
    float least, most;
} ibc_range;

typedef struct {
    double least, most;
} ibc_squared_range;

/* One level of a cascade, for a bucket of rows and one of columns. */
typedef struct {
    const uint8_t *row_codes, *column_codes; /* `depth` for each point */
    int depth;
    float unit; /* the length of one code */
    float level_slack,
        point_slack; /* taken off a pair's length in this level; added to its reach */
    const ibc_range *row_residuals, *column_residuals; /* what the levels so far leave out */
    size_t residual_stride;
    const float *row_reaches, *column_reaches;
    float unrelated; /* 0 for bounds; 1 for estimates that take two residuals to be orthogonal */
} ibc_level;

enum { IBC_DESCENT_ROOM = IBC_LEAF_ROWS * IBC_BUCKET_ROWS + IBC_LIST_EXCESS };

/* Pairs on their way down the levels. */
typedef struct {
    ibc_candidate *pairs; /* with room for IBC_LIST_EXCESS more */
    int count;
    float sums[IBC_DESCENT_ROOM];      /* of squares, over the levels so far */
    float bounds[IBC_DESCENT_ROOM];    /* the same with the residuals */
    int32_t squares[IBC_DESCENT_ROOM]; /* scratch */
} ibc_descent;

/* Two rows to compare, and two that are fetched into the cache meanwhile, a line at a time. */
typedef struct {
    const void *a, *b;
    const void *next_a, *next_b;
} ibc_row_pair;

static inline ibc_row_pair ibc_lone_pair(const void *a, const void *b)
{
    return (ibc_row_pair){a, b, a, b};
}

typedef enum {
    IBC_HELD_BYTES,
    IBC_HELD_FLOAT16,
    IBC_HELD_BFLOAT16,
    IBC_HELD_FLOAT32,
    IBC_HELD_FLOAT64
} ibc_held_type;

static inline int64_t ibc_held_bytes(ibc_held_type type)
{
    return type == IBC_HELD_BYTES     ? 1
           : type < IBC_HELD_FLOAT32  ? 2
           : type == IBC_HELD_FLOAT32 ? 4
                                      : 8;
}

/* What is done to a row before it is measured, step by step in float64. Any step may be absent.
 * The arrays go on for IBC_CHANGE_PADDING past the last feature. */
typedef struct {
    const double *centers, *units; /* x becomes (x - center) / unit */
    const double *mean;            /* which is then subtracted */
    bool to_direction; /* then x becomes x / largest * factor, by the row's own length */
} ibc_row_change;

enum { IBC_CHANGE_PADDING = 16 };

typedef struct {
    double largest, factor;
} ibc_row_length;

/* Rows that are held in a narrower type than their values need. A row that is changed to a
 * direction is followed by its ibc_row_length, which may be unaligned. */
typedef struct {
    ibc_held_type type;
    int64_t features;
    double offset; /* added to each value before any change */
    ibc_row_change change;
    /* NULL, or 1 / unit for each feature, if no step of the change can come near underflow. */
    const double *reciprocals;

    /* Only for bounds on changed rows. A value is about (held - center) * weight, times the row's
     * factor / largest. A row is then off by the error, and the scaled one times that ratio. */
    const float *rough_centers, *rough_weights;
    double rough_error, rough_scaled_error;
    bool rough_is_short; /* some weight is too small, so there is no upper bound */
} ibc_row_form;

/* Running sums for each of some columns, and their extremes. A sum is high + low, exactly. */
typedef struct {
    double *high, *low, *greatest, *negated_least;
} ibc_column_totals;

typedef struct {
    uint64_t low, high;
} ibc_hash;

typedef struct {
    /* Exact squared distances. Floating terms go to eight running sums in turn. */
    uint64_t (*byte_distance)(const ibc_row_pair *rows, int64_t features);
    double (*float_distance)(const ibc_row_pair *rows, int64_t features);
    double (*double_distance)(const ibc_row_pair *rows, int64_t features);
    /* Only the running sums, between one row and four others, over the whole turns. */
    void (*running_squares)(const double *row, const double *const *others, int64_t features,
                            double (*sums)[IBC_RUNNING_SUMS]);
    /* That of the form's values, to the bit as double_distance would give it. Not for float64. */
    double (*form_distance)(const ibc_row_form *form, const ibc_row_pair *rows);
    /* Bounds on that, and quicker, for they are summed in float32. For 32 features or more. */
    ibc_squared_range (*distance_range)(const ibc_row_form *form, const ibc_row_pair *rows);

    /* The values of some features, which start at `held`. That may be `out`. Without a `length`,
     * the change stops short of the direction. */
    void (*widen)(const ibc_row_form *form, const void *held, const ibc_row_length *length,
                  int64_t first, int64_t count, double *out);
    /* Changes values to their direction. False if all are 0. Any that are not finite are left. */
    bool (*normalize)(double *values, int64_t count, ibc_row_length *length);
    /* Adds a value, or its square, to each column's sum. It leaves in its place what the sum could
     * not hold, and returns whether any of that is other than 0. A sum takes fewer than 2^30 terms,
     * and `count` is a multiple of 8.
     */
    bool (*add_to_columns)(double *values, int count, bool squares, ibc_column_totals totals);

    /* XXH3, of 128 bits and of 64. */
    ibc_hash (*hash)(const void *data, size_t bytes);
    uint64_t (*short_hash)(const void *data, size_t bytes);

    void (*summarize_bytes)(const uint8_t *row, int64_t features, ibc_row_summary *summary);
    /* These two also turn -0.0 into 0.0, so that equal rows have equal bytes. */
    void (*summarize_floats)(float *row, int64_t features, ibc_row_summary *summary);
    void (*summarize_doubles)(double *row, int64_t features, ibc_row_summary *summary);
    void (*byte_moments)(const uint8_t *row, int64_t features, int64_t *sum, int64_t *squares);

    /* out = (row - center) * gain, clamped, with one rounding to float. Each returns the sum of
     * out's squares. For bytes the centre is whole. */
    double (*center_bytes)(const uint8_t *row, const double *center, double gain, int count,
                           float *out);
    double (*center_floats)(const float *row, const double *center, double gain, int count,
                            float *out);
    double (*center_doubles)(const double *row, const double *center, double gain, int count,
                             float *out);

    /* codes = 128 + values * per_unit, clamped to within `limits` of 128 and rounded. Returns the
     * sum of the squared rounding errors, in units. */
    float (*quantize)(const float *values, float per_unit, const float *limits, int count,
                      uint8_t *codes);
    /* The same for fine codes, which are centred on 0 and take 15 bits. */
    float (*quantize_fine)(const float *values, float per_unit, int count, int16_t *codes);

    /* Lists the hits' pairs, and returns how many. It may write IBC_LIST_EXCESS more. */
    int (*list_candidates)(const ibc_hit *hits, int count, int first_row, ibc_candidate *out);
    /* Squared distances between the pairs' fine codes, modulo 2^32. */
    void (*fine_distances)(const int16_t *rows, const int16_t *columns, int depth,
                           const ibc_candidate *pairs, int count, uint32_t *out);
    /* Squared distances from one box to each of a bucket's. */
    void (*box_gaps)(const ibc_box *box, const ibc_box *others, int32_t *out);

    /* A leaf is [axis][IBC_LEAF_ROWS], a box [axis][low, high], and a node's boxes
     * [axis][low, high][IBC_BUCKET_LEAVES]. Each call returns a bit for the points or boxes whose
     * squared distance is within the limit. */
    uint32_t (*leaf_distances)(const float *point, const float *leaf, int axes, float limit,
                               float *out);
    /* The same for a point that is known only to lie in a box. */
    uint32_t (*leaf_gaps)(const float *box, const float *leaf, int axes, float limit, float *out);
    uint32_t (*node_gaps)(const float *box, const float *node, int axes, float limit, float *out);
    /* Each point of the leaf has its own limit. `child` points into a node's first row. */
    uint32_t (*leaf_near_child)(const float *leaf, const float *child, int axes,
                                const float *limits);

    /* For each row of a bucket, how many of the listed features it has set. */
    void (*count_shared_bits)(const ibc_bit_slice *slices, const uint16_t *features, int count,
                              uint16_t *shared);

    /* Like quantize, with limits of 127. */
    float (*quantize_level)(const float *values, float per_unit, int count, uint8_t *codes);
    double (*sum_squares)(const float *values, int count);
    /* Inserts a value into an ascending list, whose last falls off. The list follows a 0, and has
     * room for a multiple of 8. */
    void (*insert_in_order)(float *list, int length, float value);
    /* Adds a level to the pairs' sums, and keeps those whose bound stays within reach. */
    void (*descend_level)(const ibc_level *level, ibc_descent *descent);

    /* out = the sum of one or two lines of row - center, times gain. Returns the differences'
     * squares. */
    int32_t (*add_byte_lines)(const uint8_t *row, const uint8_t *center, int lines, int count,
                              float gain, float *out);
    /* Multiplies each pixel's 1, 3 or 4 channels by a matrix, and writes a line for each. */
    void (*mix_channels)(const float *line, int pixels, int channels, bool interleaved,
                         const float *weights, float *out, int out_stride);
    /* Writes `count` sums of `pool` neighbours each. */
    void (*pool_pixels)(const float *line, int pool, int count, float *out);
    /* Replaces each line of the first half by its sum with its mirror image, and that by their
     * difference. */
    void (*fold_lines)(float *lines, int count, int width);
    /* Weighted sums of lines. The weights are [outputs / IBC_COMBINED_LINES][line][output]. */
    void (*combine_lines)(const float *weights, int outputs, const float *lines, int count,
                          int width, float *out);
    void (*transpose_lines)(const float *lines, int count, int width, float *out);
} ibc_routines;

extern const ibc_routines ibc_routines_portable, ibc_routines_avx2, ibc_routines_avx512;

#endif
