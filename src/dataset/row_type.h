/* How rows are held for the search, and the exact distance between two of them. */
#ifndef IBC_DATASET_ROW_TYPE_H
#define IBC_DATASET_ROW_TYPE_H

#include "kernel/kernel.h"

typedef enum {
    IBC_STORED_BYTES,
    IBC_STORED_FLOATS,
    IBC_STORED_DOUBLES,
    IBC_STORED_NARROW, /* float64 values, held in a narrower form */
    IBC_STORED_WIDE    /* uint64_t: integers whose squared distances a double cannot hold */
} ibc_stored_type;

/* How many rows have 0 values other than zero, 1, 2 or 3, 4 to 7, and so on. */
enum { IBC_LENGTH_CLASSES = 32 };
typedef struct {
    int64_t rows[IBC_LENGTH_CLASSES];
} ibc_row_lengths;

static inline int ibc_length_class(int64_t values)
{
    return values ? 64 - __builtin_clzll((uint64_t)values) : 0;
}

/* The most values other than zero that any `count` of those rows can have together. */
int64_t ibc_most_nonzeros(const ibc_row_lengths *lengths, int64_t count);

typedef struct {
    ibc_stored_type type;
    int64_t features;
    int64_t row_bytes;
    int two_value_gap; /* for bytes that take just two values, their difference; otherwise 0 */
    const ibc_row_lengths *lengths; /* NULL unless the rows are sparse */
    ibc_row_form form;              /* for all but wide integers */
} ibc_storage;

enum { IBC_ROW_BITS = 40 };

/* A squared distance and a row, ordered by (squared, tie). Above the row, `tie` holds the next 24
 * bits of a distance between wide integers. */
typedef struct {
    double squared;
    uint64_t tie;
} ibc_list_entry;

static inline bool ibc_entry_precedes(ibc_list_entry a, ibc_list_entry b)
{
    return a.squared == b.squared ? a.tie < b.tie : a.squared < b.squared;
}

static inline int64_t ibc_entry_row(ibc_list_entry entry)
{
    return (int64_t)(entry.tie & (((uint64_t)1 << IBC_ROW_BITS) - 1));
}

/* The entry's row is 0. */
ibc_list_entry ibc_stored_distance(const ibc_storage *storage, const ibc_routines *routines,
                                   const ibc_row_pair *rows);

/* Whether the routines' distance_range serves, and is quicker than the distance itself. */
static inline bool ibc_storage_has_range(const ibc_storage *storage)
{
    enum { LEAST_FEATURES = 64 };
    return (storage->type == IBC_STORED_FLOATS || storage->type == IBC_STORED_NARROW) &&
           storage->features >= LEAST_FEATURES;
}

/* Centres features first to first + count, as the routines' center_ calls do. */
double ibc_stored_center(const ibc_storage *storage, const ibc_routines *routines, const void *row,
                         const double *center, double gain, int64_t first, int count, float *out);

/* Writes the values of those features, which wide integers may not fit. */
void ibc_stored_values(const ibc_storage *storage, const ibc_routines *routines, const void *row,
                       int64_t first, int64_t count, double *out);

/* One value of a row of bytes, floats or doubles. */
double ibc_stored_value(const ibc_storage *storage, const void *row, int64_t feature);

#endif
