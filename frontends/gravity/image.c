/* Draws the field and the depths as two maps in one SVG image. */
#include <math.h>

#include "frontends/gravity/results.h"

/* In pixels. A larger grid is subsampled to MAP_EXTENT cells per dimension. */
enum {
    MAP_EXTENT = 400,
    MARGIN = 90,
    BAR_WIDTH = 16,
    PANEL_WIDTH = MAP_EXTENT + MARGIN + 110,
    LEVEL_COUNT = 64
};

struct map {
    const char *title;
    const double *values;
    double range[2]; /* the values at the bottom and the top of the colour bar */
};

/* From blue through white to red, so that an uplift is red on both maps. */
static unsigned get_colour(int level)
{
    static const double stops[3][3] = {{30, 70, 150}, {245, 245, 240}, {170, 30, 35}};
    const double position = 2 * (level + 0.5) / LEVEL_COUNT;
    const int stop = (int)position;
    unsigned colour = 0;
    for (int i = 0; i < 3; i++) {
        colour =
            colour << 8 |
            (unsigned)(stops[stop][i] + (position - stop) * (stops[stop + 1][i] - stops[stop][i]));
    }
    return colour;
}

static void draw_cells(FILE *file, const struct lattice *lattice, const struct map *map,
                       const double *size)
{
    const int columns = (int)fmin(MAP_EXTENT, (double)lattice->count[X]);
    const int rows = (int)fmin(MAP_EXTENT, (double)lattice->count[Y]);
    fprintf(file, "<g transform='scale(%g %g)' shape-rendering='crispEdges'>\n", size[X] / columns,
            size[Y] / rows);
    for (int level = 0; level < LEVEL_COUNT; level++) {
        fprintf(file, "<path fill='#%06x' d='M0 0", get_colour(level));
        for (int i = 0; i < columns * rows; i++) {
            const int64_t cell = i % columns * lattice->count[X] / columns +
                                 i / columns * lattice->count[Y] / rows * lattice->count[X];
            const double position =
                (map->values[cell] - map->range[0]) / (map->range[1] - map->range[0]);
            if ((int)fmin(LEVEL_COUNT - 1, fmax(0, position * LEVEL_COUNT)) == level) {
                fprintf(file, "M%d %dh1v1h-1z", i % columns, rows - 1 - i / columns);
            }
        }
        fputs("'/>\n", file);
    }
    fputs("</g>\n", file);
}

static void draw_label(FILE *file, double x, double y, const char *anchor, double value)
{
    fprintf(file, "<text x='%g' y='%g' text-anchor='%s'>%.*g</text>\n", x, y, anchor,
            fabs(value) < 1000 ? 3 : (fabs(value) < 1e6 ? 6 : 8), value);
}

static void draw_map(FILE *file, const struct results *results, const struct map *map, int left)
{
    const struct lattice *lattice = &results->lattice;
    const char *unit = get_unit_symbol(results->unit);
    const double extent[2] = {lattice->step[X] * (double)lattice->count[X],
                              lattice->step[Y] * (double)lattice->count[Y]};
    const double size[2] = {MAP_EXTENT * extent[X] / fmax(extent[X], extent[Y]),
                            MAP_EXTENT * extent[Y] / fmax(extent[X], extent[Y])};
    fprintf(file, "<g transform='translate(%d 40)'>\n<text y='-14' font-size='17'>%s</text>\n",
            left, map->title);
    draw_cells(file, lattice, map, size);
    fprintf(file, "<rect width='%g' height='%g' fill='none' stroke='#444'/>\n", size[X], size[Y]);
    for (int level = 0; level < LEVEL_COUNT; level++) {
        fprintf(file, "<rect x='%d' y='0' width='%d' height='%g' fill='#%06x'/>\n",
                MAP_EXTENT + BAR_WIDTH, BAR_WIDTH, MAP_EXTENT * (1 - (double)level / LEVEL_COUNT),
                get_colour(level));
    }
    for (int i = 0; i <= 2; i++) {
        const double fraction = i / 2.0;
        draw_label(file, size[X] * fraction, size[Y] + 18, "middle",
                   lattice->origin[X] - lattice->step[X] / 2 + extent[X] * fraction);
        draw_label(file, -6, size[Y] * (1 - fraction) + 4, "end",
                   lattice->origin[Y] - lattice->step[Y] / 2 + extent[Y] * fraction);
        draw_label(file, MAP_EXTENT + 2 * BAR_WIDTH + 6, MAP_EXTENT * (1 - fraction) + 4, "start",
                   map->range[0] + (map->range[1] - map->range[0]) * fraction);
    }
    fprintf(file, "<text x='%g' y='%g' text-anchor='middle'>x, %s</text>\n", size[X] / 2,
            size[Y] + 38, unit);
    fprintf(
        file,
        "<text transform='translate(-72 %g) rotate(-90)' text-anchor='middle'>y, %s</text>\n</g>\n",
        size[Y] / 2, unit);
}

/* The colour range is symmetric about `centre`; a `sign` of -1 reverses it. */
static struct map make_map(const char *title, const double *values, int64_t count, double centre,
                           int sign)
{
    double max_deviation = 0;
    for (int64_t i = 0; i < count; i++) {
        max_deviation = fmax(max_deviation, fabs(values[i] - centre));
    }
    max_deviation = max_deviation > 0 ? max_deviation : 1;
    return (struct map){
        title, values, {centre - sign * max_deviation, centre + sign * max_deviation}};
}

void write_image(FILE *file, const void *content)
{
    const struct results *results = content;
    const int64_t count = lattice_count_cells(&results->lattice);
    const struct map maps[2] = {make_map("Field, mGal", results->field, count, 0, 1),
                                make_map("Depth of the interface, km", results->depths, count,
                                         results->reference_depth, -1)};
    fprintf(
        file,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
        "font-size='13'>\n<rect width='100%%' height='100%%' fill='white'/>\n",
        2 * PANEL_WIDTH, MAP_EXTENT + 90);
    for (int i = 0; i < 2; i++) {
        draw_map(file, results, &maps[i], MARGIN + i * PANEL_WIDTH);
    }
    fputs("</svg>\n", file);
}
