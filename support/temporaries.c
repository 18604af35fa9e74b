/* A lock-free list whose nodes are reused but never freed, since a handler may be reading them. */
#include "support/temporaries.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The path is written only in STATE_LOCKED. STATE_REMOVED is final. */
enum temporary_state { STATE_UNUSED, STATE_LOCKED, STATE_REGISTERED, STATE_REMOVED };

struct temporary {
    _Atomic enum temporary_state state;
    struct temporary *next;
    char path[PATH_MAX];
};

static struct temporary *_Atomic list_head;

static bool try_set_state(struct temporary *node, enum temporary_state expected,
                          enum temporary_state desired)
{
    return atomic_compare_exchange_strong(&node->state, &expected, desired);
}

static struct temporary *acquire_node(void)
{
    for (struct temporary *node = list_head; node != nullptr; node = node->next) {
        if (try_set_state(node, STATE_UNUSED, STATE_LOCKED)) {
            return node;
        }
    }
    struct temporary *node = malloc(sizeof *node);
    if (node != nullptr) {
        atomic_init(&node->state, STATE_LOCKED);
        node->next = list_head;
        while (!atomic_compare_exchange_weak(&list_head, &node->next, node)) {
        }
    }
    return node;
}

struct temporary *register_temporary(const char *path)
{
    struct temporary *node = acquire_node();
    if (node != nullptr) {
        snprintf(node->path, sizeof node->path, "%s", path);
        node->state = STATE_REGISTERED;
    }
    return node;
}

void unregister_temporary(struct temporary *temporary)
{
    if (temporary != nullptr) {
        try_set_state(temporary, STATE_REGISTERED, STATE_UNUSED);
    }
}

void remove_temporaries(void)
{
    const int saved_errno = errno;
    for (struct temporary *node = list_head; node != nullptr; node = node->next) {
        /* A concurrent handler may end the process first, so each one unlinks the path. */
        if (try_set_state(node, STATE_REGISTERED, STATE_REMOVED) || node->state == STATE_REMOVED) {
            unlink(node->path);
        }
    }
    errno = saved_errno;
}
