/* Building records. Setters copy their arguments and replace a key in its place. They return
 * nothing: a failed allocation is remembered, so check ibc_record_status once, at the end.
 * All accept a NULL record, which is what a failed allocation leaves. */
#ifndef IBC_BASE_RECORD_H
#define IBC_BASE_RECORD_H

#include <ibc/record.h>
#include <stddef.h>

enum { IBC_RECORD_MAX_AXES = 5 };

ibc_record *ibc_record_create(void);

/* IBC_ERROR_MEMORY if the record is NULL, or if a setter failed on it or on a record inside it. */
ibc_status ibc_record_status(const ibc_record *record);

/* Ends the making of a record. If `status` and the record's own are both IBC_OK, `*out` takes it;
 * otherwise it is freed, `*out` is NULL and the failure is returned. */
ibc_status ibc_record_hand_over(ibc_record *record, ibc_status status, ibc_record **out);

/* What a record is about, as its maker says. It is no key, so no file holds it: the reader of a
 * results file sets it from the section. Copying and packing keep it. */
typedef enum {
    IBC_SUBJECT_OTHER, /* a build, a file, a plan, a benchmark */
    IBC_SUBJECT_TASK,
    IBC_SUBJECT_MODEL,
    IBC_SUBJECT_DISTANCE
} ibc_subject;

void ibc_record_set_subject(ibc_record *record, ibc_subject subject);
ibc_subject ibc_record_subject(const ibc_record *record);

void ibc_record_set_integer(ibc_record *record, const char *key, int64_t value);
void ibc_record_set_real(ibc_record *record, const char *key, double value);
void ibc_record_set_text(ibc_record *record, const char *key, const char *value); /* NULL: none */
void ibc_record_set_integers(ibc_record *record, const char *key, const int64_t *values,
                             int64_t count);
void ibc_record_set_reals(ibc_record *record, const char *key, const double *values, int64_t count);
void ibc_record_set_texts(ibc_record *record, const char *key, const char *const *values,
                          int64_t count);
void ibc_record_set_array(ibc_record *record, const char *key, ibc_value_type type,
                          const void *values, int axes, const int64_t *shape);

/* Adds a line to the list of texts under `key`, such as "input_notes", making the list if need be.
 */
void ibc_record_append_text(ibc_record *record, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Takes a line out of a list of texts, if it has that many. */
void ibc_record_remove_text(ibc_record *record, const char *key, int64_t index);

/* The record nested under `key`, made if need be. */
ibc_record *ibc_record_nest(ibc_record *record, const char *key);

void ibc_record_remove(ibc_record *record, const char *key);

/* Deep copies: of one key, if `from` has it; of every key; of a whole record. */
void ibc_record_copy_key(ibc_record *record, const ibc_record *from, const char *key);
void ibc_record_update(ibc_record *record, const ibc_record *from);
ibc_record *ibc_record_copy(const ibc_record *from);

/* Whether both have the same keys, in any order, with the same bits. `ignored` may be NULL, or
 * lists keys to pass over and ends with NULL. */
bool ibc_record_equal(const ibc_record *a, const ibc_record *b, const char *const *ignored);

/* All about one key, for code that treats every type alike. An absent key has only its name. */
typedef struct {
    const char *key;
    ibc_value_type type;
    int axes;
    const int64_t *shape;
    int64_t count;
    const void *values; /* for a nested record, the record itself */
} ibc_record_view;

ibc_record_view ibc_record_view_at(const ibc_record *record, int64_t index);
ibc_record_view ibc_record_view_of(const ibc_record *record, const char *key);
size_t ibc_value_bytes(ibc_value_type type);

/* A flat form for messages between ranks; not a file format. */
ibc_status ibc_record_pack(const ibc_record *record, void **packed, int64_t *packed_bytes);
ibc_status ibc_record_unpack(const void *packed, int64_t packed_bytes, ibc_record **record);

#endif
