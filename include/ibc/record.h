/* A result: named values in a fixed order. Later releases add keys and never change one. */
#ifndef IBC_RECORD_H
#define IBC_RECORD_H

#include <ibc/status.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct ibc_record ibc_record;

typedef enum {
    IBC_VALUE_ABSENT = 0,
    IBC_VALUE_INTEGER = 1, /* int64_t */
    IBC_VALUE_REAL = 2,    /* double */
    IBC_VALUE_TEXT = 3,    /* char *, in UTF-8 */
    IBC_VALUE_BYTE = 4,    /* uint8_t, for pictures */
    IBC_VALUE_RECORD = 5   /* a nested record; a table is a record of equally long arrays */
} ibc_value_type;

/* Takes each result as it is made, and borrows it for the call. A failure ends the producer. */
typedef ibc_status (*ibc_record_sink)(void *user, const ibc_record *record);

/* All are Local. A NULL record reads as an empty one. Pointers live as long as the record. */
IBC_API void ibc_record_free(ibc_record *record);
IBC_API int64_t ibc_record_key_count(const ibc_record *record);
IBC_API const char *ibc_record_key(const ibc_record *record, int64_t index);
IBC_API ibc_value_type ibc_record_type(const ibc_record *record, const char *key);

/* Single values; `fallback` or NULL where there is none. An integer can be read as a real. */
IBC_API int64_t ibc_record_integer(const ibc_record *record, const char *key, int64_t fallback);
IBC_API double ibc_record_real(const ibc_record *record, const char *key, double fallback);
IBC_API const char *ibc_record_text(const ibc_record *record, const char *key);
IBC_API const ibc_record *ibc_record_child(const ibc_record *record, const char *key);

/* The number of axes, 0 for a single value, and through `shape` (may be NULL) their lengths. */
IBC_API int ibc_record_shape(const ibc_record *record, const char *key, const int64_t **shape);

/* All the elements, last axis fastest. NULL and a count of 0 where the key has another type. */
IBC_API const int64_t *ibc_record_integers(const ibc_record *record, const char *key,
                                           int64_t *count);
IBC_API const double *ibc_record_reals(const ibc_record *record, const char *key, int64_t *count);
IBC_API const char *const *ibc_record_texts(const ibc_record *record, const char *key,
                                            int64_t *count);
IBC_API const uint8_t *ibc_record_bytes(const ibc_record *record, const char *key, int64_t *count);

#endif
