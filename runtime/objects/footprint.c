/* Finds matrices that share memory, and orders the operations on them. */
#include "runtime/objects/footprint.h"

#include <stdlib.h>

#include "algos/layout/integers.h"
#include "runtime/platform/progress.h"
#include "runtime/platform/runtime_state.h"
#include "runtime/platform/workers.h"

static uintptr_t get_end(const struct strided_range *range)
{
    return range->begin + (range->column_count - 1) * range->pitch + range->height;
}

static int compare_addresses(const void *x, const void *y)
{
    const uintptr_t left = ((const struct strided_range *)x)->begin;
    const uintptr_t right = ((const struct strided_range *)y)->begin;
    return (left > right) - (left < right);
}

/* The part of the box of local indices that lies in one tile of an adopted matrix. */
static struct strided_range get_tile_range(const struct storage *storage, int64_t tile_index,
                                           const struct interval *box)
{
    const struct tile_pointer *tile = &storage->tiled.tiles[tile_index];
    const int64_t size = toroid_element_size(storage->precision);
    const int64_t position[2] = {tile_index % storage->tiled.ld, tile_index / storage->tiled.ld};
    struct interval part[2];
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        const int64_t extent = storage->tiled.size[dim];
        part[dim] = (struct interval){max64(0, box[dim].begin - position[dim] * extent),
                                      min64(extent, box[dim].end - position[dim] * extent)};
    }
    return (struct strided_range){
        (uintptr_t)(tile->data + (part[ROWS].begin + part[COLUMNS].begin * tile->ld) * size),
        interval_length(part[ROWS]) * size, tile->ld * size, interval_length(part[COLUMNS])};
}

bool footprint_init(struct footprint *footprint, const toroid_matrix *matrix, bool is_written)
{
    *footprint = (struct footprint){.is_written = is_written};
    if (matrix == nullptr) {
        return true;
    }
    const struct storage *storage = footprint->storage = matrix->storage;
    const struct interval box[2] = {matrix_get_local_range(matrix, ROWS),
                                    matrix_get_local_range(matrix, COLUMNS)};
    if (interval_length(box[ROWS]) == 0 || interval_length(box[COLUMNS]) == 0) {
        return true;
    }
    if (!storage->whole.has_tile_layout) {
        const int64_t size = toroid_element_size(storage->precision);
        footprint->array = (struct strided_range){
            (uintptr_t)matrix_get_local_data(matrix), interval_length(box[ROWS]) * size,
            storage->ld * size, interval_length(box[COLUMNS])};
        return true;
    }
    const struct tile_span span = matrix_get_tile_span(matrix);
    footprint->tiles = calloc((size_t)span.count, sizeof *footprint->tiles);
    if (footprint->tiles == nullptr) {
        return false;
    }
    for (int64_t i = 0; i < span.count; i++) {
        footprint->tiles[i] = get_tile_range(storage, tile_span_get_index(&span, i), box);
    }
    qsort(footprint->tiles, (size_t)span.count, sizeof *footprint->tiles, compare_addresses);
    footprint->tile_count = span.count;
    return true;
}

void footprint_free(struct footprint *footprint)
{
    free(footprint->tiles);
}

/* Windows of one array can interleave without sharing a byte. `low` does not begin after `high`. */
static bool ranges_overlap(const struct strided_range *low, const struct strided_range *high)
{
    /* With equal pitches, every column is aligned like the first. */
    const int64_t column_count = low->pitch == high->pitch ? 1 : high->column_count;
    uintptr_t column = high->begin;
    for (int64_t j = 0; j < column_count && column < get_end(low); j++, column += high->pitch) {
        const int64_t offset = (int64_t)(column - low->begin) % low->pitch;
        if (offset < low->height || offset + high->height > low->pitch) {
            return true;
        }
    }
    return false;
}

bool footprints_conflict(const struct footprint *x, const struct footprint *y)
{
    if (x->storage == y->storage || !(x->is_written || y->is_written)) {
        return false;
    }
    const struct strided_range *left = x->tiles != nullptr ? x->tiles : &x->array;
    const struct strided_range *right = y->tiles != nullptr ? y->tiles : &y->array;
    const int64_t left_count = x->tiles != nullptr ? x->tile_count : x->array.column_count > 0;
    const int64_t right_count = y->tiles != nullptr ? y->tile_count : y->array.column_count > 0;
    int64_t first = 0;
    for (int64_t i = 0; i < left_count; i++) {
        while (first < right_count && get_end(&right[first]) <= left[i].begin) {
            first++;
        }
        for (int64_t j = first; j < right_count && right[j].begin < get_end(&left[i]); j++) {
            if (left[i].begin <= right[j].begin ? ranges_overlap(&left[i], &right[j])
                                                : ranges_overlap(&right[j], &left[i])) {
                return true;
            }
        }
    }
    return false;
}

static bool uses_alias(const struct progress_entry *entry, const void *user_data)
{
    const struct footprint *footprint = user_data;
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        const struct footprint *other = &entry->footprints[operand];
        /* Adopted matrices that share a tile share its handle, by which StarPU orders them. */
        if ((footprint->tiles == nullptr || other->tiles == nullptr) &&
            footprints_conflict(footprint, other)) {
            return true;
        }
    }
    return false;
}

void footprint_wait_for_aliases(const struct footprint *footprint)
{
    progress_wait_for_matching(uses_alias, footprint, 0);
}

static bool uses_storage(const struct progress_entry *entry, const void *storage)
{
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        if (entry->footprints[operand].storage == storage) {
            return true;
        }
    }
    return false;
}

void footprint_wait_for_storage(const struct storage *storage)
{
    progress_wait_for_matching(uses_storage, storage, 0);
}

void matrix_synchronize(const toroid_matrix *matrix, enum starpu_data_access_mode mode)
{
    struct footprint footprint;
    if (footprint_init(&footprint, matrix, mode != STARPU_R)) {
        footprint_wait_for_aliases(&footprint);
    } else {
        progress_drain(nullptr, 0);
    }
    footprint_free(&footprint);
    const struct tile_span span = matrix_get_tile_span(matrix);
    for (int64_t i = 0; i < span.count && runtime_is_running(); i++) {
        starpu_data_handle_t tile = matrix->storage->tiles[tile_span_get_index(&span, i)];
        workers_expect_transfer();
        /* Trying first saves two tasks when nothing is pending. */
        if (starpu_data_acquire_try(tile, mode) == 0 || starpu_data_acquire(tile, mode) == 0) {
            starpu_data_release(tile);
        }
    }
    matrix->storage->may_be_on_device &= mode != STARPU_RW;
}

toroid_local toroid_matrix_local(const toroid_matrix *matrix)
{
    matrix_synchronize(matrix, STARPU_RW);
    return (toroid_local){
        matrix_get_local_data(matrix), interval_length(matrix_get_local_range(matrix, ROWS)),
        interval_length(matrix_get_local_range(matrix, COLUMNS)), matrix->storage->ld};
}
