/* Cameras and lights, which face -Z in both formats. */
#include "gltf/builder.h"
#include "scene/description.h"

static bool is_positive(double number)
{
    return number >= (double)FLT_MIN && sc_fits_float(number);
}

static void write_number(sc_json *json, const char *key, double number)
{
    sc_json_float(sc_json_key(json, key), (float)number);
}

/* Metres in one of the node's own units. */
static double scale_at(const sc_gltf_builder *b, uint32_t node)
{
    sc_matrix world = sc_node_world(b->scene, node);
    return cbrt(fabs(sc_matrix_determinant3(&world))) * b->scene->meters_per_unit;
}

static void leave_out(sc_gltf_builder *b, const sc_feature *feature, const char *why)
{
    sc_warn(b->diagnostics, "not-in-gltf", sc_place_at(feature->path), "%s, so it is left out", why);
}

static uint32_t write_camera(sc_gltf_builder *b, const sc_camera *camera, double scale, sc_str name)
{
    const double unit = b->scene->meters_per_unit, aspect = camera->aperture[0] / camera->aperture[1];
    double near = camera->clipping_range[0] * unit, far = fmin(camera->clipping_range[1] * unit, FLT_MAX);
    double half_height = camera->aperture[1] / 20 * scale;
    double field = 2 * atan(camera->aperture[1] / (2 * camera->focal_length));
    near = camera->orthographic ? fmax(near, 0) : near > 0 ? near : 1e-3;
    bool has_size = camera->orthographic ? is_positive(half_height) && is_positive(half_height * aspect)
                                         : is_positive(field) && field < 3.1415 && is_positive(near);
    if (!has_size || !is_positive(aspect) || !((float)far > (float)near))
        return SC_NONE;

    const char *type = camera->orthographic ? "orthographic" : "perspective";
    sc_json *json = sc_gltf_begin(b->document, SC_GLTF_CAMERAS);
    sc_gltf_name(json, name);
    sc_json_string(sc_json_key(json, "type"), type);
    sc_json_begin_object(sc_json_key(json, type));
    write_number(json, camera->orthographic ? "xmag" : "aspectRatio",
                 camera->orthographic ? half_height * aspect : aspect);
    write_number(json, camera->orthographic ? "ymag" : "yfov", camera->orthographic ? half_height : field);
    write_number(json, "znear", near);
    write_number(json, "zfar", far);
    sc_json_end_object(json);
    return sc_gltf_end(b->document, SC_GLTF_CAMERAS);
}

/* Readers disagree on what a scale does to a camera, so it goes on a child that undoes any. */
static void add_camera(sc_gltf_builder *b, const sc_feature *feature)
{
    uint32_t node = b->placed[feature->node];
    double scale = scale_at(b, feature->node);
    uint32_t camera = write_camera(b, feature->record, scale, b->nodes.data[node].name);
    if (camera == SC_NONE) {
        leave_out(b, feature, "the camera's lens, aperture or clipping range shows nothing");
        return;
    }
    if (fabs(scale - 1) > 1e-4 && is_positive(1 / scale)) {
        node = sc_gltf_add_node(b, node, SC_STR(""));
        for (int k = 0; k < 3; k++)
            b->nodes.data[node].trs.scale[k] = 1 / scale;
    }
    b->nodes.data[node].camera = camera;
}

static void write_cone(sc_json *json, const sc_punctual *light)
{
    sc_json_begin_object(sc_json_key(json, "spot"));
    sc_json_double(sc_json_key(json, "innerConeAngle"), light->inner_angle);
    sc_json_double(sc_json_key(json, "outerConeAngle"), fmin(light->outer_angle, 1.570796));
    sc_json_end_object(json);
}

static void add_light(sc_gltf_builder *b, const sc_feature *feature)
{
    const sc_light *light = &((const sc_scene_light *)feature->record)->light;
    if (light->kind >= SC_LIGHT_DOME) {
        leave_out(b, feature, "glTF has no light of this kind");
        return;
    }
    sc_punctual point = sc_light_punctual(light, b->scene->meters_per_unit, scale_at(b, feature->node));
    double intensity = point.intensity;
    if (!sc_fits_float(intensity) || intensity < 0) {
        leave_out(b, feature, "the light's intensity is negative or not finite");
        return;
    }
    float tint[3];
    for (int k = 0; k < 3; k++)
        tint[k] = (float)point.color[k];
    bool is_spot = point.outer_angle > 0;

    sc_gltf_node *node = &b->nodes.data[b->placed[feature->node]];
    sc_json *json = sc_gltf_begin(b->document, SC_GLTF_LIGHTS);
    sc_gltf_name(json, node->name);
    sc_json_string(sc_json_key(json, "type"), is_spot                           ? "spot"
                                              : light->kind == SC_LIGHT_DISTANT ? "directional"
                                                                                : "point");
    sc_gltf_floats(json, "color", tint, 3);
    write_number(json, "intensity", intensity);
    if (is_spot)
        write_cone(json, &point);
    node->light = sc_gltf_end(b->document, SC_GLTF_LIGHTS);
}

void sc_gltf_add_fixtures(sc_gltf_builder *b)
{
    sc_feature *const *first = b->scene->description->first;
    for (const sc_feature *camera = first[SC_FEATURE_CAMERA]; camera; camera = camera->next)
        if (camera->node != SC_NONE)
            add_camera(b, camera);
    for (const sc_feature *light = first[SC_FEATURE_LIGHT]; light; light = light->next)
        if (light->node != SC_NONE && !b->scene->nodes.data[light->node].hidden)
            add_light(b, light);
}
