/* Parses the header and the numeric rows of a text file. */
#include "frontends/gravity/points.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frontends/common/console.h"
#include "frontends/gravity/header.h"

struct reader {
    struct points *points;
    int64_t line;
    struct header header;
    int64_t header_line; /* zero if there is no header */
    /* The first lines with a decimal point, with a comma that may mark decimals or thousands, and
     * with one that can only mark decimals. */
    int64_t point_line, ambiguous_line, comma_line;
};

/* Returns false at the end of the file. Lines end with LF, CRLF or CR. */
static bool read_line(FILE *file, char *line, size_t *length)
{
    int byte = getc_unlocked(file);
    const bool found = byte != EOF;
    for (*length = 0; byte != EOF && byte != '\n' && byte != '\r'; byte = getc_unlocked(file)) {
        line[*length] = (char)byte;
        *length += *length < MAX_LINE_BYTES - 1;
    }
    if (byte == '\r' && (byte = getc_unlocked(file)) != '\n') {
        ungetc(byte, file);
    }
    line[*length] = '\0';
    return found;
}

static void record_decimal_mark(struct reader *reader, const char *text)
{
    const char *digits = text + strspn(text, "+-");
    const char *comma = strchr(digits, ',');
    int64_t *first = strchr(text, '.') != nullptr ? &reader->point_line : nullptr;
    if (comma != nullptr) {
        const bool is_ambiguous = comma - digits <= 3 && digits[0] != '0' && strlen(comma) == 4 &&
                                  strspn(comma + 1, "0123456789") == 3;
        first = is_ambiguous ? &reader->ambiguous_line : &reader->comma_line;
    }
    if (first != nullptr && *first == 0) {
        *first = reader->line;
    }
}

/* Accepts a decimal comma, and Fortran's 1D+00. */
static bool parse_number(const char *text, double *number)
{
    char copy[MAX_LINE_BYTES];
    memcpy(copy, text, strlen(text) + 1);
    for (char *mark = copy; (mark = strpbrk(mark, ",dD")) != nullptr;) {
        *mark = *mark == ',' ? '.' : 'e';
    }
    char *end = nullptr;
    *number = strtod(copy, &end);
    return end != copy && *end == '\0';
}

/* text is the line before it was split into fields, or its comment if it has no fields. */
static void read_header(struct reader *reader, const char *text, bool is_comment)
{
    char copy[MAX_LINE_BYTES];
    snprintf(copy, sizeof copy, "%s", text);
    struct header_line line = {split_line(copy, !is_comment && reader->header.column_count > 3),
                               is_comment, reader->points->has_depths};
    bool found = parse_header(&line, &reader->header);
    if (!found && line.fields.is_merged) {
        /* "x (m),y (m),depth" has three words, as "1,5 2,5 3" has. */
        snprintf(copy, sizeof copy, "%s", text);
        line.fields = split_at_commas(copy);
        found = parse_header(&line, &reader->header);
    }
    reader->header_line = found ? reader->line : reader->header_line;
}

/* Such as "6,200,000", "4.800,5" or "500 000". */
static bool has_thousands_separators(const char *text)
{
    const char *digits = text + strspn(text, "+-");
    return isdigit((unsigned char)digits[0]) && digits[strspn(digits, "0123456789,.' ")] == '\0' &&
           !parse_number(text, &(double){0});
}

/* A number in any notation, or a marker that spreadsheets write for a missing one. */
static bool is_data_field(const char *text)
{
    static const char *const markers[] = {"N/A", "NA", "null", "None", "<NA>"};
    for (size_t i = 0; i < sizeof markers / sizeof *markers; i++) {
        if (strcasecmp(text, markers[i]) == 0) {
            return true;
        }
    }
    return parse_number(text, &(double){0}) || has_thousands_separators(text);
}

