/* The routine table. Its rows are the files in `routine_table` of algos/Makefile.inc. */
#ifndef ALGOS_ROUTINES_TABLE_H
#define ALGOS_ROUTINES_TABLE_H

#include "algos/model/blocking_policy.h"

#define ROUTINE(name) extern const struct routine routine_##name;
#include "routine_table.def"
#undef ROUTINE

/* Variants that only their own functions in toroid.h call. */
extern const struct routine routine_gemv_row, routine_axpy, routine_laset, routine_add_diagonal;

/* Ends with NULL. */
extern const struct routine *const routines[];

/* NULL if no routine has the name. */
const struct routine *find_routine(const char *name);

/* Enumerates the methods routine by routine, so one can recur. NULL past the last. */
const struct method *get_method(int index);

#endif
