#include "generality/settings.h"

#include "base/status.h"
#include "options/options.h"

ibc_status ibc_generality_settings_read(const ibc_options *options,
                                        ibc_generality_settings *settings)
{
    *settings = (ibc_generality_settings){
        .scores.text = {.delimiter = ibc_options_text(options, "delimiter"),
                        .encoding = ibc_options_text(options, "encoding"),
                        .decimal = ibc_options_text(options, "decimal"),
                        .skip_lines = ibc_options_integer(options, "skip-lines")},
        .scores.percent = ibc_options_flag(options, "percent"),
        .difficulty_path = ibc_options_text(options, "difficulty"),
        .bins = ibc_options_given(options, "bins") ? ibc_options_integer(options, "bins") : 0,
        .ranking.has_subset = ibc_options_given(options, "subset"),
        .ranking.confidence = ibc_options_real(options, "confidence"),
        .ranking.resamples = ibc_options_is(options, "bootstrap", "auto")
                                 ? IBC_RESAMPLES_AUTO
                                 : ibc_options_integer(options, "bootstrap"),
        .ranking.seed = ibc_options_integer(options, "seed"),
        .output = ibc_options_text(options, "output"),
        .replace = ibc_options_flag(options, "force"),
    };
    IBC_TRY(ibc_name_filter_start(&settings->scores.excluded, options, "exclude"));
    return ibc_name_filter_start(&settings->ranking.subset, options, "subset");
}

void ibc_generality_settings_free(ibc_generality_settings *settings)
{
    ibc_name_filter_free(&settings->scores.excluded);
    ibc_name_filter_free(&settings->ranking.subset);
}
