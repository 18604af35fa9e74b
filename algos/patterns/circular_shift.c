/* Allocates chunks in order of arrival, so that the streams of one shift form one GEMM. */
#include "algos/patterns/circular_shift.h"

#include "algos/layout/integers.h"
#include "algos/patterns/panel_redistribution.h"

/* A or B. Their subpanels alternate in the step's scratch list, in chunk order. */
struct shifted_input {
    const struct shift_pattern *pattern;
    struct panel_redistribution transfer;
    struct step *step;
};

static struct subpanel *get_subpanel(const struct shifted_input *input, int64_t chunk)
{
    return (struct subpanel *)input->step->scratch.items + 2 * chunk + input->transfer.operand;
}

static struct subpanel *find_subpanel(const struct shifted_input *input, int shift, int stream)
{
    const struct shift_state state = {input->transfer.grid, input->step->rank, shift, stream};
    return get_subpanel(input, input->pattern->get_chunk(&state));
}

static void emit_skew(struct shifted_input *input, const struct panel *panel, enum space operand)
{
    const int stream_count = input->pattern->stream_count;
    const int chunk_count = input->pattern->shift_count * stream_count;
    struct panel_redistribution *transfer = &input->transfer;
    *transfer = panel_redistribution_init(panel, operand, false, input->step);
    transfer->get_skew_root = input->pattern->get_skew_root;
    for (int i = 0; i < chunk_count; i++) {
        struct subpanel *subpanel = find_subpanel(input, i / stream_count, i % stream_count);
        const int64_t size = transfer->local_extent * interval_length(subpanel->positions);
        allocate_subpanel(transfer, subpanel, ceil_div(size, transfer->plan->message), input->step);
    }
    for (int chunk = 0; chunk < chunk_count; chunk++) {
        emit_panel_redistribution(transfer, get_subpanel(input, chunk), input->step);
    }
}

static void emit_messages(const struct shifted_input *input, int shift, int direction)
{
    const enum operation_kind kind = direction > 0 ? OPERATION_SEND : OPERATION_RECEIVE;
    for (int i = 0; i < input->pattern->stream_count; i++) {
        const struct shift_state state = {input->transfer.grid, input->step->rank, shift, i};
        const int peer = input->pattern->get_neighbour(&state, input->transfer.ring_dim, direction);
        if (peer >= 0) {
            step_add_messages(input->step, kind, peer, find_subpanel(input, shift, i)->segments);
        }
    }
}

/* Receives and forwards the chunks of one shift, and returns them as a GEMM input. */
static struct input emit_shift(const struct shifted_input *input, int shift)
{
    emit_messages(input, shift, -1);
    emit_messages(input, shift, 1);
    return get_subpanel_input(&input->transfer, find_subpanel(input, shift, 0),
                              find_subpanel(input, shift, input->pattern->stream_count - 1));
}

void emit_circular_shifts(const struct plan *plan, const struct shift_pattern *pattern,
                          const int64_t *partition, int64_t step_index, struct step *out)
{
    const struct panel panel = panel_init(plan, partition, step_index, true, out);
    const int64_t width = interval_length(panel.range);
    const int count = pattern->shift_count * pattern->stream_count;
    for (int i = 0; i < 2 * count; i++) {
        const struct interval positions = {width * (i / 2) / count, width * (i / 2 + 1) / count};
        const struct subpanel subpanel = {positions, .root = i / 2};
        step_append(out, &out->scratch, &subpanel, sizeof subpanel);
    }
    if (out->out_of_memory) {
        return;
    }
    struct shifted_input inputs[2] = {{pattern, .step = out}, {pattern, .step = out}};
    emit_skew(&inputs[OPERAND_A], &panel, OPERAND_A);
    emit_skew(&inputs[OPERAND_B], &panel, OPERAND_B);
    struct operation gemm = {.kernel = KERNEL_GEMM,
                             .target = plan_get_partition(plan, out->rank, partition),
                             .update = step_index == 0 ? UPDATE_AXPBY : UPDATE_AXPY};
    for (int shift = 0; shift < pattern->shift_count; shift++) {
        gemm.a = emit_shift(&inputs[OPERAND_A], shift);
        gemm.b = emit_shift(&inputs[OPERAND_B], shift);
        if (interval_length(gemm.a.region.box[COLUMNS]) > 0) {
            emit_by_tile(plan, &gemm, out);
            gemm.update = UPDATE_AXPY;
        }
    }
}

double circular_shift_bound_slot(const struct plan *plan)
{
    double bound = 0;
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        const struct operand *input = &plan->problem.operand[dim == ROWS ? OPERAND_A : OPERAND_B];
        bound += (double)plan->partition[dim] * (double)plan->panel +
                 bound_panel_packed_elements(plan, operand_get_axis(input, dim), dim);
    }
    return bound;
}
