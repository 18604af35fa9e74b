/* The exact operands and result of a problem, from its routine's terms. */
#ifndef TESTS_SUPPORT_REFERENCE_H
#define TESTS_SUPPORT_REFERENCE_H

#include "tests/support/interpreter.h"

/* As calloc, but aborts on failure. */
void *allocate_array(int64_t count, size_t size);

/* Indices count from the view's corner, and are negative above it and to its left. */
struct value get_initial_value(const struct problem *problem, int operand, int64_t row,
                               int64_t column);

/* All of C, column by column. The caller frees it. */
struct value *compute_reference(const struct problem *problem);

#endif
