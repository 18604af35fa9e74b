/* The table that TOROID_LOG=summary prints at exit. */
#ifndef FRONTENDS_SCALAPACK_SUMMARY_H
#define FRONTENDS_SCALAPACK_SUMMARY_H

#include <stdint.h>

enum { ROUTINE_NAME_SIZE = 12 };

struct call_totals {
    int64_t call_count;
    double seconds, flops;
};

/* It must have static storage. */
struct summary_row {
    char name[ROUTINE_NAME_SIZE];
    struct call_totals served, passed;
    struct summary_row *next;
};

/* Makes rank 0 print the table at exit. Only the first call while MPI is running has an effect.
 * `disabled_reason` is NULL, or why all calls are forwarded. */
void summary_start(const char *disabled_reason);

/* These enclose a call. A nested call counts as part of the outermost one. */
void summary_begin_call(void);
void summary_end_call(struct summary_row *row, bool served, double flops);

#endif
