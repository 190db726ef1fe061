#include "schema/shading.h"

#include "asset/address.h"

/* Bounds both the depth of a search and, where connections branch, its work. */
enum { MAX_STEPS = 128 };

typedef struct search {
    const sc_reader *reader;
    sc_path trail[MAX_STEPS]; /* the attributes that connections have led to */
    unsigned steps;
} search;

static sc_port follow(search *s, sc_prim_at at, sc_token name);

static bool is_new_step(search *s, sc_path attribute)
{
    for (unsigned i = 0; i < s->steps; i++)
        if (s->trail[i] == attribute)
            return false;
    if (s->steps == MAX_STEPS)
        return false;
    s->trail[s->steps++] = attribute;
    return true;
}

static sc_port follow_connection(search *s, sc_path from, sc_path target)
{
    const sc_stage *stage = s->reader->stage;
    sc_token name = sc_path_name(stage->context, target);
    sc_str text = sc_token_str(stage->context, name);
    bool is_output = sc_str_starts(text, SC_STR("outputs:"));
    sc_prim_at source = sc_stage_find(stage, sc_path_prim(stage->context, target));
    const char *fault;
    if (!source.prim || !sc_property_spec(source.prim, name))
        fault = "does not exist";
    else if (!sc_prim_is_a(source.prim, SC_T_NodeGraph)) {
        if (is_output)
            return (sc_port){source, name, true};
        fault = "is not an output";
    } else if (!is_output && !sc_str_starts(text, SC_STR("inputs:")))
        fault = "is neither an input nor an output";
    else if (!is_new_step(s, target))
        fault = "closes a cycle or is too far away";
    else
        return follow(s, source, name);
    sc_warn(s->reader->diagnostics, "bad-connection", sc_place_at(from),
            "<%s> %s, so the connection is ignored", sc_path_text(stage->context, target), fault);
    return (sc_port){0};
}

static sc_port follow(search *s, sc_prim_at at, sc_token name)
{
    sc_list sources = sc_property_targets(s->reader, at, name);
    for (uint32_t i = 0; i < sources.count; i++) {
        sc_port port = follow_connection(s, at.path, (sc_path)sources.items[i].key);
        if (port.at.prim)
            return port;
    }
    return sc_has_authored_value(s->reader, at.prim, name) ? (sc_port){at, name, false} : (sc_port){0};
}

sc_port sc_shading_follow(const sc_reader *reader, sc_prim_at at, sc_token name)
{
    search s;
    s.reader = reader;
    s.steps = 0;
    return follow(&s, at, name);
}

sc_value sc_shading_value(const sc_reader *reader, sc_prim_at shader, sc_token input)
{
    sc_port port = sc_shading_follow(reader, shader, input);
    return port.at.prim && !port.is_shader_output ? sc_read_value(reader, port.at.prim, port.name)
                                                  : (sc_value){0};
}

bool sc_port_floats(const sc_reader *reader, sc_port port, float *floats, size_t count)
{
    sc_value value;
    if (!port.at.prim || port.is_shader_output || !sc_attribute_get(reader, port.at.prim, port.name, &value))
        return false;
    const sc_type_info *type = sc_type_describe(value.type);
    bool usable = type->scalar && value.count;
    for (size_t k = 0; usable && k < type->components; k++)
        usable = sc_fits_float(sc_value_component(&value, k));
    if (!usable) {
        sc_warn(reader->diagnostics, "bad-shader", sc_place_at(port.at.path),
                "%s is not made of finite numbers, so it is ignored",
                sc_token_text(reader->stage->context, port.name));
        return false;
    }
    for (size_t k = 0; k < count; k++)
        if (type->components == 1 || k < type->components)
            floats[k] = (float)sc_value_component(&value, k % type->components);
    return true;
}

bool sc_shading_floats(const sc_reader *reader, sc_prim_at shader, sc_token input, float *floats,
                       size_t count)
{
    return sc_port_floats(reader, sc_shading_follow(reader, shader, input), floats, count);
}

