/* Makes uniform and random problems. */
#include "tests/support/problems.h"

#include <string.h>

#include "tests/support/rng.h"
#include "tests/support/unit.h"

struct grid make_torus_grid(struct torus torus)
{
    struct grid grid;
    assert_true(grid_embed_in_torus(&torus, 0, &grid));
    return grid;
}

struct problem make_uniform_gemm(struct grid grid, const int64_t *mnk, int64_t block)
{
    const int64_t sizes[OPERAND_COUNT][2] = {{mnk[0], mnk[2]}, {mnk[2], mnk[1]}, {mnk[0], mnk[1]}};
    struct problem problem = {&routine_gemm, grid.torus, .element_size = 8};
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        struct view *view = &problem.operand[operand].view;
        view->grid = grid;
        for (int dim = ROWS; dim <= COLUMNS; dim++) {
            view->axis[dim] =
                (struct axis){0, sizes[operand][dim], block, block, grid.size[dim], 0};
        }
        view_choose_tiles(view, 1);
    }
    return problem;
}

static void randomize_op(uint64_t *rng, struct operand *operand)
{
    operand->transposed = random_int(rng, 0, 1);
    operand->conjugated = operand->transposed && random_int(rng, 0, 1);
    struct axis *axis = operand->view.axis;
    const int64_t rows = axis[ROWS].size;
    axis[ROWS].size = axis[operand->transposed].size;
    axis[COLUMNS].size = operand->transposed ? rows : axis[COLUMNS].size;
}

/* The rank map stays valid until OPERAND_COUNT further calls. */
static struct grid draw_mapped_grid(uint64_t *rng, int ranks)
{
    enum { MAX_RANKS = 1024 };
    static struct {
        struct rank_map rank_map;
        int rank_at[MAX_RANKS], position_of[MAX_RANKS];
    } maps[OPERAND_COUNT], *next = maps;
    assert_in_range(ranks, 1, MAX_RANKS);
    next = maps + (next - maps + 1) % OPERAND_COUNT;
    const int rows = random_int(rng, 1, ranks < 4 ? ranks : 4);
    struct grid grid = grid_make_2d(rows, random_int(rng, 1, ranks / rows));
    for (int rank = 0; rank < ranks; rank++) {
        const int other = random_int(rng, 0, rank);
        next->rank_at[rank] = next->rank_at[other];
        next->rank_at[other] = rank;
    }
    for (int position = 0; position < ranks; position++) {
        next->position_of[next->rank_at[position]] =
            position < torus_get_size(&grid.torus) ? position : -1;
    }
    next->rank_map = (struct rank_map){next->rank_at, next->position_of};
    grid.rank_map = &next->rank_map;
    return grid;
}

void randomize_layout(uint64_t *rng, struct view *view)
{
    const int ranks = torus_get_size(&view->grid.torus);
    const int rows = random_int(rng, 1, 6);
    if (ranks % rows == 0 && random_int(rng, 0, 2) == 0) {
        view->grid = grid_make_2d(rows, ranks / rows);
    } else if (random_int(rng, 0, 2) == 0) {
        view->grid = draw_mapped_grid(rng, ranks);
    }
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        struct axis *axis = &view->axis[dim];
        axis->ranks = view->grid.size[dim];
        axis->offset = random_int(rng, 0, 9);
        axis->block = random_size(rng, 1, 30);
        axis->first = random_int(rng, 1, 12);
        axis->source = random_int(rng, 0, axis->ranks - 1);
    }
}

struct problem draw_small_problem(uint64_t *rng, struct grid grid, int max_size, bool same_inputs)
{
    int64_t mnk[3] = {random_size(rng, 0, max_size), random_size(rng, 0, max_size),
                      random_size(rng, 1, 2 * max_size)};
    const int variant = same_inputs ? 0 : random_int(rng, 0, 9);
    mnk[1] = same_inputs ? mnk[0] : mnk[1];
    mnk[2] = variant < 6 ? mnk[2] : mnk[1];
    struct problem problem = make_uniform_gemm(grid, mnk, random_size(rng, 1, 20));
    problem.routine = variant < 6 ? &routine_gemm : (variant < 9 ? &routine_add : &routine_scale);
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        struct operand *input = &problem.operand[operand];
        if (operand != OPERAND_C) {
            randomize_op(rng, input);
        }
        if (random_int(rng, 0, 1) == 0) {
            randomize_layout(rng, &input->view);
        }
        input->view.tile[ROWS] = random_int(rng, 1, max_size);
        input->view.tile[COLUMNS] = random_int(rng, 1, max_size);
    }
    if (same_inputs) {
        struct operand *b = &problem.operand[OPERAND_B];
        *b = problem.operand[OPERAND_A];
        b->transposed = !b->transposed;
        b->conjugated = b->transposed && random_int(rng, 0, 1);
        problem.same_inputs = true;
    }
    return problem;
}

