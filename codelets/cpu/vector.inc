/* Elements, and vectors of them as wide as the compiler's target allows. */
#include <complex.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <immintrin.h>
#endif

typedef REAL real;
#if PARTS == 2
typedef REAL _Complex element;
#else
typedef REAL element;
#endif

/* Shuffles see a vector as 32-bit words, and need each word's source as a constant. */
#define FOUR(f, span, k) f((k), span), f((k) + 1, span), f((k) + 2, span), f((k) + 3, span)
#ifdef __AVX512F__
enum { WORDS = 16 };
#define EACH_WORD(f, span) FOUR(f, span, 0), FOUR(f, span, 4), FOUR(f, span, 8), FOUR(f, span, 12)
#elifdef __AVX2__
enum { WORDS = 8 };
#define EACH_WORD(f, span) FOUR(f, span, 0), FOUR(f, span, 4)
#else
enum { WORDS = 4 };
#define EACH_WORD(f, span) FOUR(f, span, 0)
#endif
#define EVEN_SPANS(k, span) (((k) & (span)) != 0 ? WORDS + (k) - (span) : (k))
#define ODD_SPANS(k, span) (((k) & (span)) != 0 ? WORDS + (k) : ((k) + (span)) % WORDS)
#define OTHER_SPAN(k, span) ((k) ^ (int)(span))
#define WORD_NUMBER(k, span) (k)
#define SHUFFLE(x, y, f, span)                                                                     \
    ((vector)__builtin_shufflevector((floats)(x), (floats)(y), EACH_WORD(f, span)))
#define INLINE static inline __attribute__((always_inline))

typedef real vector __attribute__((vector_size(4 * WORDS)));
typedef float floats __attribute__((vector_size(4 * WORDS)));
typedef int32_t words __attribute__((vector_size(4 * WORDS)));

#if defined(__AVX512F__) || defined(__aarch64__)
enum { REGISTERS = 32 };
#else
enum { REGISTERS = 16 };
#endif

enum { ELEMENT_WORDS = sizeof(element) / 4, LANES = WORDS / ELEMENT_WORDS };
enum { CACHE_LINE = 64 / sizeof(element) };

INLINE vector load_vector(const element *address)
{
    vector value;
    memcpy(&value, address, sizeof value);
    return value;
}

INLINE void store_vector(element *address, vector value)
{
    memcpy(address, &value, sizeof value);
}

/* Loads `count` elements, fewer than LANES, and zeroes the other lanes. */
INLINE vector load_masked(const element *address, int64_t count)
{
#ifdef __AVX512F__
    return (vector)_mm512_maskz_loadu_ps((__mmask16)((1 << count * ELEMENT_WORDS) - 1), address);
#elifdef __AVX2__
    const words mask = (words){EACH_WORD(WORD_NUMBER, 0)} < (int32_t)(count * ELEMENT_WORDS);
    return (vector)_mm256_maskload_ps((const float *)address, (__m256i)mask);
#else
    element elements[LANES] = {};
    for (int i = 0; i < LANES - 1; i++) {
        elements[i] = i < count ? address[i] : 0;
    }
    return load_vector(elements);
#endif
}

INLINE void store_masked(element *address, vector value, int64_t count)
{
#ifdef __AVX512F__
    _mm512_mask_storeu_ps(address, (__mmask16)((1 << count * ELEMENT_WORDS) - 1), (__m512)value);
#else
    /* AVX2's masked store is slower than this on AMD's cores. */
    element elements[LANES];
    store_vector(elements, value);
    for (int i = 0; i < LANES - 1; i++) {
        if (i < count) {
            address[i] = elements[i];
        }
    }
#endif
}

/* For up to LANES elements. */
INLINE vector load_part(const element *address, int64_t count)
{
    return count == LANES ? load_vector(address) : load_masked(address, count);
}

INLINE void store_part(element *address, vector value, int64_t count)
{
    if (count == LANES) {
        store_vector(address, value);
    } else {
        store_masked(address, value, count);
    }
}

/* The line need not belong to any array. */
INLINE void prefetch_line(const element *address, int64_t offset)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an out-of-bounds pointer would be undefined. */
    __builtin_prefetch((const void *)((uintptr_t)address + offset * sizeof(element)));
}

