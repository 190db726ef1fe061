#include "format/mtlx/xml.h"

#include "base/context.h"
#include "base/error.h"
#include "base/utf8.h"

enum { MOST_ATTRIBUTES = 256 }; /* so that looking for repeats stays cheap */

typedef struct parser {
    sc_arena *arena;
    sc_str text;
    size_t at;
    size_t counted; /* `line` is right for this place */
    uint32_t line;
    scrim_error *error;
} parser;

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static bool take(parser *p, const char *word)
{
    bool found = sc_str_starts(sc_str_slice(p->text, p->at, p->text.size), sc_str_from(word));
    p->at += found ? strlen(word) : 0;
    return found;
}

static void skip_blanks(parser *p)
{
    while (p->at < p->text.size && is_blank(p->text.data[p->at]))
        p->at++;
}

static void skip_past(parser *p, const char *end)
{
    while (p->at < p->text.size && !take(p, end))
        p->at++;
}

static void skip_document_type(parser *p)
{
    for (bool in_subset = false; p->at < p->text.size;) {
        if (take(p, "<!--")) {
            skip_past(p, "-->");
            continue;
        }
        char c = p->text.data[p->at++];
        if (c == '"' || c == '\'')
            skip_past(p, c == '"' ? "\"" : "'");
        else if (c == '[' || c == ']')
            in_subset = c == '[';
        else if (c == '>' && !in_subset)
            return;
    }
}

/* Goes past the `<` of the next tag. False at the end, and at text unless `within` an element. */
static bool find_tag(parser *p, bool within)
{
    while (skip_blanks(p), p->at < p->text.size)
        if (take(p, "<!--"))
            skip_past(p, "-->");
        else if (take(p, "<![CDATA["))
            skip_past(p, "]]>");
        else if (take(p, "<?"))
            skip_past(p, "?>");
        else if (take(p, "<!"))
            skip_document_type(p);
        else if (take(p, "<"))
            return true;
        else if (within)
            p->at++;
        else
            break;
    return false;
}

static sc_str take_name(parser *p)
{
    size_t start = p->at;
    while (p->at < p->text.size && !strchr(" \t\r\n<>/=\"'&", p->text.data[p->at]))
        p->at++;
    return sc_str_slice(p->text, start, p->at);
}

static scrim_status expected(const parser *p, const char *what)
{
    return sc_fail(p->error, SCRIM_ERROR_FORMAT, "expected %s%s", what,
                   p->at == p->text.size ? ", but the file ends" : "");
}

/* The character that a reference stands for, after its `&`; 0 if there is no such reference. */
static uint32_t take_reference(parser *p)
{
    static const char *const entities[] = {"<lt;", ">gt;", "&amp;", "\"quot;", "'apos;"};
    for (size_t i = 0; i < SC_COUNT(entities); i++)
        if (take(p, entities[i] + 1))
            return (uint8_t)entities[i][0];
    uint32_t base = take(p, "#x") ? 16 : take(p, "#") ? 10 : 0, character = 0;
    for (; p->at < p->text.size && character <= 0x10FFFF; p->at++) {
        uint32_t c = (uint8_t)p->text.data[p->at];
        uint32_t digit = c - '0' < 10 ? c - '0' : (c | 0x20) - 'a' < 6 ? (c | 0x20) - 'a' + 10 : base;
        if (digit >= base)
            break;
        character = character * base + digit;
    }
    return character <= 0x10FFFF && character >> 11 != 0xD800 >> 11 && take(p, ";") ? character : 0;
}

static sc_str decode_value(sc_arena *arena, sc_str raw)
{
    char *out = sc_arena_array(arena, raw.size + 1, 2);
    if (!out)
        return (sc_str){0};
    size_t size = 0;
    for (parser p = {.text = raw}; p.at < raw.size;) {
        size_t start = p.at, length = sc_utf8_size(raw, start);
        uint32_t character = take(&p, "&") ? take_reference(&p) : take(&p, "\r\n") ? ' ' : 0;
        if (character) {
            size += sc_utf8_encode(out + size, character);
            continue;
        }
        p.at = start + SC_MAX(length, 1);
        if (length > 1)
            memcpy(out + size, raw.data + start, length);
        else
            length = sc_utf8_encode(out + size, SC_MAX((uint8_t)raw.data[start], (uint8_t)' '));
        size += length;
    }
    out[size] = '\0';
    return (sc_str){out, size};
}

