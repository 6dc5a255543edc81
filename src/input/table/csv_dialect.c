#include "input/table/csv_dialect.h"

#include "base/numbers.h"
#include "input/table/csv_split.h"
#include "input/text/decimal.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

enum { MOST_RECORDS = 256, MOST_FIELDS_READ = 2048, DATA_WEIGHT = 4 };

/* What one record looks like under one separator. */
typedef struct {
    int64_t offset;
    int64_t lines_before;
    int64_t count;
    int64_t filled_width;
    int64_t read;     /* of its first fields; those below are among these */
    int64_t filled;   /* not empty */
    int64_t numbers;  /* with either decimal mark */
    double first;     /* its first field, if that is a number; else NaN */
    uint64_t word;    /* a hash of the first that is text, and of its place; else 0 */
    uint64_t numeric; /* a bit for each of the first 64 that is a number */
    uint64_t textual; /* or is text, and does not mean a gap */
    bool has_fraction;
    bool is_comment;
    bool is_hashed; /* it starts with # and no blank after that */
    bool starts_empty;
    bool may_be_names; /* its fields are set apart by more than the spaces of a sentence */
    bool is_sound;
} outline;

typedef struct {
    outline records[MOST_RECORDS]; /* but for the blank ones */
    int count;
    int64_t width;  /* the usual count of fields, if over 1 */
    double regular; /* the share of records that have it */
    double numeric; /* the share of their fields that are numbers or empty */
} trial;

static bool is_number(ibc_csv_field field)
{
    double value = 0;
    return ibc_decimal_parse(field.text, field.length, '.', &value) ||
           ibc_decimal_parse_typeset(field.text, field.length, '.', ',', &value) ||
           ibc_decimal_parse_typeset(field.text, field.length, ',', '.', &value);
}

static bool is_gap(ibc_csv_field field)
{
    return ibc_cell_parse(&(ibc_notation){.decimal_mark = '.'}, field, &(double){0}) ==
           IBC_CELL_MISSING;
}

static outline outline_of(const ibc_csv_fields *split, char separator, ibc_comments comments)
{
    outline record = {.count = split->count,
                      .filled_width = ibc_split_filled_width(split),
                      .read = ibc_min(split->count, MOST_FIELDS_READ),
                      .is_comment = split->is_comment,
                      .starts_empty = split->count > 0 && split->fields[0].length == 0,
                      .is_sound = split->fault == IBC_SPLIT_SOUND};
    if (record.read == 0 ||
        !ibc_decimal_parse(split->fields[0].text, split->fields[0].length, '.', &record.first))
        record.first = NAN;
    for (int64_t i = 0; i < record.read; i++) {
        ibc_csv_field field = split->fields[i];
        bool numeric = is_number(field);
        record.filled += field.length > 0;
        record.numbers += numeric;
        uint64_t bit = i < 64 ? UINT64_C(1) << i : 0;
        record.numeric |= numeric ? bit : 0;
        record.textual |= bit && !numeric && !is_gap(field) ? bit : 0;
        record.has_fraction = record.has_fraction || (numeric && strpbrk(field.text, ".,"));
        if (!record.word && !numeric && field.length > 0)
            record.word = XXH3_64bits_withSeed(field.text, (size_t)field.length, (uint64_t)i);
    }
    if (!record.is_comment || split->count == 0)
        return record;
    /* A row such as "#ff0000,1,2" or "#N/A,1,2" is data. */
    const char *first = split->fields[0].text;
    record.is_hashed =
        first[0] == '#' && first[1] != ' ' && (first[1] || (split->count > 1 && separator != ' '));
    if (record.is_hashed && split->count > 1 && comments == IBC_COMMENTS_AUTO &&
        2 * record.numbers >= record.filled)
        record.is_comment = false;
    return record;
}

static bool is_mostly_numbers(const outline *record)
{
    return 2 * record->numbers > record->filled;
}

/* The weight of the records with `count` fields, or of all if it is 0. Titles count for little. */
static int weigh(const trial *found, int64_t count)
{
    int weight = 0;
    for (int i = 0; i < found->count; i++) {
        const outline *record = &found->records[i];
        if (!record->is_comment && (count == 0 || record->count == count))
            weight += record->numbers > 0 ? 1 + DATA_WEIGHT * is_mostly_numbers(record) + 1 : 1;
    }
    return weight;
}

static void find_usual_width(trial *found)
{
    int most = 0;
    for (int i = 0; i < found->count; i++) {
        int64_t count = found->records[i].count;
        int weight = count > 1 && count != found->width ? weigh(found, count) : 0;
        if (weight > most) {
            most = weight;
            found->width = count;
        }
    }
    if (most == 0)
        return;
    int64_t numeric = 0;
    int64_t read = 0;
    for (int i = 0; i < found->count; i++) {
        const outline *record = &found->records[i];
        if (record->count == found->width && !record->is_comment) {
            numeric += record->numbers + record->read - record->filled;
            read += record->read;
        }
    }
    found->regular = (double)most / weigh(found, 0);
    found->numeric = (double)numeric / (double)read;
}

