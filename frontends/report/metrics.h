/* A trace's overlap metrics, as defined in docs/tracing.md. */
#ifndef FRONTENDS_REPORT_METRICS_H
#define FRONTENDS_REPORT_METRICS_H

#include "frontends/report/timeline.h"

/* Returns the object that --json prints. Reorders timeline->spans, which must not be empty. */
json_t *compute_metrics(struct timeline *timeline);

#endif
