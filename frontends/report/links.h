/* The bytes sent over each link. */
#ifndef REPORT_LINKS_H
#define REPORT_LINKS_H

#include "frontends/report/timeline.h"

/* An array of {from, to, bytes}, by rank. Without a torus, any two ranks count as a link. */
json_t *compute_link_loads(const struct timeline *timeline);

#endif
