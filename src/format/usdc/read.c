/* From the tables of a crate file to a layer's specs.
 *
 * The path tree says which specs lie under which, and the children fields say in what order. As in OpenUSD, a
 * spec that its parent does not list is not part of the layer. */
#include "base/error.h"
#include "base/vec.h"
#include "format/format.h"
#include "format/usdc/reader.h"

/* A field set, decoded once for all the specs that use it. */
typedef struct field_set {
    const sc_field *fields;
    uint32_t count, present;
    uint32_t members[SC_MEMBER_KINDS]; /* the field that lists each kind, or SC_NONE */
} field_set;

typedef struct builder {
    sc_crate_reader reader;
    sc_crate_tables tables;
    sc_layer *layer;
    const sc_value **values; /* by field: where it was first decoded to */
    uint32_t *set_numbers;   /* by position in the sets: 1 + its place in `sets`, once decoded */
    SC_VEC(field_set) sets;
    sc_spec **specs;           /* by node */
    SC_VEC(uint32_t) siblings; /* a hash table of the nodes under the one at hand */
} builder;

static scrim_status load_stored(const sc_layer_store *store, uint64_t stored, sc_arena *arena,
                                sc_value *value, scrim_error *error)
{
    sc_crate_reader r = sc_crate_reader_of((const sc_crate *)store, arena, error);
    unsigned mark = sc_mark(r.context);
    sc_value loaded = sc_crate_value(&r, stored);
    if (r.status != SCRIM_OK)
        return sc_check(r.context, mark, r.status, error);
    *value = loaded.type ? loaded : sc_value_pointing(SC_TYPE_BLOCK, NULL, 1);
    return SCRIM_OK;
}

static sc_value field_value(sc_crate_reader *r, sc_token name, sc_rep rep)
{
    sc_type type = sc_rep_type(rep);
    if (type == SC_TYPE_TIME_SAMPLES && name != SC_T_timeSamples) /* their values would stay in the file */
        sc_crate_fail(r, "the field `%s` holds time samples", sc_token_text(r->context, name));
    bool is_bulk = (rep & (SC_REP_ARRAY | SC_REP_EDIT)) == SC_REP_ARRAY && sc_type_describe(type)->scalar;
    if (name == SC_T_default && is_bulk && sc_rep_payload(rep) && sc_crate_seek(r, sc_rep_payload(rep)))
        return (sc_value){(uint8_t)type, SC_VALUE_ARRAY | SC_VALUE_STORED, 0, {.stored = rep}};
    return sc_crate_value(r, rep);
}

/* The kind of member that a children field lists, or SC_MEMBER_KINDS for any other field. */
static sc_member_kind listed_kind(sc_token name)
{
    if (name == SC_T_primChildren || name == SC_T_variantChildren)
        return SC_CHILDREN;
    if (name == SC_T_properties)
        return SC_PROPERTIES;
    return name == SC_T_variantSetChildren ? SC_VARIANT_SETS : SC_MEMBER_KINDS;
}

static bool has_field(sc_crate_reader *r, const field_set *set, sc_token name)
{
    if (SC_FIELD_BIT(name))
        return set->present & SC_FIELD_BIT(name);
    sc_crate_spend(r, set->count);
    for (uint32_t i = 0; i < set->count; i++)
        if (set->fields[i].name == name)
            return true;
    return false;
}

static field_set decode_set(builder *b, const uint32_t *indices)
{
    sc_crate_reader *r = &b->reader;
    size_t most = 0;
    for (const uint32_t *index = indices; *index != SC_NONE; index++)
        most += listed_kind(sc_crate_token(r, b->tables.field_names[*index])) == SC_MEMBER_KINDS;
    sc_field *fields = sc_crate_alloc(r, most, sizeof *fields);
    field_set set = {.fields = fields, .members = {SC_NONE, SC_NONE, SC_NONE}};
    for (; *indices != SC_NONE && r->status == SCRIM_OK; indices++) {
        sc_token name = r->file->tokens[b->tables.field_names[*indices]];
        if (listed_kind(name) != SC_MEMBER_KINDS) {
            set.members[listed_kind(name)] = *indices;
            continue;
        }
        if (!name || name == SC_T_targetChildren || name == SC_T_connectionChildren ||
            has_field(r, &set, name))
            continue;
        const sc_value **known = &b->values[*indices];
        sc_value value = *known ? **known : field_value(r, name, b->tables.field_reps[*indices]);
        if (value.type != SC_TYPE_NONE) {
            fields[set.count] = (sc_field){name, value};
            *known = &fields[set.count++].value;
            set.present |= SC_FIELD_BIT(name);
        }
    }
    return set;
}

