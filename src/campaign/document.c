#include "campaign/document.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"

#include <ibc/options.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <yaml.h>

/* Anchors can make a mapping hold itself, or multiply without end. */
enum { MOST_MERGED_MAPPINGS = 64 };

typedef struct {
    const char *path;
    yaml_document_t yaml;
} reader;

typedef ibc_status (*value_reader)(reader *file, const yaml_node_t *node, ibc_record *setting);

#define FAIL_AT(file, node, ...)                                                                   \
    (ibc_set_message(__VA_ARGS__),                                                                 \
     (void)ibc_campaign_blame(IBC_ERROR_INPUT, (file)->path, line_of(node)), IBC_ERROR_INPUT)

ibc_status ibc_campaign_blame(ibc_status status, const char *path, int64_t line)
{
    if (status == IBC_OK || status == IBC_ERROR_MEMORY || line == 0)
        return status;
    return IBC_FAIL(IBC_ERROR_INPUT, "%s, line %lld: %s", path, (long long)line,
                    ibc_error_message());
}

void ibc_campaign_unknown_key(const char *key, const char *const *known, int64_t count,
                              const char *otherwise)
{
    const char *nearest = ibc_nearest_name(key, known, count);
    if (strchr(key, ':'))
        ibc_set_message("unknown key '%s'; YAML needs a space after a colon", key);
    else if (nearest)
        ibc_set_message("unknown key '%s'; did you mean '%s'?", key, nearest);
    else
        ibc_set_message("unknown key '%s'; %s", key, otherwise);
}

static int64_t line_of(const yaml_node_t *node)
{
    return (int64_t)node->start_mark.line + 1;
}

static const yaml_node_t *node_at(reader *file, int index)
{
    return yaml_document_get_node(&file->yaml, index);
}

static const char *text_of(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

static bool is_null(const yaml_node_t *node)
{
    const char *text = text_of(node);
    return text && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (!text[0] || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);
}

static ibc_status read_values(reader *file, const yaml_node_t *node, ibc_record *setting)
{
    if (node->type == YAML_MAPPING_NODE)
        return FAIL_AT(file, node, "expected a value or a list of values, not more keys");
    if (node->type == YAML_SCALAR_NODE) {
        if (!is_null(node))
            ibc_record_append_text(setting, "values", "%s", text_of(node));
        return IBC_OK;
    }
    const yaml_node_item_t *item = node->data.sequence.items.start;
    if (item == node->data.sequence.items.top)
        return FAIL_AT(file, node, "the list is empty; give it a value or leave its key out");
    ibc_record_set_integer(setting, "list", 1);
    for (; item < node->data.sequence.items.top; item++) {
        const yaml_node_t *value = node_at(file, *item);
        if (!text_of(value))
            return FAIL_AT(file, value, "expected a plain value in this list");
        ibc_record_append_text(setting, "values", "%s", text_of(value));
    }
    return IBC_OK;
}

typedef struct {
    const yaml_node_t *mappings[MOST_MERGED_MAPPINGS];
    int count;
} merge_queue;

/* YAML's "<<: *anchor" and "<<: [*one, *other]". */
static ibc_status queue_merge(reader *file, const yaml_node_t *node, merge_queue *queue)
{
    bool list = node->type == YAML_SEQUENCE_NODE;
    int64_t count = list ? node->data.sequence.items.top - node->data.sequence.items.start : 1;
    for (int64_t i = 0; i < count; i++) {
        const yaml_node_t *mapping =
            list ? node_at(file, node->data.sequence.items.start[i]) : node;
        if (mapping->type != YAML_MAPPING_NODE)
            return FAIL_AT(file, mapping, "'<<' takes keys, as in <<: *anchor");
        if (queue->count == MOST_MERGED_MAPPINGS)
            return FAIL_AT(file, node, "'<<' merges a mapping into itself, or too many mappings");
        queue->mappings[queue->count++] = mapping;
    }
    return IBC_OK;
}

static ibc_status read_entries(reader *file, const yaml_node_t *node, ibc_record *setting,
                               value_reader read_value)
{
    ibc_record *entries = ibc_record_nest(setting, "entries");
    merge_queue queue = {{node}, 1};
    for (int merged = 0; merged < queue.count; merged++) {
        const yaml_node_t *mapping = queue.mappings[merged];
        for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
             pair < mapping->data.mapping.pairs.top; pair++) {
            const yaml_node_t *key_node = node_at(file, pair->key);
            const char *key = text_of(key_node);
            if (!key || !key[0])
                return FAIL_AT(file, key_node, "expected a name as the key");
            if (strcmp(key, "<<") == 0) {
                IBC_TRY(queue_merge(file, node_at(file, pair->value), &queue));
                continue;
            }
            const ibc_record *earlier = ibc_record_child(entries, key);
            if (earlier && merged == 0)
                return FAIL_AT(file, key_node,
                               "'%s' was already given on line %lld; remove one, or start a new "
                               "task with '-'",
                               key, (long long)ibc_setting_line(earlier));
            if (earlier)
                continue;
            ibc_record *entry = ibc_record_nest(entries, key);
            ibc_record_set_integer(entry, "line", line_of(key_node));
            IBC_TRY(read_value(file, node_at(file, pair->value), entry));
        }
    }
    return ibc_record_status(setting);
}

