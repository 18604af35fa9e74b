/* Status codes with a thread-local error message, and the common argument checks. */
#ifndef RUNTIME_BASE_STATUS_H
#define RUNTIME_BASE_STATUS_H

#include <inttypes.h>
#include <toroid.h>

enum { MESSAGE_SIZE = 1000 };

/* Sets this thread's error message. */
[[gnu::format(printf, 1, 2)]] void set_message(const char *format, ...);

/* Macros, so that static analysis sees which status is returned. */
#define fail(status, ...) (set_message(__VA_ARGS__), (status))
#define fail_argument(...) fail(TOROID_ERROR_ARGUMENT, __VA_ARGS__)
#define fail_memory(...) fail(TOROID_ERROR_MEMORY, __VA_ARGS__)
#define fail_state(...) fail(TOROID_ERROR_STATE, __VA_ARGS__)

static inline toroid_status check_allocated(const void *pointer, const char *purpose)
{
    return pointer != nullptr ? TOROID_SUCCESS : fail_memory("out of memory for %s", purpose);
}

static inline toroid_status check_range(const char *name, int64_t value, int64_t min, int64_t max)
{
    if (value < min || value > max) {
        return fail_argument("%s is %" PRId64 "; it must be from %" PRId64 " to %" PRId64, name,
                             value, min, max);
    }
    return TOROID_SUCCESS;
}

#endif
