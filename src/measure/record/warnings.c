/* What a user should know before trusting a measurement. */
#include "measure/record/sections.h"

#include "base/text.h"
#include "base/warning.h"

#include <inttypes.h>
#include <math.h>

/* Whether the names are numbers that do not just count the classes, from 0 or from 1. */
static bool look_like_values(const ibc_source *source)
{
    enum { LEAST_CLASSES = 30, MANY_CLASSES = 100, FEW_ROWS_A_CLASS = 15 };
    const ibc_categories *labels = &source->labels;
    bool counts = labels->count < MANY_CLASSES || source->rows / labels->count >= FEW_ROWS_A_CLASS;
    for (int32_t code = 0; code < labels->count; code++) {
        double value = 0;
        if (!ibc_parse_real(labels->names[code], &value))
            return false;
        counts = counts && value == floor(value) && value >= 0 && value <= labels->count;
    }
    return labels->count >= LEAST_CLASSES && !counts;
}

/* A column of identifiers, or of numbers to predict, passes for labels in every other way. */
static void warn_of_many_classes(ibc_record *record, const ibc_kind *kind, const ibc_source *source)
{
    enum { LEAST_ROWS = 50 };
    if (source->rows >= LEAST_ROWS && source->labels.count > source->rows / 2)
        ibc_warn(record, "many-classes",
                 "the labels make %d classes of %" PRId64 " rows, so they may be identifiers "
                 "or values to predict; check --labels, or use --kind general",
                 source->labels.count, source->rows);
    else if (ibc_kind_classifies(kind) && look_like_values(source))
        ibc_warn(record, "numeric-labels",
                 "the labels are %d different numbers, and each was taken as a class; if they are "
                 "values to predict, use --kind general",
                 source->labels.count);
}

/* A few that leave the dimension as it is are counted and listed, but not warned of. */
static void warn_of_near_duplicates(ibc_record *record, const ibc_near_duplicates *near,
                                    double dimension)
{
    static const double NOTABLE_RATIO = 1.02;
    if (near->count > 0 && isfinite(near->dimension_without) &&
        near->dimension_without > NOTABLE_RATIO * dimension && dimension > 0)
        ibc_warn(record, "near-duplicates",
                 "near-duplicates lower the dimension: %" PRId64
                 " %s an earlier row, and without %s it is about %.3g, not %.3g; --per-row marks "
                 "them, and --drop-rows leaves rows out",
                 near->count, near->count == 1 ? "row nearly repeats" : "rows nearly repeat",
                 near->count == 1 ? "it" : "them", near->dimension_without, dimension);
}

static void warn_of_conflicts(ibc_record *record, const ibc_measurement *m)
{
    const ibc_source *source = m->opened.source;
    char *const *names = m->data.source->labels.names;
    int64_t count = m->summary.conflicting_points;
    if (count == 0)
        return;
    const ibc_listed_pair *first = m->summary.conflicts.pairs;
    ibc_warn(record, "conflicts",
             "%" PRId64 " %s conflicting labels: rows %" PRId64 " and %" PRId64
             " are equal, but labelled '%s' and '%s'; the margin leaves out such "
             "pairs, and no model can get both rows right",
             count, count == 1 ? "point has" : "points have",
             ibc_row_number(source, first->rows[0]), ibc_row_number(source, first->rows[1]),
             names[first->labels[0]], names[first->labels[1]]);
}

static void warn_of_dominant_column(ibc_record *record, const ibc_source *source,
                                    ibc_dominant_column dominant)
{
    /* Standardizing an identifier would only hide it. */
    if (dominant.share == 0 || ibc_warnings_have(source->notes, "identifier-column"))
        return;
    int64_t name_count = 0;
    const char *const *names = ibc_record_texts(source->notes, "feature_names", &name_count);
    bool named = name_count == source->features;
    ibc_warn(record, "dominant-feature",
             "feature %" PRId64 " of %" PRId64 "%s%s%s has %.1f%% of the variance, "
             "so it dominates the distances; if the columns are in different units, "
             "use --standardize",
             dominant.column + 1, source->features, named ? " ('" : "",
             named ? names[dominant.column] : "", named ? "')" : "", 100 * dominant.share);
}

void ibc_write_warnings(ibc_record *record, const ibc_measurement *m, int k_index)
{
    const ibc_source *source = m->data.source;
    warn_of_many_classes(record, m->settings.kind, m->opened.source);
    warn_of_conflicts(record, m);
    warn_of_dominant_column(record, source, m->evidence.dominant);
    if (m->settings.evidence.audit && !m->evidence.audit.class_margins)
        ibc_warn(record, "too-many-classes",
                 "the audit gives the margin of every two classes only for up to %d "
                 "classes, and there are %d",
                 IBC_CLASS_MARGINS_MAX_CLASSES, source->labels.count);
    if (m->settings.kind->grouped && m->groups.shared_class >= 0)
        ibc_warn(record, "class-in-several-groups",
                 "class '%s' occurs in several groups, and the margin treats it as "
                 "one class; if each group numbers its own classes, give them labels "
                 "that differ between groups",
                 source->labels.names[m->groups.shared_class]);
    double dimension = m->dimensions[k_index].value;
    warn_of_near_duplicates(record, &m->near_duplicates[k_index], dimension);
    if (round(dimension) > (double)source->features)
        ibc_warn(record, "dimension-above-features",
                 "the dimension is estimated at %.3g, above the number of features "
                 "(%" PRId64 "): there are few points, or many distances tie, as on "
                 "a grid; try a larger -k, or give --dimension",
                 dimension, source->features);
}
