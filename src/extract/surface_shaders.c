/* Surface shaders as metallic-roughness materials. docs/materials.md says what each one loses. */
#include "extract/network.h"

#define DIELECTRIC_REFLECTANCE 0.04F
#define GLASS_OPACITY 0.3F /* enough to show its highlights and its tint */

static float brightness(sc_signal color)
{
    static const float weights[] = {0.299F, 0.587F, 0.114F};
    float sum = 0;
    for (size_t k = 0; k < 3; k++) {
        float typical = color.scale[k] / 2 + color.bias[k];
        sum += weights[k] * typical * typical;
    }
    return sqrtf(sum);
}

/* How metallic a surface must be to reflect that much of each kind: the root of a quadratic. */
static float solve_metallic(float diffuse, float specular)
{
    const float f0 = DIELECTRIC_REFLECTANCE;
    if (specular <= f0 * 1.001F)
        return 0;
    float b = diffuse * SC_MAX(1 - specular, 0) / (1 - f0) + specular - 2 * f0;
    return SC_MIN((sqrtf(b * b + 4 * f0 * (specular - f0)) - b) / (2 * f0), 1);
}

static void read_specular(const sc_shader *shader, sc_surface *surface)
{
    sc_signal *base = &surface->slots[SC_SLOT_BASE], specular = sc_input_or(shader, "specularColor", 0);
    if (specular.origin && brightness(*base) > DIELECTRIC_REFLECTANCE) {
        sc_warn(shader->network->reader->diagnostics, "approximate-texture", sc_place_at(shader->at.path),
                "a specularColor that varies over a diffuse colour cannot be drawn, so it is left out");
        return;
    }
    float metallic = specular.origin ? 1 : solve_metallic(brightness(*base), brightness(specular));
    surface->slots[SC_SLOT_METALLIC] = sc_signal_number(metallic);
    /* Tinting a texture with a constant would wash it out. */
    if (!base->origin)
        *base = sc_signal_mix(*base, specular, sc_signal_number(metallic * metallic));
}

static void read_preview(const sc_shader *shader, sc_surface *surface)
{
    static const char *const inputs[SC_SLOT_COUNT] = {"diffuseColor", "opacity",   "normal",       "metallic",
                                                      "roughness",    "occlusion", "emissiveColor"};
    bool specular = sc_input_number(shader, "useSpecularWorkflow", 0) != 0;
    surface->cutoff = sc_input_number(shader, "opacityThreshold", 0);
    for (size_t slot = 0; slot < SC_SLOT_COUNT; slot++)
        if (slot != SC_SLOT_METALLIC || !specular)
            surface->slots[slot] = sc_input(shader, inputs[slot], surface->slots[slot]);
    if (specular)
        read_specular(shader, surface);
}

/* The colour moves towards the glass's own, and what is not metal lets the background through. */
static void add_transmission(sc_surface *surface, sc_signal weight, sc_signal color)
{
    sc_signal *slots = surface->slots;
    if (!slots[SC_SLOT_METALLIC].origin)
        weight = sc_signal_multiply(weight, sc_signal_affine(slots[SC_SLOT_METALLIC], -1, 1));
    if (!weight.origin)
        slots[SC_SLOT_BASE] = sc_signal_mix(slots[SC_SLOT_BASE], color, weight);
    slots[SC_SLOT_OPACITY] =
        sc_signal_multiply(slots[SC_SLOT_OPACITY], sc_signal_affine(weight, GLASS_OPACITY - 1, 1));
}

/* Standard Surface and OpenPBR differ, for our purposes, in their names. */
typedef struct layered_names {
    const char *base, *metallic, *subsurface, *transmission, *coat, *emission, *opacity, *normal;
    float roughness, subsurface_color;
} layered_names;

static sc_signal one_channel(sc_signal a)
{
    return a.origin ? sc_signal_component(a, 0) : sc_signal_number((a.bias[0] + a.bias[1] + a.bias[2]) / 3);
}

