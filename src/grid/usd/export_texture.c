/* Images are planned as materials ask for them, and made at the end, on all cores. */
#include <math.h>
#include <stdio.h>

#include "base/parallel.h"
#include "grid/usd/exporter.h"
#include "grid/usd/j2k.h"
#include "schema/read.h"

enum { COARSE_SIDE = 64 }; /* up to this, the half texel that filtering takes from the far edge shows */
enum { MOST_SPAN = 4 };    /* a wider layout would cost the picture too many of its pixels */
#define SLACK 0.002        /* how far UVs may stray from the image before its wrap mode matters */

static const char *name_of(const sc_grid_exporter *x, const sc_repack_recipe *recipe)
{
    const sc_repack_source *source = recipe->sources;
    while (source->image == SC_NONE)
        source++;
    return sc_token_text(x->context, x->scene.images.data[source->image].name);
}

/* Where UVs land in the image, from its top left. */
static sc_box lookups(const sc_box *uvs, const scrim_grid_transform *t)
{
    double sine, cosine;
    sc_sin_cos_degrees((double)t->rotation * (180 / SC_PI), &sine, &cosine);
    sc_box box = sc_box_empty();
    for (int corner = 0; corner < 4; corner++) {
        double u = (corner & 1 ? uvs->max : uvs->min)[0] * (double)t->scale[0],
               v = (1 - (corner & 2 ? uvs->max : uvs->min)[1]) * (double)t->scale[1];
        sc_box_add_point(&box, (double[]){u * cosine + v * sine + (double)t->offset[0],
                                          v * cosine - u * sine + (double)t->offset[1], 0});
    }
    return box;
}

/* Chooses a layout along one axis that repeats as the texture wraps. False if there is none. */
static bool lay_out(sc_grid_image_plan *plan, size_t axis, sc_wrap wrap, uint32_t side, double low,
                    double high)
{
    double margin = side <= COARSE_SIDE ? 0.5 / side : -SLACK;
    if (wrap == SC_WRAP_REPEAT || (low > margin && high < 1 - margin))
        return true;
    double origin = 0;
    uint32_t span = 2;
    if (wrap != SC_WRAP_MIRROR) {
        /* Quarters are whole texels in any image, and the margin keeps filtering from the far edge. */
        origin = floor((low - SLACK) * SC_J2K_LEAST_SIDE) / SC_J2K_LEAST_SIDE;
        while (span <= MOST_SPAN && !(origin + span > high + SLACK))
            span *= 2;
        if (span > MOST_SPAN || fabs(origin) > SC_J2K_MOST_SIDE)
            return false;
    }
    plan->wrap[axis] = wrap;
    plan->origin[axis] = (float)origin;
    plan->span[axis] = span;
    return true;
}

uint32_t sc_grid_image_of(sc_grid_exporter *x, const sc_repack_map *map, bool is_color, const sc_box *uvs,
                          scrim_grid_transform *transform, sc_path path)
{
    if (map->texture == SC_NONE)
        return SC_NONE;
    const sc_texture *texture = &x->scene.textures.data[map->texture];
    const sc_repack_transform *t = &map->transform;
    *transform = (scrim_grid_transform){{t->offset[0], t->offset[1]}, {t->scale[0], t->scale[1]}, t->radians};
    if (texture->uv_set)
        sc_warn(&x->diagnostics, SC_GRID_LOST, sc_place_at(path),
                "a grid has one set of UVs, so @%s@ uses the first", name_of(x, &map->recipe));

    sc_grid_image_plan plan = {map->recipe, is_color, .span = {1, 1}};
    const sc_image_info *info = &x->scene.images.data[texture->image].info;
    sc_box box = lookups(uvs, transform);
    for (size_t k = 0; k < 2; k++)
        if (!lay_out(&plan, k, texture->wrap[k], k ? info->height : info->width, box.min[k], box.max[k]))
            sc_warn(&x->diagnostics, SC_GRID_LOST, sc_place_at(path),
                    "@%s@ repeats, as its UVs go too far for it to be clamped", name_of(x, &map->recipe));
    if (transform->rotation != 0) /* the scale comes before the turn, so it must shrink both axes alike */
        plan.span[0] = plan.span[1] = SC_MAX(plan.span[0], plan.span[1]);
    for (size_t k = 0; k < 2; k++) {
        transform->offset[k] =
            sc_nearest_float((double)(transform->offset[k] - plan.origin[k]) / plan.span[k]);
        transform->scale[k] /= (float)plan.span[k];
    }

    uint32_t *known = sc_grid_made(x, SC_GRID_MADE_IMAGE, &plan, sizeof plan);
    if (known && *known == SC_NONE && SC_PUSH(x->context, &x->images, (sc_grid_image){.plan = plan}))
        *known = (uint32_t)x->images.count - 1;
    return known ? *known : SC_NONE;
}

typedef struct oven {
    sc_arena arena;
    scrim_bytes texture, png;
    scrim_uuid id;
    uint32_t width, height; /* of the picture, if it had to shrink */
    uint32_t lost;
    scrim_error cause;
} oven;

typedef struct kitchen {
    sc_grid_exporter *x;
    oven *ovens;
} kitchen;

