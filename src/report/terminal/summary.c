/* One task or one distance, in words that need no knowledge of the method. */
#include "report/terminal/terminal.h"

#include <math.h>
#include <string.h>

enum { TEXT_COLUMN = 14 };

/* Part of a line: `text`, if the task has the key `needs`. */
typedef struct {
    const char *needs;
    const char *text;
} clause;

static void put_clauses(ibc_buffer *words, const ibc_record *task, const clause *clauses)
{
    for (; clauses->needs; clauses++) {
        ibc_field value = ibc_field_of(task, clauses->needs);
        if (value.count == 0 || (ibc_field_is_number(value) && isnan(ibc_field_real(value))))
            continue;
        const char *text = clauses->text;
        ibc_layout_phrase(words, task, words->length > 0 ? text : text + strspn(text, ",; "));
    }
}

static void end_line(ibc_buffer *out, const char *label, ibc_buffer *words)
{
    if (words->length > 0 || words->failed)
        ibc_layout_paragraph(out, label, TEXT_COLUMN, words);
    ibc_buffer_free(words);
}

static void put_line(ibc_buffer *out, const char *label, const ibc_record *task,
                     const clause *clauses)
{
    ibc_buffer words = {0};
    put_clauses(&words, task, clauses);
    end_line(out, label, &words);
}

static void put_title(ibc_buffer *out, const ibc_record *task)
{
    static const clause clauses[] = {{"kind", "{kind}"},
                                     {"combine", " of {combine}"},
                                     {"rows", ", {rows} rows"},
                                     {"features", ", {features} features"},
                                     {"classes", ", {classes} classes"},
                                     {"groups", " in {groups} groups"},
                                     {"ways", ", {ways}-way"},
                                     {"shots", " {shots}-shot"},
                                     {"outputs", ", outputs of dimension {outputs}"},
                                     {0}};
    ibc_buffer words = {0};
    const char *name = ibc_record_text(task, "task");
    const char *kind = ibc_record_text(task, "kind");
    if (name && (!kind || strcmp(name, kind) != 0))
        ibc_layout_phrase(&words, task, kind ? "{task}: " : "{task}");
    put_clauses(&words, task, clauses);
    ibc_layout_paragraph(out, "", 0, &words);
    ibc_layout_gap(out);
}

static void put_span(ibc_buffer *words, const ibc_record *task, const char *low, const char *high)
{
    ibc_layout_bits(words, ibc_record_real(task, low, NAN));
    ibc_buffer_put(words, " to ");
    ibc_layout_bits(words, ibc_record_real(task, high, NAN));
    ibc_buffer_put(words, " bits");
}

static void put_difficulty(ibc_buffer *out, const ibc_record *task)
{
    static const clause target[] = {{"error", " to reach an error of {error}"},
                                    {"train_error", ", with a training error of {train_error}"},
                                    {"convention", " (convention {convention})"},
                                    {0}};
    ibc_buffer words = {0};
    double log10_bits = ibc_record_real(task, "log10_bits", NAN);
    if (ibc_has_key(task, "log10_bits_lower")) {
        put_span(&words, task, "log10_bits_lower", "log10_bits_upper");
    } else if (!isnan(log10_bits)) {
        ibc_layout_bits(&words, log10_bits);
        ibc_buffer_put(&words, " bits");
        if (isfinite(log10_bits))
            ibc_buffer_format(&words, " (10^%.3f)", log10_bits);
    } else {
        if (!ibc_has_key(task, "failure") && !ibc_has_key(task, "classes"))
            ibc_buffer_put(&words, "not computed: there are no labels (see --labels and --kind)");
        end_line(out, "  Difficulty", &words);
        return;
    }
    put_clauses(&words, task, target);
    end_line(out, "  Difficulty", &words);
    if (isfinite(log10_bits)) {
        ibc_buffer_put(&words, "This is what a learner must know beyond its training data.");
        end_line(out, "", &words);
    }
}

