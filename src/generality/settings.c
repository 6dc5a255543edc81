#include "generality/settings.h"

#include "base/status.h"
#include "options/options.h"

static ibc_chance_source chance_source(const ibc_options *options)
{
    if (ibc_options_is(options, "chance", "classes"))
        return IBC_CHANCE_CLASSES;
    if (ibc_options_is(options, "chance", "table"))
        return IBC_CHANCE_TABLE;
    return ibc_options_given(options, "chance") ? IBC_CHANCE_GIVEN : IBC_CHANCE_NONE;
}

ibc_status ibc_generality_settings_read(const ibc_options *options,
                                        ibc_generality_settings *settings)
{
    *settings = (ibc_generality_settings){
        .scores.text = {.delimiter = ibc_options_text(options, "delimiter"),
                        .encoding = ibc_options_text(options, "encoding"),
                        .decimal = ibc_options_text(options, "decimal"),
                        .comments = ibc_options_text(options, "comments"),
                        .skip_lines = ibc_options_integer(options, "skip-lines")},
        .scores.percent = ibc_options_flag(options, "percent"),
        .scores.name_columns = ibc_options_text(options, "name-columns"),
        .scores.chance_source = chance_source(options),
        .scores.chance = ibc_options_real(options, "chance"),
        .difficulty_path = ibc_options_text(options, "difficulty"),
        .bins = ibc_options_given(options, "bins") ? ibc_options_integer(options, "bins") : 0,
        .ranking.has_subset = ibc_options_given(options, "subset"),
        .ranking.least_tasks =
            ibc_options_given(options, "min-tasks") ? ibc_options_integer(options, "min-tasks") : 0,
        .ranking.confidence = ibc_options_real(options, "confidence"),
        .ranking.resamples = ibc_options_is(options, "bootstrap", "auto")
                                 ? IBC_RESAMPLES_AUTO
                                 : ibc_options_integer(options, "bootstrap"),
        .ranking.seed = ibc_options_integer(options, "seed"),
        .output = ibc_options_text(options, "output"),
        .replace = ibc_options_flag(options, "force"),
    };
    if (settings->scores.chance_source == IBC_CHANCE_CLASSES && !settings->difficulty_path)
        return IBC_FAIL(
            IBC_ERROR_USAGE,
            "--chance classes takes the number of classes from --difficulty; give that too");
    IBC_TRY(ibc_name_filter_start(&settings->scores.excluded, options, "exclude"));
    return ibc_name_filter_start(&settings->ranking.subset, options, "subset");
}

void ibc_generality_settings_free(ibc_generality_settings *settings)
{
    ibc_name_filter_free(&settings->scores.excluded);
    ibc_name_filter_free(&settings->ranking.subset);
}
