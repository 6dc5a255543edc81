#include <ibc/wasserstein.h>

#include "load/open.h"
#include "options/options.h"
#include "parallel/context.h"
#include "wasserstein/record.h"

static ibc_status compare_files(const ibc_team *team, const char *const paths[2],
                                const ibc_options *options, ibc_record *result)
{
    ibc_source *sources[2] = {NULL, NULL};
    ibc_status status = IBC_OK;
    for (int side = 0; side < 2 && status == IBC_OK; side++) {
        ibc_input_request request = {.paths = &paths[side],
                                     .path_count = 1,
                                     .options = options,
                                     .purpose = IBC_INPUT_POINTS,
                                     .secondary = side == 1};
        ibc_import_job job;
        status = ibc_input_job(&request, team->cores, &job);
        if (status == IBC_OK)
            status = side == 0 ? ibc_input_open_sources(team, &job, &sources[0], NULL)
                               : ibc_input_open_companion(team, &job, sources[0], &sources[1]);
    }
    ibc_transport_settings settings;
    ibc_transport_settings_read(options, &settings);
    settings.owns_checkpoint = true;
    ibc_comparison found;
    if (status == IBC_OK)
        status = ibc_transport_compare(team, sources[0], sources[1], &settings, &found);
    if (status == IBC_OK)
        status = ibc_agree(team, ibc_comparison_record(&found, sources, settings.seed, result));
    ibc_source_close(sources[0]);
    ibc_source_close(sources[1]);
    return status;
}

ibc_status ibc_wasserstein(ibc_context *context, const char *path_a, const char *path_b,
                           const ibc_options *options, ibc_record **result)
{
    *result = NULL;
    ibc_options *own = NULL;
    ibc_record *made = ibc_record_create();
    ibc_status status = made ? ibc_options_create("wasserstein", &own) : IBC_ERROR_MEMORY;
    if (status == IBC_OK && options)
        status = ibc_options_update(own, options, IBC_ROLES_ALL);
    status = ibc_agree(&context->team, status);
    if (status == IBC_OK)
        status = compare_files(&context->team, (const char *const[]){path_a, path_b}, own, made);
    ibc_options_free(own);
    if (status == IBC_OK)
        *result = made;
    else
        ibc_record_free(made);
    return status;
}
