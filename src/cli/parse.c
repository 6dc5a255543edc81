/* From the words of a command line to a request. */
#include "cli/program.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NAME_BYTES = 128 };

typedef struct {
    char **words;
    int count;
    int next;
    const ibc_record *rows;
    ibc_options *options;
} parser;

static bool is(const char *word, const char *text)
{
    return strcmp(word, text) == 0;
}

static ibc_status out_of_memory(void)
{
    return cli_fail(IBC_ERROR_MEMORY, "out of memory: cannot hold the command line");
}

static char *append_quoted(char *end, const char *word)
{
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
    if (*word && word[strspn(word, PLAIN)] == '\0')
        return stpcpy(end, word);
    *end++ = '\'';
    for (; *word; word++)
        if (*word == '\'')
            end = stpcpy(end, "'\\''");
        else
            *end++ = *word;
    *end++ = '\'';
    return end;
}

static char *quote_line(int count, char **words)
{
    size_t bytes = 1;
    for (int i = 0; i < count; i++)
        bytes += 4 * strlen(words[i]) + 3;
    char *line = calloc(bytes, 1);
    char *end = line;
    for (int i = 0; line && i < count; i++)
        end = append_quoted(stpcpy(end, i > 0 ? " " : ""), words[i]);
    return line;
}

/* The name of the option that is written -LETTER, or NULL. */
static const char *name_of_letter(const ibc_record *rows, char letter)
{
    for (int64_t i = 0; i < ibc_record_key_count(rows); i++) {
        const char *name = ibc_record_key(rows, i);
        const char *its = name[1] ? ibc_record_text(ibc_record_child(rows, name), "letter") : name;
        if (its && its[0] == letter)
            return name;
    }
    return NULL;
}

static bool takes_value(const ibc_record *row)
{
    return row && !is(ibc_record_text(row, "type"), "flag");
}

/* `value` is what was joined to the option, or NULL. */
static ibc_status set_option(parser *in, const char *name, const char *value)
{
    bool next_is_value = in->next < in->count && strncmp(in->words[in->next], "--", 2) != 0;
    if (!value && next_is_value && takes_value(ibc_record_child(in->rows, name)))
        value = in->words[in->next++];
    return ibc_options_set(in->options, name, value);
}

static ibc_status parse_option(parser *in, const char *word)
{
    bool is_long = word[1] == '-';
    const char *start = word + (is_long ? 2 : 1);
    size_t length = strcspn(start, "=");
    char name[MAX_NAME_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)length, start);
    const char *value = start[length] ? start + length + 1 : NULL;
    if (is_long)
        return set_option(in, name, value);

    const char *full_name = name_of_letter(in->rows, *start);
    if (length == 1)
        return set_option(in, full_name ? full_name : name, value);
    if (ibc_record_child(in->rows, name))
        return cli_fail(IBC_ERROR_USAGE, "%s needs two dashes: -%s", word, word);
    if (full_name && takes_value(ibc_record_child(in->rows, full_name)))
        return set_option(in, full_name, start + 1);
    return set_option(in, name, value);
}

static ibc_status check_call(const cli_command *command, const cli_call *call)
{
    if (call->argument_count < command->least_arguments)
        return cli_fail(IBC_ERROR_USAGE, "an argument is missing; the usage is: ibc %s %s",
                        command->name, command->usage);
    if (command->most_arguments != CLI_ANY_NUMBER && call->argument_count > command->most_arguments)
        return cli_fail(IBC_ERROR_USAGE, "'%s' is one argument too many; the usage is: ibc %s %s",
                        call->arguments[command->most_arguments], command->name, command->usage);
    if (ibc_options_flag(call->options, "json") && ibc_options_given(call->options, "format") &&
        !is(ibc_options_text(call->options, "format"), "json"))
        return cli_fail(IBC_ERROR_USAGE,
                        "--json and --format %s ask for different things; give one",
                        ibc_options_text(call->options, "format"));
    if (command->needs_output && !ibc_options_given(call->options, "output"))
        return cli_fail(IBC_ERROR_USAGE, "%s needs -o FILE, the file to write", command->name);
    return IBC_OK;
}

static ibc_status parse_call(int count, char **words, const cli_command *command, cli_call *call)
{
    const char **arguments = (const char **)calloc((size_t)count, sizeof *arguments);
    call->arguments = arguments;
    if (!arguments)
        return out_of_memory();
    ibc_record *rows = NULL;
    ibc_status status = ibc_options_create(command->name, &call->options);
    if (status == IBC_OK)
        status = ibc_options_describe(command->name, &rows);
    parser in = {words, count, 2, rows, call->options};
    bool options_ended = false;
    while (status == IBC_OK && in.next < count) {
        const char *word = words[in.next++];
        if (options_ended || word[0] != '-' || word[1] == '\0')
            arguments[call->argument_count++] = word;
        else if (is(word, "--"))
            options_ended = true;
        else
            status = parse_option(&in, word);
    }
    ibc_record_free(rows);
    return status == IBC_OK ? check_call(command, call) : status;
}

static cli_action action_of(const char *word)
{
    if (is(word, "--help") || is(word, "-h"))
        return CLI_HELP;
    if (is(word, "--version"))
        return CLI_VERSION;
    return CLI_RUN;
}

ibc_status cli_parse(int count, char **words, cli_request *request)
{
    *request = (cli_request){.action = CLI_RUN};
    if (count < 2)
        return cli_fail(IBC_ERROR_USAGE, "give a command, as in: ibc measure DATA");
    if (is(words[1], "--manual") || is(words[1], "--completion")) {
        request->action = is(words[1], "--manual") ? CLI_MANUAL : CLI_COMPLETION;
        return IBC_OK;
    }
    request->action = is(words[1], "help") ? CLI_HELP : action_of(words[1]);
    if (request->action == CLI_VERSION || (request->action == CLI_HELP && count == 2))
        return IBC_OK;

    const char *name = words[request->action == CLI_HELP ? 2 : 1];
    request->command = cli_command_find(name);
    if (!request->command)
        return cli_command_unknown(name);
    for (int i = 2; i < count && request->action == CLI_RUN && !is(words[i], "--"); i++)
        request->action = action_of(words[i]);
    if (request->action != CLI_RUN)
        return IBC_OK;
    request->line = quote_line(count, words);
    return request->line ? parse_call(count, words, request->command, &request->call)
                         : out_of_memory();
}

void cli_request_free(cli_request *request)
{
    ibc_options_free(request->call.options);
    free((void *)request->call.arguments);
    free(request->line);
}
