/* Converts between torus ranks and coordinates. */
#include "algos/layout/torus.h"

#include "algos/layout/integers.h"

int torus_get_size(const struct torus *torus)
{
    int size = 1;
    for (int d = 0; d < torus->dimensions; d++) {
        size *= torus->length[d];
    }
    return size;
}

void torus_get_coordinates(const struct torus *torus, int rank, int *coordinates)
{
    for (int d = torus->dimensions - 1; d >= 0; d--) {
        coordinates[d] = rank % torus->length[d];
        rank /= torus->length[d];
    }
}

int torus_get_rank(const struct torus *torus, const int *coordinates)
{
    int rank = 0;
    for (int d = 0; d < torus->dimensions; d++) {
        rank = rank * torus->length[d] + floor_mod(coordinates[d], torus->length[d]);
    }
    return rank;
}

int torus_shift(const struct torus *torus, int rank, int dimension, int hops)
{
    int coordinates[TORUS_MAX_DIMENSIONS] = {};
    torus_get_coordinates(torus, rank, coordinates);
    coordinates[dimension] += hops;
    return torus_get_rank(torus, coordinates);
}

int torus_count_hops(const struct torus *torus, int dimension, int from, int to)
{
    const int distance = floor_mod(to - from, torus->length[dimension]);
    return distance > torus->length[dimension] / 2 ? distance - torus->length[dimension] : distance;
}

int torus_get_next_hop(const struct torus *torus, int from, int to)
{
    int source[TORUS_MAX_DIMENSIONS] = {};
    int target[TORUS_MAX_DIMENSIONS] = {};
    torus_get_coordinates(torus, from, source);
    torus_get_coordinates(torus, to, target);
    for (int d = 0; d < torus->dimensions; d++) {
        const int hops = torus_count_hops(torus, d, source[d], target[d]);
        if (hops != 0) {
            return torus_shift(torus, from, d, hops > 0 ? 1 : -1);
        }
    }
    return -1;
}
