/* Recognizes column names such as "x", "Easting (m)" and "depth_km". */
#include "frontends/gravity/header.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static constexpr int MAX_NAME_LENGTH = 80;
static const char SEPARATORS[] = " _,.-([/";

/* Where several columns could fill a role, the highest priority is used. */
enum priority { PRIORITY_NONE, PRIORITY_GEOGRAPHIC, PRIORITY_PROJECTED, PRIORITY_PLAIN };

struct column {
    enum role role;
    enum priority priority; /* PRIORITY_NONE if the name has no role */
    enum unit unit;
};

static bool is_listed(const char *name, const char *const *list)
{
    while (*list != nullptr && strcasecmp(name, *list) != 0) {
        list++;
    }
    return *list != nullptr;
}

/* Joins the words of the first `length` bytes of name with single spaces, without qualifiers. */
static void normalize_name(const char *name, size_t length, char normalized[static MAX_NAME_LENGTH])
{
    static const char *const qualifiers[] = {"utm", "wgs84", "coord", "coordinate", "in", nullptr};
    char words[MAX_NAME_LENGTH];
    snprintf(words, sizeof words, "%.*s", (int)length, name);
    char *end = normalized;
    *end = '\0';
    for (char *rest = words; rest != nullptr;) {
        const char *word = strsep(&rest, SEPARATORS);
        if (word[0] != '\0' && !is_listed(word, qualifiers)) {
            end = stpcpy(end > normalized ? stpcpy(end, " ") : end, word);
        }
    }
}

static struct column look_up_name(const char *name, size_t length, bool has_depths)
{
    static const struct {
        enum role role;
        enum priority priority;
        const char *names[5];
    } coordinates[] = {
        {ROLE_X, PRIORITY_PLAIN, {"x"}},
        {ROLE_Y, PRIORITY_PLAIN, {"y"}},
        {ROLE_X, PRIORITY_PROJECTED, {"easting", "eastings", "east", "utmx"}},
        {ROLE_Y, PRIORITY_PROJECTED, {"northing", "northings", "north", "utmy"}},
        {ROLE_X, PRIORITY_GEOGRAPHIC, {"lon", "long", "lng", "longitude"}},
        {ROLE_Y, PRIORITY_GEOGRAPHIC, {"lat", "latitude"}},
    };
    static const char *const field_names[] = {"value",   "field",           "gravity", "anomaly",
                                              "bouguer", "bouguer anomaly", "gz",      nullptr};
    static const char *const depth_names[] = {"value", "depth", nullptr};
    char normalized[MAX_NAME_LENGTH];
    normalize_name(name, length, normalized);
    for (size_t i = 0; i < sizeof coordinates / sizeof *coordinates; i++) {
        if (is_listed(normalized, coordinates[i].names)) {
            const bool is_geographic = coordinates[i].priority == PRIORITY_GEOGRAPHIC;
            return (struct column){coordinates[i].role, coordinates[i].priority,
                                   is_geographic ? UNIT_DEGREE : UNIT_UNSPECIFIED};
        }
    }
    const bool is_value = is_listed(normalized, has_depths ? depth_names : field_names);
    return (struct column){ROLE_VALUE, is_value ? PRIORITY_PLAIN : PRIORITY_NONE, UNIT_UNSPECIFIED};
}

/* Whether text + offset starts a word that has no factor before it, as "m" has in "x (100 m)". */
static bool is_unit_position(const char *text, size_t offset)
{
    const bool has_factor =
        offset >= 2 && text[offset - 1] == ' ' && isdigit((unsigned char)text[offset - 2]);
    return offset == 0 || (strchr(SEPARATORS, text[offset - 1]) != nullptr && !has_factor);
}

/* Whether text ends in a unit that is not in UNITS or has a factor, as opposed to a remark. */
static bool ends_in_unsupported_unit(const char *text)
{
    static const char *const lengths[] = {"mi", "mile", "miles", "yd", "cm", "mm", "rad", nullptr};
    const char *word = text + strlen(text);
    while (word > text && strchr(" _([", word[-1]) == nullptr) {
        word--;
    }
    return is_listed(word, lengths) || strstr(word, "/s") != nullptr ||
           strcasestr(word, "gal") != nullptr || parse_unit(word) != UNIT_UNSPECIFIED;
}

