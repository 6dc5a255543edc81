/* The record's tables of numbers. */
#include "measure/record/sections.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

static void write_gride(ibc_record *record, const ibc_scales *scales, int k)
{
    int reached = 0;
    while (reached < scales->count && scales->neighbors[reached] <= k)
        reached++;
    ibc_record *table = ibc_record_nest(record, "gride");
    ibc_record_set_integers(table, "neighbors", scales->neighbors, reached);
    ibc_record_set_reals(table, "distance", scales->distances, reached);
    ibc_record_set_reals(table, "dimension", scales->dimensions, reached);
}

ibc_status ibc_write_dimension_tables(ibc_record *record, const ibc_measurement *m, int k_index)
{
    const ibc_dimension *dimension = &m->dimensions[k_index];
    const ibc_categories *labels = &m->data.source->labels;
    int k = m->settings.dimension.ks[k_index];
    int64_t *ks = ibc_allocate(k - 1, sizeof *ks);
    if (!ks)
        return IBC_ERROR_MEMORY;
    for (int i = 0; i < k - 1; i++)
        ks[i] = i + 2;
    ibc_record *table = ibc_record_nest(record, "dimension_by_k");
    ibc_record_set_integers(table, "k", ks, k - 1);
    ibc_record_set_reals(table, "dimension", dimension->by_k, k - 1);
    free(ks);
    if (dimension->by_class) {
        table = ibc_record_nest(record, "dimension_by_class");
        ibc_record_set_texts(table, "class", (const char *const *)labels->names, labels->count);
        ibc_record_set_integers(table, "points", dimension->class_points, labels->count);
        ibc_record_set_reals(table, "dimension", dimension->by_class, labels->count);
    }
    write_gride(record, &m->evidence.scales, k);
    return IBC_OK;
}

ibc_status ibc_write_replicates(ibc_record *record, const ibc_measurement *m, int k_index)
{
    static const struct {
        const char *key;
        size_t offset;
    } LISTS[] = {
        {"replicate_radius", offsetof(ibc_replicate, radius)},
        {"replicate_margin", offsetof(ibc_replicate, margin)},
        {"replicate_robust_margin", offsetof(ibc_replicate, robust_margin)},
        {"replicate_dimension", offsetof(ibc_replicate, dimension)},
        {"replicate_group_dimension", offsetof(ibc_replicate, group_dimension)},
        {"replicate_bound", offsetof(ibc_replicate, bound)},
        {"replicate_wasserstein", offsetof(ibc_replicate, wasserstein)},
    };
    int64_t count = m->settings.rows.replicates;
    const ibc_replicate *replicates = m->replicates + k_index * count;
    double *values = ibc_allocate(count, sizeof *values);
    if (!values)
        return IBC_ERROR_MEMORY;
    ibc_record_set_integer(record, "replicates", count);
    for (int list = 0; list < IBC_COUNT_OF(LISTS); list++) {
        for (int64_t i = 0; i < count; i++)
            values[i] = *(const double *)((const char *)&replicates[i] + LISTS[list].offset);
        if (!isnan(values[0]))
            ibc_record_set_reals(record, LISTS[list].key, values, count);
    }
    free(values);
    return IBC_OK;
}

void ibc_write_groups(ibc_record *record, const ibc_measurement *m, int k_index)
{
    const ibc_categories *groups = &m->data.source->groups;
    const ibc_group_dimensions *dimensions = &m->groups.at_k[k_index];
    if (!isnan(dimensions->low)) {
        ibc_record_set_real(record, "group_dimension_low", dimensions->low);
        ibc_record_set_real(record, "group_dimension_high", dimensions->high);
    }
    ibc_record *table = ibc_record_nest(record, "group_table");
    ibc_record_set_texts(table, "group", (const char *const *)groups->names, groups->count);
    ibc_record_set_integers(table, "classes", m->groups.classes, groups->count);
    ibc_record_set_integers(table, "rows", m->groups.rows, groups->count);
    ibc_record_set_reals(table, "dimension", dimensions->each, groups->count);
}

void ibc_write_audit(ibc_record *record, const ibc_audit *audit, int64_t classes)
{
    if (audit->shares) {
        ibc_record *table = ibc_record_nest(record, "other_class_distance");
        ibc_record_set_reals(table, "quantile", audit->shares, IBC_AUDIT_QUANTILES);
        ibc_record_set_reals(table, "distance", audit->distances, IBC_AUDIT_QUANTILES);
    }
    if (audit->class_margins)
        ibc_record_set_array(ibc_record_nest(record, "audit"), "class_margins", IBC_VALUE_REAL,
                             audit->class_margins, 2, (int64_t[]){classes, classes});
}

void ibc_write_timing(ibc_record *record, const ibc_timing *timing)
{
    ibc_record *table = ibc_record_nest(record, "timing");
    ibc_record_set_texts(table, "phase", timing->phases, timing->count);
    ibc_record_set_reals(table, "seconds", timing->seconds, timing->count);
    ibc_record_set_reals(table, "imbalance", timing->imbalances, timing->count);
}
