#include "base/record.h"

#include "base/memory.h"
#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An entry never moves, so pointers into it stay good while other keys are set. */
typedef struct {
    ibc_value_type type;
    int axes;
    int64_t shape[IBC_RECORD_MAX_AXES];
    int64_t count;
    int64_t capacity; /* of `values`, when it is a list that is appended to */
    void *values;     /* `single` where there are no axes */
    union {
        int64_t integer;
        double real;
        char *text;
        ibc_record *record;
    } single;
    char key[];
} entry;

typedef struct {
    uint64_t hash;
    entry *entry;
} slot;

struct ibc_record {
    slot *slots;
    int64_t count;
    int64_t capacity;
    ibc_subject subject;
    bool failed;
};

size_t ibc_value_bytes(ibc_value_type type)
{
    return type == IBC_VALUE_BYTE ? 1 : type == IBC_VALUE_TEXT ? sizeof(char *) : sizeof(int64_t);
}

static uint64_t hash_key(const char *key)
{
    uint64_t hash = 0;
    for (; *key; key++)
        hash = hash * 33 + (unsigned char)*key;
    return hash;
}

static slot *find_slot(const ibc_record *record, const char *key)
{
    if (!record || !key)
        return NULL;
    uint64_t hash = hash_key(key);
    for (int64_t i = 0; i < record->count; i++)
        if (record->slots[i].hash == hash && strcmp(record->slots[i].entry->key, key) == 0)
            return &record->slots[i];
    return NULL;
}

static entry *find(const ibc_record *record, const char *key)
{
    const slot *found = find_slot(record, key);
    return found ? found->entry : NULL;
}

static entry *find_single(const ibc_record *record, const char *key, ibc_value_type type)
{
    entry *found = find(record, key);
    return found && found->type == type && found->axes == 0 ? found : NULL;
}

static void free_entry(entry *item)
{
    if (!item)
        return;
    if (item->type == IBC_VALUE_RECORD)
        ibc_record_free(item->single.record);
    for (int64_t i = 0; item->type == IBC_VALUE_TEXT && i < item->count; i++)
        free(((char **)item->values)[i]);
    if (item->axes > 0)
        free(item->values);
    free(item);
}

/* With its values zeroed. */
static entry *create_entry(const char *key, ibc_value_type type, int axes, const int64_t *shape)
{
    size_t key_bytes = strlen(key) + 1;
    bool possible = axes >= 0 && axes <= IBC_RECORD_MAX_AXES;
    entry *item = possible ? ibc_allocate(1, sizeof *item + key_bytes) : NULL;
    if (!item)
        return NULL;
    memcpy(item->key, key, key_bytes);
    item->type = type;
    item->axes = axes;
    item->count = 1;
    for (int axis = 0; axis < axes; axis++) {
        item->shape[axis] = shape[axis];
        if (shape[axis] < 0 || __builtin_mul_overflow(item->count, shape[axis], &item->count))
            possible = false;
    }
    item->capacity = item->count;
    item->values = &item->single;
    if (axes > 0)
        item->values = ibc_allocate(possible ? item->count : -1, ibc_value_bytes(type));
    if (!item->values) {
        free(item);
        return NULL;
    }
    return item;
}

static bool make_room(ibc_record *record)
{
    if (record->count < record->capacity)
        return true;
    int64_t capacity = record->capacity ? 2 * record->capacity : 24;
    slot *slots = ibc_reallocate(record->slots, capacity, sizeof *slots);
    if (!slots)
        return false;
    record->slots = slots;
    record->capacity = capacity;
    return true;
}

/* A failure inside an entry is remembered after it has gone. */
static void drop_entry(ibc_record *record, entry *item)
{
    if (item->type == IBC_VALUE_RECORD && ibc_record_status(item->single.record) != IBC_OK)
        record->failed = true;
    free_entry(item);
}

/* Takes `item`, which is NULL if it could not be made. */
static bool place(ibc_record *record, entry *item)
{
    slot *earlier = item ? find_slot(record, item->key) : NULL;
    if (earlier) {
        drop_entry(record, earlier->entry);
        earlier->entry = item;
        return true;
    }
    if (!item || !make_room(record)) {
        free_entry(item);
        record->failed = true;
        return false;
    }
    record->slots[record->count++] = (slot){hash_key(item->key), item};
    return true;
}