static ibc_status read_values_or_entries(reader *file, const yaml_node_t *node, ibc_record *setting)
{
    return node->type == YAML_MAPPING_NODE ? read_entries(file, node, setting, read_values)
                                           : read_values(file, node, setting);
}

static ibc_status read_mapping(reader *file, const yaml_node_t *node, ibc_record **setting)
{
    if (node->type != YAML_MAPPING_NODE)
        return FAIL_AT(file, node, "expected keys and values, as in {name: mnist, data: mnist.h5}");
    *setting = ibc_record_create();
    ibc_record_set_integer(*setting, "line", line_of(node));
    return read_entries(file, node, *setting, read_values_or_entries);
}

static ibc_status read_tasks(reader *file, const yaml_node_t *node, ibc_campaign_document *document)
{
    if (node->type != YAML_SEQUENCE_NODE)
        return FAIL_AT(file, node, "'tasks' must be a list: start each task with '- '");
    const yaml_node_item_t *items = node->data.sequence.items.start;
    int64_t count = node->data.sequence.items.top - items;
    document->tasks = (ibc_record **)ibc_allocate(count, sizeof(ibc_record *));
    if (!document->tasks)
        return IBC_ERROR_MEMORY;
    for (int64_t i = 0; i < count; i++) {
        const yaml_node_t *task = node_at(file, items[i]);
        if (!is_null(task))
            IBC_TRY(read_mapping(file, task, &document->tasks[document->task_count++]));
    }
    return IBC_OK;
}

static ibc_status read_section(reader *file, const yaml_node_pair_t *pair,
                               ibc_campaign_document *document)
{
    static const char *const sections[] = {"defaults", "tasks"};
    const yaml_node_t *key_node = node_at(file, pair->key);
    const yaml_node_t *value = node_at(file, pair->value);
    const char *key = text_of(key_node) ? text_of(key_node) : "";
    bool is_tasks = strcmp(key, "tasks") == 0;
    if (strncmp(key, "x-", 2) == 0) /* the usual place for anchors */
        return IBC_OK;
    if (!is_tasks && strcmp(key, "defaults") != 0) {
        ibc_campaign_unknown_key(key, sections, IBC_COUNT_OF(sections),
                                 "a campaign has 'defaults' and 'tasks'");
        return ibc_campaign_blame(IBC_ERROR_INPUT, file->path, line_of(key_node));
    }
    if (is_tasks ? document->tasks != NULL : document->defaults != NULL)
        return FAIL_AT(file, key_node, "'%s' is given twice; join the two", key);
    if (is_null(value))
        return IBC_OK;
    return is_tasks ? read_tasks(file, value, document)
                    : read_mapping(file, value, &document->defaults);
}

