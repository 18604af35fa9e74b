/* Collects a trace's spans and names, and checks them. */
#include "frontends/report/timeline.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* These limits keep sums of times and of bytes from overflowing. */
static const double MAX_SECONDS = 1e12;
#define MAX_MESSAGE_BYTES (INT64_C(1) << 40)

void timeline_init(struct timeline *timeline, const char *path)
{
    *timeline = (struct timeline){
        .path = path, .workers = json_array(), .kernels = json_object(), .methods = json_object()};
}

void timeline_free(struct timeline *timeline)
{
    json_decref(timeline->workers);
    json_decref(timeline->kernels);
    json_decref(timeline->methods);
    free(timeline->rank_map);
    free(timeline->spans);
}

bool timeline_reject(struct timeline *timeline, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(timeline->error_message, sizeof timeline->error_message, format, arguments);
    va_end(arguments);
    return false;
}

bool timeline_add_rank(struct timeline *timeline, int64_t rank)
{
    if (rank < 0 || rank >= MAX_RANKS) {
        return timeline_reject(timeline, "rank %" PRId64 " is not from 0 to %d", rank,
                               MAX_RANKS - 1);
    }
    for (; timeline->ranks <= rank; timeline->ranks++) {
        json_array_append_new(timeline->workers, json_object());
    }
    return true;
}

int timeline_add_worker(struct timeline *timeline, int64_t rank, const char *name)
{
    if (!timeline_add_rank(timeline, rank)) {
        return -1;
    }
    const int worker = intern_name(json_array_get(timeline->workers, (size_t)rank), name);
    return worker < MAX_WORKERS ||
                   timeline_reject(timeline, "a rank has more than %d workers", MAX_WORKERS)
               ? worker
               : -1;
}

bool timeline_add_span(struct timeline *timeline, const struct span *span)
{
    if (!(span->begin >= -MAX_SECONDS && span->begin <= span->end && span->end <= MAX_SECONDS)) {
        return timeline_reject(timeline, "an event lasts from %g s to %g s", span->begin,
                               span->end);
    }
    if (span->bytes < 0 || span->bytes > MAX_MESSAGE_BYTES) {
        return timeline_reject(timeline, "a message has %" PRId64 " bytes", span->bytes);
    }
    if (timeline->count == timeline->capacity) {
        timeline->capacity = 2 * timeline->capacity + 1024;
        timeline->spans = resize_array(timeline->spans, timeline->capacity, sizeof *span);
    }
    timeline->spans[timeline->count++] = *span;
    return true;
}

bool timeline_set_torus(struct timeline *timeline, const toroid_options *network)
{
    double node_count = 1;
    for (int d = 0; d < network->torus_dimensions; d++) {
        node_count *= network->torus[d] > 0 ? network->torus[d] : 0;
    }
    if (node_count != timeline->ranks) {
        return timeline_reject(timeline, "a torus of %.0f nodes does not fit its %d ranks",
                               node_count, timeline->ranks);
    }
    timeline->network = *network;
    free(timeline->rank_map);
    timeline->rank_map = nullptr;
    return true;
}

json_t *make_printable(const char *text)
{
    json_t *string = json_string(text);
    const bool is_unicode = string != nullptr;
    json_decref(string);
    char *copy = resize_array(nullptr, strlen(text) + 1, 1);
    for (size_t i = 0; (copy[i] = text[i]) != '\0'; i++) {
        const unsigned char byte = (unsigned char)text[i];
        if (iscntrl(byte) || (byte > 127 && !is_unicode)) {
            copy[i] = '?';
        }
    }
    string = json_string(copy);
    free(copy);
    return string;
}

int intern_name(json_t *names, const char *name)
{
    if (json_object_get(names, name) == nullptr) {
        json_object_set_new_nocheck(names, name, json_integer((json_int_t)json_object_size(names)));
    }
    return (int)json_integer_value(json_object_get(names, name));
}

json_t *list_names(json_t *names)
{
    json_t *list = json_array();
    for (void *iterator = json_object_iter(names); iterator != nullptr;
         iterator = json_object_iter_next(names, iterator)) {
        json_array_append_new(list, make_printable(json_object_iter_key(iterator)));
    }
    return list;
}
