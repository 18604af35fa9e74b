/* Splits and compares paths. */
#ifndef SUPPORT_PATHS_H
#define SUPPORT_PATHS_H

#include <limits.h>

/* The part of `path` after its last slash. */
const char *get_base_name(const char *path);

/* Sets `directory` to a path of the directory that contains `path`. */
void get_parent_directory(const char *path, char directory[PATH_MAX]);

/* Whether both paths name one regular file, or would once it is created. */
bool is_same_file(const char *first_path, const char *second_path);

#endif