static void put_range(ibc_buffer *out, const ibc_record *task)
{
    if (!isfinite(ibc_record_real(task, "log10_bits_high", NAN)))
        return;
    ibc_buffer words = {0};
    put_span(&words, task, "log10_bits_low", "log10_bits_high");
    bool noisy = ibc_has_key(task, "dimension_low");
    ibc_buffer_put(&words, ", allowing ");
    if (noisy)
        ibc_buffer_put(&words, "for noise in the dimension");
    if (ibc_has_key(task, "label_errors"))
        ibc_buffer_format(&words, "%sfor a few wrong labels", noisy ? " and " : "");
    ibc_buffer_put(&words, ". Trust the exponent, not the digits.");
    end_line(out, "  Range", &words);
}

static bool is_rounded(const ibc_record *task, const char *key, const char *used_key)
{
    double value = ibc_record_real(task, key, 0);
    return ibc_record_real(task, used_key, value) != value;
}

static void put_dimension(ibc_buffer *out, const ibc_record *task)
{
    static const clause whole[] = {{"dimension", "{dimension}"},
                                   {"dimension_low", " ({dimension_low} to {dimension_high})"},
                                   {0}};
    static const clause neighbors[] = {{"k", " from {k} neighbours"}, {0}};
    static const clause group[] = {{"group_dimension", ", {group_dimension} within a group"}, {0}};
    ibc_buffer words = {0};
    put_clauses(&words, task, whole);
    const char *method = ibc_record_text(task, "dimension_method");
    if (method && strcmp(method, "given") == 0)
        ibc_buffer_put(&words, " (given)");
    else
        put_clauses(&words, task, neighbors);
    put_clauses(&words, task, group);
    if (ibc_has_key(task, "log10_bits") &&
        (is_rounded(task, "dimension", "dimension_used") ||
         is_rounded(task, "group_dimension", "group_dimension_used"))) {
        ibc_layout_phrase(&words, task, "; the formula uses {dimension_used}");
        if (ibc_has_key(task, "group_dimension_used"))
            ibc_layout_phrase(&words, task, " and {group_dimension_used}");
    }
    if (ibc_record_real(task, "observations", 1) > 1)
        ibc_layout_phrase(&words, task, " for each of {observations} observations");
    end_line(out, "  Dimension", &words);
}

/* The class of one side of the closest pair, if it is known. */
static void put_class(ibc_buffer *words, const ibc_record *task, const char *key)
{
    const ibc_record *pairs = ibc_record_child(task, "closest_pairs");
    ibc_field label = ibc_field_element(ibc_field_of(pairs, key), 0);
    if (label.count == 0)
        return;
    ibc_buffer_put(words, " (class ");
    ibc_layout_value(words, label);
    ibc_buffer_put(words, ")");
}

static void put_margin(ibc_buffer *out, const ibc_record *task)
{
    static const clause clauses[] = {
        {"margin", "{margin}"}, {"margin_method", " ({margin_method})"}, {0}};
    ibc_buffer words = {0};
    put_clauses(&words, task, clauses);
    const char *method = ibc_record_text(task, "margin_method");
    if (method && strcmp(method, "evt") == 0)
        ibc_buffer_put(&words, ": estimated from random pairs, and noisier than the range shows");
    int64_t count = 0;
    const int64_t *rows = ibc_record_integers(task, "margin_rows", &count);
    if (count == 2) {
        ibc_buffer_format(&words, ": the classes come closest at rows %lld", (long long)rows[0]);
        put_class(&words, task, "label_a");
        ibc_buffer_format(&words, " and %lld", (long long)rows[1]);
        put_class(&words, task, "label_b");
    }
    end_line(out, "  Margin", &words);
}

static void put_repeats(ibc_buffer *out, const ibc_record *task)
{
    ibc_buffer words = {0};
    if (ibc_record_real(task, "distinct_rows", NAN) < ibc_record_real(task, "rows", NAN))
        ibc_layout_phrase(&words, task, "{distinct_rows} of the {rows} rows are distinct");
    if (ibc_record_real(task, "conflicting_points", 0) > 0)
        ibc_layout_phrase(&words, task, "; points with more than one label: {conflicting_points}");
    end_line(out, "  Repeats", &words);
}

