/* The drop-in's environment variables. */
#ifndef FRONTENDS_SCALAPACK_SETTINGS_H
#define FRONTENDS_SCALAPACK_SETTINGS_H

#include <toroid.h>

enum mode { MODE_AUTO, MODE_ALWAYS, MODE_NEVER };

/* Contains no pointers, so that it can be broadcast as bytes. */
struct settings {
    enum mode mode;
    char method[32];
    int64_t memory_limit;
    bool overlap;
    int torus_dimensions;
    int64_t torus[TOROID_MAX_DIMENSIONS];
};

/* If `warn` is set, prints a warning for each invalid value that it ignores. */
struct settings settings_read(bool warn);

enum log_mode { LOG_NONE, LOG_CALLS, LOG_SUMMARY };

/* This rank's TOROID_LOG. It is usable even if Toroid never starts. */
enum log_mode get_log_mode(void);

#endif
