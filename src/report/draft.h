/* Text being composed. Writers return nothing: a failed allocation is remembered in `failed`. */
#ifndef IBC_REPORT_DRAFT_H
#define IBC_REPORT_DRAFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as {0}. */
typedef struct {
    char *text;
    size_t length;
    size_t capacity;
    bool failed;
} ibc_draft;

void ibc_draft_free(ibc_draft *draft);
void ibc_draft_clear(ibc_draft *draft);

/* What has been written; never NULL, and valid until the next write. */
const char *ibc_draft_text(const ibc_draft *draft);

/* For the program's own words. Users' text goes through escape.h. */
void ibc_draft_bytes(ibc_draft *draft, const char *bytes, size_t count);
void ibc_draft_put(ibc_draft *draft, const char *text);
void ibc_draft_repeat(ibc_draft *draft, char byte, int64_t count);
void ibc_draft_format(ibc_draft *draft, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void ibc_draft_integer(ibc_draft *draft, int64_t value);

/* With the fewest of 15, 16 or 17 digits that read back as the same double. */
void ibc_draft_exact(ibc_draft *draft, double value);

/* For people: whole numbers in full, and others to six significant digits. */
void ibc_draft_rounded(ibc_draft *draft, double value);

#endif