/* The longest suffix that spells a unit is the unit, and the rest is the name. */
static struct column parse_column(const char *field, bool has_depths)
{
    char text[MAX_NAME_LENGTH];
    snprintf(text, sizeof text, "%s", field);
    size_t length = strlen(text);
    while (length > 0 && strchr(")]. ", text[length - 1]) != nullptr) {
        text[--length] = '\0';
    }
    for (size_t offset = 0; offset < length; offset++) {
        const enum unit unit = parse_unit(text + offset);
        struct column column = look_up_name(text, offset, has_depths);
        if (unit != UNIT_UNSPECIFIED &&
            (is_unit_position(text, offset) ||
             (column.priority != PRIORITY_NONE && isalpha((unsigned char)text[offset - 1])))) {
            column.unit = unit;
            return column;
        }
    }
    const size_t name_length = strcspn(text, "([_");
    const bool is_unsupported = name_length < length && ends_in_unsupported_unit(text);
    struct column column = look_up_name(text, is_unsupported ? name_length : length, has_depths);
    column.unit = is_unsupported ? UNIT_UNSUPPORTED : column.unit;
    return column;
}

static bool is_value_column(struct column column)
{
    return column.role == ROLE_VALUE && column.priority != PRIORITY_NONE;
}

/* Returns the column count. Between spaces, neither "(km)" after a name nor the second word of
 * "Bouguer anomaly" is a column of its own. */
static int parse_columns(const struct header_line *line, struct column *columns)
{
    int count = 0;
    bool has_factor = false;
    for (int i = 0; i < line->fields.count; i++) {
        const char *field = line->fields.text[i];
        const struct column column = parse_column(field, line->has_depths);
        const bool follows_name = count > 0 && strspn(line->fields.text[0], "([") == 0;
        const bool continues_name = follows_name && is_value_column(column) &&
                                    is_value_column(columns[count - 1]) &&
                                    columns[count - 1].unit == UNIT_UNSPECIFIED;
        if (line->fields.is_merged && follows_name && has_factor) {
            columns[count - 1].unit =
                column.unit != UNIT_UNSPECIFIED ? UNIT_UNSUPPORTED : columns[count - 1].unit;
        } else if (!line->fields.is_merged || !follows_name ||
                   (strspn(field, "([") == 0 && !continues_name)) {
            columns[count++] = column;
        } else if (column.unit != UNIT_UNSPECIFIED) {
            columns[count - 1].unit = column.unit;
        }
        /* In "(10^-6 m/s2)", the first word is a factor. */
        has_factor = strspn(field, "([") > 0 && isdigit((unsigned char)field[1]) &&
                     strpbrk(field, ")]") == nullptr;
    }
    return count;
}

/* Among names of one priority, one that needs no conversion scores higher. */
static int compute_score(struct column column, enum role role)
{
    return column.role == role && column.priority != PRIORITY_NONE
               ? (2 * (int)column.priority) + (UNITS[column.unit].scale == 1)
               : 0;
}

/* The index of the best column for role, or -1 if there is none or a tie. */
static int find_column(const struct column *columns, int count, enum role role)
{
    int best_index = -1;
    int best_score = 0;
    for (int i = 0; i < count; i++) {
        const int score = compute_score(columns[i], role);
        if (score >= best_score) {
            best_index = score > best_score ? i : -1;
            best_score = score;
        }
    }
    return best_index;
}

static bool has_coordinate_unit(struct column column)
{
    const enum quantity quantity = UNITS[column.unit].quantity;
    return quantity == QUANTITY_LENGTH || quantity == QUANTITY_ANGLE;
}

bool parse_header(const struct header_line *line, struct header *header)
{
    struct column columns[MAX_FIELDS] = {};
    const int count = parse_columns(line, columns);
    const int x = find_column(columns, count, ROLE_X);
    const int y = find_column(columns, count, ROLE_Y);
    int value = find_column(columns, count, ROLE_VALUE);
    /* Without the value's name, only units distinguish a header in a comment from prose. */
    if (x >= 0 && y >= 0 && value < 0 && count == 3 &&
        (!line->is_comment || (x + y == 1 && has_coordinate_unit(columns[x])))) {
        value = 3 - x - y;
    }
    if (x >= 0 && y >= 0 && value >= 0) {
        *header = (struct header){count, {x, y, value}, {}};
    } else if (count > header->column_count ||
               !has_coordinate_unit(columns[header->column_index[ROLE_X]]) ||
               !has_coordinate_unit(columns[header->column_index[ROLE_Y]])) {
        return false;
    }
    /* A row of units, or of unknown names with units, keeps the column order. */
    for (enum role role = ROLE_X; role < ROLE_COUNT; role++) {
        const enum unit unit = columns[header->column_index[role]].unit;
        header->unit[role] = unit != UNIT_UNSPECIFIED ? unit : header->unit[role];
    }
    return true;
}
