/* Reading a text layer: the header, and the tree of prims and variants. */
#include "base/number.h"
#include "format/format.h"
#include "format/usda/encoding.h"
#include "format/usda/reader.h"
#include "format/usda/syntax.h"

static void read_body(sc_usda_reader *r, sc_spec *prim);

/* Its metadata and body, with paths relative to it. */
static void read_prim_contents(sc_usda_reader *r, sc_spec *prim)
{
    const sc_spec *outer = r->prim;
    sc_path outer_anchor = r->anchor;
    r->prim = prim;
    r->anchor = 0;
    sc_usda_metadata(r, prim);
    if (sc_usda_enter(r, '{')) {
        read_body(r, prim);
        r->depth--;
    }
    r->prim = outer;
    r->anchor = outer_anchor;
}

static void read_prim(sc_usda_reader *r, sc_spec *parent, sc_specifier specifier)
{
    uint32_t line = sc_usda_line(r);
    sc_token type =
        sc_usda_at_string(r) ? 0 : sc_token_from(r->context, sc_usda_name(r, '.', "a prim's type or name"));
    const char *where = r->at;
    sc_token name = sc_usda_token(r);
    sc_str text = sc_token_str(r->context, name);
    if (!sc_is_identifier(text))
        sc_usda_fail(r, where,
                     "\"%s\" is not a valid prim name: use letters, digits and `_`, and no digit first",
                     text.data);
    if (sc_spec_find(r->layer, parent, SC_CHILDREN, name))
        sc_usda_fail(r, where, "there is already a prim named \"%s\" here", text.data);
    sc_spec *prim = r->status == SCRIM_OK ? sc_usda_add_spec(r, parent, SC_SPEC_PRIM, name, line) : NULL;
    if (!prim)
        return;
    sc_usda_set(r, prim, SC_T_specifier, sc_value_u32(SC_TYPE_SPECIFIER, specifier));
    if (type)
        sc_usda_set(r, prim, SC_T_typeName, sc_value_u32(SC_TYPE_TOKEN, type));
    read_prim_contents(r, prim);
}

/* A variant set or a variant. One that is named again carries on. */
static sc_spec *read_variant_name(sc_usda_reader *r, sc_spec *parent, sc_spec_type type)
{
    const char *where = r->at;
    uint32_t line = sc_usda_line(r);
    sc_token name = sc_usda_token(r);
    sc_str text = sc_token_str(r->context, name);
    if (!sc_usda_is_variant_name(text)) {
        sc_usda_fail(r, where, "\"%s\" is not a valid variant name: use letters, digits, `_`, `-` and `|`",
                     text.data);
        return NULL;
    }
    sc_spec *spec =
        sc_spec_find(r->layer, parent, type == SC_SPEC_VARIANT ? SC_CHILDREN : SC_VARIANT_SETS, name);
    return spec ? spec : sc_usda_add_spec(r, parent, type, name, line);
}

static void read_variant_set(sc_usda_reader *r, sc_spec *prim)
{
    sc_spec *set = read_variant_name(r, prim, SC_SPEC_VARIANT_SET);
    sc_usda_expect(r, '=');
    sc_usda_expect(r, '{');
    while (set && sc_usda_next_statement(r, '}')) {
        sc_spec *variant = read_variant_name(r, set, SC_SPEC_VARIANT);
        if (variant)
            read_prim_contents(r, variant);
    }
}

/* The rest of a statement that began with `reorder`, if `keyword` is next. */
static bool read_order(sc_usda_reader *r, sc_spec *spec, const char *keyword, sc_token field)
{
    if (!sc_usda_accept_word(r, keyword))
        return false;
    sc_usda_expect(r, '=');
    sc_usda_set(r, spec, field, sc_usda_name_list(r));
    return true;
}

