/* Shortens a long path, so that the cause fits in the message. */
#include "runtime/io/file_error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static constexpr size_t MAX_SHOWN_PATH_BYTES = MESSAGE_SIZE / 2;

void set_file_message(const char *path, int64_t line, const char *format, ...)
{
    char cause[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const size_t length = strlen(path);
    const char *shown = length > MAX_SHOWN_PATH_BYTES ? path + length - MAX_SHOWN_PATH_BYTES : path;
    const char *ellipsis = shown != path ? "..." : "";
    if (line > 0) {
        set_message("%s%s:%" PRId64 ": %s", ellipsis, shown, line, cause);
    } else {
        set_message("%s%s: %s", ellipsis, shown, cause);
    }
}
