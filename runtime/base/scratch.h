/* The directory in which StarPU keeps its measurements for one run. It exists only while StarPU
 * starts and stops, so that a killed job leaves nothing. */
#ifndef RUNTIME_BASE_SCRATCH_H
#define RUNTIME_BASE_SCRATCH_H

/* Returns its path, or NULL with this thread's error message set. */
const char *scratch_create(void);

/* Does nothing if it does not exist. */
void scratch_remove(void);

/* Creates it again with the subdirectories that it had. False if that fails. */
bool scratch_restore(void);

#endif
