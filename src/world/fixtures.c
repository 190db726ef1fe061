/* Entities' lights and cameras. */
#include "schema/camera.h"
#include "schema/light.h"
#include "world/world.h"

/* Makes `*place` a copy of `wanted`, or NULL if that is; gives whether it changed. Padding must be zeroed. */
static bool replace(scrim_context *context, const void **place, const void *wanted, size_t size)
{
    if (*place && wanted ? memcmp(*place, wanted, size) == 0 : *place == wanted)
        return false;
    void *copy = (void *)*place;
    if (!wanted)
        sc_free(context, copy, size);
    else if (!copy)
        copy = sc_alloc(context, size);
    *place = wanted && copy ? memcpy(copy, wanted, size) : NULL;
    return true;
}

static void set_light(sc_entity *entity, const scrim_world_light *light)
{
    const void *place = entity->shown.light;
    if (replace(entity->shown.projection->world->context, &place, light, sizeof *light))
        entity->changed |= SCRIM_COMPONENT_LIGHT;
    entity->shown.light = place;
}

static void set_camera(sc_entity *entity, const scrim_world_camera *camera)
{
    const void *place = entity->shown.camera;
    if (replace(entity->shown.projection->world->context, &place, camera, sizeof *camera))
        entity->changed |= SCRIM_COMPONENT_CAMERA;
    entity->shown.camera = place;
}

/* USD aims both along -Z with +Y up, and a stage with Z up has its local axes turned like all else. */
static void aim(const sc_projection *p, double direction[3], double up[3])
{
    direction[p->units.z_up ? 1 : 2] = -1;
    up[p->units.z_up ? 2 : 1] = p->units.z_up ? -1 : 1;
}

static const char *texture_file(const sc_reader *reader, sc_asset_value asset)
{
    scrim_context *context = reader->stage->context;
    sc_token file = asset.authored
                        ? sc_assets_resolve(reader->stage->assets, asset.anchor,
                                            sc_token_str(context, asset.authored), reader->diagnostics)
                        : 0;
    return file ? sc_token_text(context, file) : NULL;
}

static bool read_light(const sc_projection *p, const sc_reader *reader, sc_prim_at at, scrim_world_light *out)
{
    sc_light light = sc_light_read(reader, at);
    bool is_sky = light.kind == SC_LIGHT_DISTANT || light.kind == SC_LIGHT_DOME;
    if (light.kind == SC_LIGHT_OTHER || (is_sky && p->info.preview))
        return false;
    memset(out, 0, sizeof *out);
    out->kind = (scrim_world_light_kind)light.kind;
    sc_light_color(&light, out->color);
    out->intensity = light.intensity * exp2(light.exposure);
    double peak =
        fmax(fmax(out->color[0], out->color[1]), fmax(out->color[2], 1)); /* `color` has it already */
    out->punctual_intensity = sc_light_punctual(&light, p->units.meters, p->units.meters).intensity / peak;
    aim(p, out->direction, out->up);
    out->radius = light.radius * p->units.meters;
    out->width = light.width * p->units.meters;
    out->height = light.height * p->units.meters;
    out->length = light.length * p->units.meters;
    out->cone_degrees = light.cone_angle;
    out->cone_softness = light.cone_softness;
    out->texture = texture_file(reader, light.texture);
    out->normalize = light.normalize;
    out->casts_shadows = light.casts_shadows;
    return true;
}

static void read_camera(const sc_projection *p, const sc_reader *reader, sc_prim_at at,
                        scrim_world_camera *out)
{
    sc_camera camera = sc_camera_read(reader, at);
    double tenth = p->units.meters / 10;
    memset(out, 0, sizeof *out);
    aim(p, out->direction, out->up);
    out->focal_length = camera.focal_length * tenth;
    for (size_t k = 0; k < 2; k++) {
        out->aperture[k] = camera.aperture[k] * tenth;
        out->aperture_offset[k] = camera.aperture_offset[k] * tenth;
        out->clipping_range[k] = camera.clipping_range[k] * p->units.meters;
    }
    out->orthographic = camera.orthographic;
}

void sc_entity_read_fixtures(sc_entity *entity, const sc_reader *reader, sc_prim_at at)
{
    const sc_projection *p = entity->shown.projection;
    uint32_t features = at.prim ? sc_prim_features(p->world->context, at.prim) : 0;
    scrim_world_light light;
    scrim_world_camera camera;
    bool shines =
        features & 1U << SC_FEATURE_LIGHT && entity->shown.visible && read_light(p, reader, at, &light);
    bool looks = features & 1U << SC_FEATURE_CAMERA;
    if (looks)
        read_camera(p, reader, at, &camera);
    set_light(entity, shines ? &light : NULL);
    set_camera(entity, looks ? &camera : NULL);
}

void sc_entity_add_preview_light(sc_entity *root)
{
    /* From above, and over the left shoulder of a viewer on +Z. */
    static const scrim_world_light key = {.kind = SCRIM_WORLD_LIGHT_DISTANT,
                                          .color = {1, 1, 1},
                                          .intensity = 3,
                                          .punctual_intensity = 3,
                                          .direction = {0.36, -0.8, -0.48},
                                          .up = {0.48, 0.6, -0.64},
                                          .cone_degrees = 180,
                                          .casts_shadows = true};
    sc_entity *entity = sc_entity_add(root->shown.projection, root, 0);
    if (!entity)
        return;
    entity->shown.resets = true;
    set_light(entity, &key);
    sc_entity_publish(entity);
}
