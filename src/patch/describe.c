/* Materials, lights and cameras as JSON: they are few and small, and so can gain members freely. */
#include "patch/records.h"

static void put_doubles(sc_json *json, const char *key, const double *numbers, size_t count)
{
    sc_json_begin_array(sc_json_key(json, key));
    for (size_t i = 0; i < count; i++)
        sc_json_double(json, numbers[i]);
    sc_json_end_array(json);
}

static void write_texture(sc_json *json, const scrim_world_input *input)
{
    static const char *const wraps[] = {"repeat", "mirror", "clamp", "black"};
    sc_json_begin_object(json);
    sc_json_uint(sc_json_key(json, "image"), input->image->id);
    sc_json_uint(sc_json_key(json, "channel"), input->channel);
    sc_json_uint(sc_json_key(json, "uv_set"), input->uv_set);
    sc_json_bool(sc_json_key(json, "srgb"), input->srgb);
    sc_json_string(sc_json_key(json, "wrap_s"), wraps[input->wrap[0]]);
    sc_json_string(sc_json_key(json, "wrap_t"), wraps[input->wrap[1]]);
    sc_json_floats(sc_json_key(json, "uv_scale"), input->uv_scale, 2);
    sc_json_float(sc_json_key(json, "uv_radians"), input->uv_radians);
    sc_json_floats(sc_json_key(json, "uv_translation"), input->uv_translation, 2);
    sc_json_floats(sc_json_key(json, "scale"), input->scale, 4);
    sc_json_floats(sc_json_key(json, "bias"), input->bias, 4);
    sc_json_end_object(json);
}

const scrim_world_input *sc_world_material_input(const scrim_world_material *material, size_t index)
{
    const scrim_world_input *inputs[SC_MATERIAL_INPUT_COUNT] = {
        material->base,      material->opacity,   material->normal,  material->metallic,
        material->roughness, material->occlusion, material->emissive};
    return inputs[index];
}

void sc_world_material_write(sc_json *json, const scrim_world_material *material)
{
    static const char *const names[] = {"base",      "opacity",   "normal",  "metallic",
                                        "roughness", "occlusion", "emissive"};
    sc_json_begin_object(json);
    sc_json_uint(sc_json_key(json, "id"), material->id);
    for (size_t i = 0; i < SC_MATERIAL_INPUT_COUNT; i++) {
        const scrim_world_input *input = sc_world_material_input(material, i);
        sc_json_begin_object(sc_json_key(json, names[i]));
        sc_json_floats(sc_json_key(json, "value"), input->value, 3);
        if (input->image)
            write_texture(sc_json_key(json, "texture"), input);
        sc_json_end_object(json);
    }
    sc_json_float(sc_json_key(json, "cutoff"), material->cutoff);
    sc_json_bool(sc_json_key(json, "vertex_opacity"), material->vertex_opacity);
    sc_json_end_object(json);
}

void sc_world_light_write(sc_json *json, const scrim_world_light *light)
{
    static const char *const kinds[] = {"distant", "sphere", "rect", "disk", "cylinder", "dome"};
    sc_json_begin_object(json);
    sc_json_string(sc_json_key(json, "kind"), kinds[light->kind]);
    put_doubles(json, "color", light->color, 3);
    sc_json_double(sc_json_key(json, "intensity"), light->intensity);
    sc_json_double(sc_json_key(json, "punctual_intensity"), light->punctual_intensity);
    put_doubles(json, "direction", light->direction, 3);
    put_doubles(json, "up", light->up, 3);
    sc_json_double(sc_json_key(json, "radius"), light->radius);
    sc_json_double(sc_json_key(json, "width"), light->width);
    sc_json_double(sc_json_key(json, "height"), light->height);
    sc_json_double(sc_json_key(json, "length"), light->length);
    sc_json_double(sc_json_key(json, "cone_degrees"), light->cone_degrees);
    sc_json_double(sc_json_key(json, "cone_softness"), light->cone_softness);
    if (light->texture)
        sc_json_string(sc_json_key(json, "texture"), light->texture);
    else
        sc_json_null(sc_json_key(json, "texture"));
    sc_json_bool(sc_json_key(json, "normalize"), light->normalize);
    sc_json_bool(sc_json_key(json, "casts_shadows"), light->casts_shadows);
    sc_json_end_object(json);
}

void sc_world_camera_write(sc_json *json, const scrim_world_camera *camera)
{
    sc_json_begin_object(json);
    put_doubles(json, "direction", camera->direction, 3);
    put_doubles(json, "up", camera->up, 3);
    sc_json_double(sc_json_key(json, "focal_length"), camera->focal_length);
    put_doubles(json, "aperture", camera->aperture, 2);
    put_doubles(json, "aperture_offset", camera->aperture_offset, 2);
    put_doubles(json, "clipping_range", camera->clipping_range, 2);
    sc_json_bool(sc_json_key(json, "orthographic"), camera->orthographic);
    sc_json_end_object(json);
}
