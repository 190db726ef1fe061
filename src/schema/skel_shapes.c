/* Blend shapes and their in-betweens. */
#include "schema/skel.h"

typedef SC_VEC(sc_subshape) subshape_list;

static void add_inbetweens(const sc_reader *reader, sc_subshape primary, subshape_list *list)
{
    scrim_context *context = reader->stage->context;
    sc_str prefix = SC_STR("inbetweens:"), suffix = SC_STR(":normalOffsets");
    sc_list names = sc_prim_properties(reader, primary.at.prim);
    for (uint32_t i = 0; i < names.count; i++) {
        sc_subshape added = primary;
        added.offsets = (sc_token)names.items[i].key;
        sc_str text = sc_token_str(context, added.offsets);
        if (!sc_str_starts(text, prefix) || sc_str_ends(text, suffix))
            continue;
        added.weight = sc_value_number(sc_property_metadata(primary.at.prim, added.offsets, SC_T_weight), 0);
        if (added.weight == 0 || added.weight == 1 || !sc_fits_float(added.weight)) {
            sc_warn(reader->diagnostics, "bad-blend-shape", sc_place_at(primary.at.path),
                    "%s needs a weight other than 0 and 1, so it is ignored", text.data);
            continue;
        }
        added.normal_offsets = sc_token_join(context, text, suffix);
        added.name = sc_token_join(context, sc_token_str(context, primary.name), SC_STR(" "));
        added.name = sc_token_join(context, sc_token_str(context, added.name), text);
        (void)SC_PUSH(context, list, added);
    }
}

sc_subshapes sc_subshapes_read(const sc_reader *reader, sc_prim_at gprim)
{
    scrim_context *context = reader->stage->context;
    sc_names names = sc_read_names(reader, gprim.prim, SC_T_skel_blendShapes);
    if (!names.count)
        return (sc_subshapes){0};
    sc_list targets = sc_property_targets(reader, gprim, SC_T_skel_blendShapeTargets);
    subshape_list list = {0};
    for (uint32_t i = 0; i < names.count; i++) {
        sc_path path = targets.count == names.count ? (sc_path)targets.items[i].key : 0;
        sc_prim_at at = path && sc_path_is(context, path, SC_PATH_PRIM) ? sc_stage_find(reader->stage, path)
                                                                        : (sc_prim_at){0};
        sc_subshape primary = {1, at, names.data[i], SC_T_offsets, SC_T_normalOffsets, i};
        size_t first = list.count;
        if (!at.prim || at.prim->type != SC_T_BlendShape) {
            sc_warn(reader->diagnostics, "bad-blend-shape", sc_place_at(gprim.path),
                    "skel:blendShapeTargets has no BlendShape to match \"%s\", so that is ignored",
                    sc_token_text(context, names.data[i]));
        } else if (SC_PUSH(context, &list, primary)) {
            add_inbetweens(reader, primary, &list);
            list.count = first + sc_sort_distinct(list.data + first, list.count - first, sizeof primary,
                                                  sc_double_order, NULL);
        }
    }
    sc_subshape *kept = sc_arena_copy(reader->arena, list.data, list.count, sizeof *kept);
    sc_subshapes result = {kept, kept ? (uint32_t)list.count : 0};
    SC_VEC_FREE(context, &list);
    return result;
}

/* The next weight in one direction at which the blend shape is stated, counting the undeformed shape at 0.
 * NaN if there is none. `index` is that of the next item in that direction. */
static double next_stop(sc_subshapes all, uint32_t shape, double from, uint32_t index, int direction)
{
    double next = index < all.count && all.data[index].shape == shape ? all.data[index].weight : (double)NAN;
    bool passes_zero = from * direction < 0 && !(next * direction < 0);
    return passes_zero ? 0 : next;
}

/* A blend shape is linear between its stops, and goes on past the outermost as it was going. */
double sc_subshape_share(sc_subshapes subshapes, uint32_t index, double weight)
{
    const sc_subshape *own = &subshapes.data[index];
    int direction = weight >= own->weight ? 1 : -1;
    uint32_t step = (uint32_t)direction;
    double next = next_stop(subshapes, own->shape, own->weight, index + step, direction);
    bool last = isnan(next);
    if (last)
        next = next_stop(subshapes, own->shape, own->weight, index - step, -direction);
    else
        last =
            isnan(next_stop(subshapes, own->shape, next, index + (next == 0 ? step : 2 * step), direction));
    double share = (weight - next) / (own->weight - next);
    return last ? share : SC_MAX(share, 0);
}

bool sc_subshape_offsets(const sc_reader *reader, sc_prim_at shape, sc_token attribute, size_t point_count,
                         float *offsets)
{
    sc_reader timeless = sc_timeless(reader);
    sc_value value = sc_read_value(&timeless, shape.prim, attribute);
    sc_floats given = sc_value_floats(&value, 3, reader->arena);
    value = sc_read_value(&timeless, shape.prim, SC_T_pointIndices);
    sc_ints points = sc_value_ints(&value, reader->arena);
    if (!given.count)
        return false;
    bool fits = given.count == (points.count ? points.count : point_count);
    for (size_t i = 0; fits && i < points.count; i++)
        fits = (uint32_t)points.data[i] < point_count;
    for (size_t i = 0; fits && i < 3 * given.count; i++)
        offsets[points.count ? 3 * (size_t)points.data[i / 3] + i % 3 : i] += given.data[i];
    if (!fits)
        sc_warn(reader->diagnostics, "bad-blend-shape", sc_place_at(shape.path),
                "%s does not fit pointIndices and the %zu points, so it is ignored",
                sc_token_text(reader->stage->context, attribute), point_count);
    return fits;
}