/* Words above rows that number themselves are names, as pandas and R write them between blanks. */
static void find_names_above_index(trial *found)
{
    enum { LEAST_ROWS = 3 };
    int top = found->count - 1;
    while (top > 0 && found->records[top - 1].first + 1 == found->records[top].first)
        top--;
    if (top > 0 && found->count - top >= LEAST_ROWS && found->records[top].first <= 1 &&
        found->records[top].first >= 0)
        found->records[top - 1].may_be_names = true;
}

static ibc_status try_separator(const ibc_csv_sample *sample, char separator, ibc_comments comments,
                                trial *found)
{
    *found = (trial){.width = 1};
    ibc_csv_fields split = {.has_no_comments = comments == IBC_COMMENTS_NO};
    ibc_status status = IBC_OK;
    for (int64_t at = 0, lines = 0; at < sample->bytes && found->count < MOST_RECORDS;) {
        status = ibc_split_record(&split, sample->text + at, sample->bytes - at, sample->is_whole,
                                  separator);
        if (status != IBC_OK || split.bytes == 0)
            break;
        outline record = outline_of(&split, separator, comments);
        record.offset = at;
        record.may_be_names = separator != ' ' || sample->text[at] == '"';
        record.lines_before = lines;
        if (record.filled_width > 0 || !record.is_sound)
            found->records[found->count++] = record;
        at += split.bytes;
        lines += split.lines;
    }
    ibc_split_free(&split);
    find_usual_width(found);
    find_names_above_index(found);
    return status;
}

static double merit(const trial *found)
{
    return found->regular * (0.05 + found->numeric);
}

/* Commas and spaces also occur within fields, so they come last and must do clearly better. */
static ibc_status find_separator(const ibc_csv_sample *sample, char *separator,
                                 ibc_comments comments, trial *best)
{
    *best = (trial){.width = 1};
    *separator = 0;
    for (const char *candidate = "\t;|, "; *candidate; candidate++) {
        trial found;
        if (*candidate != ' ' && !memchr(sample->text, *candidate, (size_t)sample->bytes))
            continue;
        IBC_TRY(try_separator(sample, *candidate, comments, &found));
        if (found.regular >= 0.25 &&
            (merit(&found) > 1.5 * merit(best) ||
             (found.regular > best->regular && found.numeric >= best->numeric))) {
            *best = found;
            *separator = *candidate;
        }
    }
    if (*separator)
        return IBC_OK;
    *separator = ',';
    IBC_TRY(try_separator(sample, *separator, comments, best));
    if (weigh(best, 1) > weigh(best, best->width))
        best->width = 1;
    return IBC_OK;
}

/* The width with no trailing separators. A header may lack them, or name a column that is empty. */
static int64_t find_filled_width(const trial *found)
{
    int64_t width = 1;
    for (int i = 0; i < found->count; i++) {
        const outline *record = &found->records[i];
        if (!record->is_comment && record->count == found->width)
            width = ibc_max(width, record->filled_width);
    }
    return width;
}

static bool fits(const outline *record, int64_t width)
{
    return record->count >= width && record->filled_width <= width;
}

static ibc_line_kind judge(const outline *record, const ibc_csv_dialect *dialect)
{
    if (dialect->comments == IBC_COMMENTS_YES)
        return IBC_LINE_COMMENT;
    if (!fits(record,
              dialect->width)) /* beside rows that start with #, this may be a damaged one */
        return record->is_hashed && dialect->has_hashed_rows && record->count > 1
                   ? IBC_LINE_UNCLEAR
                   : IBC_LINE_COMMENT;
    if (dialect->width == 1)
        return record->is_hashed && dialect->has_hashed_rows ? IBC_LINE_DATA : IBC_LINE_COMMENT;
    if (record->is_hashed)
        return IBC_LINE_DATA;
    /* "# 1.5,2" is a row that was set aside, and "# one, two" is prose. */
    bool is_prose = record->numbers == 0 && dialect->has_numbers;
    return dialect->starts_with_numbers || is_prose ? IBC_LINE_COMMENT : IBC_LINE_UNCLEAR;
}

ibc_line_kind ibc_csv_judge_comment(const ibc_csv_dialect *dialect, const ibc_csv_fields *split)
{
    outline record = outline_of(split, dialect->separator, dialect->comments);
    return judge(&record, dialect);
}

/* R names every column but the first, which holds the rows' names. */
static bool is_short_header(const outline *record, const outline *next, int64_t width)
{
    return width > 2 && record->count == width - 1 && record->filled == record->read &&
           record->numbers == 0 && !record->is_comment && record->may_be_names &&
           next->numbers > 0 && fits(next, width);
}