/* Lasts until another set is decoded. NULL on failure. */
static const field_set *set_of(builder *b, uint32_t node)
{
    uint32_t position = b->tables.nodes[node].field_set;
    if (!b->set_numbers[position]) {
        field_set set = decode_set(b, b->tables.sets + position);
        if (b->reader.status != SCRIM_OK || !SC_PUSH(b->reader.context, &b->sets, set))
            return NULL;
        b->set_numbers[position] = (uint32_t)b->sets.count;
    }
    return &b->sets.data[b->set_numbers[position] - 1];
}

static bool fill_spec(builder *b, sc_spec *spec, uint32_t node)
{
    const field_set *set = spec ? set_of(b, node) : NULL;
    if (!set)
        return false;
    spec->fields = set->fields;
    spec->field_count = set->count;
    spec->present = set->present;
    b->specs[node] = spec;
    return true;
}

/* The slot of the sibling with that element, or the free one where it belongs. */
static uint32_t *sibling_slot(const builder *b, sc_token element, bool is_property)
{
    size_t mask = b->siblings.count - 1;
    for (size_t at = (size_t)(element * UINT64_C(0x9E3779B97F4A7C15) >> 32) & mask;; at = (at + 1) & mask) {
        uint32_t *slot = &b->siblings.data[at];
        const sc_crate_node *node = &b->tables.nodes[*slot];
        if (!*slot || (node->element == element && node->is_property == is_property))
            return slot;
    }
}

static bool index_siblings(builder *b, uint32_t first)
{
    const sc_crate_node *nodes = b->tables.nodes;
    size_t count = 0, size = 4;
    for (uint32_t i = first; i; i = nodes[i].sibling)
        count++;
    while (size < count * 2)
        size *= 2;
    b->siblings.count = 0;
    if (!SC_RESERVE(b->reader.context, &b->siblings, size))
        return false;
    b->siblings.count = size;
    memset(b->siblings.data, 0, size * sizeof(uint32_t));
    for (uint32_t i = first; i; i = nodes[i].sibling)
        *sibling_slot(b, nodes[i].element, nodes[i].is_property) = i;
    return true;
}

/* Variants and their sets all lie directly under their prim, as "{set=choice}" and "{set=}". */
static sc_token variant_element(scrim_context *context, sc_token set, sc_token choice)
{
    sc_text text;
    sc_text_init(&text, context);
    sc_text_format(&text, "{%s=%s}", sc_token_text(context, set), sc_token_text(context, choice));
    sc_token element = sc_token_find(context, sc_text_str(&text));
    sc_text_release(&text);
    return element;
}

/* The node of the member that `parent` lists under `name`; 0 if it has no such spec, or has it already. */
static uint32_t find_member(builder *b, const sc_spec *parent, sc_member_kind kind, sc_token name)
{
    scrim_context *context = b->reader.context;
    sc_token element = name;
    unsigned types =
        kind == SC_PROPERTIES ? 1U << SC_SPEC_ATTRIBUTE | 1U << SC_SPEC_RELATIONSHIP : 1U << SC_SPEC_PRIM;
    if (kind == SC_VARIANT_SETS) {
        element = variant_element(context, name, 0);
        types = 1U << SC_SPEC_VARIANT_SET;
    } else if (parent->type == SC_SPEC_VARIANT_SET) {
        element = variant_element(context, parent->name, name);
        types = 1U << SC_SPEC_VARIANT;
    }
    uint32_t node = name && element ? *sibling_slot(b, element, kind == SC_PROPERTIES) : 0;
    return types >> b->tables.nodes[node].spec_type & 1 && !b->specs[node] ? node : 0;
}

