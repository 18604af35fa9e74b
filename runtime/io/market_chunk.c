/* Parses well-formed lines on a fast path, and the rest with text.h, which reports errors. */
#include "runtime/io/market_chunk.h"

#include <inttypes.h>

#include "runtime/base/precision.h"
#include "runtime/io/decimal_scan.h"
#include "runtime/io/text.h"

struct entry {
    int64_t row, column; /* 1-based */
    toroid_scalar value;
};

static const char *skip_blanks(const char *cursor)
{
    while (*cursor == ' ' || *cursor == '\t') {
        cursor++;
    }
    return cursor;
}

/* Returns the start of the next number, or nullptr if no separator follows `end`. */
static const char *skip_separator(const char *end)
{
    return end != nullptr && (*end == ' ' || *end == '\t') ? skip_blanks(end + 1) : nullptr;
}

/* Returns the end of the line if it is exactly one valid entry, and otherwise nullptr. */
static const char *scan_entry(const struct header *header, const char *line, struct entry *entry)
{
    const char *cursor = skip_blanks(line);
    if (header->market.coordinate) {
        cursor = decimal_scan_index(cursor, &entry->row);
        if (!header->market.is_vector && (cursor = skip_separator(cursor)) != nullptr) {
            cursor = decimal_scan_index(cursor, &entry->column);
        }
        if (cursor == nullptr || entry->row < 1 || entry->row > header->rows || entry->column < 1 ||
            entry->column > header->columns) {
            return nullptr;
        }
        cursor = header->market.value_count > 0 ? skip_separator(cursor) : cursor;
    }
    if (cursor != nullptr && header->market.value_count > 0) {
        cursor = decimal_scan_real(cursor, &entry->value.real);
    }
    if (header->market.value_count > 1 && (cursor = skip_separator(cursor)) != nullptr) {
        cursor = decimal_scan_real(cursor, &entry->value.imaginary);
    }
    const char *end = cursor != nullptr ? skip_blanks(cursor) : "";
    return (*end == '\n' || *end == '\r') && end - line < MAX_LINE_BYTES ? end : nullptr;
}

/* Some writers add a value to a pattern's entries. Only 1 is unambiguous. */
static toroid_status parse_pattern_value(struct line *line)
{
    double value = 1;
    if (!line_is_blank(*line) && parse_real(line, "value", &value) != TOROID_SUCCESS) {
        return TOROID_ERROR_FILE;
    }
    return value == 1 ? TOROID_SUCCESS
                      : line_fail(line,
                                  "the banner's field is 'pattern', but the entry has the value "
                                  "%g; change the field to 'real' to read the values",
                                  value);
}

static toroid_status parse_entry(const struct header *header, struct line line, struct entry *entry)
{
    const int value_count = header->market.value_count;
    if ((header->market.coordinate &&
         (parse_integer(&line, "row", 1, header->rows, &entry->row) != TOROID_SUCCESS ||
          (!header->market.is_vector && parse_integer(&line, "column", 1, header->columns,
                                                      &entry->column) != TOROID_SUCCESS))) ||
        (value_count == 0 && parse_pattern_value(&line) != TOROID_SUCCESS) ||
        (value_count > 0 && parse_real(&line, "value", &entry->value.real) != TOROID_SUCCESS) ||
        (value_count > 1 &&
         parse_real(&line, "imaginary part", &entry->value.imaginary) != TOROID_SUCCESS)) {
        return TOROID_ERROR_FILE;
    }
    return line_check_end(&line);
}

static toroid_status record_triangle(struct chunk *chunk, const struct entry *entry)
{
    int64_t *first = &chunk->triangle_line[entry->row < entry->column];
    if (entry->row != entry->column) {
        *first = *first > 0 ? *first : chunk->line_count;
    } else if (chunk->header->market.symmetry == SYMMETRY_SKEW &&
               (entry->value.real != 0 || entry->value.imaginary != 0)) {
        return file_fail(chunk->path, chunk->lines_before + chunk->line_count,
                         "a skew-symmetric matrix has only zeros on its diagonal");
    }
    return TOROID_SUCCESS;
}

