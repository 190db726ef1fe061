/* The children of a prim: their order, and their opinions.
 *
 * A child can have a spec only where its parent has one, so its opinions come from the parent's without
 * searching any layer. Most children author no arcs, and are then complete. */
#include "compose/node.h"

#include "layer/list_op.h"

#define ARC_FIELDS                                                                                  \
    (SC_FIELD_BIT(SC_T_references) | SC_FIELD_BIT(SC_T_payload) | SC_FIELD_BIT(SC_T_inheritPaths) | \
     SC_FIELD_BIT(SC_T_specializes) | SC_FIELD_BIT(SC_T_variantSetNames))

typedef struct child {
    uint32_t opinions; /* how many */
    uint32_t fields;   /* the union of their sc_spec.present */
    bool listed;
    bool prohibited; /* a relocation has taken this name away, for good */
    sc_index *index;
} child;

typedef struct family {
    sc_composer *composer;
    const sc_index *parent;
    sc_list names; /* each payload is a child */
} family;

static child *child_named(family *f, sc_token name)
{
    sc_map_value *known = sc_map_insert(f->composer->context, &f->composer->names, name);
    if (known && !known->pointer)
        known->pointer = SC_NEW(&f->composer->scratch, child);
    return known ? known->pointer : NULL;
}

/* Gives the list room for `extra` more names; false on failure. */
static bool make_room(family *f, size_t *capacity, size_t extra)
{
    if (f->names.items && f->names.count + extra <= *capacity)
        return true;
    *capacity = 2 * (size_t)f->names.count + extra;
    sc_list_item *items = SC_ARRAY(&f->composer->scratch, sc_list_item, *capacity);
    for (uint32_t i = 0; items && f->names.items && i < f->names.count; i++)
        items[i] = f->names.items[i];
    f->names = (sc_list){items, items ? f->names.count : 0};
    return items != NULL;
}

static child *list_name(family *f, sc_token name)
{
    child *c = child_named(f, name);
    if (c && !c->listed) {
        sc_path_expect_child(f->composer->context, f->parent->path, name);
        c->listed = true;
        f->names.items[f->names.count++] = (sc_list_item){name, c};
    }
    return c;
}

/* A rename keeps its place in the order; any other move leaves the list. */
static void apply_moves_out(family *f, const sc_relocates *relocates, sc_path path)
{
    scrim_context *context = f->composer->context;
    uint32_t count = f->names.count;
    f->names.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        sc_list_item item = f->names.items[i];
        const sc_relocation *move =
            sc_relocates_use_name(relocates, (sc_token)item.key)
                ? sc_relocation_from(relocates, sc_path_child(context, path, (sc_token)item.key))
                : NULL;
        if (!move) {
            f->names.items[f->names.count++] = item;
            continue;
        }
        ((child *)item.payload)->listed = false;
        if (sc_path_parent(context, move->target) == path)
            list_name(f, sc_path_name(context, move->target));
    }
}

static void apply_relocations(family *f, size_t *capacity, const sc_node *node)
{
    scrim_context *context = f->composer->context;
    const sc_relocates *relocates = &node->site.stack->relocates;
    sc_path path = node->site.path;
    if (!sc_node_is_live(node) || !sc_relocates_reach(relocates, path) ||
        !make_room(f, capacity, relocates->items.count))
        return;
    apply_moves_out(f, relocates, path);
    uint32_t stayed = f->names.count;
    for (size_t i = 0; i < relocates->items.count; i++) {
        const sc_relocation *move = &relocates->items.data[i];
        bool from_here = sc_path_parent(context, move->source) == path;
        child *gone = from_here ? child_named(f, sc_path_name(context, move->source)) : NULL;
        if (gone)
            gone->prohibited = true;
        if (!from_here && sc_path_parent(context, move->target) == path)
            list_name(f, sc_path_name(context, move->target));
    }
    sc_sort(f->names.items + stayed, f->names.count - stayed, sizeof(sc_list_item), sc_list_byte_order,
            context);
}

static void apply_spec(family *f, size_t *capacity, const sc_spec *spec)
{
    sc_spec_list members = sc_spec_members(spec, SC_CHILDREN);
    if (!make_room(f, capacity, members.count))
        return;
    for (uint32_t i = 0; i < members.count; i++) {
        child *c = list_name(f, members.items[i]->name);
        if (c) {
            c->opinions++;
            c->fields |= members.items[i]->present;
        }
    }
    const sc_value *order = sc_spec_typed_field(spec, SC_T_primOrder, SC_TYPE_TOKEN_VECTOR);
    if (order) {
        sc_list_reorder(&f->names, sc_list_of_tokens(order, &f->composer->scratch), &f->composer->scratch);
        *capacity = f->names.count;
    }
}

/* Weakest first, so referenced children come before local ones. */
static void list_names(family *f)
{
    const sc_index *parent = f->parent;
    size_t capacity = 0;
    uint32_t next = parent->count;
    const sc_node *nodes = parent->graph->has_relocates ? sc_graph_load(f->composer, parent) : NULL;
    /* In an instance, only nodes with specs have a say in the names, as only they are in its key. */
    bool in_instance = sc_index_is_prototype(parent);
    for (uint32_t node = parent->graph->count; node--;) {
        if (nodes && (nodes[node].spec_count || !in_instance))
            apply_relocations(f, &capacity, &nodes[node]);
        while (next > 0 && parent->opinions[next - 1].node == node)
            apply_spec(f, &capacity, parent->opinions[--next].spec);
    }
}

