/* Cleanup for a program's own signal handlers. The library installs none. */
#ifndef TOROID_CLEANUP_H
#define TOROID_CLEANUP_H

#ifdef __cplusplus
extern "C" {
#endif

/* Local and async-signal-safe. Removes the temporary file of every matrix or trace that this rank
 * is writing. Those writes then fail, so call it when the process is about to end. */
void toroid_remove_temporary_files(void);

#ifdef __cplusplus
}
#endif

#endif
