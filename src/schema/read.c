#include "schema/read.h"

enum { MAX_FORWARDING = 64, LARGE_ARRAY = 4096 };

struct sc_loans {
    const sc_loans *next;
    const sc_layer *layer;
    sc_value value;
};

sc_floats sc_value_floats(const sc_value *value, size_t width, sc_arena *arena)
{
    const sc_type_info *type = sc_type_describe(value->type);
    if (!type->scalar || type->components < width || !value->count)
        return (sc_floats){0};
    if (type->scalar == SC_TYPE_FLOAT && type->components == width && !(value->flags & SC_VALUE_INLINE))
        return (sc_floats){value->data, value->count};
    float *floats = sc_arena_array(arena, value->count, width * sizeof(float));
    if (!floats)
        return (sc_floats){0};
    for (size_t i = 0; i < value->count; i++)
        for (size_t k = 0; k < width; k++)
            floats[i * width + k] = (float)sc_value_component(value, i * type->components + k);
    return (sc_floats){floats, value->count};
}

sc_ints sc_value_ints(const sc_value *value, sc_arena *arena)
{
    const sc_type_info *type = sc_type_describe(value->type);
    if (!type->scalar || type->components != 1 || !value->count)
        return (sc_ints){0};
    if (value->type == SC_TYPE_INT && !(value->flags & SC_VALUE_INLINE))
        return (sc_ints){value->data, value->count};
    int32_t *ints = SC_ARRAY(arena, int32_t, value->count);
    if (!ints)
        return (sc_ints){0};
    for (size_t i = 0; i < value->count; i++) {
        double number = sc_value_component(value, i);
        ints[i] = fabs(number) <= INT32_MAX ? (int32_t)number : -1;
    }
    return (sc_ints){ints, value->count};
}

sc_value sc_read_value(const sc_reader *reader, const sc_prim *prim, sc_token name)
{
    sc_value value;
    return sc_attribute_get(reader, prim, name, &value) ? value : (sc_value){0};
}

sc_token sc_read_token(const sc_reader *reader, const sc_prim *prim, sc_token name)
{
    sc_value value = sc_read_value(reader, prim, name);
    return sc_value_token(reader->stage->context, &value);
}

sc_token sc_read_uniform_token(const sc_reader *reader, const sc_prim *prim, sc_token name)
{
    sc_reader timeless = sc_timeless(reader);
    return sc_read_token(&timeless, prim, name);
}

double sc_read_number(const sc_reader *reader, const sc_prim *prim, sc_token name, double otherwise)
{
    sc_value value = sc_read_value(reader, prim, name);
    return sc_value_number(&value, otherwise);
}

sc_value sc_borrow_value(const sc_reader *reader, sc_source source, const sc_loans **loans)
{
    sc_value value;
    if (!sc_source_value(reader, &source, &value))
        return (sc_value){0};
    sc_loans *loan = value.count >= LARGE_ARRAY && source.layer ? SC_NEW(reader->arena, sc_loans) : NULL;
    if (loan) {
        *loan = (sc_loans){*loans, source.layer, value};
        *loans = loan;
    }
    return value;
}

void sc_loans_evict(const sc_loans *loans)
{
    for (; loans; loans = loans->next)
        sc_layer_evict(loans->layer, &loans->value);
}

bool sc_has_authored_value(const sc_reader *reader, const sc_prim *prim, sc_token name)
{
    sc_source source = sc_attribute_source(reader, prim, name);
    return sc_source_is_authored(&source);
}

bool sc_has_property_in(const scrim_context *context, const sc_prim *prim, sc_str prefix)
{
    for (uint32_t i = 0; i < prim->index.count; i++) {
        sc_spec_list properties = sc_spec_members(prim->index.opinions[i].spec, SC_PROPERTIES);
        for (uint32_t k = 0; k < properties.count; k++)
            if (sc_str_starts(sc_token_str(context, properties.items[k]->name), prefix))
                return true;
    }
    return false;
}

typedef struct forwarding {
    const sc_reader *reader;
    sc_map seen;
    SC_VEC(sc_list_item) targets;
} forwarding;

/* The prim that has the relationship at `path`, if that is what the path names. */
static sc_prim_at relationship_owner(const sc_stage *stage, sc_path path)
{
    if (!sc_path_is(stage->context, path, SC_PATH_PROPERTY))
        return (sc_prim_at){0};
    sc_prim_at owner = sc_stage_find(stage, sc_path_parent(stage->context, path));
    const sc_spec *spec =
        owner.prim ? sc_property_spec(owner.prim, sc_path_name(stage->context, path)) : NULL;
    return spec && spec->type == SC_SPEC_RELATIONSHIP ? owner : (sc_prim_at){0};
}

static void forward(forwarding *f, sc_list targets, unsigned depth)
{
    scrim_context *context = f->reader->stage->context;
    for (uint32_t i = 0; i < targets.count; i++) {
        sc_path path = (sc_path)targets.items[i].key;
        sc_map_value *seen = sc_map_insert(context, &f->seen, path);
        if (!seen || seen->number++)
            continue;
        sc_prim_at owner = relationship_owner(f->reader->stage, path);
        if (!owner.prim)
            (void)SC_PUSH(context, &f->targets, targets.items[i]);
        else if (depth < MAX_FORWARDING)
            forward(f, sc_property_targets(f->reader, owner, sc_path_name(context, path)), depth + 1);
    }
}

sc_list sc_forwarded_targets(const sc_reader *reader, sc_prim_at at, sc_token name)
{
    sc_list targets = sc_property_targets(reader, at, name);
    uint32_t plain = 0;
    while (plain < targets.count &&
           !relationship_owner(reader->stage, (sc_path)targets.items[plain].key).prim)
        plain++;
    if (plain == targets.count)
        return targets;
    forwarding f = {.reader = reader};
    forward(&f, targets, 0);
    targets.items = sc_arena_copy(reader->arena, f.targets.data, f.targets.count, sizeof(sc_list_item));
    targets.count = targets.items ? (uint32_t)f.targets.count : 0;
    SC_VEC_FREE(reader->stage->context, &f.targets);
    sc_map_release(reader->stage->context, &f.seen);
    return targets;
}
