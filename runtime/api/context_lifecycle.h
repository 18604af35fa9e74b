/* Contexts that this rank has destroyed, and other ranks may not have. */
#ifndef RUNTIME_API_CONTEXT_LIFECYCLE_H
#define RUNTIME_API_CONTEXT_LIFECYCLE_H

/* Frees the communicators of the contexts that all ranks have destroyed, and fails the calls that
 * other ranks still make on the rest. Does not block. True if none is left. */
bool contexts_advance_closing(void);

#endif