/* Never a record of numbers: a damaged first row must be reported, not passed over. */
static bool is_title(const outline *record, const outline *next, int64_t width, bool numbers_follow)
{
    if (record->is_comment) /* numpy.savetxt writes its header as a comment */
        return !fits(record, width) || !fits(next, width) || next->numbers == 0 || next->is_comment;
    if (is_mostly_numbers(record) || is_short_header(record, next, width))
        return false;
    if (!fits(record, width))
        return true;
    if (width == 1)
        return numbers_follow && next->numbers == 0;
    bool has_gaps = record->filled + record->starts_empty < ibc_min(width, record->read);
    bool next_is_fuller_header = !is_mostly_numbers(next) && next->filled > record->filled;
    return has_gaps && (record->filled == 1 || (next_is_fuller_header && next->numbers == 0) ||
                        (next_is_fuller_header && 2 * record->filled <= next->filled));
}

/* Whether numbers, once they start, go on: a list of words has no titles, though it may hold a 7.
 */
static bool is_numeric(const trial *found)
{
    int first = 0;
    while (first < found->count && found->records[first].numbers == 0)
        first++;
    int numeric = 0;
    for (int i = first; i < found->count; i++)
        numeric += found->records[i].numbers > 0;
    return numeric > first && 10 * numeric >= 9 * (found->count - first);
}

/* Whether the record's first text is also a label in the rows of data below it. */
static bool has_a_label(const trial *found, int index)
{
    const outline *record = &found->records[index];
    for (int i = index + 1; i < found->count && record->word && !record->is_comment; i++)
        if (found->records[i].word == record->word && found->records[i].numbers > 0 &&
            found->records[i].count == found->width)
            return true;
    return false;
}

/* Whether a record that would pass for a title or a comment is too like a row for that. */
static bool may_be_row(const outline *record, const outline *next, const ibc_csv_dialect *dialect)
{
    if (record->is_comment)
        return dialect->comments == IBC_COMMENTS_AUTO &&
               judge(record, dialect) != IBC_LINE_COMMENT &&
               (record->numbers > 0 || !dialect->has_numbers || dialect->has_hashed_rows);
    if (record->numbers == 0 || next->numbers == 0 ||
        next->lines_before != record->lines_before + 1)
        return false;
    bool is_alike = !(record->numeric & next->textual) && !(record->textual & next->numeric);
    return is_alike || (record->has_fraction && dialect->separator != ' ');
}

static void describe_rows(const trial *found, ibc_csv_dialect *dialect)
{
    int rows = 0;
    int starting_with_numbers = 0;
    bool below_data = false;
    for (int i = 0; i < found->count; i++) {
        const outline *record = &found->records[i];
        if (!fits(record, dialect->width))
            continue;
        dialect->has_hashed_rows = dialect->has_hashed_rows ||
                                   (record->is_hashed && (below_data || i == found->count - 1));
        below_data = below_data || !record->is_comment;
        if (record->is_comment)
            continue;
        rows++;
        starting_with_numbers += (int)(record->numeric & 1);
        dialect->has_numbers = dialect->has_numbers || record->numbers > 0;
    }
    dialect->starts_with_numbers = 2 * starting_with_numbers >= rows && rows > 0;
    dialect->has_hashed_rows = dialect->has_hashed_rows && !dialect->starts_with_numbers;
}

static void find_first_record(const ibc_csv_sample *sample, const trial *found,
                              ibc_csv_dialect *dialect)
{
    static const outline NONE = {0};
    int64_t titles = 0;
    bool numeric = is_numeric(found);
    for (int i = 0; i < found->count; i++) {
        const outline *record = &found->records[i];
        const outline *next = i + 1 < found->count ? record + 1 : &NONE;
        outline words = *record;
        if (record->is_comment && dialect->separator == ' ' && sample->bytes > record->offset + 1 &&
            sample->text[record->offset + 1] == ' ')
            words.count = --words.filled_width; /* the # stands alone */
        if (is_title(&words, next, dialect->width, numeric) && !has_a_label(found, i) &&
            !may_be_row(record, next, dialect)) {
            titles += !record->is_comment;
            continue;
        }
        dialect->first_offset = record->offset;
        dialect->lines_before = record->lines_before;
        dialect->title_rows = titles;
        dialect->commented_header = record->is_comment && record->numbers == 0 &&
                                    !(record->is_hashed && dialect->has_hashed_rows);
        dialect->short_header = is_short_header(record, next, dialect->width);
        return;
    }
}

ibc_status ibc_csv_find_dialect(const ibc_csv_sample *sample, ibc_csv_dialect *dialect)
{
    trial found;
    IBC_TRY(dialect->separator
                ? try_separator(sample, dialect->separator, dialect->comments, &found)
                : find_separator(sample, &dialect->separator, dialect->comments, &found));
    dialect->width = find_filled_width(&found);
    describe_rows(&found, dialect);
    find_first_record(sample, &found, dialect);
    return IBC_OK;
}
