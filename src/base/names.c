#include "base/names.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { FIRST_SLOTS = 64 };

/* The slot that holds the name, or the empty one where it belongs. */
static int32_t *slot_of(const ibc_names *names, const char *name)
{
    uint64_t mask = (uint64_t)names->slot_count - 1;
    uint64_t at = XXH3_64bits(name, strlen(name)) & mask;
    while (names->slots[at] && strcmp(names->names[names->slots[at] - 1], name) != 0)
        at = (at + 1) & mask;
    return &names->slots[at];
}

static ibc_status grow(ibc_names *names)
{
    int64_t slot_count = names->slot_count ? 2 * names->slot_count : FIRST_SLOTS;
    if (slot_count / 2 > INT32_MAX)
        return IBC_FAIL(IBC_ERROR_INPUT, "there are over %d distinct names", names->count);
    char **texts = ibc_reallocate(names->names, slot_count / 2, sizeof *texts);
    if (!texts)
        return IBC_ERROR_MEMORY;
    names->names = texts;
    int32_t *slots = ibc_allocate(slot_count, sizeof *slots);
    if (!slots)
        return IBC_ERROR_MEMORY;
    free(names->slots);
    names->slots = slots;
    names->slot_count = slot_count;
    for (int32_t number = 0; number < names->count; number++)
        *slot_of(names, texts[number]) = number + 1;
    return IBC_OK;
}

int32_t ibc_names_find(const ibc_names *names, const char *name)
{
    return names->slots ? *slot_of(names, name) - 1 : -1;
}

ibc_status ibc_names_add(ibc_names *names, const char *name, int32_t *number)
{
    *number = ibc_names_find(names, name);
    if (*number >= 0)
        return IBC_OK;
    if (names->count == names->slot_count / 2)
        IBC_TRY(grow(names));
    names->names[names->count] = ibc_text_copy(name);
    if (!names->names[names->count])
        return IBC_ERROR_MEMORY;
    *number = names->count++;
    *slot_of(names, name) = names->count;
    return IBC_OK;
}

void ibc_names_free(ibc_names *names)
{
    for (int32_t number = 0; number < names->count; number++)
        free(names->names[number]);
    free(names->names);
    free(names->slots);
    *names = (ibc_names){0};
}
