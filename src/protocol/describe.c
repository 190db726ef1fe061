#include "protocol/describe.h"

#include "base/json.h"

enum { VERSION = 1 };
#define ALL UINT32_MAX

typedef struct describing {
    sc_json json;
    scrim_context *context;
    const sc_scene *scene;
    sc_packer *packer;
    sc_assets *assets;
    sc_map files;    /* from an identifier to its offset and length in the data */
    sc_map sets;     /* from shared variant sets to the same in the text */
    sc_text scratch; /* for a key */
    sc_path spelled; /* the latest path, or 0 */
    sc_text spelling;
} describing;

static sc_json *key(describing *d, const char *name)
{
    return sc_json_key(&d->json, name);
}

static void write_token(describing *d, sc_token token)
{
    if (token)
        sc_json_str(&d->json, sc_token_str(d->context, token));
    else
        sc_json_null(&d->json);
}

/* Paths come in stage order, so most of one is spelled already. */
static void spell_path(describing *d, sc_path path)
{
    const sc_path_node *node = sc_path_get(d->context, path);
    sc_text *text = &d->spelling;
    while (d->spelled && d->spelled != node->parent && text->status == SCRIM_OK) {
        const sc_path_node *last = sc_path_get(d->context, d->spelled);
        bool has_prim_above =
            last->kind == SC_PATH_PRIM && sc_path_is(d->context, last->parent, SC_PATH_PRIM);
        text->size -= has_prim_above ? sc_token_str(d->context, last->name).size + 1 : 0;
        d->spelled = has_prim_above ? last->parent : 0;
    }
    if (d->spelled && node->kind == SC_PATH_PRIM && sc_path_is(d->context, d->spelled, SC_PATH_PRIM)) {
        sc_text_add_char(text, '/');
        sc_text_add(text, sc_token_str(d->context, node->name));
    } else {
        text->size = 0;
        sc_path_write(text, path);
    }
    d->spelled = path;
}

static void write_path(describing *d, sc_path path)
{
    if (path) {
        spell_path(d, path);
        sc_json_str(&d->json, (sc_str){d->spelling.data, d->spelling.size});
    } else {
        sc_json_null(&d->json);
    }
}

static void write_paths(describing *d, const sc_path *paths, size_t count)
{
    sc_json_begin_array(&d->json);
    for (size_t i = 0; i < count; i++)
        write_path(d, paths[i]);
    sc_json_end_array(&d->json);
}

/* Most were authored as floats, and 0.1 should stay 0.1. */
static void write_number(sc_json *json, double number)
{
    if (sc_fits_float(number) && (double)(float)number == number)
        sc_json_float(json, (float)number);
    else
        sc_json_double(json, number);
}

static void write_numbers(sc_json *json, const void *doubles, size_t count)
{
    sc_json_begin_array(json);
    for (size_t i = 0; i < count; i++) {
        double number;
        memcpy(&number, (const char *)doubles + i * sizeof number, sizeof number);
        write_number(json, number);
    }
    sc_json_end_array(json);
}

/* "inputs:shaping:cone:angle" becomes "shapingConeAngle". */
static void write_member_key(describing *d, const sc_record_member *member)
{
    d->scratch.size = 0;
    for (const char *c = member->name + member->space; *c; c++)
        sc_text_add_char(&d->scratch, (char)(*c == ':' ? *++c - 'a' + 'A' : *c));
    key(d, sc_text_str(&d->scratch).data);
}

static void write_members(describing *d, const sc_record_member *members, const void *record,
                          uint32_t present)
{
    for (const sc_record_member *member = members; member->name; member++, present >>= 1) {
        const void *field = (const char *)record + member->offset;
        if (!(present & 1))
            continue;
        write_member_key(d, member);
        if (member->kind == SC_MEMBER_NUMBER)
            write_number(&d->json, *(const double *)field);
        else if (member->kind <= SC_MEMBER_QUAT)
            write_numbers(&d->json, field, member->kind);
        else if (member->kind == SC_MEMBER_FLAG)
            sc_json_bool(&d->json, *(const bool *)field);
        else if (member->kind == SC_MEMBER_TARGET)
            write_path(d, *(const sc_path *)field);
        else if (member->kind == SC_MEMBER_TARGETS)
            write_paths(d, ((const sc_targets *)field)->items, ((const sc_targets *)field)->count);
        else
            write_token(d, *(const sc_token *)field); /* an asset starts with its authored path */
    }
}

/* Gives the offset and the length as one number; 0 unless the file is an image. */
static uint64_t pack_file(describing *d, sc_token identifier)
{
    sc_map_value *known = identifier ? sc_map_insert(d->context, &d->files, identifier) : NULL;
    sc_blob *blob;
    if (known && !known->number && sc_assets_open(d->assets, identifier, &blob, NULL) == SCRIM_OK) {
        scrim_bytes bytes = sc_blob_bytes(blob);
        sc_image_format format = sc_image_sniff(bytes);
        if (format != SC_IMAGE_UNKNOWN && format < SC_IMAGE_LFS_POINTER)
            known->number =
                sc_map_key(sc_packer_put(d->packer, bytes.data, bytes.size), (uint32_t)bytes.size);
        sc_blob_evict(blob, bytes);
        sc_blob_release(blob);
    }
    return known ? known->number : 0;
}

