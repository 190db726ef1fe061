/* Fills the scene's description. The walk only notes which prims have features; they are read afterwards. */
#include "extract/extractor.h"
#include "scene/description.h"

typedef struct describer {
    sc_extractor *x;
    sc_reader reader; /* into the scene's arena */
    sc_collections collections;
    sc_map shared; /* records: see sharing_key() */
} describer;

/* Until it is read, a feature's record is this. */
typedef struct noted {
    const sc_prim *prim;
    uint32_t facts;
} noted;

/* No selection can be authored there. */
static bool is_inside_instance(const sc_prim *prim)
{
    while (prim->parent)
        prim = prim->parent;
    return prim->flags & SC_PRIM_PROTOTYPE;
}

void sc_note_features(sc_extractor *x, sc_prim_at at, const sc_facts *facts, uint32_t node)
{
    sc_description *description = x->scene->description;
    noted *note = sc_arena_copy(&x->arena, &(noted){at.prim, facts->id}, 1, sizeof *note);
    for (unsigned kind = 0; note && kind < SC_FEATURE_COUNT; kind++) {
        if (!(facts->features >> kind & 1) || (kind == SC_FEATURE_VARIANTS && is_inside_instance(at.prim)))
            continue;
        sc_feature *feature = SC_NEW(&x->scene->arena, sc_feature), **last = &description->last[kind];
        if (!feature)
            return;
        *feature = (sc_feature){NULL, at.path, at.prim->type, facts->role ? node : SC_NONE, note};
        *(*last ? &(*last)->next : &description->first[kind]) = feature;
        *last = feature;
    }
}

static sc_scene_light read_light(describer *d, sc_prim_at at)
{
    sc_scene_light made = {sc_light_read(&d->reader, at), 0};
    sc_asset_value file = made.light.texture;
    if (!file.authored)
        return made;
    sc_assets *assets = d->reader.stage->assets;
    sc_str text = sc_token_str(d->x->context, file.authored);
    made.texture = sc_assets_resolve(assets, file.anchor, text, d->reader.diagnostics);
    if (!made.texture) {
        sc_absence why = sc_assets_absence(assets, file.anchor, text);
        sc_warn(d->reader.diagnostics, why.code, sc_place_at(at.path), "the image @%s@ %s", text.data,
                why.words);
        (void)SC_PUSH(d->x->context, &d->x->notes->missing_assets, file.authored);
    }
    return made;
}

static sc_scene_joint read_joint(describer *d, sc_prim_at at)
{
    sc_scene_joint made = {.joint = sc_physics_joint_read(&d->reader, at)};
    for (int end = 0; end < 2; end++)
        made.bodies[end] = sc_body_above(d->reader.stage, made.joint.targets[end]);
    return made;
}

/* The colliders come before the groups. */
static sc_scene_group read_group(describer *d, sc_prim_at at)
{
    sc_scene_group made = {.group = sc_collision_group_read(&d->reader, at)};
    const sc_reader *scratch = &d->x->reader;
    if (!sc_collection_load(&d->collections, scratch, made.group.collection))
        return made;
    SC_VEC(sc_path) members = {0};
    for (const sc_feature *f = d->x->scene->description->first[SC_FEATURE_COLLIDER]; f; f = f->next)
        if (sc_collection_includes(scratch, &d->collections, made.group.collection, f->path))
            (void)SC_PUSH(d->x->context, &members, f->path);
    made.colliders.items = sc_arena_copy(d->reader.arena, members.data, members.count, sizeof(sc_path));
    made.colliders.count = made.colliders.items ? (uint32_t)members.count : 0;
    SC_VEC_FREE(d->x->context, &members);
    return made;
}

static sc_scene_variants read_variants(describer *d, sc_prim_at at)
{
    sc_scene_variants made;
    made.count = sc_prim_variant_sets(&d->reader, at.prim, &made.sets);
    return made;
}

