/* Splits a line of a table into fields, detecting its separator and comment syntax. */
#ifndef GRAVITY_FIELDS_H
#define GRAVITY_FIELDS_H

enum { MAX_FIELDS = 16, MAX_LINE_BYTES = 4096 };

struct fields {
    char *text[MAX_FIELDS];
    int count;      /* excluding trailing empty fields */
    bool is_merged; /* consecutive separators were merged, so empty fields are undetectable */
};

/* Converts Unicode spaces, minus signs and parentheses to ASCII. Strips and returns any comment. */
char *normalize_line(char *line);

/* Modifies `line`. With `keep_empty`, consecutive tabs delimit an empty field. */
struct fields split_line(char *line, bool keep_empty);

struct fields split_at_commas(char *line);

#endif
