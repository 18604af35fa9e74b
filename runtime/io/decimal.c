/* Fills the tables of powers of ten, and prints doubles by multiplying with them. */
#include "runtime/io/decimal.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/io/decimal_scan.h"

enum { PRINTED_DIGITS = 17 };

uint64_t decimal_scales[MAX_SCAN_DIGITS + 1] = {1};
struct binary_float decimal_powers[MAX_POWER - MIN_POWER + 1];

static void fill_tables(void)
{
    for (int count = 1; count <= MAX_SCAN_DIGITS; count++) {
        decimal_scales[count] = 10 * decimal_scales[count - 1];
    }
    /* Uses 124 bits, so that a factor of ten cannot overflow, and rounds the result to 64. */
    for (int sign = -1; sign <= 1; sign += 2) {
        uint128 bits = (uint128)1 << 123;
        for (int power = 0, exponent = -123; power >= MIN_POWER && power <= MAX_POWER;
             power += sign) {
            decimal_powers[power - MIN_POWER] =
                (struct binary_float){(uint64_t)(((bits >> 59) + 1) >> 1), exponent + 60};
            exponent -= sign > 0 ? 0 : 4;
            for (bits = sign > 0 ? bits * 10 : (bits << 4) / 10; bits >> 124 != 0; bits >>= 1) {
                exponent++;
            }
        }
    }
}

void decimal_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
}

/* Returns 17 digits, the first with weight 10^power, or 0 if the rounding is ambiguous. */
static uint64_t compute_digits(struct binary_float value, int *power)
{
    *power = (int)floor((value.exponent + 63) * (M_LN2 / M_LN10));
    for (;; ++*power) {
        const struct binary_float scale = decimal_powers[PRINTED_DIGITS - 1 - *power - MIN_POWER];
        const uint128 product =
            (uint128)value.bits * scale.bits >> (-value.exponent - scale.exponent - 8);
        /* The last two of the eight fraction bits may be wrong. */
        if ((((uint64_t)product + 3) & 0xFF) - 0x80 <= 5) {
            return 0;
        }
        const uint64_t digits = (uint64_t)((product + 0x80) >> 8);
        if (digits < decimal_scales[PRINTED_DIGITS]) {
            return digits;
        }
    }
}

/* Writes a decimal point after `integer_digits` digits, and omits trailing zeros after it. */
static char *print_digits(char *text, uint64_t number, int integer_digits)
{
    char digits[PRINTED_DIGITS];
    uint32_t high = (uint32_t)(number / 100000000);
    uint32_t low = (uint32_t)(number % 100000000);
    for (int i = 8; i > 0; i--, high /= 10, low /= 10) {
        digits[i] = (char)('0' + high % 10);
        digits[i + 8] = (char)('0' + low % 10);
    }
    digits[0] = (char)('0' + high);
    int count = PRINTED_DIGITS;
    while (count > integer_digits && digits[count - 1] == '0') {
        count--;
    }
    text = integer_digits > 0 ? mempcpy(text, digits, (size_t)integer_digits)
                              : mempcpy(text, "0.000", (size_t)(2 - integer_digits));
    if (integer_digits > 0 && count > integer_digits) {
        *text++ = '.';
    }
    const int printed = integer_digits > 0 ? integer_digits : 0;
    return mempcpy(text, digits + printed, (size_t)(count - printed));
}

char *decimal_print(char *text, double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    if (bits == 0) {
        *text = '0';
        return text + 1;
    }
    const struct binary_float binary = {bits << 11 | UINT64_C(1) << 63,
                                        (int)(bits << 1 >> 53) - BIAS - 63};
    int power = 0;
    const uint64_t digits = isnormal(value) ? compute_digits(binary, &power) : 0;
    if (digits == 0) {
        return text + snprintf(text, MAX_DECIMAL_LENGTH + 1, "%.17g", value);
    }
    *text = '-';
    text += value < 0;
    if (power >= -4 && power < PRINTED_DIGITS) {
        return print_digits(text, digits, power + 1);
    }
    text = mempcpy(print_digits(text, digits, 1), power < 0 ? "e-" : "e+", 2);
    for (int scale = abs(power) >= 100 ? 100 : 10; scale > 0; scale /= 10) {
        *text++ = (char)('0' + abs(power) / scale % 10);
    }
    return text;
}
