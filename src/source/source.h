/* A data set as rows that can be read by number: a file, a caller's memory, or a view of another
 * source. Features are read on demand. Labels and groups are held, for this rank's own rows. */
#ifndef IBC_SOURCE_SOURCE_H
#define IBC_SOURCE_SOURCE_H

#include "base/element.h"
#include "base/numbers.h"
#include "base/record.h"
#include "base/sparse_row.h"

#include <string.h>

enum { IBC_ROW_MAX_AXES = 8, IBC_DISTANCE_NAME_BYTES = 16 };

/* Each row's category, as a code. Every code from 0 to count - 1 is in use. */
typedef struct {
    int32_t *codes; /* one a row from first_row on; NULL where the data have none */
    int32_t count;
    char **names; /* one a code: the user's own word or number */
    int64_t first_row;
} ibc_categories;

static inline int32_t ibc_category_of(const ibc_categories *categories, int64_t row)
{
    return categories->codes[row - categories->first_row];
}

/* From `row` on, rows are numbered from `number` in the user's file. */
typedef struct {
    int64_t row;
    int64_t number;
} ibc_row_jump;

/* Where the features lie among the columns of sparse input. All zeros for any other input. */
typedef struct {
    int64_t width; /* the columns there were, before those that are zero throughout were left out */
    int32_t *kept; /* each feature's column, ascending; NULL if none was left out */
    bool indexed;  /* the file states no width, but numbers its columns, as LIBSVM does */
    int first_index; /* the number that it gives to column 0 */
} ibc_column_map;

typedef struct ibc_source ibc_source;

/* The source whose rows a view selects. A rank may know only those of its own shard of the view. */
typedef struct {
    ibc_source *source; /* borrowed; NULL unless this is such a view */
    int64_t *rows;      /* ascending, for the view's rows from `first` on; NULL for all, in order */
    int64_t first;
} ibc_parent;

struct ibc_source {
    char *name; /* the user's name for the data, for messages */
    int64_t rows;
    int64_t features;
    ibc_element element;
    double scale;                           /* distances are multiplied by this */
    char distance[IBC_DISTANCE_NAME_BYTES]; /* as the file names it, such as "angular"; or empty */
    int row_axes; /* a row's shape before flattening, such as 28 x 28; 0 if not known */
    int64_t row_shape[IBC_ROW_MAX_AXES];
    int64_t first_row;   /* row 0's number in the user's file; see ibc_row_number */
    ibc_row_jump *jumps; /* ascending: one after each run of rows that were left out */
    int64_t jump_count;
    ibc_parent parent;
    int64_t chunk_rows; /* to read a row, this many are unpacked; 0 if rows are read singly */
    bool mixed_units;   /* its numeric features each have a unit of their own, as a table's do */
    /* NULL, or for each feature 0 if it is a number, and otherwise the categorical column, from 1,
     * to which its 0 or 1 belongs. */
    int32_t *category_columns;
    ibc_column_map columns;
    ibc_categories labels;
    ibc_categories groups;
    /* Equal rows are one point, except that the first kept_copies of them may each stay a point,
     * and that rows with different labels may be kept apart. */
    int64_t kept_copies;
    bool splits_by_label;
    /* NULL if every rank can read every row. Otherwise ranks + 1 entries: rank r can read only
     * the rows from shard_starts[r] up to shard_starts[r + 1]. */
    int64_t *shard_starts;
    char *temporary_path; /* of a file that goes when the source is closed; or NULL */
    ibc_record *notes;    /* may be NULL; its keys, "warnings" among them, join the result */

    /* Local. Writes count x features elements. Called from any thread, but by one at a time. */
    ibc_status (*read)(ibc_source *source, int64_t first, int64_t count, void *out);
    /* Local; NULL unless the rows are kept sparse. Gives a row's values, in any order. Those of one
     * column add up, in the element's type. Integers must be so small that float64 sums a row's
     * squares exactly. */
    ibc_status (*read_sparse)(ibc_source *source, int64_t row, ibc_sparse_row *out);
    /* Local; may be NULL. The name of a row that this rank can read. The caller frees it. */
    ibc_status (*read_name)(ibc_source *source, int64_t row, char **name);
    void (*release)(void *state); /* may be NULL */
    void *state;
};

/* A row's number in the user's file, whatever was dropped or sampled. Messages and results give no
 * other. This rank must be able to read the row; dataset/trace.h serves for any. */
int64_t ibc_row_number(const ibc_source *source, int64_t row);

/* The source that is no selection of another: this one, or the last of its parents. */
ibc_source *ibc_root_source(ibc_source *source);

/* Gives `row` this number, and the rows after it the next ones. Call it for ascending rows. */
ibc_status ibc_set_row_number(ibc_source *source, int64_t row, int64_t number);

/* The first of the rows that a rank reads: by the source's own shards, or else by equal ones. */
static inline int64_t ibc_shard_start(const ibc_source *source, int rank, int ranks)
{
    return source->shard_starts ? source->shard_starts[rank]
                                : ibc_part_start(source->rows, rank, ranks);
}

/* Makes it a table, with these names for its features, or none. If it `has_categories`, any
 * name COLUMN=VALUE is a category's. A table has mixed units, unless 64 or more features are
 * numeric and their names differ only in digits, as pixels' do. */
ibc_status ibc_source_set_table(ibc_source *source, const char *const *names, bool has_categories);

/* Whether a feature is named as "column 3" is, for want of a name of its own. */
static inline bool ibc_name_is_position(const char *name)
{
    return strncmp(name, "column ", strlen("column ")) == 0;
}

bool ibc_names_differ_only_in_digits(const char *a, const char *b);

void ibc_categories_free(ibc_categories *categories);

/* Frees an allocated source and all that it points to. Accepts NULL. */
void ibc_source_close(ibc_source *source);

#endif