/* Whether a line before the first point is a title or a header. */
static bool is_preamble(const struct reader *reader, const struct fields *fields)
{
    const int *column_index = reader->header.column_index;
    int data_count = 0;
    int role_data_count = 0;
    const char *x = "";
    for (int i = 0; i < fields->count; i++) {
        const bool has_role =
            i == column_index[ROLE_X] || i == column_index[ROLE_Y] || i == column_index[ROLE_VALUE];
        x = i == column_index[ROLE_X] ? fields->text[i] : x;
        data_count += is_data_field(fields->text[i]);
        role_data_count += has_role && is_data_field(fields->text[i]);
    }
    if (reader->header_line > 0 && fields->count == reader->header.column_count &&
        role_data_count >= 2) {
        return false;
    }
    return (isalpha((unsigned char)x[0]) && !is_data_field(x)) ||
           ((2 * data_count <= fields->count || fields->count == 1) && data_count < 3);
}

/* A header with more columns than the first row is a title, such as "columns: x_m y_m depth". Its
 * units still apply. Prose also uses "lon" and "lat", so those apply only as its first two
 * names. */
static void discard_title(struct header *header, const struct fields *first_row)
{
    const int *index = header->column_index;
    if (first_row->count == 3 && header->column_count > 3 &&
        (first_row->is_merged || index[ROLE_X] + index[ROLE_Y] + index[ROLE_VALUE] > 3)) {
        const struct header title = *header;
        *header = DEFAULT_HEADER;
        if (title.unit[ROLE_X] != UNIT_DEGREE ||
            title.column_index[ROLE_X] + title.column_index[ROLE_Y] == 1) {
            memcpy(header->unit, title.unit, sizeof header->unit);
        }
    }
}

/* Sets points->coordinate_unit and points->value_scale from the header. */
static bool resolve_units(const struct reader *reader)
{
    struct points *points = reader->points;
    const enum unit *units = reader->header.unit;
    const enum unit x = units[ROLE_X] != UNIT_UNSPECIFIED ? units[ROLE_X] : units[ROLE_Y];
    const enum unit y = units[ROLE_Y] != UNIT_UNSPECIFIED ? units[ROLE_Y] : x;
    const enum unit value = units[ROLE_VALUE];
    if (x == UNIT_UNSUPPORTED || y == UNIT_UNSUPPORTED || value == UNIT_UNSUPPORTED) {
        return !print_error("%s:%" PRId64 ": the header gives %s in an unsupported unit; convert "
                            "lengths to km or m, and the field to mGal",
                            points->path, reader->header_line,
                            value == UNIT_UNSUPPORTED ? "the values" : "the coordinates");
    }
    if (x == UNIT_DEGREE || y == UNIT_DEGREE) {
        return !print_error("%s:%" PRId64 ": the header gives the coordinates in degrees; project "
                            "them to m or km, and name the columns x_m and y_m, or x_km and y_km",
                            points->path, reader->header_line);
    }
    if (x != y || UNITS[x].quantity == QUANTITY_ACCELERATION) {
        return !print_error("%s:%" PRId64 ": the header gives x in %s and y in %s; both must be in "
                            "the same unit of length",
                            points->path, reader->header_line, get_unit_symbol(x),
                            get_unit_symbol(y));
    }
    if (x != UNIT_UNSPECIFIED && points->coordinate_unit != UNIT_UNSPECIFIED &&
        x != points->coordinate_unit) {
        return !print_error("%s:%" PRId64
                            ": the header gives x and y in %s, but --units is %s; omit "
                            "--units, or correct the header",
                            points->path, reader->header_line, get_unit_symbol(x),
                            get_unit_symbol(points->coordinate_unit));
    }
    if (value != UNIT_UNSPECIFIED &&
        UNITS[value].quantity != (points->has_depths ? QUANTITY_LENGTH : QUANTITY_ACCELERATION)) {
        return !print_error("%s:%" PRId64 ": the header gives the values in %s, but %s",
                            points->path, reader->header_line, get_unit_symbol(value),
                            points->has_depths ? "forward reads depths, in km or m"
                                               : "invert reads a field, in mGal");
    }
    points->coordinate_unit = x != UNIT_UNSPECIFIED ? x : points->coordinate_unit;
    points->value_scale = UNITS[value].scale;
    return true;
}

