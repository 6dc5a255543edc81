/* Checked allocation. On failure each sets the message and returns NULL, and the caller returns
 * IBC_ERROR_MEMORY. Release with free(). A count of 0 succeeds. */
#ifndef IBC_BASE_MEMORY_H
#define IBC_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

/* Zeroed. */
void *ibc_allocate(int64_t count, size_t element_bytes);

/* For bulk data: not zeroed, aligned to a cache line, on huge pages where the system has them. */
void *ibc_allocate_bulk(int64_t count, size_t element_bytes);

/* On failure `memory` is still valid. */
void *ibc_reallocate(void *memory, int64_t count, size_t element_bytes);

char *ibc_text_copy(const char *text);
char *ibc_text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
