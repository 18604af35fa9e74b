/* target = alpha source + beta target, on a vector or on a span of adjacent elements. */

struct axpby {
    struct factor alpha, beta;
    /* Factors of one are skipped, since a complex product with an infinity would make a NaN. */
    bool conjugates, scales_source, adds, scales_target;
    bool nontemporal;
};

/* Nontemporal stores slow down the ordinary ones at each unaligned end of a span. */
static bool should_stream(const struct kernel_call *call)
{
    const struct run_statistics rows = iterator_get_statistics(iterate_rows(call), CACHE_LINE);
    return call->m >= 16 * (int64_t)CACHE_LINE * rows.span_count ||
           (rows.aligned && call->target.ld % CACHE_LINE == 0 &&
            (uintptr_t)call->target.data % 64 == 0);
}

static struct axpby make_axpby(const struct kernel_call *call)
{
    const element alpha = (element)call->alpha;
    const element beta = (element)call->beta;
    return (struct axpby){make_factor(alpha),
                          make_factor(beta),
                          .conjugates = call->a.conjugated,
                          .scales_source = alpha != 1,
                          .adds = beta != 0,
                          .scales_target = beta != 1,
                          .nontemporal = call->nontemporal && beta == 0 && should_stream(call)};
}

INLINE bool is_copy(const struct axpby *axpby)
{
    return !axpby->conjugates && !axpby->scales_source && !axpby->adds;
}

INLINE vector scale_source(const struct axpby *axpby, vector value)
{
    value = axpby->conjugates ? conjugate_vector(value) : value;
    return axpby->scales_source ? scale_vector(axpby->alpha, value) : value;
}

/* For up to LANES elements. */
INLINE void update_vector(const struct axpby *axpby, element *target, vector value, int64_t count)
{
    value = scale_source(axpby, value);
    if (axpby->adds) {
        const vector old = load_part(target, count);
        value += axpby->scales_target ? scale_vector(axpby->beta, old) : old;
    }
    store_part(target, value, count);
}

struct span {
    int64_t begin, end;
};

/* The part that gets nontemporal stores: whole lines, as a partial one costs more than a read. */
INLINE struct span get_stream_span(const struct axpby *axpby, const element *target, int64_t length)
{
    const uintptr_t gap = -(uintptr_t)target % 64;
    const int64_t begin = (int64_t)(gap / sizeof(element));
    if (!axpby->nontemporal || gap % sizeof(element) != 0 || length < begin + CACHE_LINE) {
        return (struct span){length, length};
    }
    return (struct span){begin, length - (length - begin) % CACHE_LINE};
}

INLINE void update_cached(const struct axpby *axpby, element *target, const element *source,
                          struct span span)
{
    int64_t i = span.begin;
    for (; i + LANES <= span.end; i += LANES) {
        update_vector(axpby, target + i, load_vector(source + i), LANES);
    }
    if (i < span.end) {
        const int64_t count = span.end - i;
        update_vector(axpby, target + i, load_masked(source + i, count), count % LANES);
    }
}

INLINE void update_span(const struct axpby *axpby, element *target, const element *source,
                        int64_t length)
{
    const struct span streamed = get_stream_span(axpby, target, length);
    update_cached(axpby, target, source, (struct span){0, streamed.begin});
    for (int64_t i = streamed.begin; i < streamed.end; i += LANES) {
        stream_vector(target + i, scale_source(axpby, load_vector(source + i)));
    }
    update_cached(axpby, target, source, (struct span){streamed.end, length});
}

/* Prefetches the lines that update_span has to read before it can write them. */
INLINE void prefetch_target(const struct axpby *axpby, element *target, int64_t length)
{
    const struct span streamed = get_stream_span(axpby, target, length);
    for (int64_t i = 0; i < streamed.begin; i += CACHE_LINE) {
        __builtin_prefetch(target + i, 1);
    }
    if (streamed.end < length || streamed.begin == length) {
        __builtin_prefetch(target + length - 1, 1);
    }
}