static void read_layered(const sc_shader *shader, const layered_names *names, sc_surface *surface)
{
    sc_signal *slots = surface->slots, base = sc_input_or(shader, "base_color", 0.8F);
    base = sc_signal_multiply(base, sc_input_or(shader, names->base, 1));
    sc_signal subsurface = sc_input_or(shader, names->subsurface, 0);
    if (!subsurface.origin && !sc_signal_is(subsurface, 0))
        base =
            sc_signal_mix(base, sc_input_or(shader, "subsurface_color", names->subsurface_color), subsurface);
    sc_signal coat = sc_input_or(shader, names->coat, 0);
    if (!coat.origin && !sc_signal_is(coat, 0))
        base = sc_signal_multiply(
            base, sc_signal_mix(sc_signal_number(1), sc_input_or(shader, "coat_color", 1), coat));
    slots[SC_SLOT_BASE] = base;
    slots[SC_SLOT_OPACITY] = one_channel(sc_input_or(shader, names->opacity, 1));
    slots[SC_SLOT_NORMAL] = sc_input(shader, names->normal, slots[SC_SLOT_NORMAL]);
    slots[SC_SLOT_METALLIC] = sc_input_or(shader, names->metallic, 0);
    slots[SC_SLOT_ROUGHNESS] = sc_input_or(shader, "specular_roughness", names->roughness);
    sc_signal emission = sc_input_or(shader, names->emission, 0);
    slots[SC_SLOT_EMISSIVE] = sc_signal_multiply(sc_input_or(shader, "emission_color", 1), emission);
    sc_signal transmission = sc_input_or(shader, names->transmission, 0);
    if (!sc_signal_is(transmission, 0))
        add_transmission(surface, transmission, sc_input_or(shader, "transmission_color", 1));
}

static void read_gltf(const sc_shader *shader, sc_surface *surface)
{
    enum { MODE_OPAQUE, MODE_MASK };
    static const char *const inputs[SC_SLOT_COUNT] = {"base_color", "alpha",     "normal",  "metallic",
                                                      "roughness",  "occlusion", "emissive"};
    sc_signal *slots = surface->slots;
    float mode = sc_input_number(shader, "alpha_mode", MODE_OPAQUE);
    slots[SC_SLOT_BASE] = slots[SC_SLOT_METALLIC] = slots[SC_SLOT_ROUGHNESS] = sc_signal_number(1);
    for (size_t slot = 0; slot < SC_SLOT_COUNT; slot++)
        if (slot != SC_SLOT_OPACITY || mode != MODE_OPAQUE)
            slots[slot] = sc_input(shader, inputs[slot], slots[slot]);
    slots[SC_SLOT_EMISSIVE] =
        sc_signal_multiply(slots[SC_SLOT_EMISSIVE], sc_input_or(shader, "emissive_strength", 1));
    if (mode == MODE_MASK)
        surface->cutoff = sc_input_number(shader, "alpha_cutoff", 0.5F);
    else
        add_transmission(surface, sc_input_or(shader, "transmission", 0), slots[SC_SLOT_BASE]);
}

void sc_read_surface(const sc_shader *shader, sc_surface_kind kind, sc_surface *surface)
{
    static const layered_names standard = {"base",     "metalness", "subsurface", "transmission", "coat",
                                           "emission", "opacity",   "normal",     0.2F,           1};
    static const layered_names open_pbr = {"base_weight",
                                           "base_metalness",
                                           "subsurface_weight",
                                           "transmission_weight",
                                           "coat_weight",
                                           "emission_luminance",
                                           "geometry_opacity",
                                           "geometry_normal",
                                           0.3F,
                                           0.8F};
    if (kind == SC_SURFACE_OMNI_PBR)
        sc_read_omni_pbr(shader, surface);
    else if (kind == SC_SURFACE_GLTF)
        read_gltf(shader, surface);
    else if (kind == SC_SURFACE_STANDARD || kind == SC_SURFACE_OPEN_PBR)
        read_layered(shader, kind == SC_SURFACE_STANDARD ? &standard : &open_pbr, surface);
    else
        read_preview(shader, surface);
}