static toroid_status append_entry(struct chunk *chunk, const struct entry *entry)
{
    const struct header *header = chunk->header;
    struct entries *entries = &chunk->entries;
    const int64_t line = chunk->lines_before + chunk->line_count;
    if (chunk->precision != header->precision &&
        precision_overflows(chunk->precision, entry->value)) {
        return file_fail(chunk->path, line, "the value is too large for single precision");
    }
    double *values = entries->values + entries->count++ * entries->parts;
    values[entries->parts - 1] = entry->value.imaginary;
    values[0] = entry->value.real;
    if (!header->market.coordinate) {
        return TOROID_SUCCESS;
    }
    entries->spans[entries->span_count++] =
        (struct column_span){entry->row - 1, entry->column - 1, 1};
    return header->market.symmetry != SYMMETRY_GENERAL ? record_triangle(chunk, entry)
                                                       : TOROID_SUCCESS;
}

static const char *find_line_end(const struct chunk *chunk, const char *cursor)
{
    while (cursor < chunk->text_end && *cursor != '\n' && *cursor != '\r') {
        cursor++;
    }
    return cursor;
}

static const char *skip_newline(const char *end)
{
    return end + 1 + (end[0] == '\r' && end[1] == '\n');
}

static bool has_entry(struct line line)
{
    /* Spaces that extend past the buffered text may be followed by an entry. */
    return !line_is_blank(line) || (line.end - line.cursor > MAX_LINE_BYTES && *line.cursor != '%');
}

static bool is_full(const struct chunk *chunk)
{
    return chunk->entries_before + chunk->entries.count >= chunk->header->market.max_entries;
}

/* Advances `cursor` past the well-formed lines. Local copies can stay in registers. */
static toroid_status scan_lines(struct chunk *original, const char **cursor, bool is_real_array)
{
    struct header header = *original->header;
    struct chunk chunk = *original;
    chunk.header = &header;
    if (is_real_array) {
        header.market.coordinate = false;
        header.market.value_count = chunk.entries.parts = 1;
    }
    const char *line = *cursor;
    while (line < chunk.end && !is_full(&chunk)) {
        struct entry entry = {.column = 1, .value.real = 1};
        const char *end = scan_entry(&header, line, &entry);
        if (end == nullptr) {
            break;
        }
        chunk.line_count++;
        if (append_entry(&chunk, &entry) != TOROID_SUCCESS) {
            return TOROID_ERROR_FILE;
        }
        line = skip_newline(end);
    }
    chunk.header = original->header;
    *original = chunk;
    *cursor = line;
    return TOROID_SUCCESS;
}

/* The constant argument lets the compiler specialize the common case, a real array. */
[[gnu::flatten]] static toroid_status parse_fast_path(struct chunk *chunk, const char **cursor)
{
    return !chunk->header->market.coordinate && chunk->header->market.value_count == 1
               ? scan_lines(chunk, cursor, true)
               : scan_lines(chunk, cursor, false);
}

static toroid_status parse_slow_path(struct chunk *chunk, const char **cursor)
{
    const struct line line = {*cursor, find_line_end(chunk, *cursor), chunk->path,
                              chunk->lines_before + ++chunk->line_count};
    *cursor = skip_newline(line.end);
    if (!has_entry(line)) {
        return TOROID_SUCCESS;
    }
    if (line_check(&line) != TOROID_SUCCESS) {
        return TOROID_ERROR_FILE;
    }
    if (is_full(chunk)) {
        return line_fail(&line, "more entries than the %" PRId64 " declared",
                         chunk->header->market.entries);
    }
    struct entry entry = {.column = 1, .value.real = 1};
    return parse_entry(chunk->header, line, &entry) == TOROID_SUCCESS ? append_entry(chunk, &entry)
                                                                      : TOROID_ERROR_FILE;
}

toroid_status chunk_parse(struct chunk *chunk)
{
    chunk->line_count = chunk->entries.count = chunk->entries.span_count = 0;
    chunk->triangle_line[0] = chunk->triangle_line[1] = 0;
    const char *cursor = skip_newline(find_line_end(chunk, chunk->begin - 1));
    while (cursor < chunk->end) {
        if (parse_fast_path(chunk, &cursor) != TOROID_SUCCESS ||
            (cursor < chunk->end && parse_slow_path(chunk, &cursor) != TOROID_SUCCESS)) {
            return TOROID_ERROR_FILE;
        }
    }
    return TOROID_SUCCESS;
}
