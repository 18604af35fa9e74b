/* Converts all ranks' times to the first rank's clock. */
#ifndef RUNTIME_TRACE_CLOCK_OFFSET_H
#define RUNTIME_TRACE_CLOCK_OFFSET_H

#include <mpi.h>

/* At `timestamp`, the first rank's clock was ahead by `seconds`. */
struct clock_offset {
    double timestamp, seconds;
};

/* Collective; blocks. */
struct clock_offset measure_clock_offset(MPI_Comm communicator);

/* Converts a local time, assuming linear drift between the two measured `offsets`. */
double apply_clock_offset(const struct clock_offset *offsets, double time);

#endif
