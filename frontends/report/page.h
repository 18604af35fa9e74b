/* Writes traces as one self-contained HTML page. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "frontends/report/timeline.h"

/* `metrics` is an array with one object per timeline. */
void write_page(FILE *stream, const struct timeline *timelines, const json_t *metrics);

#endif
