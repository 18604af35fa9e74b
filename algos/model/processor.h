/* A core, as the GEMV model sees it. */
#ifndef ALGOS_MODEL_PROCESSOR_H
#define ALGOS_MODEL_PROCESSOR_H

struct cache {
    int kibibytes, ways;
};

struct processor {
    const char *name;
    int vector_bytes, registers;
    int fmas, fma_latency, load_latency; /* vector FMAs in a cycle; latencies in cycles */
    struct cache l1, l2;
    int line_bytes;
    int prefetches, prefetch_latency;
    int streams; /* that the hardware prefetches at full speed; zero if that is not known */
};

/* Ends with an entry whose name is NULL. The first entry is the default for unlisted cores. */
extern const struct processor processors[];

/* NULL if there is none. */
const struct processor *find_processor_by_name(const char *name);

/* By CPUID's family and model, of which only AMD's and Intel's are known. */
const struct processor *find_processor_by_cpuid(int family, int model);

#endif