static sc_scene_collider read_collider(describer *d, sc_prim_at at)
{
    return (sc_scene_collider){sc_collider_read(&d->reader, at), sc_body_above(d->reader.stage, at.path),
                               sc_physics_material_of(&d->x->reader, &d->collections, at.path)};
}

#define KEEP(type, value)                                             \
    do {                                                              \
        type kept = value;                                            \
        return sc_arena_copy(d->reader.arena, &kept, 1, sizeof kept); \
    } while (0)

static void *read_record(describer *d, sc_feature_kind kind, sc_prim_at at)
{
    switch (kind) {
    case SC_FEATURE_CAMERA:
        KEEP(sc_camera, sc_camera_read(&d->reader, at));
    case SC_FEATURE_LIGHT:
        KEEP(sc_scene_light, read_light(d, at));
    case SC_FEATURE_VARIANTS:
        KEEP(sc_scene_variants, read_variants(d, at));
    case SC_FEATURE_PHYSICS_SCENE:
        KEEP(sc_physics_scene, sc_physics_scene_read(&d->reader, at));
    case SC_FEATURE_BODY:
        KEEP(sc_rigid_body, sc_rigid_body_read(&d->reader, at));
    case SC_FEATURE_MASS:
        KEEP(sc_mass, sc_mass_read(&d->reader, at));
    case SC_FEATURE_COLLIDER:
        KEEP(sc_scene_collider, read_collider(d, at));
    case SC_FEATURE_PHYSICS_MATERIAL:
        KEEP(sc_physics_material, sc_physics_material_read(&d->reader, at));
    case SC_FEATURE_JOINT:
        KEEP(sc_scene_joint, read_joint(d, at));
    case SC_FEATURE_COLLISION_GROUP:
        KEEP(sc_scene_group, read_group(d, at));
    case SC_FEATURE_FILTERED_PAIRS:
        KEEP(sc_targets, sc_filtered_pairs_read(&d->reader, at));
    default:
        return NULL;
    }
}

/* Prims with one key, other than 0, have equal records. */
static uint64_t sharing_key(const describer *d, sc_feature_kind kind, const noted *note)
{
    if (kind == SC_FEATURE_VARIANTS)
        return sc_variant_likeness(d->x->context, note->prim) >> 1 | UINT64_C(1) << 62;
    return kind == SC_FEATURE_CAMERA ? (uint64_t)note->facts + 1 : 0;
}

static scrim_status read_all(describer *d, sc_feature_kind kind)
{
    for (sc_feature *feature = d->x->scene->description->first[kind]; feature; feature = feature->next) {
        const noted *note = feature->record;
        sc_map_value own = {0}, *known = &own;
        uint64_t key = sharing_key(d, kind, note);
        if (key && !(known = sc_map_insert(d->x->context, &d->shared, key)))
            return SCRIM_ERROR_MEMORY;
        if (!known->pointer)
            known->pointer = read_record(d, kind, (sc_prim_at){note->prim, feature->path});
        feature->record = known->pointer;
        sc_arena_reset(&d->x->scratch);
        SC_TRY(sc_extractor_check(d->x));
    }
    return SCRIM_OK;
}

scrim_status sc_begin_description(sc_extractor *x)
{
    sc_description *description = x->scene->description = SC_NEW(&x->scene->arena, sc_description);
    if (!description)
        return SCRIM_ERROR_MEMORY;
    sc_token name = sc_token_from(x->context, SC_STR("kilogramsPerUnit"));
    description->kilograms_per_unit = sc_value_number(sc_stage_metadata(x->reader.stage, name), 1);
    return SCRIM_OK;
}

scrim_status sc_describe(sc_extractor *x)
{
    describer d = {x, x->reader, .collections = SC_COLLECTIONS(x->context)};
    d.reader.arena = &x->scene->arena;
    scrim_status status = SCRIM_OK;
    for (unsigned kind = 0; kind < SC_FEATURE_COUNT && status == SCRIM_OK; kind++)
        status = read_all(&d, kind);
    sc_collections_release(x->context, &d.collections);
    sc_map_release(x->context, &d.shared);
    return status;
}
