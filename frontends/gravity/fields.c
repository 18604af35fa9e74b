/* Splits lines into fields, distinguishing separators from decimal commas. */
#include "frontends/gravity/fields.h"

#include <string.h>

static const char SPACES[] = " \t\v\f\x1A";
static const char TABS[] = "\t";

char *normalize_line(char *line)
{
    static const char *const replacements[][2] = {{"\xEF\xBB\xBF", ""},
                                                  {"\xC2\xA0", " "},
                                                  {"\xE2\x88\x92", "-"},
                                                  {"\uFF08", "("},
                                                  {"\uFF09", ")"}};
    for (size_t i = 0; i < sizeof replacements / sizeof *replacements; i++) {
        for (char *match = nullptr; (match = strstr(line, replacements[i][0])) != nullptr;) {
            const char *rest = match + strlen(replacements[i][0]);
            memmove(mempcpy(match, replacements[i][1], strlen(replacements[i][1])), rest,
                    strlen(rest) + 1);
        }
    }
    char *slashes = strstr(line, "//");
    char *marker = line + strcspn(line, "#%!");
    marker = slashes != nullptr && slashes < marker ? slashes : marker;
    char *comment = marker + strspn(marker, "#%!/");
    *marker = '\0';
    return comment;
}

static char *trim_field(char *text)
{
    static const char trimmed_bytes[] = " \t\v\f\x1A\"'";
    text += strspn(text, trimmed_bytes);
    for (size_t length = strlen(text);
         length > 0 && strchr(trimmed_bytes, text[length - 1]) != nullptr;) {
        text[--length] = '\0';
    }
    return text;
}

/* With `merge_separators`, consecutive separators count as one. */
static struct fields split_fields(char *line, const char *separators, bool merge_separators)
{
    struct fields fields = {.is_merged = merge_separators};
    for (int index = 0; line != nullptr && index < MAX_FIELDS;) {
        const char *quote = line[0] == '"' ? strchr(line + 1, '"') : nullptr;
        char *start = line;
        line += quote != nullptr ? quote - line : 0;
        strsep(&line, separators);
        fields.text[index] = trim_field(start);
        const bool empty = fields.text[index][0] == '\0';
        index += !empty || !merge_separators;
        fields.count = empty ? fields.count : index;
    }
    return fields;
}

/* Returns 0 if a field begins or ends with a comma. */
static int count_fields(const char *line, const char *separators)
{
    char copy[MAX_LINE_BYTES];
    const struct fields fields =
        split_fields(memcpy(copy, line, strlen(line) + 1), separators, true);
    for (int i = 0; i < fields.count; i++) {
        if (fields.text[i][0] == ',' || fields.text[i][strlen(fields.text[i]) - 1] == ',') {
            return 0;
        }
    }
    return fields.count;
}

/* Commas are separators, unless another separator leaves them inside fields, as in "1,5 2,5 3". */
struct fields split_line(char *line, bool keep_empty)
{
    if (strpbrk(line, ";|") != nullptr) {
        return split_fields(line, strchr(line, ';') != nullptr ? ";" : "|", false);
    }
    const int tab_field_count = count_fields(line, TABS);
    if (tab_field_count >= 3 || (tab_field_count == 2 && keep_empty)) {
        return split_fields(line, TABS, !keep_empty && tab_field_count == 3);
    }
    const bool is_comma_separated = strchr(line, ',') != nullptr && count_fields(line, SPACES) != 3;
    return split_fields(line, is_comma_separated ? "," : SPACES, !is_comma_separated);
}

struct fields split_at_commas(char *line)
{
    return split_fields(line, ",", false);
}
