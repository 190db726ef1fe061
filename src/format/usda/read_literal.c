/* Reading one value on its own, as it would stand after an attribute's `=`. */
#include "format/usda/literal.h"
#include "format/usda/reader.h"

scrim_status sc_usda_read_literal(sc_layer *layer, sc_str text, sc_attribute_type type, sc_path prim,
                                  sc_value *value, scrim_error *error)
{
    scrim_context *context = layer->context;
    sc_usda_reader r = {.at = text.data,
                        .end = text.data + text.size,
                        .previous = text.data,
                        .context = context,
                        .layer = layer,
                        .text = text,
                        .error = error,
                        .mark = sc_mark(context),
                        .prim = &layer->root,
                        .anchor = prim};
    sc_text_init(&r.unescaped, context);
    sc_usda_start_lines(&r);
    sc_usda_advance(&r, r.at);
    *value = sc_usda_accept_word(&r, "None") ? sc_value_pointing(SC_TYPE_BLOCK, NULL, 1)
                                             : sc_usda_value(&r, type.type, type.array);
    sc_usda_settle(&r);
    sc_usda_anchor_expressions(&r, *value);
    if (r.at < r.end)
        sc_usda_expected(&r, "the end of the value");
    sc_text_release(&r.unescaped);
    SC_VEC_FREE(context, &r.stack);
    SC_VEC_FREE(context, &r.chunks);
    return sc_check(context, r.mark, r.status, error);
}