bool sc_has_connections(const sc_prim *prim)
{
    for (uint32_t i = 0; i < prim->index.count; i++) {
        sc_spec_list properties = sc_spec_members(prim->index.opinions[i].spec, SC_PROPERTIES);
        for (uint32_t k = 0; k < properties.count; k++)
            if (sc_spec_field(properties.items[k], SC_T_connectionPaths))
                return true;
    }
    return false;
}

sc_token sc_shader_id(const sc_reader *reader, const sc_prim *shader)
{
    sc_token implementation = sc_read_uniform_token(reader, shader, SC_T_info_implementationSource);
    if (implementation == SC_T_sourceAsset || implementation == SC_T_sourceCode)
        return 0;
    return sc_read_uniform_token(reader, shader, SC_T_info_id);
}

const char *sc_shader_label(const sc_reader *reader, const sc_prim *shader)
{
    const scrim_context *context = reader->stage->context;
    sc_token id = sc_shader_id(reader, shader);
    sc_list names = id ? (sc_list){0} : sc_prim_properties(reader, shader);
    for (uint32_t i = 0; i < names.count; i++) {
        sc_token name = (sc_token)names.items[i].key;
        if (sc_str_ends(sc_token_str(context, name), SC_STR(":sourceCode")))
            return sc_token_text(context, name);
        if (!sc_str_ends(sc_token_str(context, name), SC_STR(":sourceAsset")))
            continue;
        sc_value file = sc_read_value(reader, shader, name);
        if (sc_value_str(context, &file).size)
            return sc_value_str(context, &file).data;
    }
    return id ? sc_token_text(context, id) : "(unnamed)";
}

static sc_surface_kind kind_of(const sc_reader *reader, const sc_prim *shader)
{
    static const char *const prefixes[] = {[SC_SURFACE_OMNI_PBR] = "OmniPBR",
                                           [SC_SURFACE_STANDARD] = "ND_standard_surface_surfaceshader",
                                           [SC_SURFACE_OPEN_PBR] = "ND_open_pbr_surface_surfaceshader",
                                           [SC_SURFACE_GLTF] = "ND_gltf_pbr_surfaceshader",
                                           [SC_SURFACE_MATERIALX_PREVIEW] =
                                               "ND_UsdPreviewSurface_surfaceshader"};
    if (sc_shader_id(reader, shader) == SC_T_UsdPreviewSurface)
        return SC_SURFACE_PREVIEW;
    sc_str name = sc_address_name(sc_str_from(sc_shader_label(reader, shader)));
    for (sc_surface_kind kind = SC_SURFACE_OMNI_PBR; kind < SC_COUNT(prefixes); kind++)
        if (sc_str_starts(name, sc_str_from(prefixes[kind])))
            return kind;
    return SC_SURFACE_OTHER;
}

static void try_surface(const sc_reader *reader, sc_prim_at material, sc_token output, sc_prim_at *best,
                        sc_surface_kind *best_kind)
{
    sc_port port = sc_shading_follow(reader, material, output);
    sc_surface_kind kind = port.is_shader_output ? kind_of(reader, port.at.prim) : SC_SURFACE_OTHER;
    if (port.is_shader_output && (kind > *best_kind || !best->prim)) {
        *best = port.at;
        *best_kind = kind;
    }
}

sc_prim_at sc_material_surface(const sc_reader *reader, sc_prim_at material, sc_surface_kind *kind)
{
    sc_prim_at best = {0};
    *kind = SC_SURFACE_OTHER;
    try_surface(reader, material, SC_T_outputs_surface, &best, kind);
    sc_list names = *kind == SC_SURFACE_PREVIEW ? (sc_list){0} : sc_prim_properties(reader, material.prim);
    for (uint32_t i = 0; i < names.count && *kind != SC_SURFACE_PREVIEW; i++) {
        sc_token name = (sc_token)names.items[i].key;
        sc_str text = sc_token_str(reader->stage->context, name);
        if (sc_str_starts(text, SC_STR("outputs:")) && sc_str_ends(text, SC_STR(":surface")))
            try_surface(reader, material, name, &best, kind);
    }
    return best;
}
