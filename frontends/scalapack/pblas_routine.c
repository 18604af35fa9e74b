/* Reads a routine's shapes, transpositions and scalar types from the routine table. */
#include "frontends/scalapack/pblas_routine.h"

#include <pthread.h>
#include <string.h>

static bool has_term_with(const char *routine, const char *text)
{
    for (int i = 0;; i++) {
        const char *term = toroid_get_routine_property(routine, TOROID_ROUTINE_TERM, i);
        if (term == nullptr || strstr(term, text) != nullptr) {
            return term != nullptr;
        }
    }
}

/* A Hermitian result needs a real beta, and a real alpha unless another term conjugates it. */
static void set_scalar_precisions(struct pblas_routine *routine)
{
    const char *structure = toroid_get_routine_property(routine->name, TOROID_ROUTINE_STRUCTURE, C);
    const toroid_precision precision = routine->symbol.precision;
    routine->beta_precision = precision;
    if (structure != nullptr && strcmp(structure, "hermitian") == 0) {
        routine->beta_precision = precision == TOROID_COMPLEX_FLOAT ? TOROID_FLOAT : TOROID_DOUBLE;
    }
    routine->alpha_precision =
        has_term_with(routine->name, "conj(alpha)") ? precision : routine->beta_precision;
}

static void set_operands(struct pblas_routine *routine)
{
    for (int i = A; i <= C; i++) {
        const char *transpose =
            toroid_get_routine_property(routine->name, TOROID_ROUTINE_TRANSPOSE, i);
        routine->operands[i].shape =
            toroid_get_routine_property(routine->name, TOROID_ROUTINE_SHAPE, i);
        routine->operands[i].transpose = OPTION_COUNT;
        if (transpose != nullptr) {
            routine->operands[i].transpose =
                strcmp(transpose, "transpose_b") == 0 ? TRANSPOSE_B : TRANSPOSE_A;
        }
    }
}

void pblas_routine_init(struct pblas_routine *routine)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    if (routine->is_initialized) {
        return;
    }
    pthread_mutex_lock(&mutex);
    if (!routine->is_initialized) {
        set_operands(routine);
        set_scalar_precisions(routine);
        routine->policy = make_dispatch_policy(routine->name, routine->symbol.precision);
        routine->is_initialized = true;
    }
    pthread_mutex_unlock(&mutex);
}
