/* Compares the fast decimal conversions with the C library's, bit for bit. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/io/decimal.h"
#include "runtime/io/decimal_scan.h"
#include "tests/support/rng.h"
#include "tests/support/unit.h"

enum { TRIAL_COUNT = 200000 };

/* Returns 1 if the scanner accepted `number`, and 0 if it fell back to strtod. */
static int check_scan(const char *number)
{
    char padded[DECIMAL_PADDING + 80 + DECIMAL_PADDING];
    memset(padded, '7', sizeof padded);
    const char *text = memcpy(padded + DECIMAL_PADDING, number, strlen(number) + 1);
    double actual = 0;
    char *expected_end = nullptr;
    const double expected = strtod(text, &expected_end);
    const char *actual_end = decimal_scan_real(text, &actual);
    if (actual_end != nullptr) {
        assert_ptr_equal(actual_end, expected_end);
        assert_memory_equal(&actual, &expected, sizeof actual);
    }
    return actual_end != nullptr;
}

static void check_print(double value)
{
    char actual[MAX_DECIMAL_LENGTH + 1];
    char expected[MAX_DECIMAL_LENGTH + 1];
    *decimal_print(actual, value) = '\0';
    snprintf(expected, sizeof expected, "%.17g", value);
    assert_string_equal(actual, expected);
    check_scan(expected);
}

static double random_double(uint64_t *rng)
{
    const uint64_t bits = random_bits(rng);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void test_random_numbers(void **state)
{
    (void)state;
    int64_t fast_path_count = 0;
    for (uint64_t trial = 0, rng = 1; trial < TRIAL_COUNT; trial++) {
        const double value = random_double(&rng);
        const double moderate = ldexp((double)(int64_t)random_bits(&rng), random_int(&rng, -80, 0));
        check_print(value);
        check_print(moderate);
        check_print(random_int(&rng, -99999, 99999) / 64.0);
        char text[80];
        snprintf(text, sizeof text, "%.*e", random_int(&rng, 0, 18), value);
        fast_path_count += check_scan(text);
        snprintf(text, sizeof text, "%0*.*f", random_int(&rng, 0, 30), random_int(&rng, 0, 30),
                 moderate);
        check_scan(text);
        /* The 19-digit number nearest the midpoint of two adjacent doubles. */
        snprintf(text, sizeof text, "%.18Le", ((long double)moderate + nextafter(moderate, 0)) / 2);
        check_scan(text);
    }
    assert_true(fast_path_count > 0.98 * TRIAL_COUNT);
}

static void test_edge_cases(void **state)
{
    (void)state;
    static const char *const texts[] = {"0",
                                        "-0.0",
                                        "+.5",
                                        "5.",
                                        ".",
                                        "-",
                                        "e5",
                                        "1e",
                                        "1e+",
                                        "0e999",
                                        "1e99999999999",
                                        "9007199254740993",
                                        "1.7976931348623157e308",
                                        "1.7976931348623159e308",
                                        "2.2250738585072011e-308",
                                        "4.9e-324",
                                        "18446744073709551616",
                                        "0.000000000000000000000000000001",
                                        "00000000000000000000001",
                                        "nan",
                                        "-inf",
                                        "1.2.3"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        check_scan(texts[i]);
        check_print(strtod(texts[i], nullptr));
    }
    for (int power = -323; power <= 308; power++) {
        const double power_of_ten = pow(10, power);
        check_print(power_of_ten);
        check_print(nextafter(power_of_ten, 0));
        check_print(nextafter(power_of_ten, INFINITY));
    }
    int64_t index = 0;
    static const char indices[64] = "123456789012345678 1234567890123456789";
    assert_ptr_equal(decimal_scan_index(indices, &index), indices + 18);
    assert_int_equal(index, 123456789012345678);
    assert_null(decimal_scan_index(indices + 18, &index));
    assert_null(decimal_scan_index(indices + 19, &index));
}

int main(void)
{
    decimal_init();
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_random_numbers),
                                       cmocka_unit_test(test_edge_cases)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