/* Adds the members of one kind, which lie among the indexed siblings. */
static bool add_members(builder *b, uint32_t parent_node, sc_member_kind kind)
{
    sc_crate_reader *r = &b->reader;
    sc_spec *parent = b->specs[parent_node];
    uint32_t field = set_of(b, parent_node)->members[kind];
    if (field == SC_NONE)
        return true;
    sc_rep rep = b->tables.field_reps[field];
    if (rep >> 48 != SC_TYPE_TOKEN_VECTOR)
        return sc_crate_fail(r, "a list of children is not a list of tokens") != NULL;
    sc_crate_seek(r, sc_rep_payload(rep));
    uint32_t count = sc_crate_count(r, 4);
    const uint8_t *names = r->file->data + r->at;
    if (count && !sc_spec_reserve(b->layer, parent, kind, (uint32_t)SC_MIN(count, b->siblings.count / 2)))
        return false;
    for (size_t i = 0; i < count && r->status == SCRIM_OK; i++) {
        uint32_t index;
        memcpy(&index, names + i * sizeof index, sizeof index);
        sc_token name = sc_crate_token(r, index);
        uint32_t node = find_member(b, parent, kind, name);
        sc_spec_type type = (sc_spec_type)b->tables.nodes[node].spec_type;
        if (!node)
            sc_crate_spend(r, sizeof index + sc_token_str(r->context, name).size +
                                  sc_token_str(r->context, parent->name).size);
        else if (!fill_spec(b, sc_spec_add(b->layer, parent, type, name), node) ||
                 (type == SC_SPEC_VARIANT_SET && !add_members(b, node, SC_CHILDREN)))
            return false;
    }
    return r->status == SCRIM_OK;
}

static bool add_specs(builder *b, unsigned mark)
{
    const sc_crate_tables *tables = &b->tables;
    sc_arena *scratch = &b->tables.scratch;
    sc_arena_reset(scratch);
    b->values = sc_arena_zeroed(scratch, tables->field_count, sizeof(sc_value *));
    b->set_numbers = sc_arena_zeroed(scratch, tables->set_size, sizeof(uint32_t));
    b->specs = sc_arena_zeroed(scratch, tables->node_count, sizeof(sc_spec *));
    if (tables->nodes[0].spec_type != SC_SPEC_ROOT)
        return sc_crate_fail(&b->reader, "the layer has no root") != NULL;
    if (!b->values || !b->set_numbers || !b->specs || !fill_spec(b, &b->layer->root, 0))
        return false;
    /* In preorder, a node's spec has been made before its turn comes. */
    for (uint32_t node = 0; node + 1 < tables->node_count; node++) {
        const sc_spec *spec = tables->nodes[node + 1].parent == node ? b->specs[node] : NULL;
        bool is_prim = spec && (spec->type == SC_SPEC_PRIM || spec->type == SC_SPEC_VARIANT);
        if (!is_prim && node)
            continue;
        if (sc_stopped(b->reader.context, mark) || !index_siblings(b, node + 1) ||
            !add_members(b, node, SC_CHILDREN) ||
            (is_prim && !(add_members(b, node, SC_PROPERTIES) && add_members(b, node, SC_VARIANT_SETS))))
            return false;
    }
    return true;
}

scrim_status sc_usdc_read(sc_layer *layer, scrim_bytes bytes, scrim_error *error)
{
    scrim_context *context = layer->context;
    unsigned mark = sc_mark(context);
    sc_crate *file = SC_NEW(&layer->arena, sc_crate);
    if (!file)
        return sc_check(context, mark, SCRIM_ERROR_MEMORY, error);
    *file = (sc_crate){.store = {load_stored},
                       .context = layer->context,
                       .location = layer->location,
                       .data = bytes.data,
                       .size = bytes.size};
    layer->store = &file->store;

    builder b = {.reader = sc_crate_reader_of(file, &layer->arena, error),
                 .tables = {.arena = SC_ARENA(context), .scratch = SC_ARENA(context)},
                 .layer = layer};
    b.reader.tables = &b.tables;
    sc_crate_read_tables(&b.reader, file);
    if (b.reader.status == SCRIM_OK && !add_specs(&b, mark) && b.reader.status == SCRIM_OK)
        b.reader.status = SCRIM_ERROR_MEMORY;
    SC_VEC_FREE(context, &b.sets);
    SC_VEC_FREE(context, &b.siblings);
    sc_map_release(context, &b.tables.shared);
    sc_arena_release(&b.tables.arena);
    sc_arena_release(&b.tables.scratch);
    return sc_check(context, mark, b.reader.status, error);
}