static bool parse_point(struct reader *reader, const struct fields *fields)
{
    static const char *const names[] = {"x", "y", "the value"};
    struct points *points = reader->points;
    struct point point = {.line = reader->line};
    if (points->count == 0) {
        discard_title(&reader->header, fields);
        if (!resolve_units(reader)) {
            return false;
        }
    }
    const int *column_index = reader->header.column_index;
    const int column_count = reader->header.column_count;
    if (fields->count < (fields->is_merged ? column_count : 3) || fields->count > column_count) {
        return !print_error("%s:%" PRId64
                            ": has %d fields and not %d; a line is x, y and a value, or "
                            "what a header such as x,y,value,note says",
                            points->path, reader->line, fields->count, column_count);
    }
    for (int i = 0; i < 3; i++) {
        const char *text = column_index[i] < fields->count ? fields->text[column_index[i]] : "";
        if (!parse_number(text, &point.numbers[i]) || !isfinite(point.numbers[i])) {
            return !print_error("%s:%" PRId64 ": %s is '%.40s', not a finite number%s",
                                points->path, reader->line, names[i], text,
                                has_thousands_separators(text) ? "; remove thousands separators"
                                                               : "");
        }
        record_decimal_mark(reader, text);
    }
    if (points->count == MAX_POINTS) {
        return !print_error("%s:%" PRId64 ": there are more points than the limit of %d",
                            points->path, reader->line, MAX_POINTS);
    }
    if ((points->count & (points->count - 1)) == 0) {
        points->items = resize_array(points->items, 2 * points->count + 1, sizeof point);
    }
    points->items[points->count++] = point;
    return true;
}

static bool parse_line(struct reader *reader, char *line, size_t length)
{
    if (strlen(line) != length) {
        return !print_error("%s:%" PRId64 ": contains a NUL byte; save it as plain or UTF-8 text",
                            reader->points->path, reader->line);
    }
    char *comment = normalize_line(line);
    if (strlen(line) >= MAX_LINE_BYTES - 1) {
        return !print_error("%s:%" PRId64 ": is longer than %d bytes", reader->points->path,
                            reader->line, MAX_LINE_BYTES - 2);
    }
    char copy[MAX_LINE_BYTES];
    const struct fields fields =
        split_line(memcpy(copy, line, strlen(line) + 1), reader->header.column_count > 3);
    if (reader->points->count == 0 && is_preamble(reader, &fields)) {
        read_header(reader, fields.count > 0 ? line : comment, fields.count == 0);
        return true;
    }
    return fields.count == 0 || parse_point(reader, &fields);
}

static bool check_decimal_marks(const struct reader *reader)
{
    const char *path = reader->points->path;
    const int64_t comma = reader->comma_line > 0 ? reader->comma_line : reader->ambiguous_line;
    if (comma > 0 && reader->point_line > 0) {
        return !print_error("%s:%" PRId64 ": has a comma in a number, but line %" PRId64
                            " has a decimal point; use one mark, and no thousands separators",
                            path, comma, reader->point_line);
    }
    return comma == reader->comma_line ||
           !print_error("%s:%" PRId64
                        ": a comma in a number may mark decimals or thousands; use decimal points",
                        path, comma);
}

bool points_read(struct points *points)
{
    FILE *file = fopen(points->path, "re");
    if (file == nullptr) {
        return !print_error("%s: %s", points->path, strerror(errno));
    }
    struct reader reader = {points, .header = DEFAULT_HEADER};
    char line[MAX_LINE_BYTES];
    bool valid = true;
    for (size_t length = 0; valid && read_line(file, line, &length);) {
        reader.line++;
        valid = parse_line(&reader, line, length);
    }
    valid = valid && (!ferror(file) || !print_error("%s: %s", points->path, strerror(errno)));
    fclose(file);
    return valid && check_decimal_marks(&reader) &&
           (points->count > 0 ||
            !print_error("%s: has no lines of x, y and a value", points->path));
}
