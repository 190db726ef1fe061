/* In text, an attribute's default path expression may be relative to its prim, but a layer holds it absolute.
 * Only the start of each pattern changes; the expression is checked where it is evaluated. */
#include "format/usda/reader.h"
#include "layer/path_expression.h"

/* Takes a leading `.` or `..` element, and the single slash after it. */
static bool take_dots(sc_str *pattern, sc_str dots)
{
    if (!sc_str_starts(*pattern, dots))
        return false;
    sc_str rest = sc_str_slice(*pattern, dots.size, pattern->size);
    if (rest.size && rest.data[0] != '/' && rest.data[0] != ':')
        return false;
    bool slash = sc_str_starts(rest, SC_STR("/")) && !sc_str_starts(rest, SC_STR("//"));
    *pattern = sc_str_slice(rest, slash, rest.size);
    return true;
}

static void add_pattern(sc_text *out, sc_str pattern, sc_path anchor)
{
    /* `%path:name` names another expression; `%_` and `%:name` have no path. */
    if (pattern.data[0] == '%' && pattern.size > 2 && pattern.data[1] != ':') {
        sc_text_add_char(out, '%');
        pattern = sc_str_slice(pattern, 1, pattern.size);
    }
    if (pattern.data[0] != '/' && pattern.data[0] != '%') {
        take_dots(&pattern, SC_STR("."));
        while (anchor > SC_PATH_ROOT && take_dots(&pattern, SC_STR("..")))
            anchor = sc_path_parent(out->context, anchor);
        bool child = pattern.size && !strchr("/.:", pattern.data[0]);
        if (anchor != SC_PATH_ROOT || !sc_str_starts(pattern, SC_STR("/")))
            sc_path_write(out, anchor);
        if (anchor != SC_PATH_ROOT && child)
            sc_text_add_char(out, '/');
    }
    sc_text_add(out, pattern);
}

static void add_expression(sc_text *out, sc_str expression, sc_path anchor)
{
    for (size_t at = 0; at < expression.size;) {
        size_t end = sc_path_pattern_end(expression, at);
        if (end > at)
            add_pattern(out, sc_str_slice(expression, at, end), anchor);
        else
            sc_text_add_char(out, expression.data[end++]);
        at = end;
    }
}

void sc_usda_anchor_expressions(sc_usda_reader *r, sc_value value)
{
    if (value.type != SC_TYPE_PATH_EXPRESSION || (value.flags & SC_VALUE_EDIT))
        return;
    sc_str *expressions = (sc_str *)value.data;
    for (uint32_t i = 0; i < value.count; i++) {
        sc_text anchored;
        sc_text_init(&anchored, r->context);
        add_expression(&anchored, expressions[i], sc_usda_anchor(r));
        expressions[i] = sc_arena_str(&r->layer->arena, sc_text_str(&anchored));
        sc_text_release(&anchored);
    }
}
