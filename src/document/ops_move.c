/* MovePrim. The paths by which the same layer names the prim follow it, or its wires and bindings would
 * break. */
#include "document/editor.h"

typedef struct move {
    sc_editor *editor;
    sc_path from, to;
} move;

static uint32_t height_of(const sc_spec *spec)
{
    uint32_t height = 0;
    for (int kind = 0; kind < SC_MEMBER_KINDS; kind++) {
        sc_spec_list members = sc_spec_members(spec, (sc_member_kind)kind);
        for (uint32_t i = 0; kind != SC_PROPERTIES && i < members.count; i++) {
            uint32_t below = height_of(members.items[i]) + 1;
            height = SC_MAX(height, below);
        }
    }
    return height;
}

/* The path in an item of a list op, unless it leads into another file. */
static const sc_path *path_in(sc_type type, const void *item)
{
    const sc_reference *arc = item;
    return type == SC_TYPE_PATH_LIST_OP ? item : arc->asset ? NULL : &arc->prim;
}

static void follow_list(const move *m, sc_spec *spec, sc_field field)
{
    sc_editor *e = m->editor;
    sc_type type = (sc_type)field.value.type;
    sc_list_op list = *(const sc_list_op *)field.value.data;
    size_t size = sc_list_op_item_size(type);
    bool changed = false;
    for (int part = 0; part < SC_LIST_PART_COUNT; part++) {
        const char *items = list.items[part];
        char *copy = NULL;
        for (size_t i = 0; i < list.counts[part]; i++) {
            const sc_path *path = path_in(type, items + i * size);
            if (!path || !sc_path_has_prefix(e->context, *path, m->from))
                continue;
            if (!copy && !(copy = sc_arena_copy(e->scratch, items, list.counts[part], size)))
                return;
            sc_path moved = sc_path_replace_prefix(e->context, *path, m->from, m->to);
            memcpy(copy + ((const char *)path - items), &moved, sizeof moved);
            list.items[part] = copy;
            changed = true;
        }
    }
    if (changed)
        sc_editor_set_list(e, spec, field.name, type, list);
}

static void follow(const move *m, sc_spec *spec)
{
    for (uint32_t i = 0; i < spec->field_count; i++) {
        const sc_value *value = &spec->fields[i].value;
        if (sc_value_is(value, SC_TYPE_PATH_LIST_OP) || sc_value_is(value, SC_TYPE_REFERENCE_LIST_OP) ||
            sc_value_is(value, SC_TYPE_PAYLOAD_LIST_OP))
            follow_list(m, spec, spec->fields[i]);
    }
    for (int kind = 0; kind < SC_MEMBER_KINDS; kind++) {
        sc_spec_list members = sc_spec_members(spec, (sc_member_kind)kind);
        for (uint32_t i = 0; i < members.count; i++)
            follow(m, members.items[i]);
    }
}

static void follow_default_prim(const move *m)
{
    sc_editor *e = m->editor;
    sc_str name = sc_value_str(e->context, sc_spec_field(&e->layer->root, SC_T_defaultPrim));
    sc_path path = sc_path_absolute(e->context, sc_path_parse(e->context, name), SC_PATH_ROOT);
    if (!sc_path_has_prefix(e->context, path, m->from))
        return;
    path = sc_path_replace_prefix(e->context, path, m->from, m->to);
    sc_token moved = sc_path_depth(e->context, path) == 1
                         ? sc_path_name(e->context, path)
                         : sc_token_from(e->context, sc_str_from(sc_path_text(e->context, path)));
    sc_editor_set(e, &e->layer->root, SC_T_defaultPrim, sc_value_u32(SC_TYPE_TOKEN, moved));
}

scrim_status sc_op_move_prim(sc_editor *e, const scrim_op *op, sc_path path)
{
    move m = {e, path, 0};
    sc_spec *spec;
    bool taken;
    SC_TRY(sc_editor_own_prim(e, path, &spec));
    SC_TRY(sc_parse_prim_path(e->context, op->text, false, &m.to, e->error));
    if (m.to != path && sc_path_has_prefix(e->context, m.to, path))
        return sc_editor_refuse(e, "%s cannot be moved under itself", op->path);
    sc_path parent = sc_path_parent(e->context, m.to);
    SC_TRY(sc_editor_require(e, parent));
    SC_TRY(sc_editor_exists(e, m.to, &taken));
    if (taken)
        return sc_editor_refuse(e, "there is already a prim at %s", op->text);
    SC_TRY(sc_editor_check_depth(e, m.to, height_of(spec)));
    if (e->scope)
        SC_TRY(sc_editor_check_scope(e, op, parent));

    sc_change_move(e->changes, e->layer, spec, sc_change_over(e->changes, e->layer, parent),
                   sc_path_name(e->context, m.to), SC_NONE);
    follow(&m, &e->layer->root);
    follow_default_prim(&m);
    return SCRIM_OK;
}