struct problem draw_routine_problem(uint64_t *rng, const struct routine *routine, struct grid grid,
                                    int max_size)
{
    const int64_t extents[] = {random_size(rng, 1, max_size), random_size(rng, 1, max_size),
                               random_size(rng, 1, max_size), 1};
    const int64_t block = random_size(rng, 1, 20);
    struct problem problem = {routine, grid.torus, .element_size = 8, .is_complex = true};
    problem_set_variant(&problem, random_int(rng, ROWS, COLUMNS),
                        random_int(rng, 0, 1) ? TRIANGLE_LOWER : TRIANGLE_UPPER,
                        random_int(rng, 0, 1));
    const enum structure output = routine->operands[OPERAND_C].structure;
    const bool is_rank_update = output == STRUCTURE_SYMMETRIC || output == STRUCTURE_HERMITIAN;
    const bool transposed = random_int(rng, 0, 1);
    for (int i = 0; i < OPERAND_COUNT; i++) {
        struct operand *operand = &problem.operand[i];
        if (!problem_uses_operand(&problem, i)) {
            continue;
        }
        operand->view =
            (struct view){grid, .tile = {random_int(rng, 1, 20), random_int(rng, 1, 20)}};
        operand->transposed = routine->operands[i].transpose != nullptr &&
                              (is_rank_update ? transposed : random_int(rng, 0, 1));
        operand->conjugated = operand->transposed && (is_rank_update ? output == STRUCTURE_HERMITIAN
                                                                     : random_int(rng, 0, 1));
        for (int dim = ROWS; dim <= COLUMNS; dim++) {
            const char letter[] = {problem_get_letter(&problem, i, dim ^ operand->transposed), 0};
            operand->view.axis[dim] =
                (struct axis){0, extents[strcspn("mnk", letter)], block, block, grid.size[dim], 0};
        }
        if (random_int(rng, 0, 2) > 0) {
            randomize_layout(rng, &operand->view);
        }
    }
    return problem;
}

struct problem make_uniform_transposition(struct grid grid, int64_t m, int64_t n, int64_t block)
{
    struct problem problem = make_uniform_gemm(grid, (int64_t[]){m, n, n}, block);
    struct operand *a = &problem.operand[OPERAND_A];
    problem.routine = &routine_add;
    a->view = make_uniform_gemm(grid, (int64_t[]){n, m, m}, block).operand[OPERAND_A].view;
    a->transposed = true;
    return problem;
}

struct problem draw_geadd_problem(uint64_t *rng, struct grid grid, int max_size, bool is_routable)
{
    const bool in_place = random_int(rng, 0, 2) == 0;
    const int64_t m = random_size(rng, 0, max_size);
    struct problem problem = make_uniform_transposition(
        grid, m, in_place ? m : random_size(rng, 0, max_size), random_size(rng, 1, 20));
    struct operand *a = &problem.operand[OPERAND_A];
    struct view *c = &problem.operand[OPERAND_C].view;
    if (is_routable) {
        for (int dim = ROWS; dim <= COLUMNS; dim++) {
            const int64_t size = c->axis[dim].size;
            const struct axis axis = {
                random_int(rng, 0, 9),   size,           random_int(rng, 1, 12),
                random_size(rng, 1, 20), grid.size[dim], random_int(rng, 0, grid.size[dim] - 1)};
            c->axis[dim] = a->view.axis[!dim] = in_place && dim == COLUMNS ? c->axis[ROWS] : axis;
        }
    } else {
        a->view = *c;
        randomize_op(rng, a);
        randomize_layout(rng, &a->view);
        randomize_layout(rng, c);
    }
    a->conjugated = a->transposed && random_int(rng, 0, 1);
    a->view = in_place ? *c : a->view;
    problem.in_place = in_place;
    return problem;
}

struct problem draw_vector_problem(uint64_t *rng, struct grid grid, int64_t m, int64_t k)
{
    const int variant = random_int(rng, 0, 2);
    struct problem problem = make_uniform_gemm(
        grid, (int64_t[]){variant == 1 ? 1 : m, variant == 1 ? m : 1, k}, random_size(rng, 1, 40));
    if (variant == 2) {
        problem.routine = &routine_normal;
        problem.operand[OPERAND_B] = problem.operand[OPERAND_C];
    }
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        if (operand != OPERAND_C && variant != 2) {
            randomize_op(rng, &problem.operand[operand]);
        }
        if (random_int(rng, 0, 2) == 0) {
            randomize_layout(rng, &problem.operand[operand].view);
        }
    }
    /* For a row y = (A^H x)^T, the matrix is conjugated but not transposed. */
    problem.operand[OPERAND_B].conjugated |= variant == 1 && random_int(rng, 0, 1);
    return problem;
}

struct resource_usage measure_usage(const struct plan *plan, int rank)
{
    struct resource_usage usage = {};
    struct step step = {};
    for (int64_t index = 0; index < plan_count_steps(plan); index++) {
        plan_emit_step(plan, rank, index, &step);
        usage_add_step(&usage, &step);
    }
    step_free(&step);
    return usage;
}
