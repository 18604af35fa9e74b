/* Selects the matrix file among the members of an archive. */
#ifndef RUNTIME_IO_MEMBERS_H
#define RUNTIME_IO_MEMBERS_H

#include <limits.h>

#include "runtime/base/status.h"

struct member_list {
    int64_t count, listed_count;
    int64_t last_index;           /* in the archive */
    char names[MESSAGE_SIZE / 3]; /* of the first listed_count members, for messages */
};

/* Zero-initialize it. */
struct member_selection {
    struct member_list files, candidates;
    /* SuiteSparse's NAME/NAME.mtx, and the number of candidates that start with NAME/NAME_. */
    int64_t primary_count, primary_index, auxiliary_count;
    char prefix[PATH_MAX]; /* NAME/NAME, for the first candidate's directory */
};

/* Adds the regular file that is member `index`. `name` is nullptr if it cannot be decoded. */
void add_member(struct member_selection *selection, int64_t index, const char *name);

/* Sets `index`, or fails with a list of the members of the archive `path`. */
toroid_status select_member(const struct member_selection *selection, const char *path,
                            int64_t *index);

#endif
