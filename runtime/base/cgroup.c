/* Finds this process's cgroup directories through /proc, and reads their memory limits. */
#include "runtime/base/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A cgroup of this process: one line of /proc/self/cgroup. */
struct cgroup {
    const char *root_directory;
    bool is_v2;
    const char *path;
};

/* One line of /proc/self/mountinfo. */
struct mount {
    char *root, *mount_point, *type, *options;
};

static FILE *open_file(const char *directory, const char *name)
{
    char path[PATH_MAX];
    const int length = snprintf(path, sizeof path, "%s/%s", directory, name);
    return length < PATH_MAX ? fopen(path, "re") : nullptr;
}

static constexpr struct memory_limit NO_LIMIT = {.bytes = INT64_MAX};

static struct memory_limit get_min_limit(struct memory_limit x, struct memory_limit y)
{
    return x.bytes < y.bytes ? x : y;
}

/* NO_LIMIT if the file is absent or holds "max". */
static struct memory_limit read_limit(const char *directory, const char *name)
{
    struct stat status;
    FILE *file = stat(directory, &status) == 0 ? open_file(directory, name) : nullptr;
    if (file == nullptr) {
        return NO_LIMIT;
    }
    char line[32];
    const int64_t size = fgets(line, sizeof line, file) != nullptr ? strtoll(line, nullptr, 10) : 0;
    fclose(file);
    return size > 0 ? (struct memory_limit){size, status.st_ino} : NO_LIMIT;
}

/* Modifies the comma-separated list. */
static bool has_memory_controller(char *list)
{
    while (list != nullptr) {
        if (strcmp(strsep(&list, ","), "memory") == 0) {
            return true;
        }
    }
    return false;
}

/* mountinfo writes a space or a backslash in a path as a backslash and three octal digits. */
static void unescape_path(char *path)
{
    for (char *escape = strchr(path, '\\'); escape != nullptr; escape = strchr(escape + 1, '\\')) {
        if (strspn(escape + 1, "01234567") >= 3) {
            *escape = (char)((escape[1] - '0') << 6 | (escape[2] - '0') << 3 | (escape[3] - '0'));
            memmove(escape + 1, escape + 4, strlen(escape + 4) + 1);
        }
    }
}

/* The line is "id parent device root mount_point ... - type source options". */
static bool parse_mount(char *line, struct mount *mount)
{
    char *tail = strstr(line, " - ");
    if (tail == nullptr) {
        return false;
    }
    *tail = '\0';
    tail += strlen(" - ");
    for (int i = 0; i < 3; i++) {
        strsep(&line, " ");
    }
    mount->root = strsep(&line, " ");
    mount->mount_point = strsep(&line, " ");
    mount->type = strsep(&tail, " ");
    strsep(&tail, " ");
    mount->options = strsep(&tail, "\n");
    if (mount->mount_point == nullptr) {
        return false;
    }
    unescape_path(mount->root);
    unescape_path(mount->mount_point);
    return true;
}

/* A container mounts only a subtree of the hierarchy. Returns the part of path below that subtree's
 * root, or nullptr if path is outside it. */
static const char *get_relative_path(const char *path, const char *root)
{
    const size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    const bool is_inside = strncmp(path, root, length) == 0 &&
                           (path[length] == '/' || path[length] == '\0') &&
                           strncmp(path + length, "/..", 3) != 0;
    return is_inside ? path + length : nullptr;
}

/* `line` is from /proc/self/mountinfo. */
static struct memory_limit get_limit_in_mount(char *line, const struct cgroup *cgroup)
{
    struct mount mount;
    if (!parse_mount(line, &mount)) {
        return NO_LIMIT;
    }
    const bool is_same_hierarchy =
        cgroup->is_v2 ? strcmp(mount.type, "cgroup2") == 0
                      : strcmp(mount.type, "cgroup") == 0 && has_memory_controller(mount.options);
    const char *relative_path = get_relative_path(cgroup->path, mount.root);
    char directory[PATH_MAX];
    if (!is_same_hierarchy || relative_path == nullptr ||
        snprintf(directory, sizeof directory, "%s%s%s", cgroup->root_directory, mount.mount_point,
                 relative_path) >= PATH_MAX) {
        return NO_LIMIT;
    }
    const char *name = cgroup->is_v2 ? "memory.max" : "memory.limit_in_bytes";
    char *below_mount = directory + strlen(cgroup->root_directory) + strlen(mount.mount_point);
    struct memory_limit limit = read_limit(directory, name);
    for (char *slash = nullptr; (slash = strrchr(below_mount, '/')) != nullptr;) {
        *slash = '\0';
        limit = get_min_limit(limit, read_limit(directory, name));
    }
    return limit;
}

typedef struct memory_limit line_parser(char *line, const struct cgroup *cgroup);

/* The minimum of the limits that `parse` returns for the lines of the file `name`. */
static struct memory_limit scan_file(const char *name, line_parser *parse, struct cgroup cgroup)
{
    FILE *file = open_file(cgroup.root_directory, name);
    if (file == nullptr) {
        return NO_LIMIT;
    }
    struct memory_limit limit = NO_LIMIT;
    char *line = nullptr;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        limit = get_min_limit(limit, parse(line, &cgroup));
    }
    free(line);
    fclose(file);
    return limit;
}

/* `line` is "id:controllers:path", and v2 lists no controllers. */
static struct memory_limit get_limit_in_hierarchy(char *line, const struct cgroup *root)
{
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (line == nullptr) {
        return NO_LIMIT;
    }
    const struct cgroup cgroup = {root->root_directory, *controllers == '\0', strsep(&line, "\n")};
    return cgroup.is_v2 || has_memory_controller(controllers)
               ? scan_file("proc/self/mountinfo", get_limit_in_mount, cgroup)
               : NO_LIMIT;
}

struct memory_limit cgroup_get_memory_limit(const char *root_directory)
{
    const struct cgroup root = {.root_directory = root_directory};
    return scan_file("proc/self/cgroup", get_limit_in_hierarchy, root);
}
