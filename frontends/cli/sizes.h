/* The matrices that the options describe. */
#ifndef FRONTENDS_CLI_SIZES_H
#define FRONTENDS_CLI_SIZES_H

#include "frontends/cli/options.h"

/* Returns a rows x columns layout with the block size of --block. */
toroid_layout make_layout(const struct options *options, toroid_precision precision, int64_t rows,
                          int64_t columns);

/* Returns --precision if given; otherwise `fallback`, promoted to complex if alpha or beta is. */
toroid_precision resolve_precision(const struct options *options, toroid_precision fallback);

/* Sets layouts[0..2] to those of A, B and C for --size. */
void make_operand_layouts(const struct options *options, toroid_layout *layouts);

toroid_question make_plan_query(const struct options *options);

/* Returns every argument except the matrices. */
toroid_arguments make_arguments(const struct options *options);

#endif
