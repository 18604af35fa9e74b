/* Tests the GEMV kernels of every supported instruction set against reference loops. */
#include <math.h>
#include <stdlib.h>

#include "codelets/cpu/dispatch.h"
#include "tests/support/unit.h"
#include "tests/support/values.h"

/* Allocates the exact size, so that the sanitizer detects any overrun. Padding holds NaN. */
static void *draw_array(const struct kernel_call *call, int64_t rows, int64_t columns, int64_t ld,
                        uint64_t *rng)
{
    const int64_t count = ld * (columns - 1) + rows;
    void *array = malloc((size_t)count * get_element_size(call->precision));
    assert_non_null(array);
    for (int64_t i = 0; i < count; i++) {
        set_element(call->precision, array, i,
                    i % ld < rows ? draw_small_value(rng, call->precision) : NAN);
    }
    return array;
}

static double complex get_op_element(const struct kernel_call *call, const struct array *array,
                                     int64_t i, int64_t j)
{
    const double complex value = get_element(
        call->precision, array->data, array->transposed ? j + i * array->ld : i + j * array->ld);
    return array->conjugated ? conj(value) : value;
}

static void compute_expected(const struct kernel_call *call, double complex *expected)
{
    for (int64_t i = 0; i < call->m; i++) {
        expected[i] = call->beta != 0 ? call->beta * get_op_element(call, &call->target, i, 0) : 0;
    }
    for (int64_t l = 0; l < call->k; l++) {
        double complex factor =
            call->kind == KERNEL_GEMV ? call->alpha * get_op_element(call, &call->b, l, 0) : 0;
        for (int64_t i = 0; i < call->m && call->kind == KERNEL_NORMAL; i++) {
            factor +=
                conj(get_op_element(call, &call->a, i, l)) * get_op_element(call, &call->b, i, 0);
        }
        for (int64_t i = 0; i < call->m; i++) {
            expected[i] += get_op_element(call, &call->a, i, l) * factor;
        }
    }
}

static struct blocking draw_blocking(int lanes, uint64_t *rng)
{
    return (struct blocking){
        random_int(rng, 0, 1) ? 1 << 16 : random_int(rng, 1, 100),
        {lanes, lanes * random_int(rng, 1, 5), random_int(rng, 1, 12), random_int(rng, 0, 2)},
        {lanes * random_int(rng, 1, 2), random_int(rng, 1, 12), random_int(rng, 0, 2)},
    };
}

/* The forms are A x, A^T x, A^H x and the normal operator. */
static void check_shape(enum isa isa, enum precision precision, int form, const int64_t *shape,
                        uint64_t *rng)
{
    const bool is_normal = form == 3;
    const bool transposed = form == 1 || form == 2;
    struct kernel_call call = {is_normal ? KERNEL_NORMAL : KERNEL_GEMV,
                               precision,
                               shape[transposed],
                               1,
                               shape[!transposed],
                               .alpha = 1};
    call.blocking =
        draw_blocking(isa_get_vector_bytes(isa) / (int)get_element_size(precision), rng);
    call.a = (struct array){nullptr, shape[0] + random_int(rng, 0, 1), transposed,
                            form == 2 && is_complex(precision), .packed = false};
    call.b.ld = 1;
    if (!is_normal) {
        call.alpha = random_int(rng, 0, 1) ? 1 : draw_small_value(rng, precision);
        call.beta =
            random_int(rng, 0, 1) ? random_int(rng, 0, 1) : draw_small_value(rng, precision);
        call.b = (struct array){nullptr, random_int(rng, 1, 2), true,
                                is_complex(precision) && random_int(rng, 0, 1), .packed = false};
    }
    call.a.data = draw_array(&call, shape[0], shape[1], call.a.ld, rng);
    call.b.data = draw_array(&call, 1, is_normal ? call.m : call.k, call.b.ld, rng);
    call.target = (struct array){draw_array(&call, call.m, 1, call.m, rng), .ld = call.m};
    for (int64_t i = 0; i < call.m && call.beta == 0; i++) {
        set_element(precision, call.target.data, i, NAN);
    }
    static double complex expected[9000];
    compute_expected(&call, expected);
    cpu_run_kernel_with_isa(isa, &call);
    for (int64_t i = 0; i < call.m; i++) {
        if (get_op_element(&call, &call.target, i, 0) != expected[i]) {
            fail_msg("%s, precision %d, form %d, %dx%d", isa_get_name(isa), precision, form,
                     (int)shape[0], (int)shape[1]);
        }
    }
    free(call.a.data);
    free(call.b.data);
    free(call.target.data);
}

/* Every row count to beyond two of the tallest tiles, with every remainder of a column group. */
static void test_kernels_match_reference(void **)
{
    uint64_t rng = 1;
    for (int variant = 0; variant < 16 * ((int)isa_detect() + 1); variant++) {
        const enum isa isa = (enum isa)(variant / 16);
        const enum precision precision = (enum precision)(variant / 4 % 4);
        for (int i = 0; i < 135 * 18; i += i < 70 * 18 ? 1 : 5) {
            check_shape(isa, precision, variant % 4, (int64_t[]){1 + i / 18, 1 + i % 18}, &rng);
        }
        for (int i = 0; i < 8; i++) {
            check_shape(isa, precision, variant % 4,
                        (int64_t[]){i % 2 ? 8201 : 9, i % 2 ? 13 : 2500}, &rng);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_kernels_match_reference)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
