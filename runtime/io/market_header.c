/* Parses a Matrix Market file's banner and size line. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "runtime/io/market.h"
#include "runtime/io/text.h"

struct reader {
    struct file *file;
    struct line line;
    char text[MAX_LINE_BYTES + 1];
};

/* Returns false at the end of the file. Only a comment is consumed past MAX_LINE_BYTES. */
static bool read_line(struct reader *reader)
{
    FILE *stream = reader->file->stream;
    struct line *line = &reader->line;
    int length = 0;
    int byte = getc(stream);
    const bool found = byte != EOF;
    for (; byte != EOF && byte != '\n' && byte != '\r'; byte = getc(stream)) {
        if (length < MAX_LINE_BYTES) {
            reader->text[length++] = (char)byte;
        } else if (reader->text[0] != '%' || line->number == 0) {
            break;
        }
    }
    if (byte == '\r' && (byte = getc(stream)) != '\n') {
        ungetc(byte, stream);
    }
    reader->text[length] = '\0';
    *line = (struct line){reader->text, reader->text + length, line->path, line->number + 1};
    return found;
}

/* Sets `choice` to the index of the next token in `choices`. */
static toroid_status parse_keyword(struct line *line, const char *name, const char *const *choices,
                                   int *choice)
{
    const struct token token = line_next_token(line);
    char listed[120] = "";
    for (*choice = 0; choices[*choice] != nullptr; ++*choice) {
        if (strlen(choices[*choice]) == (size_t)token.length &&
            strncasecmp(choices[*choice], token.text, (size_t)token.length) == 0) {
            return TOROID_SUCCESS;
        }
        const size_t length = strlen(listed);
        snprintf(listed + length, sizeof listed - length, "%s%s", length > 0 ? ", " : "",
                 choices[*choice]);
    }
    return line_fail(line, "the banner's %s is '%.*s'; expected: %s", name,
                     token.length < 40 ? token.length : 40, token.text, listed);
}

static toroid_status parse_banner(struct line *line, struct header *header)
{
    static const char *const objects[] = {"matrix", "vector", "mtx", nullptr};
    static const char *const formats[] = {"array", "coordinate", nullptr};
    /* The first three are indexed by their value count; the others are read as real. */
    static const char *const fields[] = {"pattern",          "real",   "complex", "integer",
                                         "unsigned-integer", "double", "float",   nullptr};
    static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian",
                                             nullptr};
    int object = 0;
    int format = 0;
    int field = 0;
    int symmetry = 0;
    if (line_check(line) != TOROID_SUCCESS ||
        parse_keyword(line, "object", objects, &object) != TOROID_SUCCESS ||
        parse_keyword(line, "format", formats, &format) != TOROID_SUCCESS ||
        parse_keyword(line, "field", fields, &field) != TOROID_SUCCESS ||
        parse_keyword(line, "symmetry", symmetries, &symmetry) != TOROID_SUCCESS) {
        return TOROID_ERROR_FILE;
    }
    header->market.is_vector = object == 1;
    header->market.coordinate = format == 1;
    header->market.value_count = field <= 2 ? field : 1;
    header->market.symmetry = (enum symmetry)symmetry;
    header->precision = header->market.value_count == 2 ? TOROID_COMPLEX_DOUBLE : TOROID_DOUBLE;
    if (!header->market.coordinate && header->market.value_count == 0) {
        return line_fail(line, "a pattern needs the coordinate format");
    }
    return TOROID_SUCCESS;
}

static toroid_status find_banner(struct reader *reader)
{
    static const char banner[] = "MatrixMarket";
    struct line *line = &reader->line;
    while (read_line(reader)) {
        line->cursor += line->number == 1 && strncmp(line->cursor, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
        const bool is_comment = line_is_blank(*line);
        line->cursor += strspn(line->cursor, " \t%");
        if (is_comment && strncasecmp(line->cursor, banner, strlen(banner)) == 0) {
            line->cursor += strlen(banner);
            return TOROID_SUCCESS;
        }
        if (!is_comment) {
            break;
        }
    }
    return file_fail(line->path, 0,
                     "is not a NumPy file, and lacks the banner of a Matrix Market file, such as "
                     "'%%%%MatrixMarket matrix array real general'");
}

static toroid_status parse_sizes(struct line *line, struct header *header)
{
    const enum symmetry symmetry = header->market.symmetry;
    header->columns = 1;
    if (line_check(line) != TOROID_SUCCESS ||
        parse_integer(line, "row count", 0, INT64_MAX, &header->rows) != TOROID_SUCCESS ||
        (!header->market.is_vector &&
         parse_integer(line, "column count", 0, INT64_MAX, &header->columns) != TOROID_SUCCESS) ||
        (header->market.coordinate && parse_integer(line, "entry count", 0, INT64_MAX,
                                                    &header->market.entries) != TOROID_SUCCESS) ||
        line_check_end(line) != TOROID_SUCCESS) {
        return TOROID_ERROR_FILE;
    }
    if (symmetry != SYMMETRY_GENERAL && header->rows != header->columns) {
        return line_fail(line, "a matrix with a symmetry must be square, not %" PRId64 "x%" PRId64,
                         header->rows, header->columns);
    }
    if ((double)header->rows * (double)header->columns > 0x1p60) {
        return line_fail(line, "a %" PRId64 "x%" PRId64 " matrix is too large to allocate",
                         header->rows, header->columns);
    }
    header->market.max_entries = header->market.entries;
    if (!header->market.coordinate) {
        const int64_t element_count = header->rows * header->columns;
        header->market.stores_diagonal = symmetry != SYMMETRY_SKEW;
        header->market.max_entries =
            symmetry == SYMMETRY_GENERAL ? element_count : (element_count + header->rows) / 2;
        header->market.entries =
            header->market.max_entries - (header->market.stores_diagonal ? 0 : header->rows);
    }
    return TOROID_SUCCESS;
}

toroid_status market_read_header(struct file *file, struct header *header)
{
    struct reader reader = {.file = file, .line.path = file->path};
    if (find_banner(&reader) != TOROID_SUCCESS ||
        parse_banner(&reader.line, header) != TOROID_SUCCESS) {
        return TOROID_ERROR_FILE;
    }
    do {
        if (!read_line(&reader)) {
            return file_fail(file->path, 0, "is truncated before its size line");
        }
    } while (line_is_blank(reader.line));
    header->market.line_count = reader.line.number;
    header->data_offset = ftell(file->stream);
    const toroid_status status = parse_sizes(&reader.line, header);
    /* An entry occupies at least two bytes. */
    const int64_t capacity = (file->size - header->data_offset + 1) / 2;
    if (status == TOROID_SUCCESS && header->market.entries > capacity) {
        return file_fail(file->path, reader.line.number,
                         "is truncated: too short for the %" PRId64 " entries declared here",
                         header->market.entries);
    }
    return status;
}
