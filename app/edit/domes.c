/* A dome light with its image, for a viewer to light a scene by. A preview's entities have no dome, so this
 * reads the stage. */
#include <math.h>

#include "asset/address.h"
#include "base/base64.h"
#include "base/hash.h"
#include "base/os_write.h"
#include "image/pixels.h"
#include "method.h"
#include "schema/light.h"

static bool has_z_up(const sc_stage *stage)
{
    return sc_str_equal(sc_value_str(stage->context, sc_stage_metadata(stage, SC_T_upAxis)), SC_STR("Z"));
}

/* A DomeLight's pole is its own Y, and a DomeLight_1 may choose Z. An entity's axes are turned if Z is up. */
static void put_axes(sc_json *json, const scrim_entity *entity, const sc_light *light)
{
    const sc_stage *stage = entity->prim.stage;
    sc_str pole = sc_token_str(stage->context, light->pole_axis);
    bool pole_is_z =
        sc_str_equal(pole, SC_STR("Z")) || (sc_str_equal(pole, SC_STR("scene")) && has_z_up(stage));
    double sine = (int)pole_is_z - (int)has_z_up(stage), cosine = 1 - fabs(sine), world[16], axes[9];
    scrim_entity_world_transform(entity, world);
    for (size_t k = 0; k < 3; k++) {
        axes[k] = world[k];
        axes[3 + k] = cosine * world[4 + k] + sine * world[8 + k];
        axes[6 + k] = cosine * world[8 + k] - sine * world[4 + k];
    }
    edit_put_numbers(json, "axes", axes, SC_COUNT(axes));
}

static scrim_status put_file(edit_call *call, scrim_bytes file, scrim_error *error)
{
    sc_transcoded image = {.file = file, .scale = 1};
    SC_TRY(sc_image_check(call->service->context, file, &image.info, error));
    if (sc_image_needs_transcoding(image.info.format))
        SC_TRY(sc_image_transcode(&call->arena, file, true, &image, error));
    edit_put_number(&call->result, "scale", image.scale);
    sc_json_raw(sc_json_key(&call->result, "data"), SC_STR("\""));
    sc_text_add_base64(call->result.out, (sc_str){image.file.data, image.file.size});
    sc_text_add_char(call->result.out, '"');
    return SCRIM_OK;
}

static scrim_status put_image(edit_call *call, const sc_stage *stage, sc_asset_value asset)
{
    scrim_context *context = stage->context;
    sc_str path = sc_token_str(context, asset.authored);
    sc_token file = sc_assets_resolve(stage->assets, asset.anchor, path, NULL);
    if (!file)
        return sc_fail(&call->error, SCRIM_ERROR_NOT_FOUND, "%s: the image @%s@ %s",
                       edit_string(call, "path"), path.data,
                       sc_assets_absence(stage->assets, asset.anchor, path).words);
    sc_str outer = sc_token_str(context, file);
    (void)sc_address_take_inner(&outer);
    uint64_t stamp = sc_os_stamp(sc_token_text(context, sc_token_from(context, outer)));
    uint64_t tag = (sc_hash_bytes(stamp, &file, sizeof file) >> 12) + 1; /* exact as a double */
    edit_put_count(&call->result, "image", tag);
    if (tag == edit_count(call, "known", 0))
        return SCRIM_OK;
    sc_blob *blob;
    scrim_error cause;
    SC_TRY(sc_assets_open(stage->assets, file, &blob, &call->error));
    scrim_status status = put_file(call, sc_blob_bytes(blob), &cause);
    sc_blob_release(blob);
    return status == SCRIM_OK
               ? status
               : sc_fail(&call->error, status, "%s: %s", sc_token_text(context, file), cause.message);
}

static scrim_status get_dome(edit_call *call)
{
    scrim_projection *projection;
    SC_TRY(edit_find_projection(call, &projection));
    const char *path = edit_string(call, "path");
    const scrim_entity *entity = scrim_projection_find(projection, path);
    sc_prim_at at =
        entity && entity->prim.stage ? sc_stage_find(entity->prim.stage, entity->prim.id) : (sc_prim_at){0};
    if (!at.prim || !edit_is_dome(call->service->context, at.prim))
        return sc_fail(&call->error, SCRIM_ERROR_NOT_FOUND, "there is no dome light at %s", path);
    const sc_stage *stage = entity->prim.stage;
    unsigned mark = sc_mark(stage->context);
    sc_reader reader = {
        .stage = stage, .time = scrim_projection_describe(projection)->time, .arena = &call->arena};
    sc_light light = sc_light_read(&reader, at);
    double radiance[3];
    sc_light_color(&light, radiance);
    for (size_t k = 0; k < 3; k++)
        radiance[k] *= light.intensity * exp2(light.exposure);
    edit_put_bool(&call->result, "visible", entity->visible);
    edit_put_numbers(&call->result, "radiance", radiance, 3);
    put_axes(&call->result, entity, &light);
    scrim_status status =
        entity->visible && light.texture.authored ? put_image(call, stage, light.texture) : SCRIM_OK;
    return sc_check(stage->context, mark, status, &call->error);
}

bool edit_is_dome(const scrim_context *context, const sc_prim *prim)
{
    return sc_str_starts(sc_token_str(context, prim->type), SC_STR("DomeLight"));
}

/* clang-format off */
const edit_method edit_dome_methods[] = {
    {"entity.dome", get_dome, EDIT_READS, "Gives a dome light and its image, even in a preview.",
     "visible; radiance, which multiplies the image; axes, the image's X, Y and Z in the world; image, a tag, "
     "if it has one; unless that is known, data in base 64 and the scale of its texels.",
     {EDIT_NEEDS("path", STRING, "A prim's path."), EDIT_PREVIEW,
      EDIT_TAKES("known", COUNT, "The tag of an image that need not be sent again.")}},
    {0}};
/* clang-format on */
