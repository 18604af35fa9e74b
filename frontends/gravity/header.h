/* The header of a table: which columns hold x, y and the value, and in which units. */
#ifndef GRAVITY_HEADER_H
#define GRAVITY_HEADER_H

#include "frontends/gravity/fields.h"
#include "frontends/gravity/units.h"

enum role { ROLE_X, ROLE_Y, ROLE_VALUE, ROLE_COUNT };

struct header {
    int column_count;
    int column_index[ROLE_COUNT];
    enum unit unit[ROLE_COUNT];
};

constexpr struct header DEFAULT_HEADER = {3, {0, 1, 2}, {}};

struct header_line {
    struct fields fields;
    bool is_comment;
    bool has_depths; /* the table's values are depths, not a field */
};

/* Updates header and returns true if the line names the columns or gives their units. */
bool parse_header(const struct header_line *line, struct header *header);

#endif
