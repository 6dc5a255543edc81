#include "search/ring/block_cache.h"

#include "base/memory.h"
#include "base/status.h"

#include <stdlib.h>

static int64_t block_start(const ibc_hunt *hunt, int64_t index)
{
    return ibc_layout_block_start(&hunt->layout, hunt->points->shard_starts, hunt->team->rank,
                                  index);
}

static int64_t encoding_count(const ibc_layout *layout)
{
    return layout->keeps_encodings ? layout->blocks : layout->value_slots;
}

ibc_status ibc_store_start(ibc_store *store, ibc_hunt *hunt)
{
    const ibc_layout *layout = &hunt->layout;
    ibc_shard *shard = hunt->points->shard;
    int64_t row_bytes = hunt->plan.storage.row_bytes;
    store->hunt = hunt;
    store->slots = ibc_allocate(layout->value_slots, sizeof *store->slots);
    store->encodings = ibc_allocate(encoding_count(layout), sizeof *store->encodings);
    if (!store->slots || !store->encodings)
        return IBC_ERROR_MEMORY;
    for (int64_t i = 0; i < layout->value_slots; i++) {
        int64_t offset = (block_start(hunt, i) - hunt->points->first_row) * row_bytes;
        store->slots[i].block = shard->resident ? i : -1;
        store->slots[i].values =
            shard->resident
                ? shard->resident + offset
                : ibc_allocate_bulk(layout->block_rows * row_bytes + IBC_OVERREAD_BYTES, 1);
        if (!store->slots[i].values)
            return IBC_ERROR_MEMORY;
    }
    for (int64_t i = 0; i < encoding_count(layout); i++) {
        store->encodings[i].index = -1;
        IBC_TRY(ibc_block_allocate(&store->encodings[i].block, &hunt->plan, &hunt->goal,
                                   layout->block_rows, false));
    }
    return IBC_OK;
}

static ibc_status fill(const ibc_hunt *hunt, const ibc_value_slot *slot)
{
    int64_t first = block_start(hunt, slot->block);
    return ibc_shard_load(hunt->points, first, block_start(hunt, slot->block + 1) - first,
                          slot->values);
}

static void *read_in_background(void *argument)
{
    ibc_store *store = argument;
    store->read_succeeded = fill(store->hunt, store->reading) == IBC_OK;
    return NULL;
}

/* A read that failed is made again in the foreground, which then has its message. */
static void finish_reading(ibc_store *store)
{
    if (!store->reading)
        return;
    pthread_join(store->reader, NULL);
    if (!store->read_succeeded)
        store->reading->block = -1;
    store->reading = NULL;
}

void ibc_store_release(ibc_store *store)
{
    if (!store->hunt)
        return;
    finish_reading(store);
    const ibc_layout *layout = &store->hunt->layout;
    bool owns_values = store->slots && !store->hunt->points->shard->resident;
    for (int64_t i = 0; owns_values && i < layout->value_slots; i++)
        free(store->slots[i].values);
    for (int64_t i = 0; store->encodings && i < encoding_count(layout); i++)
        ibc_block_release(&store->encodings[i].block);
    free(store->slots);
    free(store->encodings);
    *store = (ibc_store){0};
}

void ibc_store_pin(ibc_store *store, int64_t panel_first, int64_t panel_end, int64_t guest)
{
    store->panel_first = panel_first;
    store->panel_end = panel_end;
    store->guest = guest;
}

static ibc_value_slot *find_slot(const ibc_store *store, int64_t index)
{
    for (int64_t i = 0; i < store->hunt->layout.value_slots; i++)
        if (store->slots[i].block == index)
            return &store->slots[i];
    return NULL;
}

/* An empty slot, or where there is none, one whose block is not pinned. */
static ibc_value_slot *take_slot(ibc_store *store, int64_t index)
{
    ibc_value_slot *slot = find_slot(store, -1);
    for (int64_t i = 0; !slot && i < store->hunt->layout.value_slots; i++) {
        int64_t held = store->slots[i].block;
        if (held != store->guest && (held < store->panel_first || held >= store->panel_end))
            slot = &store->slots[i];
    }
    if (slot)
        slot->block = index;
    return slot;
}

void ibc_store_read_ahead(ibc_store *store, int64_t index)
{
    if (find_slot(store, index))
        return;
    finish_reading(store);
    store->reading = take_slot(store, index);
    if (store->reading && pthread_create(&store->reader, NULL, read_in_background, store) != 0) {
        store->reading->block = -1;
        store->reading = NULL;
    }
}

ibc_status ibc_store_get(ibc_store *store, int64_t index, ibc_block **block)
{
    ibc_hunt *hunt = store->hunt;
    ibc_value_slot *slot = find_slot(store, index);
    if (!slot || slot == store->reading) {
        finish_reading(store);
        slot = find_slot(store, index);
    }
    if (!slot) {
        slot = take_slot(store, index);
        IBC_TRY(fill(hunt, slot));
    }
    ibc_block_maker *encoding =
        &store->encodings[hunt->layout.keeps_encodings ? index : slot - store->slots];
    int64_t first = block_start(hunt, index);
    *block = &encoding->block;
    (*block)->values = slot->values;
    (*block)->lists =
        hunt->lists + (first - hunt->points->first_row) * ibc_goal_list_length(&hunt->goal);
    if (encoding->index == index)
        return IBC_OK;
    encoding->index = index;
    return ibc_block_prepare(*block, &hunt->plan, &hunt->goal, first,
                             block_start(hunt, index + 1) - first, hunt->joiner.threads);
}
