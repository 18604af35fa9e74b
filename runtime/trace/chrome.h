/* Writes traces in Chrome's trace-event format. docs/tracing.md lists the fields. */
#ifndef RUNTIME_TRACE_CHROME_H
#define RUNTIME_TRACE_CHROME_H

#include <stdio.h>

#include "runtime/trace/event.h"

struct trace_header {
    int ranks;
    struct torus torus; /* zero dimensions if unknown */
    const int *rank_at; /* by node; NULL if rank i is node i */
    bool simulated;
    bool truncated; /* a rank's event buffer overflowed */
};

/* A rank's workers are numbered in this order. */
enum worker_kind { WORKER_CPU, WORKER_CUDA, WORKER_OPENCL, WORKER_KIND_COUNT };

struct rank_trace {
    int rank, count;
    int workers[WORKER_KIND_COUNT];
    struct event *events; /* tasks, and sends that span their whole transfers */
};

struct chrome {
    FILE *stream;
    int64_t flow_count;
    bool has_events;
};

void chrome_begin(struct chrome *chrome, const struct trace_header *header);

/* Reorders and trims the events. */
void chrome_add_rank(struct chrome *chrome, const struct rank_trace *trace);

void chrome_end(struct chrome *chrome);

#endif
