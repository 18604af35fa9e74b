/* The arguments of axpby.cl, with the same layout in C, CUDA and OpenCL C. */
#ifndef CODELETS_DEVICES_AXPBY_H
#define CODELETS_DEVICES_AXPBY_H

enum { GROUP_EXTENT = 16, GROUP_SIZE = GROUP_EXTENT * GROUP_EXTENT };

struct axpby_task {
    double alpha[2], beta[2];
    long m, n;
    long source_start, target_start; /* in elements */
    long parts;                      /* of an element */
    long conjugates, has_source, has_mask;
};

#endif
