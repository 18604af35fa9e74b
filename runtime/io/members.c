/* Classifies an archive's members by name, in constant memory. */
#include "runtime/io/members.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "runtime/io/file_error.h"
#include "support/paths.h"

static void append_member(struct member_list *list, int64_t index, const char *name)
{
    const size_t length = strlen(list->names);
    const size_t capacity = sizeof list->names - length;
    if (list->count == 0 || (list->listed_count == list->count && strlen(name) + 2 < capacity)) {
        snprintf(list->names + length, capacity, "%s%s", list->count > 0 ? ", " : "", name);
        list->listed_count++;
    }
    list->count++;
    list->last_index = index;
}

static bool has_matrix_suffix(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix != nullptr &&
           (strcasecmp(suffix, ".mtx") == 0 || strcasecmp(suffix, ".npy") == 0);
}

static void match_suitesparse_name(struct member_selection *selection, int64_t index,
                                   const char *name)
{
    const int directory_length = (int)(get_base_name(name) - name) - 1;
    if (selection->candidates.count == 0 && directory_length > 0) {
        const char *slash = memrchr(name, '/', (size_t)directory_length);
        const int start = slash != nullptr ? (int)(slash + 1 - name) : 0;
        snprintf(selection->prefix, sizeof selection->prefix, "%.*s/%.*s", directory_length, name,
                 directory_length - start, name + start);
    }
    const size_t prefix_length = strlen(selection->prefix);
    if (prefix_length == 0 || strncmp(name, selection->prefix, prefix_length) != 0) {
        return;
    }
    if (strcmp(name + prefix_length, ".mtx") == 0) {
        selection->primary_count++;
        selection->primary_index = index;
    }
    selection->auxiliary_count += name[prefix_length] == '_';
}

void add_member(struct member_selection *selection, int64_t index, const char *name)
{
    const bool is_candidate = name == nullptr || has_matrix_suffix(name);
    name = name != nullptr ? name : "(a non-ASCII name)";
    /* macOS stores the extended attributes of NAME as ._NAME. */
    if (strncmp(get_base_name(name), "._", 2) == 0) {
        return;
    }
    append_member(&selection->files, index, name);
    if (is_candidate) {
        match_suitesparse_name(selection, index, name);
        append_member(&selection->candidates, index, name);
    }
}

toroid_status select_member(const struct member_selection *selection, const char *path,
                            int64_t *index)
{
    const bool has_candidates = selection->candidates.count > 0;
    const struct member_list *list = has_candidates ? &selection->candidates : &selection->files;
    if (list->count == 1) {
        *index = list->last_index;
        return TOROID_SUCCESS;
    }
    if (selection->primary_count == 1 && selection->auxiliary_count == list->count - 1) {
        *index = selection->primary_index;
        return TOROID_SUCCESS;
    }
    if (list->count == 0) {
        return file_fail(path, 0, "is an empty archive");
    }
    return file_fail(path, 0, "contains %" PRId64 " %s: %s%s; extract the one to read", list->count,
                     has_candidates ? "matrix files" : "files, none named *.mtx or *.npy",
                     list->names, list->listed_count < list->count ? ", ..." : "");
}
