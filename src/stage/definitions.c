#include "stage/definitions.h"

#include "base/hash.h"
#include "base/vec.h"
#include "format/format.h"

static const unsigned char source[] = {
#include "schemas.usda.inc"
};

scrim_status sc_definitions_init(scrim_context *context, sc_definitions *definitions, scrim_error *error)
{
    definitions->layer = sc_layer_create(context, sc_token_from(context, SC_STR("<built-in schemas>")));
    if (!definitions->layer)
        return SCRIM_ERROR_MEMORY;
    return sc_usda_read(definitions->layer, (sc_str){(const char *)source, sizeof source}, error);
}

void sc_definitions_release(sc_definitions *definitions)
{
    if (!definitions->layer)
        return;
    scrim_context *context = definitions->layer->context;
    for (sc_definition *definition = definitions->last; definition; definition = definition->next)
        sc_map_release(context, &definition->properties);
    sc_map_release(context, &definitions->known);
    sc_layer_release(definitions->layer);
}

/* In schemas.usda, a schema's type name says what kind it is. */
static const sc_spec *find_schema(const sc_layer *layer, sc_token name, sc_token kind)
{
    const sc_spec *schema = sc_spec_find(layer, &layer->root, SC_CHILDREN, name);
    return schema && sc_spec_field(schema, SC_T_typeName)->u32 == kind ? schema : NULL;
}

bool sc_definitions_know(const sc_definitions *definitions, sc_token type)
{
    return find_schema(definitions->layer, type, SC_T_Concrete);
}

static const uint32_t *listed(const sc_spec *schema, sc_token field, uint32_t *count)
{
    const sc_value *value = sc_spec_field(schema, field);
    const sc_list_op *op = value ? value->data : NULL;
    *count = op ? op->counts[SC_LIST_EXPLICIT] : 0;
    return op ? op->items[SC_LIST_EXPLICIT] : NULL;
}

static sc_token instantiate(scrim_context *context, sc_token name, sc_str instance)
{
    static const char marker[] = "__INSTANCE_NAME__";
    const char *text = sc_token_text(context, name), *at = instance.size ? strstr(text, marker) : NULL;
    if (!at)
        return name;
    sc_text spelled;
    sc_text_init(&spelled, context);
    sc_text_add(&spelled, (sc_str){text, (size_t)(at - text)});
    sc_text_add(&spelled, instance);
    sc_text_add(&spelled, sc_str_from(at + sizeof marker - 1));
    return sc_text_finish_token(&spelled);
}

typedef struct assembly {
    scrim_context *context;
    sc_definition *definition;
    SC_VEC(sc_list_item) applied;
    sc_map seen;
} assembly;

/* Schemas are added strongest first. */
static void add_properties(assembly *a, const sc_spec *schema, sc_str instance)
{
    sc_spec_list members = sc_spec_members(schema, SC_PROPERTIES);
    for (uint32_t i = 0; i < members.count; i++) {
        sc_token name = instantiate(a->context, members.items[i]->name, instance);
        sc_map_value *property = sc_map_insert(a->context, &a->definition->properties, name);
        if (property && !property->pointer)
            property->pointer = members.items[i];
    }
}

static void apply_built_ins(assembly *a, const sc_spec *schema, sc_str instance);

/* `name` is "Schema", or "Schema:instance" for one that can be applied many times. */
static void apply(assembly *a, sc_token name)
{
    sc_str text = sc_token_str(a->context, name), instance = SC_STR("");
    const char *colon = memchr(text.data, ':', text.size);
    if (colon) {
        instance = sc_str_slice(text, (size_t)(colon - text.data) + 1, text.size);
        text.size -= instance.size + 1;
    }
    const sc_spec *schema = find_schema(a->definition->layer, sc_token_find(a->context, text),
                                        instance.size ? SC_T_Multiple : SC_T_Single);
    sc_map_value *seen = schema ? sc_map_insert(a->context, &a->seen, name) : NULL;
    if (!seen || seen->number++ || !SC_PUSH(a->context, &a->applied, (sc_list_item){name, NULL}))
        return;
    add_properties(a, schema, instance);
    apply_built_ins(a, schema, instance);
}

static void apply_built_ins(assembly *a, const sc_spec *schema, sc_str instance)
{
    uint32_t count;
    const sc_token *names = listed(schema, SC_T_apiSchemas, &count);
    for (uint32_t i = 0; i < count; i++)
        apply(a, instantiate(a->context, names[i], instance));
}

static void add_type(assembly *a, const sc_spec *schema)
{
    const sc_spec *type = schema;
    for (size_t i = 0; schema && i < SC_MAX_SCHEMA_BASES - 1; i++) {
        a->definition->lineage[i] = schema->name;
        add_properties(a, schema, SC_STR(""));
        uint32_t count;
        const sc_path *bases = listed(schema, SC_T_inheritPaths, &count);
        schema = count ? sc_layer_find(a->definition->layer, bases[0]) : NULL;
    }
    if (type)
        apply_built_ins(a, type, SC_STR(""));
}

static sc_definition *assemble(sc_definitions *definitions, sc_token type, sc_list applied)
{
    sc_layer *layer = definitions->layer;
    assembly a = {.context = layer->context, .definition = SC_NEW(&layer->arena, sc_definition)};
    if (!a.definition)
        return NULL;
    a.definition->layer = layer;
    a.definition->next = definitions->last;
    definitions->last = a.definition;
    add_type(&a, find_schema(layer, type, SC_T_Concrete));
    for (uint32_t i = 0; i < applied.count; i++)
        apply(&a, (sc_token)applied.items[i].key);
    sc_list_item *items = sc_arena_copy(&layer->arena, a.applied.data, a.applied.count, sizeof *items);
    a.definition->applied = (sc_list){items, items ? (uint32_t)a.applied.count : 0};
    SC_VEC_FREE(a.context, &a.applied);
    sc_map_release(a.context, &a.seen);
    return a.definition;
}

const sc_definition *sc_definitions_get(sc_definitions *definitions, sc_token type, sc_list applied)
{
    scrim_context *context = definitions->layer->context;
    uint64_t key = type;
    for (uint32_t i = 0; i < applied.count; i++)
        key = sc_hash_mix(sc_hash_mix(0, key), applied.items[i].key) >> 1;
    sc_map_value *known = sc_map_insert(context, &definitions->known, key);
    if (!known || known->pointer)
        return known ? known->pointer : NULL;
    unsigned mark = sc_mark(context);
    sc_definition *definition = assemble(definitions, type, applied);
    return sc_mark(context) == mark ? known->pointer = definition : NULL;
}
