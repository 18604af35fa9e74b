/* A seeded random number generator, identical on every rank and machine. */
#ifndef TESTS_SUPPORT_RNG_H
#define TESTS_SUPPORT_RNG_H

#include <stdint.h>

static inline uint64_t random_bits(uint64_t *rng)
{
    *rng = *rng * 6364136223846793005U + 1442695040888963407U;
    const uint64_t bits = (*rng ^ *rng >> 33) * 0xFF51AFD7ED558CCDU;
    return bits ^ bits >> 33;
}

/* Uniform from `min` to `max`, inclusive. */
static inline int random_int(uint64_t *rng, int min, int max)
{
    return min + (int)(random_bits(rng) % (uint64_t)(max - min + 1));
}

/* Like random_int, but one draw in four is limited to min + 3. */
static inline int random_size(uint64_t *rng, int min, int max)
{
    return random_int(rng, min, random_int(rng, 0, 3) == 0 && max > min + 3 ? min + 3 : max);
}

#endif
