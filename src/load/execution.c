#include "load/execution.h"

void ibc_execution_from_options(const ibc_options *options, ibc_execution *execution)
{
    double seconds = ibc_options_real(options, "checkpoint-every");
    *execution = (ibc_execution){.threads = (int)ibc_options_integer(options, "threads"),
                                 .kernel = ibc_options_text(options, "kernel"),
                                 .search = ibc_options_text(options, "search"),
                                 .memory_bytes = ibc_options_integer(options, "memory"),
                                 .block_rows = ibc_options_integer(options, "block-rows"),
                                 .checkpoint_directory = ibc_options_text(options, "checkpoint"),
                                 .checkpoint_seconds = seconds >= 0 ? seconds : 0};
}
