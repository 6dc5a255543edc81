#include "source/source.h"

#include <stdlib.h>

void ibc_categories_free(ibc_categories *categories)
{
    for (int32_t code = 0; categories->names && code < categories->count; code++)
        free(categories->names[code]);
    free(categories->names);
    free(categories->codes);
    *categories = (ibc_categories){0};
}

void ibc_source_close(ibc_source *source)
{
    if (!source)
        return;
    if (source->release)
        source->release(source->state);
    ibc_categories_free(&source->labels);
    ibc_categories_free(&source->groups);
    ibc_record_free(source->notes);
    free(source->shard_starts);
    free(source->name);
    free(source);
}