static void write_punctual(describing *d, const sc_light *light, const sc_matrix *world)
{
    double unit = d->scene->meters_per_unit;
    sc_punctual point = sc_light_punctual(light, unit, unit * cbrt(fabs(sc_matrix_determinant3(world))));
    double cone[] = {point.inner_angle * (180 / SC_PI), point.outer_angle * (180 / SC_PI)};
    sc_json_begin_object(key(d, "punctual"));
    write_numbers(key(d, "color"), point.color, 3);
    write_number(key(d, "intensity"), point.intensity);
    if (point.outer_angle > 0)
        write_numbers(key(d, "cone"), cone, 2);
    sc_json_end_object(&d->json);
}

static void write_light(describing *d, const sc_scene_light *light)
{
    write_members(d, sc_light_members, &light->light, light->light.present);
    uint64_t span = pack_file(d, light->texture);
    if (!span)
        return;
    sc_json_begin_object(key(d, "textureData"));
    sc_json_uint(key(d, "offset"), span >> 32);
    sc_json_uint(key(d, "length"), (uint32_t)span);
    sc_json_end_object(&d->json);
}

static void write_sets(describing *d, const sc_scene_variants *variants)
{
    sc_json_begin_array(&d->json);
    for (size_t k = 0; k < variants->count; k++) {
        const sc_variant_set *set = &variants->sets[k];
        sc_json_begin_object(&d->json);
        key(d, "name"), write_token(d, set->name);
        key(d, "selection"), write_token(d, set->selection);
        sc_json_begin_array(key(d, "choices"));
        for (uint32_t i = 0; i < set->choices.count; i++)
            write_token(d, (sc_token)set->choices.items[i].key);
        sc_json_end_array(&d->json);
        sc_json_end_object(&d->json);
    }
    sc_json_end_array(&d->json);
}

/* Thousands of prims may share their sets, so the text is copied from the first. */
static void write_variants(describing *d, const sc_scene_variants *variants)
{
    sc_text *out = key(d, "sets")->out;
    sc_map_value *known = sc_map_insert(d->context, &d->sets, (uintptr_t)variants);
    size_t start = out->size;
    if (known && known->number) {
        size_t size = (uint32_t)known->number;
        if (sc_text_reserve(out, size)) /* so that the text does not move while it is read */
            sc_json_raw(&d->json, (sc_str){out->data + (known->number >> 32), size});
        return;
    }
    write_sets(d, variants);
    if (known && out->size <= UINT32_MAX)
        known->number = sc_map_key((uint32_t)start, (uint32_t)(out->size - start));
}

static void write_shape(describing *d, const sc_shape *shape)
{
    enum { SIZE = 1, RADIUS = 2, ROUND = 14, FLAT = 48 };
    static const uint8_t used[] = {[SC_SHAPE_CUBE] = SIZE,
                                   [SC_SHAPE_SPHERE] = RADIUS,
                                   [SC_SHAPE_CYLINDER] = ROUND,
                                   [SC_SHAPE_CAPSULE] = ROUND,
                                   [SC_SHAPE_PLANE] = FLAT};
    static const sc_record_member members[] = {SC_MEMBER(NUMBER, "", "size", sc_shape, size),
                                               SC_MEMBER(NUMBER, "", "radius", sc_shape, radius),
                                               SC_MEMBER(NUMBER, "", "radiusTop", sc_shape, top_radius),
                                               SC_MEMBER(NUMBER, "", "height", sc_shape, height),
                                               SC_MEMBER(NUMBER, "", "width", sc_shape, width),
                                               SC_MEMBER(NUMBER, "", "length", sc_shape, length),
                                               {0}};
    write_members(d, members, shape, used[shape->kind]);
    if (used[shape->kind] > RADIUS)
        sc_json_str(key(d, "axis"), (sc_str){&"XYZ"[shape->axis], 1});
}

static void write_collider(describing *d, const sc_scene_collider *made)
{
    write_members(d, sc_collider_members, &made->collider, made->collider.present);
    key(d, "body"), write_path(d, made->body);
    key(d, "material"), write_path(d, made->material);
    if (made->collider.is_shape)
        write_shape(d, &made->collider.shape);
}

/* Limits or drives, which both start with their axis. */
static void write_by_axis(describing *d, const sc_record_member *members, const void *items, size_t count,
                          size_t size)
{
    sc_json_begin_array(&d->json);
    for (size_t i = 0; i < count; i++) {
        const void *item = (const char *)items + i * size;
        sc_json_begin_object(&d->json);
        key(d, "axis"), write_token(d, *(const sc_token *)item);
        write_members(d, members, item, ALL);
        sc_json_end_object(&d->json);
    }
    sc_json_end_array(&d->json);
}

