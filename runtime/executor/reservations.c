/* Submits the empty tasks that bracket a call on each tile. */
#include "runtime/executor/reservations.h"

#include <stdlib.h>

#include "runtime/base/compat.h"
#include "runtime/platform/progress.h"
#include "runtime/platform/runtime_state.h"

static struct starpu_codelet empty_codelet = {
    .where = STARPU_NOWHERE, .nbuffers = STARPU_VARIABLE_NBUFFERS, .name = "toroid_reservation"};

static struct starpu_codelet fetch_codelet = {.where = STARPU_NOWHERE,
                                              .nbuffers = STARPU_VARIABLE_NBUFFERS,
                                              .specific_nodes = 1,
                                              .nodes = {STARPU_MAIN_RAM},
                                              .name = "toroid_fetch_to_host"};

static void compute_offsets(struct reservations *set, const toroid_matrix *const *matrices)
{
    for (int i = 0; i < OPERAND_COUNT; i++) {
        if (matrices[i] == nullptr) {
            continue;
        }
        const struct storage *storage = matrices[i]->storage;
        int alias = 0;
        while (matrices[alias] == nullptr || matrices[alias]->storage != storage) {
            alias++;
        }
        set->ld[i] = storage->tile_count[ROWS];
        set->first[i] = alias < i ? set->first[alias] : set->count;
        set->count += alias < i ? 0 : storage->tile_count[ROWS] * storage->tile_count[COLUMNS];
    }
}

static void init_reservation(struct tile_reservation *entry, const struct storage *storage,
                             bool writes, const struct call *call, bool blocking)
{
    entry->mode |= writes ? STARPU_RW : STARPU_R;
    entry->has_lookahead_unit = writes && problem_reads_output(&call->plan.problem);
    /* A tile that the program holds through starpu_data_acquire_try would block the call. */
    entry->forgets_readers =
        !writes && (blocking || (!storage->handles_exported && storage->shared == nullptr));
    entry->invalidates = call->on_device && storage_is_wrapped(storage);
    entry->prefetches = call->on_device && blocking && writes && storage->owned.data != nullptr;
}

bool reservations_allocate(struct reservations *set, const struct call *call,
                           const struct arguments *arguments, bool blocking)
{
    compute_offsets(set, arguments->matrix);
    const size_t capacity = (size_t)set->count + 1;
    set->all = calloc(capacity, sizeof *set->all);
    set->release_order = (struct tile_reservation **)calloc(capacity, sizeof(void *));
    /* C comes last, so its flags take precedence on a tile that it shares with an input. */
    for (int operand = 0; operand < OPERAND_COUNT && set->all != nullptr; operand++) {
        const toroid_matrix *matrix = arguments->matrix[operand];
        const struct tile_span span =
            matrix != nullptr ? matrix_get_tile_span(matrix) : (struct tile_span){};
        for (int64_t i = 0; i < span.count; i++) {
            const int64_t index = tile_span_get_index(&span, i);
            struct tile_reservation *entry = &set->all[set->first[operand] + index];
            entry->tile = matrix->storage->tiles[index];
            init_reservation(entry, matrix->storage, operand == OPERAND_C, call, blocking);
        }
    }
    return set->all != nullptr && set->release_order != nullptr;
}

void reservations_free(struct reservations *set)
{
    free(set->all);
    free((void *)set->release_order);
    set->all = nullptr;
    set->release_order = nullptr;
    set->count = 0;
}

static struct starpu_task *create_empty_task(starpu_data_handle_t handle,
                                             enum starpu_data_access_mode mode)
{
    struct starpu_task *task = starpu_task_create();
    task->cl = &empty_codelet;
    task->priority = 1; /* at zero, StarPU 1.3 leaks if the task waits for a handle */
    task->nbuffers = 1;
    task->handles[0] = handle;
    task->modes[0] = mode;
    return task;
}

struct starpu_task *create_fetch_task(starpu_data_handle_t handle)
{
    struct starpu_task *task = create_empty_task(handle, STARPU_R);
    task->cl = &fetch_codelet;
    return task;
}

static void on_tile_released(void *set)
{
    atomic_fetch_sub(&((struct reservations *)set)->held, 1);
    progress_notify();
}

