/* Runs a schedule for all ranks in one process, on Gaussian integers. */
#ifndef TESTS_SUPPORT_CHECKER_H
#define TESTS_SUPPORT_CHECKER_H

#include "algos/schedule/plan.h"

/* Runs the operations in a random order that list_accesses allows, with the plan's whole window in
 * flight on each rank. Returns NULL if the schedule keeps the invariants of step.h, stays within
 * its method's slot bound and gives the exact result; otherwise the first violated invariant. Each
 * call uses a different order, and the sequence is the same in every run. */
const char *check_schedule(const struct plan *plan);

#endif