static void write_joint(describing *d, const sc_scene_joint *made)
{
    const sc_physics_joint *joint = &made->joint;
    write_members(d, sc_physics_joint_members, joint, joint->present);
    key(d, "bodies"), write_paths(d, made->bodies, 2);
    key(d, "limits");
    write_by_axis(d, sc_joint_limit_members, joint->limits, joint->limit_count, sizeof *joint->limits);
    key(d, "drives");
    write_by_axis(d, sc_joint_drive_members, joint->drives, joint->drive_count, sizeof *joint->drives);
}

static void write_group(describing *d, const sc_scene_group *made)
{
    write_members(d, sc_collision_group_members, &made->group, ALL);
    key(d, "colliders"), write_paths(d, made->colliders.items, made->colliders.count);
}

static void write_record(describing *d, sc_feature_kind kind, const void *record)
{
    static const sc_record_member *const plain[SC_FEATURE_COUNT] = {
        [SC_FEATURE_CAMERA] = sc_camera_members,
        [SC_FEATURE_PHYSICS_SCENE] = sc_physics_scene_members,
        [SC_FEATURE_MASS] = sc_mass_members,
        [SC_FEATURE_PHYSICS_MATERIAL] = sc_physics_material_members,
        [SC_FEATURE_FILTERED_PAIRS] = sc_filtered_pairs_members};
    if (plain[kind])
        write_members(d, plain[kind], record, ALL);
    else if (kind == SC_FEATURE_LIGHT)
        write_light(d, record);
    else if (kind == SC_FEATURE_VARIANTS)
        write_variants(d, record);
    else if (kind == SC_FEATURE_BODY)
        write_members(d, sc_rigid_body_members, record, ((const sc_rigid_body *)record)->present);
    else if (kind == SC_FEATURE_COLLIDER)
        write_collider(d, record);
    else if (kind == SC_FEATURE_JOINT)
        write_joint(d, record);
    else if (kind == SC_FEATURE_COLLISION_GROUP)
        write_group(d, record);
}

static void write_place(describing *d, const sc_feature *feature, sc_feature_kind kind)
{
    enum {
        PLACED =
            1 << SC_FEATURE_CAMERA | 1 << SC_FEATURE_LIGHT | 1 << SC_FEATURE_BODY | 1 << SC_FEATURE_COLLIDER
    };
    key(d, "path"), write_path(d, feature->path);
    if ((PLACED | 1 << SC_FEATURE_JOINT) >> kind & 1)
        key(d, "type"), write_token(d, feature->type);
    if (!(PLACED >> kind & 1) || feature->node == SC_NONE)
        return;
    sc_matrix world = sc_node_world(d->scene, feature->node);
    sc_json_uint(key(d, "node"), feature->node);
    sc_json_bool(key(d, "visible"), !d->scene->nodes.data[feature->node].hidden);
    write_numbers(key(d, "world"), &world, 16);
    const sc_scene_light *light = kind == SC_FEATURE_LIGHT ? feature->record : NULL;
    if (light && light->light.kind != SC_LIGHT_OTHER)
        write_punctual(d, &light->light, &world);
}

static void write_features(describing *d, sc_feature_kind kind)
{
    static const char *const names[SC_FEATURE_COUNT] = {
        "cameras",   "lights",    "variants", "scenes",          "bodies",        "masses",
        "colliders", "materials", "joints",   "collisionGroups", "filteredPairs", "articulations"};
    sc_json_begin_array(key(d, names[kind]));
    for (const sc_feature *feature = d->scene->description->first[kind]; feature; feature = feature->next) {
        sc_json_begin_object(&d->json);
        write_place(d, feature, kind);
        write_record(d, kind, feature->record);
        sc_json_end_object(&d->json);
    }
    sc_json_end_array(&d->json);
}

void sc_packer_describe(sc_packer *packer, const sc_scene *scene, sc_assets *assets, bool node_paths,
                        sc_text *out)
{
    describing d = {SC_JSON(out), scene->context, scene, packer, .assets = assets};
    sc_text_init(&d.scratch, d.context);
    sc_text_init(&d.spelling, d.context);
    sc_json_begin_object(&d.json);
    sc_json_int(key(&d, "version"), VERSION);
    sc_json_string(key(&d, "upAxis"), scene->z_up ? "Z" : "Y");
    sc_json_double(key(&d, "metersPerUnit"), scene->meters_per_unit);
    sc_json_double(key(&d, "kilogramsPerUnit"), scene->description->kilograms_per_unit);
    for (unsigned kind = 0; kind < SC_FEATURE_COUNT; kind++) {
        if (kind == SC_FEATURE_PHYSICS_SCENE)
            sc_json_begin_object(key(&d, "physics"));
        write_features(&d, kind);
    }
    sc_json_end_object(&d.json);
    if (node_paths) {
        sc_json_begin_array(key(&d, "nodePaths"));
        for (size_t i = 0; i < scene->nodes.count; i++)
            write_path(&d, scene->nodes.data[i].extra ? 0 : scene->nodes.data[i].path);
        sc_json_end_array(&d.json);
    }
    sc_json_end_object(&d.json);
    sc_text_add_char(out, '\n');
    sc_text_release(&d.scratch);
    sc_text_release(&d.spelling);
    sc_map_release(d.context, &d.files);
    sc_map_release(d.context, &d.sets);
}
