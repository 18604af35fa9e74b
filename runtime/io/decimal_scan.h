/* Multiplies by a 64-bit power of ten; inlined, since calls would cost a sixth of the parse time.
 * The scanners return the end of the number, or nullptr if the caller must fall back to strtod: for
 * other syntax than decimal digits, and for values too near a rounding tie. */
#ifndef RUNTIME_IO_DECIMAL_SCAN_H
#define RUNTIME_IO_DECIMAL_SCAN_H

#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* The scanners may read this many bytes before and after a number. */
enum { DECIMAL_PADDING = 32 };

enum { MIN_POWER = -330, MAX_POWER = 330, MAX_DIGITS = 19 };
enum { FRACTION_BITS = 52, BIAS = 1023, MAX_EXPONENT = 2046 };

/* Digits per SIMD scan. With more than MAX_DIGITS significant ones, the result overflows. */
enum { MAX_SCAN_DIGITS = 24 };

__extension__ typedef unsigned __int128 uint128;

/* The value bits * 2^exponent. The top bit of `bits` is set. */
struct binary_float {
    uint64_t bits;
    int exponent;
};

/* Powers of ten, filled by decimal_init. */
extern uint64_t decimal_scales[MAX_SCAN_DIGITS + 1];
extern struct binary_float decimal_powers[MAX_POWER - MIN_POWER + 1];

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline const char *scan_digits_scalar(const char *text, uint64_t *number)
{
    for (; is_digit(*text); text++) {
        *number = 10 * *number + (uint64_t)(*text - '0');
    }
    return text;
}

#ifdef __SSE2__
static inline __m128i load_digits(const char *text)
{
    return _mm_xor_si128(_mm_loadu_si128((const void *)text), _mm_set1_epi8('0'));
}

/* Bit i is set if text[i] is not a digit, for i < 16. */
static inline unsigned get_nondigit_mask(const char *text)
{
    return (unsigned)_mm_movemask_epi8(_mm_adds_epu8(load_digits(text), _mm_set1_epi8(0x80 - 10)));
}

/* The last `count` of the sixteen bytes before `end`, as four numbers of four digits. */
static inline __m128i convert_quads(const char *end, int count)
{
    static const uint64_t window[] = {0, 0, 0, 0, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    const __m128i mask = _mm_loadu_si128((const void *)((const char *)window + 16 + count));
    const __m128i digits = _mm_and_si128(load_digits(end - 16), mask);
    const __m128i pairs = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)), 8);
    return _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
}

/* Branchless, because lengths of 15 to 17 digits alternate unpredictably. */
static inline const char *scan_digits(const char *text, uint64_t *number)
{
    const int count = __builtin_ctz(get_nondigit_mask(text) | get_nondigit_mask(text + 16) << 16 |
                                    1 << MAX_SCAN_DIGITS);
    const char *end = text + count;
    const __m128i quads =
        _mm_packs_epi32(convert_quads(end, count), convert_quads(end - 16, count - 16));
    const __m128i sums = _mm_madd_epi16(quads, _mm_set1_epi32(1 << 16 | 10000));
    uint32_t octets[4];
    memcpy(octets, &sums, sizeof octets);
    *number = *number * decimal_scales[count] + octets[3] * decimal_scales[16] +
              octets[0] * decimal_scales[8] + octets[1];
    return end;
}
#else
static inline const char *scan_digits(const char *text, uint64_t *number)
{
    return scan_digits_scalar(text, number);
}
#endif

static inline const char *decimal_scan_index(const char *text, int64_t *value)
{
    uint64_t number = 0;
    const char *end = scan_digits_scalar(text, &number);
    *value = (int64_t)number;
    return end > text && end - text < MAX_DIGITS ? end : nullptr;
}

/* The bits of the double nearest digits * 10^power; 0 if that is ambiguous or not normal. */
static inline uint64_t round_to_double(uint64_t digits, int64_t power)
{
    if (power < MIN_POWER || power > MAX_POWER) {
        return 0;
    }
    const struct binary_float factor = decimal_powers[power - MIN_POWER];
    const int shift = __builtin_clzll(digits);
    uint64_t top = (uint64_t)((uint128)(digits << shift) * factor.bits >> 64);
    const int extra_shift = top >> 63 == 0;
    top <<= extra_shift;
    /* The exact product is in [top - 1, top + 3], and the low 11 bits are rounded off. */
    const int exponent = factor.exponent - shift - extra_shift + 127 + BIAS;
    if (((top + 3) & 0x7FF) - 0x400 <= 4 || exponent < 1 || exponent >= MAX_EXPONENT) {
        return 0;
    }
    return ((uint64_t)(exponent - 1) << FRACTION_BITS) + (((top >> 10) + 1) >> 1);
}

static inline const char *decimal_scan_real(const char *text, double *value)
{
    const uint64_t negative = *text == '-';
    const char *first = text + (negative | (*text == '+'));
    uint64_t digits = 0;
    text = scan_digits_scalar(first, &digits);
    int64_t count = text - first;
    int64_t power = 0;
    if (*text == '.') {
        const char *fraction = text + 1;
        text = scan_digits(fraction, &digits);
        power = fraction - text;
        count -= power;
    }
    /* Leading zeros, which may include the decimal point, are not significant. */
    if (count == 0 || (count > MAX_DIGITS &&
                       (is_digit(*text) || count - (int64_t)strspn(first, "0.") >= MAX_DIGITS))) {
        return nullptr;
    }
    if (*text == 'e' || *text == 'E') {
        const char sign = text[1];
        const char *start = text + 2;
        /* A predicted branch, unlike a conditional move, adds no data dependency on `sign`. */
        if (__builtin_expect_with_probability(sign != '-' && sign != '+', false, 0.999)) {
            start--;
        }
        uint64_t exponent = 0;
        text = scan_digits_scalar(start, &exponent);
        if (text == start || text - start > 4) {
            return nullptr;
        }
        power += sign == '-' ? -(int64_t)exponent : (int64_t)exponent;
    }
    const uint64_t magnitude = digits != 0 ? round_to_double(digits, power) : 0;
    const uint64_t bits = magnitude | negative << 63;
    memcpy(value, &bits, sizeof bits);
    return magnitude != 0 || digits == 0 ? text : nullptr;
}

#endif
