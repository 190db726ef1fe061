#include <math.h>

#include "repack/repack.h"

#define UNMOVED ((sc_uv_transform){.scale = {1, 1}})
#define ONE ((sc_repack_source){.image = SC_NONE})

/* A map before it is known how its channels lie. */
typedef struct draft {
    sc_repack_source sources[4];
    uint32_t textures[4], uv_sets[4]; /* of the sources that have an image */
    bool needed[4];                   /* otherwise anything may be in that channel */
    bool srgb;
} draft;

typedef struct planner {
    const sc_scene *scene;
    const sc_material *material;
    sc_repacked *out;
} planner;

static draft empty_draft(bool srgb)
{
    return (draft){{ONE, ONE, ONE, ONE}, .srgb = srgb};
}

static float unit(float value)
{
    return value > 0 ? SC_MIN(value, 1) : 0;
}

/* Fills one channel from one component of a slot. Gives its value if that does not vary, and else 1. */
static float take(const planner *p, draft *d, size_t into, sc_slot slot, uint32_t component)
{
    const sc_material_input *input = &p->material->inputs[slot];
    d->needed[into] = true;
    if (input->texture == SC_NONE)
        return input->value[component];
    const sc_texture *texture = &p->scene->textures.data[input->texture];
    const sc_image_info *info = &p->scene->images.data[texture->image].info;
    uint32_t channel = input->channel == SC_CHANNEL_RGB ? component : input->channel;
    if (texture->scale[channel] == 0 || (channel == SC_CHANNEL_A && !info->has_alpha))
        return texture->scale[channel] + texture->bias[channel];
    d->textures[into] = input->texture;
    d->uv_sets[into] = texture->uv_set;
    d->sources[into] =
        (sc_repack_source){texture->image,
                           info->channels <= 2 && channel < 3 && into < 3 ? (uint32_t)into : channel,
                           texture->srgb && channel != SC_CHANNEL_A,
                           texture->scale[channel],
                           texture->bias[channel],
                           texture->uv,
                           {texture->wrap[0], texture->wrap[1]}};
    return 1;
}

/* The same, with as much as possible moved from the image into a factor of at most `most`. */
static float take_factor(const planner *p, draft *d, size_t into, sc_slot slot, uint32_t component,
                         float most)
{
    float factor = take(p, d, into, slot, component);
    sc_repack_source *source = &d->sources[into];
    if (source->image != SC_NONE) {
        float highest = SC_MAX(source->scale, 0) + source->bias;
        factor = source->bias == 0 ? highest : SC_MAX(highest, 1);
    }
    factor = factor > 0 ? SC_MIN(factor, most) : 0;
    if (factor == 0) {
        *source = ONE;
        d->needed[into] = false;
    } else {
        source->scale /= factor;
        source->bias /= factor;
    }
    return factor;
}

static size_t first_source(const draft *d)
{
    size_t first = 0;
    while (first < 4 && d->sources[first].image == SC_NONE)
        first++;
    return first;
}

static bool lie_alike(const sc_repack_source *a, const sc_repack_source *b)
{
    const sc_uv_transform *m = &a->uv, *n = &b->uv;
    return m->scale[0] == n->scale[0] && m->scale[1] == n->scale[1] && m->radians == n->radians &&
           m->translation[0] == n->translation[0] && m->translation[1] == n->translation[1];
}

static bool all_lie_alike(const draft *d)
{
    size_t first = first_source(d);
    for (size_t k = first + 1; k < 4; k++)
        if (d->sources[k].image != SC_NONE &&
            (d->uv_sets[k] != d->uv_sets[first] || !lie_alike(&d->sources[first], &d->sources[k])))
            return false;
    return true;
}

/* The image that already is what the draft asks for, or SC_NONE. */
static uint32_t original_of(const planner *p, const draft *d)
{
    size_t first = first_source(d);
    if (first == 4 || !all_lie_alike(d))
        return SC_NONE;
    uint32_t image = d->sources[first].image;
    for (size_t k = 0; k < 4; k++) {
        const sc_repack_source *s = &d->sources[k];
        bool fits = s->image == SC_NONE
                        ? !d->needed[k] || (k == 3 && !p->scene->images.data[image].info.has_alpha)
                        : s->image == image && s->channel == k && s->scale == 1 && s->bias == 0 &&
                              s->srgb == (d->srgb && k < 3);
        if (!fits)
            return SC_NONE;
    }
    return image;
}

/* The same mapping once t has become 1 - t, both in the mesh and in the image. */
static sc_repack_transform from_the_top(const sc_uv_transform *uv)
{
    double sine, cosine;
    sc_sin_cos_degrees((double)uv->radians * (180 / SC_PI), &sine, &cosine);
    return (sc_repack_transform){{uv->translation[0] - (float)sine * uv->scale[1],
                                  1 - (float)cosine * uv->scale[1] - uv->translation[1]},
                                 {uv->scale[0], uv->scale[1]},
                                 uv->radians};
}

