/* One simulated rank's memory, and the kernels on it in exact arithmetic. */
#ifndef TESTS_SUPPORT_INTERPRETER_H
#define TESTS_SUPPORT_INTERPRETER_H

#include "algos/schedule/plan.h"

/* Arithmetic is modulo 2^64, so a missing or repeated term is almost certainly detected. */
struct value {
    uint64_t real, imaginary;
    bool is_defined;
    bool is_updated; /* by a kernel */
};

struct rank_memory {
    struct value *operands[OPERAND_COUNT];
    int64_t rows[OPERAND_COUNT], columns[OPERAND_COUNT];
};

/* One step in flight on one rank. */
struct interpreter {
    const struct plan *plan;
    struct rank_memory *memory;
    struct step step;
    struct value *slot;
    struct value alpha, beta;
};

extern const struct value ALPHA, BETA, ZERO, ONE, MINUS_ONE;

/* The first invariant that did not hold, or NULL. */
extern const char *violation;

void check_invariant(bool holds, const char *invariant);

struct value value_add_product(struct value sum, struct value x, struct value y);
struct value value_conjugate_if(struct value value, bool conjugated);

/* For a value with one odd part, which has an inverse modulo 2^64. */
struct value value_invert(struct value x);

/* For any operation but a message. */
void interpret_kernel(struct interpreter *interpreter, const struct operation *operation);

#endif
