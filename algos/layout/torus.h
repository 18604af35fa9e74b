/* Coordinates on a torus whose ranks are numbered as by MPI_Cart_create. */
#ifndef ALGOS_LAYOUT_TORUS_H
#define ALGOS_LAYOUT_TORUS_H

enum { TORUS_MAX_DIMENSIONS = 24 };

struct torus {
    int dimensions;
    int length[TORUS_MAX_DIMENSIONS];
};

int torus_get_size(const struct torus *torus);
void torus_get_coordinates(const struct torus *torus, int rank, int *coordinates);

/* Coordinates are taken modulo the ring lengths. */
int torus_get_rank(const struct torus *torus, const int *coordinates);

/* The rank `hops` links away along one dimension. */
int torus_shift(const struct torus *torus, int rank, int dimension, int hops);

/* The signed length of the shorter path between two coordinates on a ring; positive on a tie. */
int torus_count_hops(const struct torus *torus, int dimension, int from, int to);

/* The next rank in dimension-order routing; -1 if `from` equals `to`. */
int torus_get_next_hop(const struct torus *torus, int from, int to);

#endif
