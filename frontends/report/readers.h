/* The two trace readers. On failure, each sets the timeline's error message and returns false. */
#ifndef REPORT_READERS_H
#define REPORT_READERS_H

#include "frontends/report/timeline.h"

/* Reads a Chrome trace that Toroid wrote. */
bool read_chrome(struct timeline *timeline, const char *text, size_t size);

/* The output files of starpu_fxt_tool. */
struct fxt_files {
    FILE *paje, *tasks, *comms;
};
bool read_fxt(struct timeline *timeline, const struct fxt_files *files);

#endif