/* The texel of a side of `size` that lies at `at` in the layout, or SC_NONE for black. */
static uint32_t texel_at(const sc_grid_image_plan *plan, size_t axis, uint32_t at, int64_t size)
{
    int64_t place = at + (int64_t)(plan->origin[axis] * (float)size);
    sc_wrap wrap = plan->wrap[axis];
    if (wrap == SC_WRAP_REPEAT || wrap == SC_WRAP_MIRROR)
        return (uint32_t)(wrap == SC_WRAP_MIRROR && place / size % 2 ? size - 1 - place % size
                                                                     : place % size);
    int64_t nearest = SC_MAX(0, SC_MIN(place, size - 1));
    return wrap == SC_WRAP_BLACK && nearest != place ? SC_NONE : (uint32_t)nearest;
}

static bool spread(sc_arena *arena, const sc_grid_image_plan *plan, const sc_pixels *tile, sc_pixels *out)
{
    *out = *tile;
    if (plan->span[0] * plan->span[1] == 1)
        return true;
    if (!sc_pixels_create(arena, tile->width * plan->span[0], tile->height * plan->span[1], out))
        return false;
    uint8_t(*next)[4] = out->rgba;
    for (uint32_t y = 0; y < out->height; y++) {
        for (uint32_t x = 0, row = texel_at(plan, 1, y, tile->height); x < out->width; x++) {
            uint32_t column = texel_at(plan, 0, x, tile->width);
            bool black = row == SC_NONE || column == SC_NONE;
            memcpy(next++, black ? (uint8_t[4]){0} : tile->rgba[(size_t)row * tile->width + column],
                   sizeof *next);
        }
    }
    return true;
}

static uint32_t side_for(uint32_t side, uint32_t most)
{
    uint32_t power = SC_J2K_LEAST_SIDE;
    while (power < side && power < most)
        power *= 2;
    return power;
}

static void bake(void *data, size_t index, size_t slot)
{
    const sc_grid_exporter *x = ((kitchen *)data)->x;
    oven *o = &((kitchen *)data)->ovens[slot];
    const sc_grid_image_plan *plan = &x->images.data[index].plan;
    sc_pixels source, tile, spread_out, pixels;
    if (!sc_repack_pixels(&o->arena, x->sources.data, &plan->recipe, &source, &o->lost, &o->cause))
        return;
    uint32_t most = x->texture_size, width = side_for(source.width, most / plan->span[0]),
             height = side_for(source.height, most / plan->span[1]);
    bool srgb = plan->is_color;
    o->width = width < source.width || height < source.height ? width : 0;
    o->height = height;
    if (sc_pixels_resize(&o->arena, &source, width, height, srgb, &tile) &&
        spread(&o->arena, plan, &tile, &spread_out) &&
        sc_pixels_resize(&o->arena, &spread_out, SC_MIN(spread_out.width, most),
                         SC_MIN(spread_out.height, most), srgb, &pixels) &&
        sc_png_encode(&o->arena, &pixels, &o->png) && sc_j2k_encode(&o->arena, &pixels, &o->texture))
        o->id = sc_grid_content_id(o->texture);
}

static bool serve(void *data, size_t index, size_t slot)
{
    sc_grid_exporter *x = ((kitchen *)data)->x;
    oven *o = &((kitchen *)data)->ovens[slot];
    sc_grid_image *image = &x->images.data[index];
    if (sc_stopped(x->context, x->mark))
        return false;
    if (o->lost != SC_NONE)
        sc_warn(&x->diagnostics, "bad-image", (sc_place){0}, "@%s@ is grey, as it cannot be decoded: %s",
                sc_token_text(x->context, x->scene.images.data[o->lost].name), o->cause.message);
    if (o->width)
        sc_warn(&x->diagnostics, SC_GRID_LOST, (sc_place){0}, "@%s@ is reduced to %u by %u pixels",
                name_of(x, &image->plan.recipe), o->width, o->height);
    char name[SC_GRID_FILE_NAME_SIZE + sizeof SC_GRID_UPLOAD];
    snprintf(name, sizeof name, SC_GRID_UPLOAD "%s.png", SC_UUID_TEXT(o->id));
    image->id = o->id;
    sc_grid_add_asset(x, SCRIM_GRID_ASSET_TEXTURE, o->id, o->texture);
    sc_grid_add_file(x, name, o->png);
    sc_arena_release(&o->arena);
    sc_report_progress(x->context, "Encoding textures", index + 1, x->images.count);
    return true;
}

void sc_grid_write_textures(sc_grid_exporter *x)
{
    size_t slots = x->images.count > 1 ? sc_pipeline_slots(x->context) : 1;
    kitchen k = {x, sc_arena_zeroed(&x->arena, slots, sizeof(oven))};
    for (size_t i = 0; k.ovens && i < slots; i++)
        k.ovens[i].arena = SC_ARENA(x->context);
    if (k.ovens)
        sc_pipeline_run(x->context, &(sc_pipeline){x->images.count, slots, bake, serve, &k});
    for (size_t i = 0; k.ovens && i < slots; i++)
        sc_arena_release(&k.ovens[i].arena);
}
