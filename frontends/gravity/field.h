/* The gravity of a density interface, and its derivative, as StarPU tasks. */
#ifndef GRAVITY_FIELD_H
#define GRAVITY_FIELD_H

#include <toroid.h>

#include "frontends/gravity/survey.h"

struct interface {
    struct lattice lattice;
    double reference_depth; /* H: the asymptotic depth, in km */
    double scale_factor; /* c: the gravitational constant, times the contrast and a cell's area */
    double *coordinates[2], *depths;
    double *flat_sums; /* the sums for a flat interface, which are subtracted from the field */
};

/* Collective. The interface starts flat. `contrast` is in g/cm^3. */
struct interface interface_create(const struct lattice *lattice, double reference_depth,
                                  double contrast);
void interface_destroy(struct interface *interface);

/* Collective. Computes the whole field on every rank, in mGal. */
void interface_compute_field(const struct interface *interface, double *field);

/* Submits tasks that fill `transposed` with the transposed Jacobian, one column per observation.
 * Each rank must own one block of whole columns, and interface->depths must not change until the
 * tasks complete. */
void interface_linearise(const struct interface *interface, toroid_matrix *transposed);

/* The layout that interface_linearise requires. */
toroid_layout make_jacobian_layout(int64_t size, toroid_precision precision);

/* The built-in example: an uplift and a depression under a 48 km square of extent^2 cells. */
struct lattice make_example_lattice(int64_t extent);
void fill_example_depths(const struct interface *interface, double *depths);

#endif