static void read_body(sc_usda_reader *r, sc_spec *prim)
{
    while (sc_usda_next_statement(r, '}')) {
        int specifier = sc_usda_accept_choice(r, SC_USDA_SPECIFIERS);
        if (specifier >= 0) {
            read_prim(r, prim, (sc_specifier)specifier);
        } else if (sc_usda_accept_word(r, "variantSet")) {
            read_variant_set(r, prim);
        } else if (!sc_usda_is_letter(sc_usda_peek(r))) {
            sc_usda_expected(r, "a property, a prim or `}`");
        } else {
            sc_list_part part = sc_usda_list_part(r);
            if (part != SC_LIST_ORDERED || !(read_order(r, prim, "nameChildren", SC_T_primOrder) ||
                                             read_order(r, prim, "properties", SC_T_propertyOrder)))
                sc_usda_property(r, prim, part);
        }
    }
}

/* The header is a comment to the rest of the grammar. */
static void check_header(sc_usda_reader *r)
{
    const char *at = sc_usda_find_header(r->text);
    if (!at) {
        sc_usda_fail(r, r->at, "a text layer must start with `#usda 1.0`");
        return;
    }
    if (at[1] != 'u')
        return;
    at += sizeof "#usda" - 1;
    while (at < r->end && (*at == ' ' || *at == '\t'))
        at++;
    sc_number version;
    size_t size = sc_number_parse((sc_str){at, (size_t)(r->end - at)}, &version);
    /* As decimals, later versions such as 1.10 fall in the range too, and are read if their syntax allows. */
    if (!(version.value >= 1 && version.value <= 1.2))
        sc_usda_fail(r, at, "the header gives version `%.*s`, but only 1.0 to 1.2 can be read",
                     (int)SC_MIN(size, 20), at);
}

static void read_layer(sc_usda_reader *r)
{
    sc_spec *root = &r->layer->root;
    check_header(r);
    sc_usda_advance(r, r->at);
    sc_usda_metadata(r, root);
    while (sc_usda_next_statement(r, '\0')) {
        if (!sc_usda_accept_word(r, "reorder"))
            read_prim(r, root,
                      (sc_specifier)sc_usda_choice(r, SC_USDA_SPECIFIERS, "`def`, `over` or `class`"));
        else if (!read_order(r, root, "rootPrims", SC_T_primOrder))
            sc_usda_expected(r, "`rootPrims`");
    }
    sc_usda_close_spec(r);
    sc_usda_settle(r);
}

/* Returns false if the text must be read again without deferring. */
static bool try_reading(sc_usda_reader r, scrim_status *status)
{
    sc_text_init(&r.unescaped, r.context);
    read_layer(&r);
    sc_text_release(&r.unescaped);
    sc_map_release(r.context, &r.field_places);
    SC_VEC_FREE(r.context, &r.stack);
    SC_VEC_FREE(r.context, &r.chunks);
    *status = r.status;
    return !r.misjudged;
}

scrim_status sc_usda_read(sc_layer *layer, sc_str text, scrim_error *error)
{
    scrim_context *context = layer->context;
    scrim_error found; /* a first try may fail where the second does not */
    sc_usda_reader reader = {.context = context,
                             .layer = layer,
                             .error = &found,
                             .mark = sc_mark(context),
                             .prim = &layer->root,
                             .deferring = context->options.threads > 1};
    sc_text converted;
    sc_text_init(&converted, context);
    reader.text = sc_usda_decode(text, &converted);
    reader.borrowed = reader.text.data != converted.data;
    reader.at = reader.previous = reader.text.data;
    reader.end = reader.at + reader.text.size;
    sc_usda_start_lines(&reader);

    scrim_status status;
    while (!try_reading(reader, &status)) {
        reader.deferring = false;
        layer->root = (sc_spec){.type = SC_SPEC_ROOT};
        layer->arc_lines.count = 0;
        sc_map_release(context, &layer->long_lists);
    }
    sc_text_release(&converted);
    if (status != SCRIM_OK && error)
        *error = found;
    return sc_check(context, reader.mark, status, error);
}
