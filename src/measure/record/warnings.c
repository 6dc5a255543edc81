/* What a user should know before trusting a measurement. */
#include "measure/record/sections.h"

#include "base/warning.h"

#include <inttypes.h>
#include <math.h>

/* A column of identifiers, or of whole numbers to predict, passes for labels in every other way. */
static void warn_of_many_classes(ibc_record *record, const ibc_source *source)
{
    enum { LEAST_ROWS = 50 };
    if (source->rows >= LEAST_ROWS && source->labels.count > source->rows / 2)
        ibc_warn(record, "many-classes",
                 "the labels make %d classes of %" PRId64 " rows, so they may be identifiers "
                 "or values to predict; check --labels, or use --kind general",
                 source->labels.count, source->rows);
}

static void warn_of_conflicts(ibc_record *record, const ibc_source *source,
                              const ibc_point_summary *summary)
{
    int64_t count = summary->conflicting_points;
    if (count == 0)
        return;
    const ibc_listed_pair *first = summary->conflicts.pairs;
    ibc_warn(record, "conflicts",
             "%" PRId64 " %s conflicting labels: rows %" PRId64 " and %" PRId64
             " are equal, but labelled '%s' and '%s'; the margin leaves out such "
             "pairs, and no model can get both rows right",
             count, count == 1 ? "point has" : "points have",
             ibc_row_number(source, first->rows[0]), ibc_row_number(source, first->rows[1]),
             source->labels.names[first->labels[0]], source->labels.names[first->labels[1]]);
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
    warn_of_many_classes(record, source);
    warn_of_conflicts(record, source, &m->summary);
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
    if (round(dimension) > (double)source->features)
        ibc_warn(record, "dimension-above-features",
                 "the dimension is estimated at %.3g, above the number of features "
                 "(%" PRId64 "): there are few points, or many distances tie, as on "
                 "a grid; try a larger -k, or give --dimension",
                 dimension, source->features);
}
