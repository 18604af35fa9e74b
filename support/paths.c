/* Identifies files by device and inode, so that links and equivalent paths compare equal. */
#include "support/paths.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

const char *get_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != nullptr ? slash + 1 : path;
}

void get_parent_directory(const char *path, char directory[PATH_MAX])
{
    snprintf(directory, PATH_MAX, "%.*s.", (int)(get_base_name(path) - path), path);
}

static bool stat_parent_directory(const char *path, struct stat *metadata)
{
    char directory[PATH_MAX];
    get_parent_directory(path, directory);
    return stat(directory, metadata) == 0;
}

static bool is_same_inode(const struct stat *first, const struct stat *second)
{
    return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

bool is_same_file(const char *first_path, const char *second_path)
{
    struct stat first;
    struct stat second;
    if (stat(first_path, &first) == 0) {
        return S_ISREG(first.st_mode) && stat(second_path, &second) == 0 &&
               is_same_inode(&first, &second);
    }
    return strcmp(get_base_name(first_path), get_base_name(second_path)) == 0 &&
           stat_parent_directory(first_path, &first) &&
           stat_parent_directory(second_path, &second) && is_same_inode(&first, &second);
}
