/* Options that contradict each other, or that the kind of task has no use for. */
#include "measure/job.h"

#include "base/status.h"
#include "formula/difficulty.h"

#include <inttypes.h>
#include <string.h>

static const struct {
    const char *option;
    const char *kinds;
} KIND_OPTIONS[] = {
    {"audit", "classification or few-shot"},
    {"closest-pairs", "classification or few-shot"},
    {"test", "classification or general"},
    {"standardize", "classification, few-shot or general"},
    {"actions", "control"},
    {"targets", "general"},
};

bool ibc_measurement_kind_takes(const char *kind, const char *option)
{
    for (int i = 0; i < IBC_COUNT_OF(KIND_OPTIONS); i++)
        if (strcmp(KIND_OPTIONS[i].option, option) == 0)
            return strstr(KIND_OPTIONS[i].kinds, kind) != NULL;
    return true;
}

/* A flag that is set to false is not in use. */
static bool in_use(const ibc_options *options, const char *name)
{
    const ibc_option *row = ibc_options_find(options, name);
    if (row && row->type == IBC_OPTION_FLAG)
        return ibc_options_flag(options, name);
    return ibc_options_given(options, name);
}

static ibc_status check_kind(const ibc_options *options)
{
    const char *kind = ibc_options_text(options, "kind");
    for (int i = 0; i < IBC_COUNT_OF(KIND_OPTIONS); i++)
        if (in_use(options, KIND_OPTIONS[i].option) &&
            !ibc_measurement_kind_takes(kind, KIND_OPTIONS[i].option))
            return IBC_FAIL(IBC_ERROR_USAGE, "--%s needs --kind %s, and the kind is %s",
                            KIND_OPTIONS[i].option, KIND_OPTIONS[i].kinds, kind);
    bool general = ibc_options_is(options, "kind", "general");
    bool control = ibc_options_is(options, "kind", "control");
    bool measured =
        ibc_options_is(options, "margin", "exact") || ibc_options_is(options, "margin", "evt");
    if (measured && (general || (control && ibc_options_given(options, "margin"))))
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "a %s task has no classes between which to measure a margin; give the "
                        "finest detail that matters in the features as --margin NUMBER",
                        kind);
    return IBC_OK;
}

static ibc_status check_exclusions(const ibc_options *options)
{
    static const char *const EXCLUSIVE[][2] = {
        {"audit", "no-evidence"}, {"closest-pairs", "no-evidence"}, {"test", "wasserstein"}};
    for (int i = 0; i < IBC_COUNT_OF(EXCLUSIVE); i++)
        if (in_use(options, EXCLUSIVE[i][0]) && in_use(options, EXCLUSIVE[i][1]))
            return IBC_FAIL(IBC_ERROR_USAGE, "--%s cannot go with --%s; leave out one of them",
                            EXCLUSIVE[i][0], EXCLUSIVE[i][1]);
    return IBC_OK;
}

ibc_status ibc_measurement_check(const ibc_options *options)
{
    if (strcmp(ibc_options_command(options), "measure") != 0)
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "these options were made for '%s'; make them with the command 'measure'",
                        ibc_options_command(options));
    IBC_TRY(check_kind(options));
    IBC_TRY(check_exclusions(options));
    int64_t pairs = ibc_options_integer(options, "evt-pairs");
    int64_t tail = ibc_options_integer(options, "evt-tail");
    if (tail >= pairs)
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "--evt-tail (%" PRId64 ") must be less than --evt-pairs (%" PRId64 ")",
                        tail, pairs);
    return ibc_difficulty_check(options);
}