static void put_evidence(ibc_buffer *out, const ibc_record *task)
{
    static const clause radius[] = {{"radius", "{radius}"}, {0}};
    static const clause test[] = {
        {"test_rows", "{test_rows} rows"},
        {"test_rows_in_training", ", {test_rows_in_training} of them also in training"},
        {"wasserstein", "; Wasserstein distance {wasserstein}"},
        {"wasserstein_method", " ({wasserstein_method})"},
        {0}};
    put_line(out, "  Radius", task, radius);
    put_repeats(out, task);
    put_line(out, "  Test set", task, test);

    ibc_buffer words = {0};
    double wrong = ibc_record_real(task, "nn_error", NAN);
    double least = ibc_record_real(task, "bayes_error_bound", NAN);
    if (!isnan(wrong))
        ibc_buffer_format(&words, "%.3g%% of rows are nearest to a row of another class",
                          100 * wrong);
    if (least > 0)
        ibc_buffer_format(&words, ", which suggests that no model errs on less than %.3g%%",
                          100 * least);
    end_line(out, "  Overlap", &words);
}

static void put_input(ibc_buffer *out, const ibc_record *task)
{
    ibc_field notes = ibc_field_of(task, "input_notes");
    for (int64_t i = 0; i < notes.count; i++) {
        ibc_buffer words = {0};
        ibc_layout_value(&words, ibc_field_element(notes, i));
        end_line(out, i == 0 ? "  Input" : "", &words);
    }
}

static void put_remarks(ibc_buffer *out, const ibc_record *task)
{
    if (ibc_has_key(task, "failure") || ibc_has_key(task, "note") ||
        ibc_field_of(task, "warnings").count > 0)
        ibc_layout_gap(out);
    ibc_layout_remarks(out, "Failed: ", NULL, task, "failure");
    ibc_layout_remarks(out, "Note: ", NULL, task, "note");
    ibc_layout_remarks(out, "Warning: ", NULL, task, "warnings");
}

void ibc_terminal_put_summary(ibc_buffer *out, const ibc_record *task)
{
    put_title(out, task);
    put_difficulty(out, task);
    put_range(out, task);
    put_dimension(out, task);
    put_margin(out, task);
    put_evidence(out, task);
    put_input(out, task);
    const ibc_record *models = ibc_record_child(task, "models");
    if (ibc_table_length(models) > 0) {
        ibc_layout_gap(out);
        ibc_buffer_put(out, "Inductive bias of models, at their test errors:\n");
        ibc_grid_put_table(out, models, 2);
    }
    put_remarks(out, task);
}

void ibc_terminal_put_distance(ibc_buffer *out, const ibc_record *distance)
{
    static const clause title[] = {
        {"a", "{a} ({rows_a} rows) and {b} ({rows_b} rows), {features} features"}, {0}};
    static const clause value[] = {
        {"wasserstein", "{wasserstein} ({wasserstein_method}): the least mean distance that one "
                        "set's rows must move to become the other's (1-Wasserstein)"},
        {0}};
    static const clause bound[] = {
        {"wasserstein_lower_bound",
         "{wasserstein_lower_bound}, as the nearest row of the other set is on average "
         "{nearest_a_to_b} from a row of the first, and {nearest_b_to_a} from one of the second"},
        {0}};
    static const clause shared[] = {
        {"a_rows_in_b", "rows that also occur in the other set: {a_rows_in_b} of the first, "
                        "{b_rows_in_a} of the second"},
        {0}};
    ibc_buffer words = {0};
    put_clauses(&words, distance, title);
    ibc_layout_paragraph(out, "", 0, &words);
    ibc_layout_gap(out);
    put_line(out, "  Distance", distance, value);
    put_line(out, "  At least", distance, bound);
    put_line(out, "  Shared", distance, shared);
    put_input(out, distance);
    put_remarks(out, distance);
}
