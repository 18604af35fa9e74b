/* Tests the copy kernels of every supported instruction set against reference loops. */
#include <stdlib.h>
#include <string.h>

#include "algos/layout/integers.h"
#include "codelets/cpu/dispatch.h"
#include "tests/support/unit.h"
#include "tests/support/values.h"

enum { MAX_INDICES = 600 };

struct index_list {
    struct run runs[MAX_INDICES];
    int64_t from[MAX_INDICES], to[MAX_INDICES];
    int64_t count, from_end, to_end;
};

/* Lengths and target indices are multiples of `unit`, as nontemporal stores require. */
static int draw_runs(struct run *runs, int max_count, int unit, uint64_t *rng)
{
    const int max_length = (int[]){1, 3, 20, MAX_INDICES}[random_int(rng, 0, 3)];
    struct run last = {};
    int count = 0;
    for (int remaining = (int)max64(1, random_size(rng, 1, max_count) / unit); remaining > 0;
         count++) {
        last.from += last.length + random_int(rng, 0, 1);
        last.to += last.length + (int64_t)unit * random_int(rng, 0, 2);
        last.length =
            (int64_t)unit * random_int(rng, 1, max_length < remaining ? max_length : remaining);
        remaining -= (int)last.length / unit;
        runs[count] = last;
    }
    /* Runs need not come in order. */
    for (int i = 1; i < count; i += random_int(rng, 1, 9)) {
        last = runs[i];
        runs[i] = runs[i - 1];
        runs[i - 1] = last;
    }
    return count;
}

static void draw_index_list(struct index_list *list, const struct kernel_call *call, int max_count,
                            int unit, uint64_t *rng)
{
    const int count = draw_runs(list->runs, max_count, unit, rng);
    list->count = list->from_end = list->to_end = 0;
    for (const struct run *run = list->runs; run < list->runs + count; run++) {
        for (int64_t i = 0; i < run->length; i++, list->count++) {
            list->from[list->count] = call->a.packed ? list->count : run->from + i;
            list->to[list->count] = call->target.packed ? list->count : run->to + i;
            list->from_end = max64(list->from_end, list->from[list->count] + 1);
            list->to_end = max64(list->to_end, list->to[list->count] + 1);
        }
    }
}

/* Allocates the exact size, so that the sanitizer detects any out-of-bounds access. */
static char *draw_array(const struct kernel_call *call, int64_t elements, bool has_random_bits,
                        uint64_t *rng)
{
    const size_t bytes = (size_t)elements * get_element_size(call->precision);
    void *array = nullptr;
    assert_int_equal(posix_memalign(&array, 64, bytes), 0);
    for (size_t i = 0; i < bytes / 4 && has_random_bits; i++) {
        /* Half of them are NaNs, signalling ones included. */
        ((uint32_t *)array)[i] =
            (uint32_t)random_bits(rng) | (random_int(rng, 0, 1) ? 0x7FF00000U : 0);
    }
    for (int64_t i = 0; i < elements && !has_random_bits; i++) {
        set_element(call->precision, array, i, draw_small_value(rng, call->precision));
    }
    return array;
}

static void compute_expected(const struct kernel_call *call, const struct index_list *lists,
                             bool is_bitwise, char *target)
{
    const size_t size = get_element_size(call->precision);
    for (int64_t j = 0; j < call->n; j++) {
        for (int64_t i = 0; i < call->m; i++) {
            const int64_t from = call->a.transposed
                                     ? lists[1].from[j] + lists[0].from[i] * call->a.ld
                                     : lists[0].from[i] + lists[1].from[j] * call->a.ld;
            const int64_t to = lists[0].to[i] + lists[1].to[j] * call->target.ld;
            const double complex value = get_element(call->precision, call->a.data, from);
            if (is_bitwise) {
                memcpy(target + to * size, (char *)call->a.data + from * size, size);
            } else {
                set_element(call->precision, target, to,
                            call->alpha * (call->a.conjugated ? conj(value) : value) +
                                call->beta * get_element(call->precision, target, to));
            }
        }
    }
}

static void check_copy(enum isa isa, enum precision precision, uint64_t *rng)
{
    static struct index_list lists[2];
    const bool is_bitwise = random_int(rng, 0, 1);
    const int packing = random_int(rng, 0, 2);
    const int unit = random_int(rng, 0, 2) == 0 ? 16 : 1;
    struct kernel_call call = {KERNEL_ADD, precision, .alpha = 1,
                               .nontemporal = random_int(rng, 0, 1)};
    call.a = (struct array){.transposed = random_int(rng, 0, 1), .packed = packing == 1};
    call.target.packed = packing == 2;
    call.stage_bytes = random_int(rng, 0, 1) ? 0 : random_int(rng, 1, 200) << 10;
    if (!is_bitwise) {
        call.alpha = random_int(rng, 0, 1) ? 1 : draw_small_value(rng, precision);
        call.beta =
            random_int(rng, 0, 1) ? random_int(rng, 0, 1) : draw_small_value(rng, precision);
        call.a.conjugated = is_complex(precision) && random_int(rng, 0, 1);
    }
    const bool is_tall = random_int(rng, 0, 1);
    draw_index_list(&lists[0], &call, is_tall ? MAX_INDICES : 40, unit, rng);
    draw_index_list(&lists[1], &call, is_tall ? 40 : MAX_INDICES, 1, rng);
    call.m = lists[0].count;
    call.n = lists[1].count;
    call.runs[0] = lists[0].runs;
    call.runs[1] = lists[1].runs;
    call.a.ld = lists[call.a.transposed].from_end + random_int(rng, 0, 1);
    call.target.ld = random_int(rng, 0, 1) ? (lists[0].to_end + 15) / 16 * 16 : lists[0].to_end;
    const int64_t elements = call.target.ld * (lists[1].to_end - 1) + lists[0].to_end;
    const size_t bytes = (size_t)elements * get_element_size(precision);
    call.a.data =
        draw_array(&call, call.a.ld * lists[!call.a.transposed].from_end, is_bitwise, rng);
    call.target.data = draw_array(&call, elements, is_bitwise, rng);
    char *expected = draw_array(&call, elements, true, rng);
    memcpy(expected, call.target.data, bytes);
    compute_expected(&call, lists, is_bitwise, expected);
    cpu_run_kernel_with_isa(isa, &call);
    bool is_equal = !is_bitwise || memcmp(call.target.data, expected, bytes) == 0;
    for (int64_t i = 0; i < elements && !is_bitwise; i++) {
        is_equal = is_equal && get_element(precision, call.target.data, i) ==
                                   get_element(precision, expected, i);
    }
    assert_true(is_equal);
    free(call.a.data);
    free(call.target.data);
    free(expected);
}

static void test_copies_match_reference(void **)
{
    for (enum isa isa = ISA_BASELINE; isa <= isa_detect(); isa++) {
        for (uint64_t trial = 0, rng = 1; trial < 2000; trial++) {
            check_copy(isa, (enum precision)(trial % PRECISION_COUNT), &rng);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_copies_match_reference)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
