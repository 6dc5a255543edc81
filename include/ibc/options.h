/* Options, by the long names that the command line and campaigns use. Values are given as text,
 * so later releases add options without changing this header. All calls are Local. */
#ifndef IBC_OPTIONS_H
#define IBC_OPTIONS_H

#include <ibc/record.h>

typedef struct ibc_options ibc_options;

/* The options of a command, such as "measure", each at its default. */
IBC_API ibc_status ibc_options_create(const char *command, ibc_options **options);
IBC_API void ibc_options_free(ibc_options *options);

/* Checks and sets an option, named without dashes. A flag takes "true", "false" or NULL (true).
 * A repeatable option gains a value; any other loses its earlier one. Numbers have a decimal
 * point in every locale. IBC_ERROR_USAGE leaves the options as they were. */
IBC_API ibc_status ibc_options_set(ibc_options *options, const char *name, const char *text);

/* Whether the option was set. */
IBC_API bool ibc_options_given(const ibc_options *options, const char *name);

/* The value set, else the default. Where there is neither, or the command has no such option,
 * they give NULL, false, 0 and NaN. A size is an integer, in bytes. */
IBC_API const char *ibc_options_text(const ibc_options *options, const char *name);
IBC_API bool ibc_options_flag(const ibc_options *options, const char *name);
IBC_API int64_t ibc_options_integer(const ibc_options *options, const char *name);
IBC_API double ibc_options_real(const ibc_options *options, const char *name);

/* Every value that a repeatable option was given, in order. */
IBC_API const char *const *ibc_options_texts(const ibc_options *options, const char *name,
                                             int64_t *count);

/* A command's options, for help and the like: under each option's name, a record with `topic`,
 * `type` (flag, integer, real, size, text, path or choice) and `help`, and where they apply
 * `letter`, `value` (its placeholder), `default`, `choices` and `repeatable`. */
IBC_API ibc_status ibc_options_describe(const char *command, ibc_record **description);

/* The one of `known` that `name` is most likely a slip for, or NULL if none is close. */
IBC_API const char *ibc_nearest_name(const char *name, const char *const *known, int64_t count);

#endif
