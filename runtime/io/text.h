/* Lines, tokens and numbers of a text file. A line ends with LF, CRLF or CR. */
#ifndef RUNTIME_IO_TEXT_H
#define RUNTIME_IO_TEXT_H

#include <locale.h>

#include "runtime/io/file_error.h"

enum { MAX_LINE_BYTES = 4096 };

/* The unparsed part of a line, without its terminator. A NUL, CR or LF must follow it in memory. */
struct line {
    const char *cursor, *end;
    const char *path;
    int64_t number;
};

#define line_fail(line, ...) file_fail((line)->path, (line)->number, __VA_ARGS__)

struct token {
    const char *text;
    int length; /* zero at the end of the line, or where a % starts a comment */
};

/* Fails on a line that is too long or is not text. */
toroid_status line_check(const struct line *line);

bool line_is_blank(struct line line);
struct token line_next_token(struct line *line);

/* Each consumes one token; `name` identifies it in error messages. */
toroid_status parse_integer(struct line *line, const char *name, int64_t min, int64_t max,
                            int64_t *value);
toroid_status parse_real(struct line *line, const char *name, double *value);

/* Fails if a token remains. */
toroid_status line_check_end(struct line *line);

/* Selects the C locale for this thread, and returns the previous locale. */
locale_t text_enter_locale(void);
void text_leave_locale(locale_t previous);

#endif
