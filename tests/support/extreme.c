/* Draws problems whose blocks range from one index to a whole axis. */
#include "tests/support/extreme.h"

#include <math.h>
#include <string.h>

#include "algos/layout/integers.h"
#include "algos/methods/methods.h"
#include "algos/routines/table.h"
#include "tests/support/rng.h"

int64_t draw_magnitude(uint64_t *rng, int64_t max)
{
    return (int64_t)pow((double)max, random_int(rng, 0, 1000) / 1000.0);
}

/* Half of the blocks are tiny or span the axis, since those pairs make the most runs. */
static int64_t draw_block(uint64_t *rng, const struct axis *axis)
{
    switch (random_int(rng, 0, 3)) {
    case 0:
        return random_int(rng, 1, 3);
    case 1:
        return max64(1, ceil_div(axis->size, (int64_t)axis->ranks * random_int(rng, 1, 2)));
    default:
        return draw_magnitude(rng, max64(1, axis->size));
    }
}

static struct grid draw_grid(uint64_t *rng, int rank_count)
{
    int rows = random_int(rng, 1, rank_count);
    while (rank_count % rows != 0) {
        rows--;
    }
    return grid_make_2d(rows, rank_count / rows);
}

/* Returns an operand that is `rows` by `columns` after its transposition. */
static struct operand draw_operand(uint64_t *rng, struct grid grid, int64_t rows, int64_t columns,
                                   bool transposed)
{
    struct operand operand = {.transposed = transposed};
    struct view *view = &operand.view;
    view->grid = random_int(rng, 0, 2) == 0 ? draw_grid(rng, torus_get_size(&grid.torus)) : grid;
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        struct axis *axis = &view->axis[dim];
        axis->size = (dim == ROWS) != transposed ? rows : columns;
        axis->ranks = view->grid.size[dim];
        axis->block = draw_block(rng, axis);
        axis->first = random_int(rng, 0, 3) == 0 ? draw_block(rng, axis) : axis->block;
        axis->offset = random_int(rng, 0, 2) == 0 ? draw_magnitude(rng, max64(1, axis->size)) : 0;
        axis->source = random_int(rng, 0, axis->ranks - 1);
    }
    view_choose_tiles(view, 1);
    return operand;
}

struct routine_method get_routine_method(int index)
{
    for (const struct routine *const *routine = routines; *routine != nullptr; routine++) {
        const bool repeats_symmetric =
            (*routine)->operands[OPERAND_A].structure == STRUCTURE_HERMITIAN ||
            (*routine)->operands[OPERAND_C].structure == STRUCTURE_HERMITIAN;
        for (auto method = (*routine)->methods; *method != nullptr && !repeats_symmetric;
             method++) {
            if (index-- == 0) {
                return (struct routine_method){*routine, *method};
            }
        }
    }
    return (struct routine_method){};
}

struct problem draw_problem(uint64_t *rng, struct routine_method kind, const int64_t *sizes)
{
    const struct method *method = kind.method;
    const int extent = random_int(rng, 2, 4);
    const bool is_square = method->check_supported != nullptr;
    const struct grid grid =
        is_square ? grid_make_2d(extent, extent) : draw_grid(rng, random_int(rng, 1, 12));
    struct problem problem = {kind.routine, grid.torus, .element_size = 8};
    struct operand *a = &problem.operand[OPERAND_A];
    struct operand *b = &problem.operand[OPERAND_B];
    struct operand *c = &problem.operand[OPERAND_C];
    const int64_t extents[] = {sizes[DIMENSION_M],
                               sizes[method == &method_symmetric ? DIMENSION_M : DIMENSION_N],
                               sizes[DIMENSION_K], 1};
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        const char *shape = problem.routine->operands[operand].shape;
        if (shape != nullptr) {
            problem.operand[operand] = draw_operand(
                rng, grid, extents[strcspn("mnk", (char[]){shape[ROWS], 0})],
                extents[strcspn("mnk", (char[]){shape[COLUMNS], 0})],
                problem.routine->operands[operand].transpose != nullptr && random_int(rng, 0, 1));
        }
    }
    if (kind.routine->operands[OPERAND_A].structure + kind.routine->operands[OPERAND_C].structure >
        0) {
        problem_set_variant(&problem, ROWS, random_int(rng, 0, 1) ? TRIANGLE_LOWER : TRIANGLE_UPPER,
                            false);
    } else if (method == &method_symmetric) {
        *b = *a;
        b->transposed = !a->transposed;
        problem.same_inputs = true;
    } else if (method->make_route != nullptr) {
        *a = (struct operand){c->view, .transposed = true};
        a->view.axis[ROWS] = c->view.axis[COLUMNS];
        a->view.axis[COLUMNS] = c->view.axis[ROWS];
    }
    return problem;
}

struct problem draw_thin_problem(uint64_t *rng, struct routine_method kind, int64_t length)
{
    int64_t sizes[3];
    for (int dimension = DIMENSION_N; dimension <= DIMENSION_K; dimension++) {
        sizes[dimension] = draw_magnitude(rng, 8);
    }
    /* Only one extent is long, so that all operands stay thin. */
    const struct routine *routine = kind.routine;
    const int operand = routine->operands[OPERAND_A].shape != nullptr && random_int(rng, 0, 1)
                            ? OPERAND_A
                            : OPERAND_C;
    const char letter = routine->operands[operand].shape[random_int(rng, ROWS, COLUMNS)];
    const int dimension = letter == 'n' ? DIMENSION_N : letter == 'k' ? DIMENSION_K : DIMENSION_M;
    const enum structure output = routine->operands[OPERAND_C].structure;
    if (kind.method == &method_symmetric || output == STRUCTURE_SYMMETRIC) {
        sizes[DIMENSION_K] = length;
    } else {
        sizes[routine->operands[OPERAND_A].structure != STRUCTURE_GENERAL ? DIMENSION_N
                                                                          : dimension] = length;
    }
    return draw_problem(rng, kind, sizes);
}