static void on_input_ready(void *set)
{
    atomic_fetch_sub(&((struct reservations *)set)->pending_inputs, 1);
    progress_notify();
}

static int compare_last_use(const void *left, const void *right)
{
    const struct tile_reservation *x = *(struct tile_reservation *const *)left;
    const struct tile_reservation *y = *(struct tile_reservation *const *)right;
    if (x->steps_needed != y->steps_needed) {
        return x->steps_needed < y->steps_needed ? -1 : 1;
    }
    return (x > y) - (x < y);
}

static void append_handle(struct starpu_task *task, starpu_data_handle_t proxy)
{
    task->handles[task->nbuffers] = proxy;
    task->modes[task->nbuffers++] = STARPU_RW;
}

void reservations_enter(struct reservations *set)
{
    for (int64_t i = 0; i < set->count; i++) {
        struct tile_reservation *entry = &set->all[i];
        if (entry->tile == nullptr) {
            continue;
        }
        if (entry->forgets_readers) {
            compat_forget_readers(entry->tile);
        }
        atomic_fetch_add(&set->held, 1);
        starpu_void_data_register(&entry->proxy);
        struct starpu_task *enter = create_empty_task(entry->tile, entry->mode);
        append_handle(enter, entry->proxy);
        entry->release = create_empty_task(entry->proxy, STARPU_RW);
        if (entry->has_lookahead_unit) {
            starpu_void_data_register(&entry->lookahead_proxy);
            append_handle(enter, entry->lookahead_proxy);
            append_handle(entry->release, entry->lookahead_proxy);
        }
        if (entry->is_early_input) {
            atomic_fetch_add(&set->pending_inputs, 1);
            enter->callback_func = on_input_ready;
            enter->callback_arg = set;
        }
        runtime_submit_task(enter);

        struct starpu_task *leave =
            create_empty_task(entry->tile, entry->invalidates ? STARPU_RW : entry->mode);
        leave->cl = entry->invalidates ? &fetch_codelet : &empty_codelet;
        leave->callback_func = on_tile_released;
        leave->callback_arg = set;
        starpu_task_declare_deps_array(leave, 1, &entry->release);
        runtime_submit_task(leave);
        if (entry->prefetches) {
            runtime_submit_task(create_fetch_task(entry->tile));
        }
        set->release_order[set->entered_count++] = entry;
    }
    if (set->entered_count > 1) {
        qsort((void *)set->release_order, (size_t)set->entered_count, sizeof *set->release_order,
              compare_last_use);
    }
}

struct tile_reservation *reservations_find(const struct reservations *set,
                                           const struct access *access, int64_t index)
{
    const struct tile_span span = {{access->units[ROWS], access->units[COLUMNS]},
                                   .ld = set->ld[access->operand]};
    return set->all + set->first[access->operand] + tile_span_get_index(&span, index);
}

void reservations_compute_last_use(struct reservations *set, struct call *call)
{
    const struct problem *problem = &call->plan.problem;
    const bool one_host = call->context->planner_options.machine.one_host;
    for (int64_t step_index = 0; step_index < call->step_count; step_index++) {
        const struct step *step = call_build_step(call, step_index);
        const bool is_early = !one_host && step_index < call->slot_count;
        for (int64_t i = 0; i < step->operations.count; i++) {
            struct access accesses[MAX_ACCESSES];
            const int count = list_accesses(problem, step_get_operation(step, i), accesses);
            for (const struct access *access = accesses; access < accesses + count; access++) {
                for (int64_t tile = 0;
                     access->kind == UNIT_TILE && tile < access_count_units(access); tile++) {
                    struct tile_reservation *entry = reservations_find(set, access, tile);
                    entry->steps_needed = step_index + 1;
                    entry->is_early_input |= is_early && access->operand != OPERAND_C;
                }
            }
        }
    }
}

void reservations_release(struct reservations *set, int64_t submitted)
{
    while (set->released_count < set->entered_count &&
           set->release_order[set->released_count]->steps_needed <= submitted) {
        const struct tile_reservation *entry = set->release_order[set->released_count++];
        runtime_submit_task(entry->release);
        starpu_data_unregister_submit(entry->proxy);
        if (entry->has_lookahead_unit) {
            starpu_data_unregister_submit(entry->lookahead_proxy);
        }
    }
}
