/* List ops, and the arcs and sublayers that lists hold, as text. */
#include "base/number.h"
#include "format/usda/syntax.h"
#include "format/usda/writer.h"

static void put_arc_options(sc_usda_writer *w, sc_time_map time, const sc_value *custom_data)
{
    bool has_offset = time.offset != 0, has_scale = time.scale != 1;
    if (!has_offset && !has_scale && !custom_data)
        return;
    sc_usda_put_open(w, " (");
    for (int scale = !has_offset; scale <= has_scale; scale++) {
        if (custom_data)
            sc_usda_put_line(w, "");
        else if (scale && has_offset)
            sc_usda_put(w, "; ");
        sc_usda_put(w, scale ? "scale = " : "offset = ");
        sc_text_add_double(w->out, scale ? time.scale : time.offset);
    }
    if (custom_data) {
        sc_usda_put_line(w, "customData = ");
        sc_usda_put_value(w, *custom_data);
        sc_usda_put_close(w, ")");
    } else {
        w->depth--;
        sc_usda_put(w, ")");
    }
}

static bool has_custom_data(sc_type type, const sc_reference *reference)
{
    return type == SC_TYPE_REFERENCE_LIST_OP && reference->custom_data.count;
}

static void put_reference(sc_usda_writer *w, sc_type type, const sc_reference *reference)
{
    if (reference->asset)
        sc_usda_put_asset(w, sc_token_str(w->out->context, reference->asset));
    if (reference->prim || !reference->asset)
        sc_usda_put_path(w, reference->prim);
    put_arc_options(w, reference->time, has_custom_data(type, reference) ? &reference->custom_data : NULL);
}

static void put_item(sc_usda_writer *w, sc_type type, const void *item)
{
    static const uint8_t integers[] = {SC_TYPE_INT, SC_TYPE_INT64, SC_TYPE_UINT, SC_TYPE_UINT64};
    if (type == SC_TYPE_REFERENCE_LIST_OP || type == SC_TYPE_PAYLOAD_LIST_OP)
        put_reference(w, type, item);
    else if (type == SC_TYPE_PATH_LIST_OP)
        sc_usda_put_path(w, *(const sc_path *)item);
    else if (type == SC_TYPE_UNREGISTERED_LIST_OP)
        sc_usda_put_value(w, sc_value_pointing(SC_TYPE_UNREGISTERED, item, 1));
    else if (type >= SC_TYPE_INT_LIST_OP)
        sc_usda_put_element(w, (sc_type)integers[type - SC_TYPE_INT_LIST_OP], item);
    else
        sc_usda_put_token(w, *(const sc_token *)item);
}

void sc_usda_put_list(sc_usda_writer *w, const sc_value *list_op, sc_list_part part)
{
    sc_type type = (sc_type)list_op->type;
    const sc_list_op *op = list_op->data;
    const char *items = op->items[part];
    bool tall =
        type == SC_TYPE_PATH_LIST_OP || type == SC_TYPE_REFERENCE_LIST_OP || type == SC_TYPE_PAYLOAD_LIST_OP;
    if (!op->counts[part]) {
        sc_usda_put(w, "None");
        return;
    }
    if (tall && op->counts[part] == 1 && !has_custom_data(type, op->items[part])) {
        put_item(w, type, items);
        return;
    }
    sc_usda_put_open(w, "[");
    for (uint32_t i = 0; i < op->counts[part]; i++) {
        sc_usda_put(w, !i ? "" : tall ? "," : ", ");
        if (tall)
            sc_usda_put_line(w, "");
        put_item(w, type, items + i * sc_list_op_item_size(type));
    }
    w->depth--;
    if (tall)
        sc_usda_put_line(w, "]");
    else
        sc_usda_put(w, "]");
}

sc_list_part sc_usda_written_part(const sc_value *list_op, size_t index)
{
    static const uint8_t order[] = {SC_LIST_DELETED, SC_LIST_ADDED, SC_LIST_PREPENDED, SC_LIST_APPENDED,
                                    SC_LIST_ORDERED};
    const sc_list_op *op = list_op ? list_op->data : NULL;
    if (op && op->is_explicit)
        return index ? SC_LIST_PART_COUNT : SC_LIST_EXPLICIT;
    for (size_t i = 0; op && i < SC_COUNT(order); i++)
        if (op->counts[order[i]] && index-- == 0)
            return (sc_list_part)order[i];
    return SC_LIST_PART_COUNT;
}

void sc_usda_put_list_edit(sc_usda_writer *w, sc_list_part part)
{
    if (part != SC_LIST_EXPLICIT) {
        sc_text_add(w->out, sc_usda_word(SC_USDA_LIST_EDITS, part - SC_LIST_ADDED));
        sc_usda_put(w, " ");
    }
}

void sc_usda_put_sublayers(sc_usda_writer *w, const sc_value *paths, const sc_value *offsets)
{
    sc_usda_put_open(w, "[");
    for (uint32_t i = 0; i < paths->count; i++) {
        sc_usda_put_line(w, "");
        sc_usda_put_asset(w, ((const sc_str *)paths->data)[i]);
        if (offsets && i < offsets->count)
            put_arc_options(w, ((const sc_time_map *)offsets->data)[i], NULL);
        sc_usda_put(w, i + 1 < paths->count ? "," : "");
    }
    sc_usda_put_close(w, "]");
}
