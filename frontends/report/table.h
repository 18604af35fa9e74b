/* Prints a trace's metrics as text. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include <jansson.h>

void print_metrics(const json_t *metrics);

/* Prints one line per trace. */
void print_comparison(const json_t *list);

#endif
