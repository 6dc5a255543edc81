/* The list of all formats, which the build makes from the files named format_NAME.c. All Local. */
#ifndef IBC_INPUT_FORMATS_H
#define IBC_INPUT_FORMATS_H

#include "input/format.h"

#define IBC_ENTRY(name) extern const ibc_format ibc_format_##name;
#include "formats.inc"
#undef IBC_ENTRY

ibc_status ibc_format_recognise(const ibc_stream_origin *origin,
                                const ibc_import_settings *settings, const ibc_format **format);

/* The format that --input-format names. */
ibc_status ibc_format_find(const char *name, const ibc_stream_origin *origin,
                           const ibc_format **format);

#endif
