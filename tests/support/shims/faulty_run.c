/* Preloaded, this gives toroid_run the fault that the environment variable FAULT names. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <toroid.h>

static bool has_fault(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault != nullptr && strcmp(fault, name) == 0;
}

/* Needs a single rank. */
static void add_to_element(const toroid_matrix *matrix, int64_t row, int64_t column,
                           toroid_scalar addend)
{
    const toroid_precision precision = toroid_matrix_layout(matrix).precision;
    const toroid_local local = toroid_matrix_local(matrix);
    const int64_t index = row + column * local.ld;
    const toroid_scalar old = toroid_element_get(precision, local.data, index);
    toroid_element_set(precision, local.data, index,
                       (toroid_scalar){old.real + addend.real, old.imaginary + addend.imaginary});
}

toroid_status toroid_run(toroid_context *context, const char *routine,
                         const toroid_arguments *arguments)
{
    toroid_arguments changed = *arguments;
    changed.side = has_fault("right") ? TOROID_RIGHT : changed.side;
    changed.uplo = has_fault("upper") ? TOROID_UPPER : changed.uplo;
    changed.diag = has_fault("unit") ? TOROID_UNIT : changed.diag;
    changed.transpose_a = has_fault("transpose") ? TOROID_TRANSPOSE : changed.transpose_a;
    typeof(toroid_run) *run = nullptr;
    *(void **)&run = dlsym(RTLD_NEXT, "toroid_run");
    const toroid_status status = run(context, routine, &changed);
    if (has_fault("below-diagonal")) {
        add_to_element(changed.c, 1, 0, toroid_real(1e-9));
    } else if (has_fault("imaginary-diagonal")) {
        add_to_element(changed.c, 1, 1, (toroid_scalar){0, 1e-30});
    }
    return status;
}
