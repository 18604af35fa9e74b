/* Error messages that name a file. */
#ifndef RUNTIME_IO_FILE_ERROR_H
#define RUNTIME_IO_FILE_ERROR_H

#include "runtime/base/status.h"

/* Sets the message to "path: cause", or with a positive `line` to "path:line: cause". */
[[gnu::format(printf, 3, 4)]] void set_file_message(const char *path, int64_t line,
                                                    const char *format, ...);

#define file_fail(path, line, ...) (set_file_message(path, line, __VA_ARGS__), TOROID_ERROR_FILE)

#endif