/* Text pasted from a web page often has these, and to YAML they are letters. */
static ibc_status refuse_no_break_spaces(reader *file)
{
    for (const yaml_node_t *node = file->yaml.nodes.start; node < file->yaml.nodes.top; node++) {
        const char *text = text_of(node);
        if (text && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && strstr(text, "\xc2\xa0"))
            return FAIL_AT(file, node,
                           "'%.60s' holds a no-break space (U+00A0); type an ordinary space, or "
                           "quote the text to keep it",
                           text);
    }
    return IBC_OK;
}

static ibc_status read_root(reader *file, const yaml_node_t *root, ibc_campaign_document *document)
{
    IBC_TRY(refuse_no_break_spaces(file));
    if (document->tasks || document->defaults)
        return FAIL_AT(file, root, "a second YAML document starts here; remove the '---' above it");
    if (root->type != YAML_MAPPING_NODE)
        return FAIL_AT(file, root, "this is not a campaign: expected the key 'tasks' and a list");
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start;
         pair < root->data.mapping.pairs.top; pair++)
        IBC_TRY(read_section(file, pair, document));
    return IBC_OK;
}

static int64_t line_at_offset(FILE *stream, size_t offset)
{
    int64_t line = 1;
    if (fseek(stream, 0, SEEK_SET) == 0)
        for (int byte = 0; offset > 0 && (byte = fgetc(stream)) != EOF; offset--)
            line += byte == '\n';
    return line;
}

static ibc_status explain_syntax(const char *path, const yaml_parser_t *parser, FILE *stream)
{
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return IBC_FAIL(IBC_ERROR_MEMORY, "%s: out of memory while reading it", path);
    if (parser->error == YAML_READER_ERROR) {
        ibc_set_message("not YAML text (%s); a campaign is a text file saved as UTF-8",
                        parser->problem);
        return ibc_campaign_blame(IBC_ERROR_INPUT, path,
                                  line_at_offset(stream, parser->problem_offset));
    }
    char context[160] = "";
    if (parser->context)
        (void)snprintf(context, sizeof context, " %s from line %zu", parser->context,
                       parser->context_mark.line + 1);
    ibc_set_message("not valid YAML: %s%s; check the brackets and quotes, and use ordinary "
                    "spaces, not tabs or no-break spaces",
                    parser->problem, context);
    return ibc_campaign_blame(IBC_ERROR_INPUT, path, (int64_t)parser->problem_mark.line + 1);
}

static ibc_status read_stream(const char *path, FILE *stream, ibc_campaign_document *document)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return IBC_FAIL(IBC_ERROR_MEMORY, "%s: out of memory while reading it", path);
    yaml_parser_set_input_file(&parser, stream);
    ibc_status status = IBC_OK;
    for (bool more = true; more && status == IBC_OK;) {
        reader file = {.path = path};
        if (!yaml_parser_load(&parser, &file.yaml)) {
            status = explain_syntax(path, &parser, stream);
            break;
        }
        const yaml_node_t *root = yaml_document_get_root_node(&file.yaml);
        more = root != NULL;
        if (root && !is_null(root))
            status = read_root(&file, root, document);
        yaml_document_delete(&file.yaml);
    }
    yaml_parser_delete(&parser);
    return status;
}

ibc_status ibc_campaign_document_read(const char *path, ibc_campaign_document *document)
{
    *document = (ibc_campaign_document){0};
    struct stat about;
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode))
        return IBC_FAIL(IBC_ERROR_INPUT, "%s is a folder; name a campaign's YAML file", path);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return IBC_FAIL(IBC_ERROR_INPUT, "cannot read the campaign %s: %s", path, strerror(errno));
    ibc_status status = read_stream(path, stream, document);
    (void)fclose(stream);
    if (status == IBC_OK && document->task_count == 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s has no tasks; list them under the key 'tasks'", path);
    return status;
}

void ibc_campaign_document_free(ibc_campaign_document *document)
{
    for (int64_t i = 0; i < document->task_count; i++)
        ibc_record_free(document->tasks[i]);
    free((void *)document->tasks);
    ibc_record_free(document->defaults);
    *document = (ibc_campaign_document){0};
}
