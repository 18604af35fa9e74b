/* Keeps each thread's latest error message. */
#include "runtime/base/status.h"

#include <stdarg.h>
#include <stdio.h>

static thread_local char message[MESSAGE_SIZE];

void set_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    /* Control characters in quoted paths and file contents must not reach the terminal. */
    for (char *character = message; *character != '\0'; character++) {
        if ((unsigned char)*character < ' ' || *character == '\x7f') {
            *character = '?';
        }
    }
}

const char *toroid_error_message(void)
{
    return message;
}
