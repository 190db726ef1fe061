#include "schema/record.h"

#include "schema/shading.h"

static void read_targets(const sc_reader *reader, sc_prim_at at, sc_token name, sc_record_kind kind,
                         void *field)
{
    sc_list list = sc_forwarded_targets(reader, at, name);
    if (kind == SC_MEMBER_TARGET) {
        *(sc_path *)field = list.count ? (sc_path)list.items[0].key : 0;
        return;
    }
    sc_path *paths = SC_ARRAY(reader->arena, sc_path, list.count);
    for (uint32_t i = 0; paths && i < list.count; i++)
        paths[i] = (sc_path)list.items[i].key;
    *(sc_targets *)field = (sc_targets){paths, paths ? list.count : 0};
}

static void read_numbers(const sc_value *value, size_t count, void *field)
{
    double numbers[4];
    if (!sc_value_doubles(value, numbers, count))
        return;
    for (size_t i = 0; i < count; i++)
        if (isnan(numbers[i]))
            return;
    memcpy(field, numbers, count * sizeof(double));
}

static void read_attribute(const sc_reader *reader, const sc_prim *prim, sc_token name, sc_record_kind kind,
                           void *field)
{
    scrim_context *context = reader->stage->context;
    sc_source source = sc_attribute_source(reader, prim, name);
    sc_value value;
    if (!sc_source_value(reader, &source, &value))
        return;
    if (kind == SC_MEMBER_FLAG) {
        *(bool *)field = sc_value_number(&value, *(bool *)field) != 0;
    } else if (kind == SC_MEMBER_TOKEN) {
        *(sc_token *)field = sc_value_token(context, &value);
    } else if (kind == SC_MEMBER_ASSET) {
        sc_str path = sc_source_asset_path(reader, &source, sc_value_str(context, &value));
        *(sc_asset_value *)field =
            (sc_asset_value){sc_token_from(context, path), source.layer ? source.layer->location : 0};
    } else {
        read_numbers(&value, kind, field);
    }
}

static void read_member(const sc_reader *reader, sc_prim_at at, sc_token name, const sc_record_member *member,
                        void *field)
{
    if (member->kind >= SC_MEMBER_TARGET) {
        read_targets(reader, at, name, member->kind, field);
        return;
    }
    sc_port port = {0};
    if (sc_str_starts(sc_str_from(member->name), SC_STR("inputs:")))
        port = sc_shading_follow(reader, at, name);
    if (!port.at.prim || port.is_shader_output)
        port = (sc_port){at, name, false};
    read_attribute(reader, port.at.prim, port.name, member->kind, field);
}

uint32_t sc_record_read(const sc_reader *reader, sc_prim_at at, sc_str prefix,
                        const sc_record_member *members, void *record)
{
    scrim_context *context = reader->stage->context;
    uint32_t present = 0;
    for (uint32_t i = 0; members[i].name; i++) {
        sc_str text = sc_str_from(members[i].name);
        sc_token name = prefix.size ? sc_token_join(context, prefix, text) : sc_token_find(context, text);
        if (!name || !sc_prim_has_property(at.prim, name))
            continue;
        present |= 1U << i;
        read_member(reader, at, name, &members[i], (char *)record + members[i].offset);
    }
    return present;
}

static uint32_t features_of_schema(sc_str name)
{
    static const char *const physics[] = {"Scene",          "RigidBodyAPI",     "MassAPI",
                                          "CollisionAPI",   "MaterialAPI",      "Joint",
                                          "CollisionGroup", "FilteredPairsAPI", "ArticulationRootAPI"};
    if (!sc_str_starts(name, SC_STR("Phys")))
        return (uint32_t)sc_str_equal(name, SC_STR("Camera")) << SC_FEATURE_CAMERA |
               (uint32_t)sc_str_equal(name, SC_STR("LightAPI")) << SC_FEATURE_LIGHT;
    if (sc_str_ends(name, SC_STR("Joint")))
        return 1U << SC_FEATURE_JOINT;
    for (size_t i = 0; sc_str_starts(name, SC_STR("Physics")) && i < SC_COUNT(physics); i++)
        if (strcmp(name.data + SC_STR("Physics").size, physics[i]) == 0)
            return 1U << (SC_FEATURE_PHYSICS_SCENE + i);
    return 0;
}

uint32_t sc_prim_features(const scrim_context *context, const sc_prim *prim)
{
    uint32_t features = features_of_schema(sc_token_str(context, prim->type));
    for (uint32_t i = 0; prim->definition && i < prim->definition->applied.count; i++)
        features |=
            features_of_schema(sc_token_str(context, (sc_token)prim->definition->applied.items[i].key));
    for (uint32_t i = 0; i < prim->index.count; i++)
        if (prim->index.opinions[i].spec->present & SC_FIELD_BIT(SC_T_variantSetNames))
            features |= 1U << SC_FEATURE_VARIANTS;
    return features;
}
