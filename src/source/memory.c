#include "source/memory.h"

#include "base/convert.h"
#include "base/memory.h"
#include "base/status.h"

#include <stdlib.h>
#include <string.h>

static size_t bytes_of(const ibc_source *source, int64_t rows)
{
    return (size_t)(rows * source->features) * ibc_element_bytes(source->element);
}

static const char *address_of(const ibc_source *source, int64_t row)
{
    const ibc_memory_run *run = source->state;
    return (const char *)run->values + bytes_of(source, row - run->first_row);
}

static ibc_status read_array(ibc_source *source, int64_t first, int64_t count, void *out)
{
    if (count > 0)
        memcpy(out, address_of(source, first), bytes_of(source, count));
    return IBC_OK;
}

static const char *first_value(const ibc_source *source, int64_t row, int64_t *at, int64_t *count)
{
    const ibc_memory_run *run = source->state;
    *at = run->starts[row - run->first_row];
    *count = run->starts[row - run->first_row + 1] - *at;
    return (const char *)run->values + *at * ibc_element_bytes(source->element);
}

static ibc_status read_sparse(ibc_source *source, int64_t row, ibc_sparse_row *out)
{
    const ibc_memory_run *run = source->state;
    int64_t at, count;
    const char *values = first_value(source, row, &at, &count);
    IBC_TRY(ibc_sparse_row_reserve(out, count));
    out->count = count;
    memcpy(out->columns, run->columns + at, (size_t)count * sizeof *out->columns);
    ibc_element_to_doubles(source->element, values, count, out->values);
    return IBC_OK;
}

static ibc_status read_sparse_whole(ibc_source *source, int64_t first, int64_t count, void *out)
{
    const ibc_memory_run *run = source->state;
    for (int64_t i = 0, at, held; i < count; i++) {
        const char *values = first_value(source, first + i, &at, &held);
        ibc_element_scatter(source->element, values, run->columns + at, held,
                            memset((char *)out + bytes_of(source, i), 0, bytes_of(source, 1)));
    }
    return IBC_OK;
}

static ibc_status call_reader(ibc_source *source, int64_t first, int64_t count, void *out)
{
    const ibc_memory_run *run = source->state;
    ibc_status status =
        count > 0 ? run->reader(run->user, first - run->first_row, count, out) : IBC_OK;
    if (status != IBC_OK)
        return IBC_FAIL(status, "%s: the caller's function that reads the rows %s", source->name,
                        status == IBC_STOPPED ? "asked to stop" : "failed");
    return IBC_OK;
}

static void release_run(void *state)
{
    free(((ibc_memory_run *)state)->owned);
    free(state);
}

ibc_status ibc_source_read_from_memory(ibc_source *source, ibc_memory_run run)
{
    ibc_memory_run *state = ibc_allocate(1, sizeof *state);
    if (!state) {
        free(run.owned);
        return IBC_ERROR_MEMORY;
    }
    *state = run;
    source->state = state;
    source->read = run.reader ? call_reader : run.starts ? read_sparse_whole : read_array;
    source->read_sparse = run.starts ? read_sparse : NULL;
    source->release = release_run;
    return IBC_OK;
}

/* Memory is protected by the page, except under AddressSanitizer. */
static bool may_read_on(const char *end, int spare_bytes)
{
    enum { LEAST_PAGE_BYTES = 4096 };
    extern void __asan_init(void) __attribute__((weak)); // NOLINT: the sanitizer's own name
    return !__asan_init && ((uintptr_t)end - 1) % LEAST_PAGE_BYTES + spare_bytes < LEAST_PAGE_BYTES;
}

const void *ibc_source_lend(const ibc_source *source, int64_t first, int64_t count, int spare_bytes)
{
    if (source->read != read_array || count == 0)
        return NULL;
    return may_read_on(address_of(source, first + count), spare_bytes) ? address_of(source, first)
                                                                       : NULL;
}
