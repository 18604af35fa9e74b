/* Splits lines into tokens and parses numbers strictly. */
#include "runtime/io/text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns 0 if `cursor` is not at a space. Text copied from a web page has no-break spaces. */
static int measure_space(const char *cursor)
{
    return cursor[0] == '\xC2' && cursor[1] == '\xA0' ? 2 : cursor[0] == ' ' || cursor[0] == '\t';
}

static void skip_spaces(struct line *line)
{
    while (line->cursor < line->end && measure_space(line->cursor) > 0) {
        line->cursor += measure_space(line->cursor);
    }
}

toroid_status line_check(const struct line *line)
{
    if (line->end - line->cursor >= MAX_LINE_BYTES) {
        return line_fail(line, "the line is longer than %d bytes", MAX_LINE_BYTES - 1);
    }
    if (memchr(line->cursor, '\0', (size_t)(line->end - line->cursor)) != nullptr) {
        return line_fail(line, "the line contains a NUL byte");
    }
    return TOROID_SUCCESS;
}

static int get_shown_length(struct token token)
{
    return token.length < 40 ? token.length : 40;
}

struct token line_next_token(struct line *line)
{
    skip_spaces(line);
    const char *text = line->cursor;
    while (line->cursor < line->end && measure_space(line->cursor) == 0 && *line->cursor != '%') {
        line->cursor++;
    }
    return (struct token){text, (int)(line->cursor - text)};
}

bool line_is_blank(struct line line)
{
    skip_spaces(&line);
    return line.cursor == line.end || *line.cursor == '%';
}

toroid_status parse_integer(struct line *line, const char *name, int64_t min, int64_t max,
                            int64_t *value)
{
    const struct token token = line_next_token(line);
    if (token.length == 0) {
        return line_fail(line, "the %s is missing", name);
    }
    char *end = nullptr;
    errno = 0;
    *value = strtoll(token.text, &end, 10);
    if (end != token.text + token.length) {
        return line_fail(line, "the %s '%.*s' is not an integer", name, get_shown_length(token),
                         token.text);
    }
    if (errno != 0 || *value < min || *value > max) {
        return line_fail(line, "the %s %.*s is not between %" PRId64 " and %" PRId64, name,
                         get_shown_length(token), token.text, min, max);
    }
    return TOROID_SUCCESS;
}

/* Fortran writes 1.5D+00 and 1.5Q+00, and drops the letter before three digits: 0.15-100. */
static bool parse_fortran(struct token token, int mantissa_length, double *value)
{
    const char *exponent = token.text + mantissa_length;
    const int exponent_length = token.length - mantissa_length;
    const int letter_length = strchr("DdQq", *exponent) != nullptr;
    const bool omits_letter = (*exponent == '+' || *exponent == '-') && exponent_length == 4 &&
                              memchr(token.text, '.', (size_t)mantissa_length) != nullptr;
    if (mantissa_length == 0 || (letter_length == 0 && !omits_letter)) {
        return false;
    }
    char copy[MAX_LINE_BYTES + 2];
    snprintf(copy, sizeof copy, "%.*se%.*s", mantissa_length, token.text,
             exponent_length - letter_length, exponent + letter_length);
    char *end = nullptr;
    errno = 0;
    *value = strtod(copy, &end);
    return *end == '\0';
}

toroid_status parse_real(struct line *line, const char *name, double *value)
{
    const struct token token = line_next_token(line);
    if (token.length == 0) {
        return line_fail(line, "the %s is missing", name);
    }
    char *end = nullptr;
    errno = 0;
    *value = strtod(token.text, &end);
    const int parsed = (int)(end - token.text);
    if (parsed > token.length || (parsed < token.length && !parse_fortran(token, parsed, value))) {
        return line_fail(line, "the %s '%.*s' is not a number%s", name, get_shown_length(token),
                         token.text,
                         *end == ',' ? "; use a decimal point, and spaces between numbers" : "");
    }
    if (errno == ERANGE && isinf(*value)) {
        return line_fail(line, "the %s %.*s is too large for double precision", name,
                         get_shown_length(token), token.text);
    }
    return TOROID_SUCCESS;
}

toroid_status line_check_end(struct line *line)
{
    const struct token token = line_next_token(line);
    return token.length == 0
               ? TOROID_SUCCESS
               : line_fail(line, "unexpected token '%.*s'", get_shown_length(token), token.text);
}

locale_t text_enter_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void text_leave_locale(locale_t previous)
{
    freelocale(uselocale(previous));
}