static bool may_be_relocated(const sc_graph *graph, sc_token name)
{
    for (uint32_t i = 0; graph->has_relocates && i < graph->count; i++)
        if (sc_relocates_use_name(&graph->nodes[i].site.stack->relocates, name))
            return true;
    return false;
}

/* Leaves room for the opinions, unless arcs will replace them. */
static sc_index start_child(sc_composer *composer, const sc_index *parent, sc_token name, const child *c)
{
    sc_index index = {.path = sc_path_child(composer->context, parent->path, name)};
    if (!(c->fields & ARC_FIELDS) && !may_be_relocated(parent->graph, name)) {
        index.graph = parent->graph;
        index.opinions =
            SC_ARRAY(composer->tracker ? &composer->scratch : &composer->storage, sc_opinion, c->opinions);
    }
    return index;
}

static void add_opinion(sc_index *index, sc_opinion from, const sc_spec *spec)
{
    if (index && index->opinions)
        index->opinions[index->count++] = (sc_opinion){spec, from.node, from.layer};
}

static void merge_children(sc_composer *composer, const sc_index *parent, sc_children *children)
{
    family f = {composer, parent, {0}};
    sc_map_clear(composer->context, &composer->names);
    list_names(&f);
    children->items = SC_ARRAY(&composer->scratch, sc_index, f.names.count);
    if (sc_composer_failed(composer))
        return;
    for (uint32_t i = 0; i < f.names.count; i++) {
        child *c = (child *)f.names.items[i].payload;
        if (!c->prohibited) {
            c->index = &children->items[children->count++];
            *c->index = start_child(composer, parent, (sc_token)f.names.items[i].key, c);
        }
    }
    for (uint32_t i = 0; i < parent->count; i++) {
        sc_spec_list members = sc_spec_members(parent->opinions[i].spec, SC_CHILDREN);
        for (uint32_t k = 0; k < members.count; k++) {
            const child *c = sc_map_find(&composer->names, members.items[k]->name)->pointer;
            add_opinion(c->index, parent->opinions[i], members.items[k]);
        }
    }
}

static void copy_children(sc_composer *composer, const sc_index *parent, sc_opinion only,
                          sc_children *children)
{
    sc_spec_list members = sc_spec_members(only.spec, SC_CHILDREN);
    children->items = SC_ARRAY(&composer->scratch, sc_index, members.count);
    for (uint32_t i = 0; i < members.count; i++)
        sc_path_expect_child(composer->context, parent->path, members.items[i]->name);
    for (uint32_t i = 0; children->items && i < members.count; i++) {
        const sc_spec *spec = members.items[i];
        sc_index *index = &children->items[children->count++];
        *index = start_child(composer, parent, spec->name, &(child){.opinions = 1, .fields = spec->present});
        add_opinion(index, only, spec);
    }
}

bool sc_index_children(sc_composer *composer, const sc_index *parent, sc_children *children)
{
    const sc_opinion *with_children = NULL;
    bool plain = !parent->graph->has_relocates;
    for (uint32_t i = 0; i < parent->count && plain; i++) {
        const sc_spec *spec = parent->opinions[i].spec;
        bool has_children = sc_spec_members(spec, SC_CHILDREN).count > 0;
        plain = !(spec->present & SC_FIELD_BIT(SC_T_primOrder)) && !(has_children && with_children);
        if (has_children)
            with_children = &parent->opinions[i];
    }
    *children = (sc_children){0};
    composer->waiting = false;
    if (plain && !with_children)
        return true;
    sc_arena_reset(&composer->scratch);
    if (plain)
        copy_children(composer, parent, *with_children, children);
    else
        merge_children(composer, parent, children);
    return !sc_composer_failed(composer);
}

sc_index sc_index_child(sc_composer *composer, const sc_index *parent, sc_path path)
{
    sc_arena_reset(&composer->scratch);
    sc_token name = sc_path_name(composer->context, path);
    sc_index index = {parent->graph, SC_ARRAY(&composer->scratch, sc_opinion, parent->count), 0, path};
    uint32_t fields = 0;
    for (uint32_t i = 0; i < parent->count; i++) {
        const sc_opinion *above = &parent->opinions[i];
        const sc_spec *spec = sc_spec_find(sc_opinion_layer(parent, above), above->spec, SC_CHILDREN, name);
        if (spec) {
            add_opinion(&index, *above, spec);
            fields |= spec->present;
        }
    }
    return fields & ARC_FIELDS || may_be_relocated(parent->graph, name) ? (sc_index){.path = path} : index;
}

bool sc_index_rearranges(scrim_context *context, const sc_index *parent)
{
    for (uint32_t i = 0; i < parent->count; i++)
        if (parent->opinions[i].spec->present & SC_FIELD_BIT(SC_T_primOrder))
            return true;
    for (uint32_t i = 0; parent->graph->has_relocates && i < parent->graph->count; i++)
        if (sc_relocates_reach(&parent->graph->nodes[i].site.stack->relocates,
                               sc_index_site_path(context, parent, i)))
            return true;
    return false;
}