/* x y + z. */
INLINE vector multiply_add(vector x, vector y, vector z)
{
#ifdef __AVX512F__
    return sizeof(real) == 4 ? (vector)_mm512_fmadd_ps((__m512)x, (__m512)y, (__m512)z)
                             : (vector)_mm512_fmadd_pd((__m512d)x, (__m512d)y, (__m512d)z);
#elif defined(__AVX2__) && defined(__FMA__)
    return sizeof(real) == 4 ? (vector)_mm256_fmadd_ps((__m256)x, (__m256)y, (__m256)z)
                             : (vector)_mm256_fmadd_pd((__m256d)x, (__m256d)y, (__m256d)z);
#else
    return x * y + z;
#endif
}

/* Stores to an aligned address, bypassing the caches, which saves reading the line first. */
INLINE void stream_vector(element *address, vector value)
{
#ifdef __AVX512F__
    _mm512_stream_ps((float *)address, (__m512)value);
#elifdef __AVX2__
    _mm256_stream_ps((float *)address, (__m256)value);
#elifdef __SSE2__
    _mm_stream_ps((float *)address, (__m128)value);
#else
    store_vector(address, value);
#endif
}

INLINE void fence_stores(void)
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}

/* Swaps the odd spans of x with the even ones of y. */
INLINE void swap_spans(vector *x, vector *y, int span)
{
    const vector u = *x;
    const vector v = *y;
    if (span == 1) {
        *x = SHUFFLE(u, v, EVEN_SPANS, 1), *y = SHUFFLE(u, v, ODD_SPANS, 1);
    } else if (span == 2) {
        *x = SHUFFLE(u, v, EVEN_SPANS, 2), *y = SHUFFLE(u, v, ODD_SPANS, 2);
    } else if (span == 4) {
        *x = SHUFFLE(u, v, EVEN_SPANS, 4), *y = SHUFFLE(u, v, ODD_SPANS, 4);
    } else {
        *x = SHUFFLE(u, v, EVEN_SPANS, 8), *y = SHUFFLE(u, v, ODD_SPANS, 8);
    }
}

/* Transposes LANES vectors, by swapping the off-diagonal blocks of each size. */
INLINE void transpose_vectors(vector *square)
{
#pragma GCC unroll 4
    for (int level = 0; level < 4; level++) {
        const int block = 1 << level;
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++) {
            if (block < LANES && (i & block) == 0) {
                swap_spans(&square[i], &square[i + block], block * ELEMENT_WORDS);
            }
        }
    }
}

/* Element i is the sum of the elements of vector i, for `count` vectors. */
INLINE vector sum_vectors(const vector *vectors, int count)
{
    vector sums[LANES];
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++) {
        sums[i] = vectors[i < count ? i : 0];
    }
#pragma GCC unroll 4
    for (int level = 0; level < 4; level++) {
        const int block = 1 << level;
#pragma GCC unroll 8
        for (int i = 0; i < LANES - block; i += 2 * block) {
            vector other = sums[i + block < count ? i + block : i];
            swap_spans(&sums[i], &other, block * ELEMENT_WORDS);
            sums[i] += other;
        }
    }
    return sums[0];
}

/* A vector that repeats one pair of reals. */
INLINE vector broadcast_pair(real even, real odd)
{
    vector value = {};
#pragma GCC unroll 16
    for (int i = 0; i < LANES * PARTS; i++) {
        value[i] = i % 2 == 0 ? even : odd;
    }
    return value;
}

INLINE vector swap_parts(vector value)
{
    return SHUFFLE(value, value, OTHER_SPAN, sizeof(real) / 4);
}

INLINE vector conjugate_vector(vector value)
{
    return PARTS == 2 ? (vector)((words)value ^ (words)broadcast_pair(0, -(real)0)) : value;
}

/* A scalar, laid out to multiply vectors. */
struct factor {
    vector real, imaginary;
};

INLINE struct factor make_factor(element scalar)
{
    /* Subtracting zeroes is a broadcast that keeps the sign of a zero. */
    return (struct factor){(real)creal(scalar) - (vector){0},
                           conjugate_vector(-(real)cimag(scalar) - (vector){0})};
}

INLINE vector scale_vector(struct factor factor, vector value)
{
    return PARTS == 2 ? factor.real * value + factor.imaginary * swap_parts(value)
                      : factor.real * value;
}
