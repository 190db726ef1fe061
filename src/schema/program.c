#include "schema/program.h"

#include "schema/collection.h"

sc_token sc_named(const sc_reader *reader, const char *name)
{
    return sc_token_find(reader->stage->context, sc_str_from(name));
}

bool sc_has_api(const sc_reader *reader, const sc_prim *prim, const char *schema)
{
    sc_token name = sc_named(reader, schema);
    sc_list applied = name ? sc_prim_list(reader, prim, SC_T_apiSchemas) : (sc_list){0};
    for (uint32_t i = 0; i < applied.count; i++)
        if (applied.items[i].key == name)
            return true;
    return false;
}

double sc_read_named_number(const sc_reader *reader, const sc_prim *prim, const char *name, double otherwise)
{
    return sc_named(reader, name) ? sc_read_number(reader, prim, sc_named(reader, name), otherwise)
                                  : otherwise;
}

sc_str sc_read_named_text(const sc_reader *reader, const sc_prim *prim, const char *name)
{
    sc_value value =
        sc_named(reader, name) ? sc_read_value(reader, prim, sc_named(reader, name)) : (sc_value){0};
    sc_str text = sc_arena_str(reader->arena, sc_value_str(reader->stage->context, &value));
    return text.data ? text : SC_STR("");
}

sc_str sc_port_name(const scrim_context *context, sc_path port)
{
    sc_str name = sc_token_str(context, sc_path_name(context, port));
    const char *colon = memchr(name.data, ':', name.size);
    return colon ? sc_str_slice(name, (size_t)(colon + 1 - name.data), name.size) : name;
}

bool sc_is_shading_prim(const sc_reader *reader, const sc_prim *prim)
{
    return sc_prim_is_a(prim, SC_T_NodeGraph) || (prim->type && prim->type == sc_named(reader, "Shader"));
}

static sc_str extension_of(sc_arena *arena, sc_str path)
{
    const char *dot = strrchr(path.data, '.');
    sc_str copy = sc_arena_str(arena, sc_str_from(dot && !strchr(dot, '/') ? dot + 1 : ""));
    for (char *c = (char *)copy.data; c && *c; c++)
        *c = (char)(*c >= 'A' && *c <= 'Z' ? *c + 'a' - 'A' : *c);
    return copy.data ? copy : SC_STR("");
}

/* Text in the stage names its language as UsdShade does, by `info:lua:sourceCode`. Plain `info:sourceCode` is
 * LunCoSim's, where it is Rhai; here it is Lua unless it defines a function as Rhai does. */
static void read_code(const sc_reader *reader, const sc_prim *prim, sc_program_source *source)
{
    static const char *const names[][2] = {{"info:lua:sourceCode", "lua"},
                                           {"info:python:sourceCode", "py"},
                                           {"info:modelica:sourceCode", "mo"},
                                           {"info:sourceCode", "lua"}};
    for (size_t i = 0; i < SC_COUNT(names) && !source->text.size; i++) {
        source->text = sc_read_named_text(reader, prim, names[i][0]);
        source->language = sc_str_from(names[i][1]);
    }
    if (strstr(source->text.data, "fn on_"))
        source->language = SC_STR("rhai");
}

sc_program_source sc_program_source_read(const sc_reader *reader, const sc_prim *prim)
{
    sc_program_source source = {.text = SC_STR(""), .language = SC_STR("")};
    sc_str form = sc_read_named_text(reader, prim, "info:implementationSource");
    source.class_name = sc_token_from(reader->stage->context,
                                      sc_read_named_text(reader, prim, "info:sourceAsset:subIdentifier"));
    if (sc_str_equal(form, SC_STR("id"))) {
        source.form = SC_PROGRAM_ID;
        source.text = sc_read_named_text(reader, prim, "info:id");
    } else if (sc_str_equal(form, SC_STR("sourceCode"))) {
        source.form = SC_PROGRAM_CODE;
        read_code(reader, prim, &source);
    } else if ((source.text = sc_read_named_text(reader, prim, "info:sourceAsset")).size) {
        sc_source where = sc_attribute_source(reader, prim, sc_named(reader, "info:sourceAsset"));
        source.anchor = where.layer ? where.layer->location : 0;
        source.language = extension_of(reader->arena, source.text);
    }
    return source;
}

const char *sc_retired_spelling(const sc_reader *reader, const sc_prim *prim)
{
    static const char *const names[] = {"lunco:program:sourceAsset", "lunco:modelicaModel",
                                        "lunco:pythonModel", "lunco:scriptPath"};
    if (prim->type && prim->type == sc_named(reader, "LunCoProgram"))
        return "LunCoProgram";
    for (size_t i = 0; i < SC_COUNT(names); i++)
        if (sc_named(reader, names[i]) && sc_property_spec(prim, sc_named(reader, names[i])))
            return names[i];
    return NULL;
}

bool sc_is_network_root(const sc_reader *reader, const sc_prim *prim)
{
    return sc_has_property_in(reader->stage->context, prim, SC_STR("collection:components:"));
}

bool sc_network_members(const sc_reader *reader, sc_prim_at root, sc_targets programs, sc_targets *members,
                        sc_path *missing)
{
    scrim_context *context = reader->stage->context;
    sc_path name =
        sc_path_property(context, root.path, sc_token_from(context, SC_STR("collection:components")));
    sc_list named =
        sc_property_targets(reader, root, sc_token_from(context, SC_STR("collection:components:includes")));
    *missing = 0;
    for (uint32_t i = 0; i < named.count; i++)
        if (!sc_stage_find(reader->stage, sc_path_prim(context, (sc_path)named.items[i].key)).prim)
            *missing = (sc_path)named.items[i].key;
    sc_collections collections = SC_COLLECTIONS(context);
    sc_path *found = SC_ARRAY(reader->arena, sc_path, programs.count);
    bool loaded = sc_collection_load(&collections, reader, name);
    *members = (sc_targets){found, 0};
    for (uint32_t i = 0; found && loaded && i < programs.count; i++)
        if (sc_collection_includes(reader, &collections, name, programs.items[i]))
            found[members->count++] = programs.items[i];
    sc_collections_release(context, &collections);
    return loaded && !*missing;
}

sc_targets sc_network_actuators(const sc_reader *reader, sc_prim_at root)
{
    sc_list named = sc_property_targets(
        reader, root, sc_token_from(reader->stage->context, SC_STR("collection:components:includes")));
    sc_path *found = SC_ARRAY(reader->arena, sc_path, named.count);
    uint32_t count = 0;
    for (uint32_t i = 0; found && i < named.count; i++) {
        const sc_prim *prim = sc_stage_find(reader->stage, (sc_path)named.items[i].key).prim;
        if (prim && sc_prim_is_shown(prim) && sc_has_api(reader, prim, "LunCoForceActuatorAPI"))
            found[count++] = (sc_path)named.items[i].key;
    }
    return (sc_targets){found, count};
}

bool sc_targets_hold(sc_targets list, sc_path path)
{
    for (uint32_t i = 0; i < list.count; i++)
        if (list.items[i] == path)
            return true;
    return false;
}
