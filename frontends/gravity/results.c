/* Writes the field or the depths as a text table. */
#include "frontends/gravity/results.h"

void write_table(FILE *file, const void *content)
{
    const struct results *results = content;
    const char separator = results->separator;
    const double *values = results->is_inversion ? results->depths : results->field;
    const char *unit = get_unit_symbol(results->unit);
    fprintf(file, "# x_%s%cy_%s%c%s\n", unit, separator, unit, separator,
            results->is_inversion ? "depth_km" : "field_mGal");
    for (int64_t cell = 0; cell < lattice_count_cells(&results->lattice); cell++) {
        fprintf(file, "%.12g%c%.12g%c%.17g\n", lattice_get_coordinate(&results->lattice, X, cell),
                separator, lattice_get_coordinate(&results->lattice, Y, cell), separator,
                values[cell]);
    }
}