static char *copy_text(const char *text)
{
    size_t bytes = strlen(text) + 1;
    char *copy = ibc_allocate(1, bytes);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

static bool fill_entry(entry *item, const void *values)
{
    if (item->type != IBC_VALUE_TEXT) {
        if (item->count > 0)
            memcpy(item->values, values, (size_t)item->count * ibc_value_bytes(item->type));
        return true;
    }
    for (int64_t i = 0; i < item->count; i++) {
        const char *text = ((const char *const *)values)[i];
        char *copy = copy_text(text ? text : "");
        if (!copy)
            return false;
        ((char **)item->values)[i] = copy;
    }
    return true;
}

ibc_record *ibc_record_create(void)
{
    return ibc_allocate(1, sizeof(ibc_record));
}

void ibc_record_free(ibc_record *record)
{
    if (!record)
        return;
    for (int64_t i = 0; i < record->count; i++)
        free_entry(record->slots[i].entry);
    free(record->slots);
    free(record);
}

ibc_status ibc_record_status(const ibc_record *record)
{
    if (!record || record->failed)
        return IBC_FAIL(IBC_ERROR_MEMORY,
                        "out of memory: cannot hold a result; give the job more memory");
    for (int64_t i = 0; i < record->count; i++)
        if (record->slots[i].entry->type == IBC_VALUE_RECORD)
            IBC_TRY(ibc_record_status(record->slots[i].entry->single.record));
    return IBC_OK;
}

ibc_status ibc_record_hand_over(ibc_record *record, ibc_status status, ibc_record **out)
{
    if (status == IBC_OK)
        status = ibc_record_status(record);
    *out = status == IBC_OK ? record : NULL;
    if (status != IBC_OK)
        ibc_record_free(record);
    return status;
}

void ibc_record_set_subject(ibc_record *record, ibc_subject subject)
{
    if (record)
        record->subject = subject;
}

ibc_subject ibc_record_subject(const ibc_record *record)
{
    return record ? record->subject : IBC_SUBJECT_OTHER;
}

void ibc_record_set_array(ibc_record *record, const char *key, ibc_value_type type,
                          const void *values, int axes, const int64_t *shape)
{
    if (!record)
        return;
    entry *same = axes == 0 && type != IBC_VALUE_TEXT ? find_single(record, key, type) : NULL;
    if (same) {
        memmove(same->values, values, ibc_value_bytes(type));
        return;
    }
    entry *item = create_entry(key, type, axes, shape);
    if (item && !fill_entry(item, values)) {
        free_entry(item);
        item = NULL;
    }
    place(record, item);
}

void ibc_record_set_integer(ibc_record *record, const char *key, int64_t value)
{
    ibc_record_set_array(record, key, IBC_VALUE_INTEGER, &value, 0, NULL);
}

void ibc_record_set_real(ibc_record *record, const char *key, double value)
{
    ibc_record_set_array(record, key, IBC_VALUE_REAL, &value, 0, NULL);
}

void ibc_record_set_text(ibc_record *record, const char *key, const char *value)
{
    if (value)
        ibc_record_set_array(record, key, IBC_VALUE_TEXT, (const void *)&value, 0, NULL);
}

void ibc_record_set_integers(ibc_record *record, const char *key, const int64_t *values,
                             int64_t count)
{
    ibc_record_set_array(record, key, IBC_VALUE_INTEGER, values, 1, &count);
}

void ibc_record_set_reals(ibc_record *record, const char *key, const double *values, int64_t count)
{
    ibc_record_set_array(record, key, IBC_VALUE_REAL, values, 1, &count);
}

void ibc_record_set_texts(ibc_record *record, const char *key, const char *const *values,
                          int64_t count)
{
    ibc_record_set_array(record, key, IBC_VALUE_TEXT, (const void *)values, 1, &count);
}

static entry *list_with_room(ibc_record *record, const char *key)
{
    entry *list = find(record, key);
    if (!list || list->type != IBC_VALUE_TEXT || list->axes != 1) {
        const int64_t none = 0;
        list = create_entry(key, IBC_VALUE_TEXT, 1, &none);
        if (!place(record, list))
            return NULL;
    }
    if (list->count == list->capacity) {
        void *values = ibc_reallocate(list->values, 2 * list->count + 4, sizeof(char *));
        if (!values)
            return NULL;
        list->values = values;
        list->capacity = 2 * list->count + 4;
    }
    return list;
}

void ibc_record_append_text(ibc_record *record, const char *key, const char *format, ...)
{
    if (!record)
        return;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = ibc_allocate(length < 0 ? -1 : (int64_t)length + 1, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    entry *list = text ? list_with_room(record, key) : NULL;
    if (!list) {
        free(text);
        record->failed = true;
        return;
    }
    ((char **)list->values)[list->count++] = text;
    list->shape[0] = list->count;
}

/* Takes `child`, which is NULL if it could not be made. */
static ibc_record *place_child(ibc_record *record, const char *key, ibc_record *child)
{
    entry *item = child ? create_entry(key, IBC_VALUE_RECORD, 0, NULL) : NULL;
    if (item)
        item->single.record = child;
    else
        ibc_record_free(child);
    return place(record, item) && item ? child : NULL;
}

void ibc_record_remove_text(ibc_record *record, const char *key, int64_t index)
{
    entry *list = find(record, key);
    if (!list || list->type != IBC_VALUE_TEXT || list->axes != 1 || index >= list->count)
        return;
    char **texts = list->values;
    free(texts[index]);
    list->shape[0] = --list->count;
    memmove(texts + index, texts + index + 1, (size_t)(list->count - index) * sizeof *texts);
}

ibc_record *ibc_record_nest(ibc_record *record, const char *key)
{
    if (!record)
        return NULL;
    const entry *found = find_single(record, key, IBC_VALUE_RECORD);
    return found ? found->single.record : place_child(record, key, ibc_record_create());
}

void ibc_record_remove(ibc_record *record, const char *key)
{
    slot *found = find_slot(record, key);
    if (!found)
        return;
    drop_entry(record, found->entry);
    record->count--;
    memmove(found, found + 1, (size_t)(record->slots + record->count - found) * sizeof *found);
}

static void copy_entry(ibc_record *record, const entry *item)
{
    if (item->type == IBC_VALUE_RECORD)
        place_child(record, item->key, ibc_record_copy(item->single.record));
    else
        ibc_record_set_array(record, item->key, item->type, item->values, item->axes, item->shape);
}

void ibc_record_copy_key(ibc_record *record, const ibc_record *from, const char *key)
{
    if (!record || !from)
        return;
    const entry *item = find(from, key);
    record->failed |= from->failed;
    if (item)
        copy_entry(record, item);
}

void ibc_record_update(ibc_record *record, const ibc_record *from)
{
    if (!record || !from)
        return;
    record->failed |= from->failed;
    for (int64_t i = 0; i < from->count; i++)
        copy_entry(record, from->slots[i].entry);
}

ibc_record *ibc_record_copy(const ibc_record *from)
{
    ibc_record *record = ibc_record_create();
    ibc_record_set_subject(record, ibc_record_subject(from));
    ibc_record_update(record, from);
    return record;
}

int64_t ibc_record_key_count(const ibc_record *record)
{
    return record ? record->count : 0;
}

static ibc_record_view view_of(const entry *item)
{
    const void *values = item->type == IBC_VALUE_RECORD ? item->single.record : item->values;
    return (ibc_record_view){item->key, item->type, item->axes, item->shape, item->count, values};
}

ibc_record_view ibc_record_view_at(const ibc_record *record, int64_t index)
{
    bool present = record && index >= 0 && index < record->count;
    return present ? view_of(record->slots[index].entry) : (ibc_record_view){0};
}

ibc_record_view ibc_record_view_of(const ibc_record *record, const char *key)
{
    const entry *found = find(record, key);
    return found ? view_of(found) : (ibc_record_view){.key = key};
}
