#include "schema/light.h"

#include "base/math.h"

#define INPUT(kind, name, field) SC_MEMBER(kind, "inputs:", name, sc_light, field)
#define PLAIN(kind, name, field) SC_MEMBER(kind, "", name, sc_light, field)

const sc_record_member sc_light_members[] = {
    INPUT(VECTOR, "color", color),
    INPUT(NUMBER, "intensity", intensity),
    INPUT(NUMBER, "exposure", exposure),
    INPUT(NUMBER, "diffuse", diffuse),
    INPUT(NUMBER, "specular", specular),
    INPUT(FLAG, "normalize", normalize),
    INPUT(FLAG, "enableColorTemperature", uses_temperature),
    INPUT(NUMBER, "colorTemperature", temperature),
    INPUT(NUMBER, "angle", angle),
    INPUT(NUMBER, "radius", radius),
    INPUT(NUMBER, "width", width),
    INPUT(NUMBER, "height", height),
    INPUT(NUMBER, "length", length),
    PLAIN(FLAG, "treatAsPoint", is_point),
    PLAIN(FLAG, "treatAsLine", is_line),
    INPUT(ASSET, "texture:file", texture),
    INPUT(TOKEN, "texture:format", texture_format),
    PLAIN(TOKEN, "poleAxis", pole_axis),
    INPUT(NUMBER, "shaping:cone:angle", cone_angle),
    INPUT(NUMBER, "shaping:cone:softness", cone_softness),
    INPUT(NUMBER, "shaping:focus", focus),
    INPUT(VECTOR, "shaping:focusTint", focus_tint),
    INPUT(ASSET, "shaping:ies:file", ies_file),
    INPUT(NUMBER, "shaping:ies:angleScale", ies_angle_scale),
    INPUT(FLAG, "shaping:ies:normalize", ies_normalize),
    INPUT(FLAG, "shadow:enable", casts_shadows),
    INPUT(VECTOR, "shadow:color", shadow_color),
    {0},
};

static sc_light_kind kind_of(sc_str type)
{
    static const char *const names[] = {"DistantLight", "SphereLight",   "RectLight",
                                        "DiskLight",    "CylinderLight", "DomeLight"};
    size_t kind = 0;
    while (kind < SC_LIGHT_OTHER && !sc_str_starts(type, sc_str_from(names[kind])))
        kind++;
    return (sc_light_kind)kind;
}

sc_light sc_light_read(const sc_reader *reader, sc_prim_at at)
{
    sc_light light = {.kind = kind_of(sc_token_str(reader->stage->context, at.prim->type)),
                      .color = {1, 1, 1},
                      .intensity = 1,
                      .diffuse = 1,
                      .specular = 1,
                      .temperature = 6500,
                      .casts_shadows = true,
                      .cone_angle = 180};
    light.present = sc_record_read(reader, at, SC_STR(""), sc_light_members, &light);
    return light;
}

/* Krystek's rational fit of the Planckian locus in CIE 1960, scaled to a luminance of 1. */
static void black_body(double kelvin, double rgb[3])
{
    double t = fmin(fmax(kelvin, 1000), 10000);
    double u = (0.860117757 + t * (1.54118254e-4 + t * 1.28641212e-7)) /
               (1 + t * (8.42420235e-4 + t * 7.08145163e-7));
    double v = (0.317398726 + t * (4.22806245e-5 + t * 4.20481691e-8)) /
               (1 + t * (-2.89741816e-5 + t * 1.61456053e-7));
    double x = 1.5 * u / v, z = (2 - u / 2 - 5 * v) / v;
    rgb[0] = fmax(3.2404542 * x - 1.5371385 - 0.4985314 * z, 0);
    rgb[1] = fmax(-0.9692660 * x + 1.8760108 + 0.0415560 * z, 0);
    rgb[2] = fmax(0.0556434 * x - 0.2040259 + 1.0572252 * z, 0);
}

void sc_light_color(const sc_light *light, double color[3])
{
    double tint[3] = {1, 1, 1};
    if (light->uses_temperature)
        black_body(light->temperature, tint);
    for (int k = 0; k < 3; k++)
        color[k] = light->color[k] * tint[k];
}

/* What turns UsdLux's luminance into lux for a distant light, and for the rest into candelas along the axis.
 * With `normalize`, USD divides by the whole surface, in stage units. */
static double extent_of(const sc_light *light, double meters_per_unit, double scale)
{
    double sine, cosine, facing, share = 1;
    switch (light->kind) {
    case SC_LIGHT_DISTANT:
        sc_sin_cos_degrees(fmin(light->angle / 2, 90), &sine, &cosine);
        return light->normalize || !(sine > 0) ? 1 : SC_PI * sine * sine;
    case SC_LIGHT_DOME:
        return 1;
    case SC_LIGHT_RECT:
        facing = light->width * light->height;
        break;
    case SC_LIGHT_CYLINDER:
        facing = 2 * light->radius * light->length;
        share = 1 / SC_PI;
        break;
    default:
        facing = SC_PI * light->radius * light->radius;
        share = light->kind == SC_LIGHT_SPHERE ? 0.25 : 1;
    }
    double unit = light->normalize || facing == 0 ? meters_per_unit : scale;
    return (light->normalize || facing == 0 ? share : fabs(facing)) * unit * unit;
}

sc_punctual sc_light_punctual(const sc_light *light, double meters_per_unit, double scale)
{
    sc_punctual point = {0};
    sc_light_color(light, point.color);
    double peak = fmax(fmax(point.color[0], point.color[1]), fmax(point.color[2], 1));
    for (int k = 0; k < 3; k++)
        point.color[k] = fmax(point.color[k] / peak, 0);
    point.intensity =
        peak * light->intensity * sc_power(2, light->exposure) * extent_of(light, meters_per_unit, scale);

    bool is_flat = light->kind == SC_LIGHT_RECT || light->kind == SC_LIGHT_DISK;
    if (light->kind == SC_LIGHT_DISTANT || light->kind == SC_LIGHT_DOME ||
        !(is_flat || light->cone_angle <= 90))
        return point;
    double softness = is_flat && light->cone_angle >= 90 ? 1 : fmin(fmax(light->cone_softness, 0.001), 1);
    point.outer_angle = fmin(fmax(light->cone_angle, 0.01), 90) * (SC_PI / 180);
    point.inner_angle = point.outer_angle * (1 - softness);
    return point;
}
