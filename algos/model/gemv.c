/* Computes the blocking of both loop nests from a processor's parameters. */
#include "algos/model/gemv.h"

#include "algos/layout/integers.h"

enum { LONG_COLUMN_BYTES = 2048 };

/* The model's view of a processor, for one precision. */
struct model_parameters {
    const struct processor *core;
    int64_t vector, line; /* in elements */
    int64_t ways;         /* columns that can stream at once without evicting one another */
    int64_t chains;       /* independent sums that hide an FMA's latency */
};

static struct model_parameters make_parameters(const struct processor *core, int element_size)
{
    return (struct model_parameters){
        core, core->vector_bytes / element_size, core->line_bytes / element_size,
        max64(1, min64(core->l1.ways, core->l2.ways - 1)), (int64_t)core->fmas * core->fma_latency};
}

static int64_t get_way_bytes(struct cache cache)
{
    return (int64_t)cache.kibibytes * 1024 / cache.ways;
}

/* A distance is the prefetch latency divided by the cycles of one strip, or of four lines. */
static void set_distances(const struct model_parameters *model, struct blocking *blocking)
{
    const struct processor *core = model->core;
    const int64_t per_cycle = model->vector * core->fmas;
    const int64_t strip = blocking->axpy.strip;
    const int64_t strip_cycles =
        ceil_div(blocking->axpy.group * ceil_div(strip, model->line), core->prefetches) +
        blocking->axpy.group * (ceil_div(strip, per_cycle) + core->load_latency);
    const int64_t group = blocking->dot.group;
    const int64_t dot_cycles =
        ceil_div(4 * (group + 1), core->prefetches) +
        ceil_div(4 * model->line, blocking->dot.width) *
            (ceil_div(group * blocking->dot.width, per_cycle) + core->load_latency);
    blocking->axpy.distance = (int)ceil_div(core->prefetch_latency, strip_cycles);
    blocking->dot.distance = (int)ceil_div(core->prefetch_latency, dot_cycles);
}

struct blocking gemv_get_published_blocking(const struct processor *processor, int element_size)
{
    const struct model_parameters model = make_parameters(processor, element_size);
    const int64_t vector = model.vector;
    const int64_t in_registers = max64(model.chains, processor->registers - 2);
    const int64_t per_way = max64(1, get_way_bytes(processor->l1) / processor->vector_bytes);
    const int64_t dot_vectors = ceil_div(model.chains, model.ways);
    struct blocking blocking = {
        .panel = (int)max64(vector, get_way_bytes(processor->l2) / element_size),
        .axpy = {(int)vector, (int)(vector * min64(in_registers, per_way)), (int)model.ways, 0},
        .dot = {(int)(vector * dot_vectors), (int)ceil_div(model.chains, dot_vectors), 0}};
    set_distances(&model, &blocking);
    return blocking;
}

static int64_t get_capacity(struct cache cache, int element_size)
{
    return (int64_t)cache.kibibytes * 1024 / element_size;
}

static int choose_dot_group(const struct model_parameters *model, struct gemv_shape shape,
                            int default_group)
{
    const int64_t l1 = get_capacity(model->core->l1, shape.element_size);
    const int64_t l2 = get_capacity(model->core->l2, shape.element_size);
    if (shape.one_pass) {
        /* Two groups and both vectors should fit in L1, if possible. */
        const int64_t size_x4 = (2 * 4 + 2) * shape.rows;
        const int64_t size_x2 = (2 * 2 + 2) * shape.rows;
        /* Or else in L2, on processors whose L3 is as slow as memory, such as Xeons. */
        const bool needs_l2 = model->core->streams == 0 && size_x4 > l2 / 2 && size_x2 <= l2;
        return (size_x4 > l1 && size_x2 <= l1) || needs_l2 ? 2 : 4;
    }
    /* L2 delivers 1.5 times the bandwidth to one stream that it does to several. */
    const int64_t elements = shape.rows * shape.columns;
    return elements > l1 && elements <= l2 && shape.rows >= 16 * model->vector ? 1 : default_group;
}

struct blocking gemv_get_blocking(const struct processor *processor, struct gemv_shape shape)
{
    const struct model_parameters model = make_parameters(processor, shape.element_size);
    const int64_t l2 = get_capacity(processor->l2, shape.element_size);
    const bool is_cached = shape.rows * shape.columns <= l2;
    /* Short columns are contiguous in memory, and a larger group amortizes the overheads. */
    const bool is_streaming = !is_cached && shape.rows * shape.element_size > LONG_COLUMN_BYTES;
    int group = model.ways >= 7 ? MAX_COLUMN_GROUP : MAX_COLUMN_GROUP / 2;
    if (is_streaming && processor->streams > 0 && shape.columns > MAX_COLUMN_GROUP) {
        group = (int)min64(group, processor->streams);
    }
    struct blocking blocking = {
        /* Each panel restarts every prefetch stream. */
        .panel = (int)max64(model.vector, l2 / 2),
        /* With a tall strip each load alternates between columns, which misleads prefetchers. */
        .axpy = {(int)model.vector, (int)max64(2 * model.vector, model.line), group, 0},
        .dot.group = choose_dot_group(&model, shape, group)};
    blocking.dot.width = (int)(model.vector * min64(2, ceil_div(model.chains, blocking.dot.group)));
    /* Hardware prefetchers fail if a pass covers only a few lines of each column. */
    const bool is_untracked = shape.one_pass ? !is_streaming : shape.rows <= 2 * model.line;
    if (!is_cached && (processor->streams == 0 || is_untracked)) {
        set_distances(&model, &blocking);
    }
    return blocking;
}
