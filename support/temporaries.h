/* The registry of temporary files that a signal handler should remove. */
#ifndef SUPPORT_TEMPORARIES_H
#define SUPPORT_TEMPORARIES_H

struct temporary;

/* Copies `path` into the registry. Returns nullptr if the allocation fails. */
struct temporary *register_temporary(const char *path);

/* Does not remove the file. `temporary` may be nullptr. */
void unregister_temporary(struct temporary *temporary);

/* Unlinks every registered path. Async-signal-safe. */
void remove_temporaries(void);

#endif
