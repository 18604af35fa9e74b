/* Compares clocks by round trips to the first rank. */
#include "runtime/trace/clock_offset.h"

#include <math.h>

#include "runtime/base/clock.h"

enum { ROUND_TRIPS = 8 };

/* Yields, since ranks that spin in MPI on a shared core would add a time slice to each trip. */
static double receive_time(MPI_Comm communicator, int from)
{
    double time = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&time, 1, MPI_DOUBLE, from, 0, communicator, &request);
    const double start = clock_get_seconds();
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;) {
        clock_sleep(clock_get_backoff(clock_get_seconds() - start));
    }
    return time;
}

static void send_time(MPI_Comm communicator, int to)
{
    const double now = clock_get_seconds();
    MPI_Send(&now, 1, MPI_DOUBLE, to, 0, communicator);
}

/* Each round trip gives a lower and an upper bound on the offset. */
static double estimate_offset(MPI_Comm communicator)
{
    double lower = -INFINITY;
    double upper = INFINITY;
    receive_time(communicator, 0);
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        const double sent = clock_get_seconds();
        send_time(communicator, 0);
        const double root_time = receive_time(communicator, 0);
        lower = fmax(lower, root_time - clock_get_seconds());
        upper = fmin(upper, root_time - sent);
    }
    /* Ranks under one kernel share a clock, and an estimate would only add error. */
    return lower <= 0 && upper >= 0 ? 0 : (lower + upper) / 2;
}

struct clock_offset measure_clock_offset(MPI_Comm communicator)
{
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(communicator, &rank);
    MPI_Comm_size(communicator, &size);
    for (int peer = 1; peer < size && rank == 0; peer++) {
        send_time(communicator, peer);
        for (int trip = 0; trip < ROUND_TRIPS; trip++) {
            receive_time(communicator, peer);
            send_time(communicator, peer);
        }
    }
    const double seconds = rank == 0 ? 0 : estimate_offset(communicator);
    return (struct clock_offset){clock_get_seconds(), seconds};
}

double apply_clock_offset(const struct clock_offset *offsets, double time)
{
    const struct clock_offset first = offsets[0];
    const struct clock_offset last = offsets[1];
    const double fraction = (time - first.timestamp) / fmax(last.timestamp - first.timestamp, 1e-9);
    return time + first.seconds + fraction * (last.seconds - first.seconds);
}