static sc_repack_map finish(const planner *p, const draft *d)
{
    size_t first = first_source(d);
    if (first == 4)
        return (sc_repack_map){.texture = SC_NONE};
    bool shared = all_lie_alike(d);
    p->out->resampled |= !shared;
    sc_repack_map map = {d->textures[first],
                         from_the_top(shared ? &d->sources[first].uv : &UNMOVED),
                         {original_of(p, d), d->srgb, {ONE, ONE, ONE, ONE}}};
    bool whole = map.recipe.original != SC_NONE;
    for (uint32_t k = 0; k < 4; k++) {
        sc_repack_source source = d->sources[k];
        if (whole)
            source = (sc_repack_source){map.recipe.original, k, .scale = 1};
        if (shared && source.image != SC_NONE)
            source.uv = UNMOVED;
        map.recipe.sources[k] = source;
    }
    map.recipe.srgb &= !whole;
    return map;
}

static void plan_base(const planner *p)
{
    sc_repacked *out = p->out;
    draft d = empty_draft(true);
    for (uint32_t k = 0; k < 3; k++)
        out->base[k] = take_factor(p, &d, k, SC_SLOT_BASE, k, 1);
    out->base[3] = take_factor(p, &d, 3, SC_SLOT_OPACITY, 0, 1);
    bool solid = out->base[3] == 1 && d.sources[3].image == SC_NONE && !p->material->vertex_opacity;
    out->cutoff = p->material->cutoff;
    out->alpha_mode = solid ? SC_ALPHA_OPAQUE : out->cutoff > 0 ? SC_ALPHA_MASK : SC_ALPHA_BLEND;
    d.needed[3] &= !solid;
    out->maps[SC_MAP_BASE] = finish(p, &d);
}

static void plan_surface(const planner *p, bool one_image)
{
    sc_repacked *out = p->out;
    draft surface = empty_draft(false), occlusion = empty_draft(false);
    out->roughness = take_factor(p, &surface, 1, SC_SLOT_ROUGHNESS, 0, 1);
    out->metallic = take_factor(p, &surface, 2, SC_SLOT_METALLIC, 0, 1);
    take(p, &occlusion, 0, SC_SLOT_OCCLUSION, 0);

    draft both = surface;
    both.sources[0] = occlusion.sources[0];
    both.textures[0] = occlusion.textures[0];
    both.uv_sets[0] = occlusion.uv_sets[0];
    both.needed[0] = true;
    bool occluded = occlusion.sources[0].image != SC_NONE;
    bool made_anyway = first_source(&surface) < 4 && original_of(p, &surface) == SC_NONE;
    bool joined = one_image || (occluded && made_anyway && all_lie_alike(&both));
    out->maps[SC_MAP_SURFACE] = finish(p, joined ? &both : &surface);
    out->maps[SC_MAP_OCCLUSION] = finish(p, joined && occluded ? &both : &occlusion);
}

static void plan_normal(const planner *p, bool has_scale)
{
    draft d = empty_draft(false);
    sc_repack_source *s = d.sources;
    float constants[3];
    for (uint32_t k = 0; k < 3; k++)
        constants[k] = take(p, &d, k, SC_SLOT_NORMAL, k);
    size_t first = first_source(&d);
    bool scaled = has_scale && s[0].scale > 0 && s[0].scale == s[1].scale && s[0].scale == -2 * s[0].bias &&
                  s[0].bias == s[1].bias;
    p->out->normal_scale = scaled ? s[0].scale / 2 : 1;
    for (uint32_t k = 0; first < 4 && k < 3; k++) {
        if (s[k].image == SC_NONE) { /* there is no factor to hold it */
            s[k] = s[first];
            s[k].scale = 0;
            s[k].bias = constants[k];
            d.textures[k] = d.textures[first];
            d.uv_sets[k] = d.uv_sets[first];
        }
    }
    for (uint32_t k = 0; first < 4 && k < 3; k++) {
        float span = k < 2 ? 2 * p->out->normal_scale : 2;
        s[k].scale /= span;
        s[k].bias = s[k].bias / span + 0.5F;
    }
    p->out->maps[SC_MAP_NORMAL] = finish(p, &d);
}

static void plan_emission(const planner *p)
{
    sc_repacked *out = p->out;
    draft d = empty_draft(true);
    for (uint32_t k = 0; k < 3; k++) {
        out->emissive[k] = take_factor(p, &d, k, SC_SLOT_EMISSIVE, k, 1e30F);
        out->emissive_strength = SC_MAX(out->emissive_strength, out->emissive[k]);
    }
    for (uint32_t k = 0; k < 3; k++)
        out->emissive[k] = unit(out->emissive[k] / out->emissive_strength);
    out->maps[SC_MAP_EMISSIVE] = finish(p, &d);
}

sc_repacked sc_repack_material(const sc_scene *scene, const sc_material *material, uint32_t options)
{
    sc_repacked out = {.emissive_strength = 1};
    planner p = {scene, material, &out};
    plan_base(&p);
    plan_surface(&p, options & SC_REPACK_ONE_ORM);
    plan_normal(&p, !(options & SC_REPACK_NO_NORMAL_SCALE));
    plan_emission(&p);
    return out;
}
