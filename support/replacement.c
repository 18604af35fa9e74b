/* Creates a named temporary file beside the target, and renames it over the target. O_TMPFILE is
 * no alternative: NFS lacks it, and other processes have no reliable path to such a file. */
#include "support/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "support/paths.h"

static bool set_error(struct replacement *replacement, const char *prefix, int error)
{
    snprintf(replacement->error_message, sizeof replacement->error_message, "%s%s", prefix,
             error != 0 ? strerror(error) : "");
    return false;
}

/* A symbolic link is followed, as in a shell's redirection. */
static bool resolve_target(struct replacement *replacement, const char *path)
{
    struct stat *metadata = &replacement->target_metadata;
    if (stat(path, metadata) != 0) {
        if (errno != ENOENT) {
            return set_error(replacement, "", errno);
        }
        snprintf(replacement->target_path, PATH_MAX, "%s", path);
        return lstat(path, metadata) != 0 ||
               set_error(replacement, "is a link to a file that does not exist", 0);
    }
    if (!S_ISREG(metadata->st_mode)) {
        return set_error(replacement, "exists and is not a regular file", 0);
    }
    replacement->target_exists = true;
    return (realpath(path, replacement->target_path) != nullptr && access(path, W_OK) == 0) ||
           set_error(replacement, "", errno);
}

bool replacement_open(struct replacement *replacement, const char *path)
{
    if (!resolve_target(replacement, path)) {
        return false;
    }
    uint64_t suffix = 0;
    getentropy(&suffix, sizeof suffix);
    const char *target = replacement->target_path;
    if (snprintf(replacement->temporary_path, PATH_MAX, "%.*s.toroid-%016" PRIx64,
                 (int)(get_base_name(target) - target), target, suffix) >= PATH_MAX) {
        return set_error(replacement, "cannot create: ", ENAMETOOLONG);
    }
    /* Registered first, so that a signal never finds the file unregistered. */
    struct temporary *temporary = register_temporary(replacement->temporary_path);
    if (temporary == nullptr) {
        return set_error(replacement, "cannot create: ", ENOMEM);
    }
    replacement->descriptor =
        open(replacement->temporary_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
             replacement->target_exists ? 0600 : 0666);
    if (replacement->descriptor < 0) {
        unregister_temporary(temporary);
        return set_error(replacement, "cannot create: ", errno);
    }
    replacement->temporary = temporary;
    replacement->is_open = true;
    return true;
}

/* With an ACL, the mode's group bits are its mask; without the ACL they could widen access. */
static void copy_acl(const struct replacement *replacement)
{
    static const char attribute[] = "system.posix_acl_access";
    char acl[XATTR_SIZE_MAX];
    const ssize_t size = getxattr(replacement->target_path, attribute, acl, sizeof acl);
    if (size > 0) {
        fsetxattr(replacement->descriptor, attribute, acl, (size_t)size, 0);
    } else {
        fremovexattr(replacement->descriptor, attribute);
    }
}

/* Best effort: a failure to copy the owner or the mode must not discard the output. */
static void copy_permissions(const struct replacement *replacement)
{
    const struct stat *target = &replacement->target_metadata;
    mode_t mode = target->st_mode & ALLPERMS;
    if (fchown(replacement->descriptor, target->st_uid, target->st_gid) != 0) {
        mode &= ACCESSPERMS;
        if (fchown(replacement->descriptor, (uid_t)-1, target->st_gid) != 0) {
            /* The new group must gain no access. */
            mode = (mode & ~S_IRWXG) | (mode & S_IRWXO) << 3;
        }
    }
    copy_acl(replacement);
    fchmod(replacement->descriptor, mode);
}

/* Returns an errno value. A write-only directory cannot be opened, and some file systems have no
 * fsync for directories; neither is an error. */
static int sync_parent_directory(const char *path)
{
    char directory[PATH_MAX];
    get_parent_directory(path, directory);
    const int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) {
        return errno == EACCES ? 0 : errno;
    }
    const int error = fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
    close(descriptor);
    return error;
}

bool replacement_commit(struct replacement *replacement)
{
    if (replacement->target_exists) {
        copy_permissions(replacement);
    }
    if (fsync(replacement->descriptor) != 0) {
        return set_error(replacement, "cannot write: ", errno);
    }
    if (rename(replacement->temporary_path, replacement->target_path) != 0) {
        return set_error(replacement, "cannot replace: ", errno);
    }
    unregister_temporary(replacement->temporary);
    replacement->temporary = nullptr;
    const int error = sync_parent_directory(replacement->target_path);
    return error == 0 ||
           set_error(replacement, "is written, but its directory's fsync failed: ", error);
}

void replacement_close(struct replacement *replacement)
{
    /* Closed first, since NFS renames an open file to .nfs* instead of unlinking it. */
    if (replacement->is_open) {
        close(replacement->descriptor);
    }
    if (replacement->temporary != nullptr) {
        unlink(replacement->temporary_path);
        unregister_temporary(replacement->temporary);
    }
    replacement->temporary = nullptr;
    replacement->is_open = false;
}
