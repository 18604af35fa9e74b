/* Tests index arithmetic against direct enumeration. */
#include "algos/layout/integers.h"
#include "algos/layout/view.h"
#include "tests/support/rng.h"
#include "tests/support/unit.h"

static void test_axis_matches_enumeration(void **)
{
    for (uint64_t rng = 1, trial = 0; trial < 5000; trial++) {
        struct axis axis = {random_int(&rng, 0, 30), random_int(&rng, 0, 60),
                            random_int(&rng, 1, 12), random_int(&rng, 1, 9),
                            random_int(&rng, 1, 5),  0};
        axis.source = random_int(&rng, 0, axis.ranks - 1);
        int64_t owned[5] = {};
        int64_t in_window[5] = {};
        int64_t max_length = 0;
        int owner = axis.source;
        int64_t remaining = axis.first;
        for (int64_t index = -axis.offset; index < axis.size; index++) {
            if (index >= 0) {
                assert_int_equal(axis_get_owner(&axis, index), owner);
                assert_int_equal(axis_get_local_index(&axis, owner, index), owned[owner]);
                assert_int_equal(axis_get_global_index(&axis, owner, owned[owner]), index);
                assert_int_equal(axis_get_run_length(&axis, index),
                                 min64(axis.size - index, axis.ranks > 1 ? remaining : INT64_MAX));
                max_length = max64(max_length, ++in_window[owner]);
            }
            owned[owner]++;
            if (--remaining == 0) {
                owner = (owner + 1) % axis.ranks;
                remaining = axis.block;
            }
        }
        assert_int_equal(axis_get_max_local_length(&axis), max_length);
        for (int coordinate = 0; coordinate < axis.ranks; coordinate++) {
            assert_int_equal(interval_length(axis_get_local_range(&axis, coordinate)),
                             in_window[coordinate]);
        }
    }
}

static void test_even_torus_dimensions_map_to_rows(void **)
{
    const struct torus torus = {4, {4, 5, 3, 2}};
    struct grid grid;
    assert_true(grid_embed_in_torus(&torus, 0, &grid));
    assert_int_equal(grid.size[ROWS], 12);
    assert_int_equal(grid.size[COLUMNS], 10);
    const int rank = torus_get_rank(&torus, (int[]){1, 2, 2, 1});
    assert_int_equal(rank, ((1 * 5 + 2) * 3 + 2) * 2 + 1);
    assert_int_equal(grid_get_coordinate(&grid, rank, ROWS), 1 + 4 * 2);
    assert_int_equal(grid_get_coordinate(&grid, rank, COLUMNS), 2 + 5 * 1);
    assert_int_equal(grid_get_rank(&grid, ROWS, 9, 7), rank);
    assert_int_equal(torus_shift(&torus, rank, 2, 1), torus_get_rank(&torus, (int[]){1, 2, 0, 1}));
    assert_true(grid_embed_in_torus(&torus, 15, &grid));
    assert_int_equal(grid.size[COLUMNS], 8);
    assert_false(grid_embed_in_torus(&torus, 7, &grid));
}

static void test_default_grid_is_near_square(void **)
{
    static const int cases[][2] = {{1, 1}, {2, 1}, {6, 2}, {7, 1}, {9, 3}, {48, 6}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(grid_make_near_square(cases[i][0]).size[ROWS], cases[i][1]);
    }
}

static void test_tiles_are_large_and_balanced(void **)
{
    for (uint64_t rng = 2, trial = 0; trial < 500; trial++) {
        const int workers = random_int(&rng, 1, 8);
        const int64_t size[2] = {random_int(&rng, 3000, 9000), random_int(&rng, 3000, 9000)};
        struct view view = {grid_make_2d(1, 1),
                            {{0, size[0], 1, 1, 1, 0}, {0, size[1], 1, 1, 1, 0}},
                            .tile = {0, 0}};
        view_choose_tiles(&view, workers);
        const int64_t count = ceil_div(size[0], view.tile[0]) * ceil_div(size[1], view.tile[1]);
        assert_true(count % workers == 0 || count >= 15 * (int64_t)workers);
        assert_in_range(view.tile[0] * view.tile[1], 500 * 500, 4200 * 2100);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_axis_matches_enumeration),
        cmocka_unit_test(test_even_torus_dimensions_map_to_rows),
        cmocka_unit_test(test_default_grid_is_near_square),
        cmocka_unit_test(test_tiles_are_large_and_balanced),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
