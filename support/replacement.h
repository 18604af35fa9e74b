/* Atomic and durable replacement of a file, through a temporary file in its directory. */
#ifndef SUPPORT_REPLACEMENT_H
#define SUPPORT_REPLACEMENT_H

#include <limits.h>
#include <sys/stat.h>

#include "support/temporaries.h"

/* Zero-initialize it, and call replacement_close on every path. */
struct replacement {
    char temporary_path[PATH_MAX]; /* writers on other hosts must fsync it before the commit */
    char target_path[PATH_MAX];
    char error_message[128];
    struct stat target_metadata; /* valid if target_exists */
    struct temporary *temporary; /* set while the temporary file exists */
    int descriptor;
    bool is_open, target_exists;
};

/* These set error_message and return false on failure. */
[[nodiscard]] bool replacement_open(struct replacement *replacement, const char *path);
[[nodiscard]] bool replacement_commit(struct replacement *replacement);

/* Removes the temporary file unless it was committed. */
void replacement_close(struct replacement *replacement);

#endif