static scrim_status read_attribute(parser *p, sc_xml *element)
{
    sc_str name = take_name(p);
    if (!name.size)
        return expected(p, "an attribute, `>` or `/>`");
    sc_xml_attribute **link = &element->attributes;
    for (size_t count = 1; *link; link = &(*link)->next)
        if (sc_str_equal((*link)->name, name) || ++count > MOST_ATTRIBUTES)
            return sc_fail(p->error, SCRIM_ERROR_FORMAT, "the attribute `%.*s` is %s", SC_STR_ARGS(name),
                           count > MOST_ATTRIBUTES ? "one too many" : "given twice");
    skip_blanks(p);
    if (!take(p, "="))
        return expected(p, "`=`");
    skip_blanks(p);
    if (!take(p, "\"") && !take(p, "'"))
        return expected(p, "a value in quotes");
    const char *start = p->text.data + p->at, *end = memchr(start, start[-1], p->text.size - p->at);
    if (!end)
        return sc_fail(p->error, SCRIM_ERROR_FORMAT, "this value's quotes are never closed");
    p->at += (size_t)(end - start) + 1;
    sc_xml_attribute made = {NULL, name, decode_value(p->arena, (sc_str){start, (size_t)(end - start)})};
    *link = sc_arena_copy(p->arena, &made, 1, sizeof made);
    return *link && made.value.data ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

static uint32_t line_here(parser *p)
{
    for (const char *text = p->text.data; p->counted < p->at; p->counted++)
        p->line += text[p->counted] == '\r' ||
                   (text[p->counted] == '\n' && !(p->counted && text[p->counted - 1] == '\r'));
    return p->line;
}

static scrim_status read_start_tag(parser *p, sc_xml *element, bool *has_content)
{
    element->line = line_here(p);
    if (!(element->tag = take_name(p)).size)
        return expected(p, "an element's name");
    while (skip_blanks(p), !(*has_content = take(p, ">")) && !take(p, "/>"))
        SC_TRY(read_attribute(p, element));
    return SCRIM_OK;
}

static scrim_status unclosed(const parser *p, const sc_xml *element)
{
    return sc_fail(p->error, SCRIM_ERROR_FORMAT, "expected </%.*s>, for the element on line %u",
                   SC_STR_ARGS(element->tag), (unsigned)element->line);
}

static scrim_status read_elements(parser *p, sc_xml **root)
{
    const scrim_context *context = p->arena->context;
    sc_xml *open = NULL, **link = root;
    size_t depth = 0;
    do {
        if (!find_tag(p, open != NULL))
            return open ? unclosed(p, open) : expected(p, "an element");
        if (open && take(p, "/")) {
            if (!sc_str_equal(take_name(p), open->tag) || (skip_blanks(p), !take(p, ">")))
                return unclosed(p, open);
            link = &open->next;
            open = open->parent;
            depth--;
            continue;
        }
        sc_xml *element = *link = SC_NEW(p->arena, sc_xml);
        bool has_content = false;
        if (!element)
            return SCRIM_ERROR_MEMORY;
        element->parent = open;
        SC_TRY(read_start_tag(p, element, &has_content));
        if (has_content && ++depth > context->limits[SCRIM_LIMIT_NESTING])
            return sc_fail_limit(context, p->error, SCRIM_LIMIT_NESTING, "elements are nested too deeply");
        link = has_content ? &element->first_child : &element->next;
        open = has_content ? element : open;
    } while (open);
    return SCRIM_OK;
}

scrim_status sc_xml_parse(sc_arena *arena, sc_str text, const char *file, sc_xml **root, scrim_error *error)
{
    parser p = {arena, text, .line = 1, .error = error};
    scrim_status status = read_elements(&p, root);
    /* What follows is ignored unless it is an element, since tools pad files with NULs or end them in ^Z. */
    if (status == SCRIM_OK && find_tag(&p, false))
        status = sc_fail(error, SCRIM_ERROR_FORMAT, "a second element follows the document's own");
    if (status != SCRIM_OK && status != SCRIM_ERROR_MEMORY)
        sc_error_in_text(error, file, text, p.at);
    return status;
}

sc_str sc_xml_first_tag(sc_str text)
{
    parser p = {.text = text};
    return find_tag(&p, false) ? take_name(&p) : SC_STR("");
}

sc_str sc_xml_get(const sc_xml *element, const char *attribute)
{
    sc_str name = sc_str_from(attribute);
    for (const sc_xml_attribute *a = element ? element->attributes : NULL; a; a = a->next)
        if (sc_str_equal(a->name, name))
            return a->value;
    return SC_STR("");
}
