/* The table of units. */
#include "frontends/gravity/units.h"

#include <strings.h>

const struct unit_definition UNITS[UNIT_COUNT] = {
    [UNIT_UNSPECIFIED] = {QUANTITY_UNSPECIFIED, 1, {}},
    [UNIT_KILOMETRE] = {QUANTITY_LENGTH,
                        1,
                        {"km", "kilometre", "kilometres", "kilometer", "kilometers"}},
    [UNIT_METRE] = {QUANTITY_LENGTH, 1e-3, {"m", "metre", "metres", "meter", "meters"}},
    [UNIT_FOOT] = {QUANTITY_LENGTH, 0.3048e-3, {"ft", "foot", "feet"}},
    [UNIT_DEGREE] = {QUANTITY_ANGLE, 1, {"degrees", "degree", "deg", "°"}},
    [UNIT_MILLIGAL] = {QUANTITY_ACCELERATION, 1, {"mGal", "mGals", "milligal", "milligals"}},
    /* Unicode has both a micro sign, U+00B5, and a Greek mu, U+03BC. */
    [UNIT_MICROGAL] = {QUANTITY_ACCELERATION,
                       1e-3,
                       {"uGal", "\u00B5Gal", "\u03BCGal", "microgal", "microgals"}},
    [UNIT_MICROMETRE_PER_SECOND_SQUARED] = {QUANTITY_ACCELERATION,
                                            0.1,
                                            {"um/s2", "um/s^2", "\u00B5m/s2", "\u00B5m/s²",
                                             "\u03BCm/s2", "\u03BCm/s²", "gu"}},
    [UNIT_METRE_PER_SECOND_SQUARED] = {QUANTITY_ACCELERATION, 1e5, {"m/s2", "m/s^2", "m/s²"}},
    [UNIT_UNSUPPORTED] = {QUANTITY_UNSPECIFIED, 1, {}},
};

enum unit parse_unit(const char *text)
{
    for (enum unit unit = UNIT_UNSPECIFIED; unit < UNIT_COUNT; unit++) {
        for (int i = 0; i < MAX_SPELLING_COUNT && UNITS[unit].spellings[i] != nullptr; i++) {
            if (strcasecmp(text, UNITS[unit].spellings[i]) == 0) {
                return unit;
            }
        }
    }
    return UNIT_UNSPECIFIED;
}
