/* The drop-in's state inside an unmodified ScaLAPACK program. */
#ifndef FRONTENDS_SCALAPACK_INTERPOSER_H
#define FRONTENDS_SCALAPACK_INTERPOSER_H

#include <toroid.h>

#include "frontends/scalapack/summary.h"

/* Set when MPI is initialized, and equal on all ranks. */
struct interposer {
    const char *disabled_reason; /* NULL unless all calls are forwarded */
    bool has_device;             /* on any rank */
    bool always_handle;          /* handle calls regardless of their size */
    bool has_more_blas_threads;  /* than Toroid has workers */
};

extern struct interposer interposer;

struct interposed_symbol {
    const char *name;
    toroid_precision precision;
    void *original;
    struct summary_row summary_row;
};

struct dispatch_result {
    const char *fallback_reason;   /* NULL if Toroid handled the call */
    const toroid_context *context; /* the context that handled it */
};

void log_dispatch(const struct interposed_symbol *routine, const char *arguments, int blacs_context,
                  struct dispatch_result result);

/* These enclose each call, forwarded or not, and have an effect only if TOROID_LOG is summary. */
void start_call_timer(void);
void stop_call_timer(struct interposed_symbol *routine, bool handled, double flops);

/* Returns the next definition of the symbol, which is ScaLAPACK's. Aborts if there is none. */
void *get_original_function(struct interposed_symbol *routine);

#endif
