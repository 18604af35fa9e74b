/* The units that a table's columns can have. */
#ifndef GRAVITY_UNITS_H
#define GRAVITY_UNITS_H

enum unit {
    UNIT_UNSPECIFIED,
    UNIT_KILOMETRE,
    UNIT_METRE,
    UNIT_FOOT,
    UNIT_DEGREE,
    UNIT_MILLIGAL,
    UNIT_MICROGAL,
    UNIT_MICROMETRE_PER_SECOND_SQUARED,
    UNIT_METRE_PER_SECOND_SQUARED,
    UNIT_UNSUPPORTED, /* stated, but none of the above */
    UNIT_COUNT
};

enum quantity { QUANTITY_UNSPECIFIED, QUANTITY_LENGTH, QUANTITY_ANGLE, QUANTITY_ACCELERATION };

constexpr int MAX_SPELLING_COUNT = 8;

struct unit_definition {
    enum quantity quantity;
    double scale; /* to km or mGal */
    /* Padded with nullptr. The first is the symbol in messages and output files. */
    const char *spellings[MAX_SPELLING_COUNT];
};

extern const struct unit_definition UNITS[UNIT_COUNT];

static inline const char *get_unit_symbol(enum unit unit)
{
    return UNITS[unit].spellings[0];
}

/* Ignores case. Returns UNIT_UNSPECIFIED if text is not a spelling of any unit. */
enum unit parse_unit(const char *text);

#endif
