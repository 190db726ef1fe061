/* Override messages, built as LLSD in an arena. A list that could not be allocated stays empty, and the
 * context's count of refusals fails the work. */
#include "base/arena.h"
#include "grid/gltf.h"

enum { COMPACT_BYTES = 7 * 1024, MOST_KEYS = 9 };

/* An array or map with room for `capacity` values, which are undef. */
static scrim_llsd make_list(sc_arena *arena, scrim_llsd_type type, size_t capacity)
{
    return (scrim_llsd){
        .type = type,
        .items = sc_arena_zeroed(arena, capacity,
                                 type == SCRIM_LLSD_MAP ? sizeof(scrim_llsd_member) : sizeof(scrim_llsd))};
}

static void set_item(scrim_llsd *array, uint32_t index, scrim_llsd value)
{
    if (!array->items)
        return;
    ((scrim_llsd *)array->items)[index] = value;
    array->count = index + 1;
}

static void put(scrim_llsd *map, const char *key, scrim_llsd value)
{
    if (map->members)
        ((scrim_llsd_member *)map->members)[map->count++] =
            (scrim_llsd_member){key, (uint32_t)strlen(key), value};
}

static void put_reals(sc_arena *arena, scrim_llsd *map, const char *key, const float *numbers, uint32_t count)
{
    scrim_llsd *items = SC_ARRAY(arena, scrim_llsd, count);
    if (!items)
        return;
    scrim_llsd array = sc_llsd_reals(items, numbers, count);
    put(map, key, count == 1 ? items[0] : array);
}

static void put_slots(sc_arena *arena, scrim_llsd *map, const scrim_grid_material *values)
{
    scrim_llsd textures = make_list(arena, SCRIM_LLSD_ARRAY, SCRIM_GRID_SLOTS);
    scrim_llsd transforms = make_list(arena, SCRIM_LLSD_ARRAY, SCRIM_GRID_SLOTS);
    for (uint32_t slot = 0; slot < SCRIM_GRID_SLOTS; slot++) {
        scrim_llsd parts = make_list(arena, SCRIM_LLSD_MAP, SC_GRID_TRANSFORM_PARTS);
        for (size_t i = 0; i < SC_GRID_TRANSFORM_PARTS; i++) {
            const sc_grid_transform_part *part = &sc_grid_transform_parts[i];
            if (sc_grid_part_is_set(&values->transforms[slot], part))
                put_reals(arena, &parts, part->compact_key, sc_grid_part(&values->transforms[slot], part),
                          part->count);
        }
        if (parts.count)
            set_item(&transforms, slot, parts);
        if (!sc_uuid_is_zero(values->textures[slot]))
            set_item(&textures, slot, SC_LLSD(UUID, .uuid = values->textures[slot]));
    }
    if (textures.count)
        put(map, "tex", textures);
    if (transforms.count)
        put(map, "ti", transforms);
}

static scrim_status make_compact_patch(sc_arena *arena, const scrim_grid_override *patch, scrim_llsd *map,
                                       scrim_error *error)
{
    SC_TRY(sc_grid_check_material(&patch->values, error));
    *map = make_list(arena, SCRIM_LLSD_MAP, MOST_KEYS);
    for (const sc_grid_factor *f = sc_grid_factors; f < sc_grid_factors + SC_GRID_FACTORS; f++)
        if (patch->fields & f->field)
            put_reals(arena, map, f->compact_key, sc_grid_numbers(&patch->values, f), f->count);
    if (patch->fields & SCRIM_GRID_FIELD_ALPHA_MODE)
        put(map, "am", SC_LLSD(INTEGER, .integer = (int32_t)patch->values.alpha_mode));
    if (patch->fields & SCRIM_GRID_FIELD_DOUBLE_SIDED)
        put(map, "ds", SC_LLSD(BOOLEAN, .boolean = patch->values.double_sided));
    put_slots(arena, map, &patch->values);
    if (!map->count)
        *map = SC_LLSD(UNDEF, .count = 0);
    return SCRIM_OK;
}

/* Moves the text into a string in the arena. */
static scrim_status keep(sc_arena *arena, sc_text *text, scrim_status status, scrim_llsd *string)
{
    *string = sc_llsd_string(sc_arena_str(arena, sc_text_str(text)));
    sc_text_release(text);
    return string->text ? status : SCRIM_ERROR_MEMORY;
}

static scrim_status make_event_patch(sc_arena *arena, const scrim_grid_override *patch, scrim_llsd *string,
                                     scrim_error *error)
{
    sc_text text;
    sc_text_init(&text, arena->context);
    return keep(arena, &text,
                scrim_grid_override_write_gltf(arena->context, patch, sc_text_writer(&text), error), string);
}

static scrim_llsd unsigned_integer(uint32_t number)
{
    return SC_LLSD(INTEGER, .integer = (int32_t)number);
}

static scrim_status make_message(sc_arena *arena, const scrim_grid_overrides *overrides, bool compact,
                                 scrim_llsd *string, scrim_error *error)
{
    unsigned mark = sc_mark(arena->context);
    scrim_llsd faces = make_list(arena, SCRIM_LLSD_ARRAY, SCRIM_GRID_FACES);
    scrim_llsd patches = make_list(arena, SCRIM_LLSD_ARRAY, SCRIM_GRID_FACES);
    for (uint32_t face = 0; face < SCRIM_GRID_FACES; face++) {
        scrim_llsd patch;
        if (!(overrides->listed >> face & 1))
            continue;
        SC_TRY(
            (compact ? make_compact_patch : make_event_patch)(arena, &overrides->faces[face], &patch, error));
        set_item(&faces, faces.count, unsigned_integer(face));
        set_item(&patches, patches.count, patch);
    }
    scrim_llsd map = make_list(arena, SCRIM_LLSD_MAP, MOST_KEYS);
    put(&map, compact ? "id" : "local_id", unsigned_integer(overrides->local_id));
    if (!compact) {
        put(&map, "object_id", SC_LLSD(UUID, .uuid = overrides->object_id));
        put(&map, "region_handle_x", unsigned_integer(overrides->region_x));
        put(&map, "region_handle_y", unsigned_integer(overrides->region_y));
    }
    put(&map, compact ? "od" : "gltf_json", patches);
    put(&map, compact ? "te" : "sides", faces);
    SC_TRY(sc_check(arena->context, mark, SCRIM_OK, error));
    sc_text text;
    sc_text_init(&text, arena->context);
    return keep(arena, &text,
                scrim_llsd_write(arena->context, &map, SCRIM_LLSD_AS_NOTATION, !compact,
                                 sc_text_writer(&text), error),
                string);
}

scrim_status scrim_grid_overrides_write_compact(scrim_context *context, const scrim_grid_overrides *overrides,
                                                scrim_writer writer, scrim_error *error)
{
    unsigned mark = sc_mark(context);
    sc_arena arena = SC_ARENA(context);
    scrim_llsd message = {0};
    scrim_status status =
        sc_check(context, mark, make_message(&arena, overrides, true, &message, error), error);
    if (status == SCRIM_OK && message.count > COMPACT_BYTES)
        status = sc_grid_too_many(error, "bytes in a compact override message", message.count, COMPACT_BYTES);
    if (status == SCRIM_OK && !writer.write(writer.user, message.text, message.count))
        status = sc_fail(error, SCRIM_ERROR_IO, "the output cannot be written");
    sc_arena_release(&arena);
    return status;
}

static scrim_status write_reply(scrim_context *context, scrim_llsd parameters, int32_t id,
                                scrim_writer writer, scrim_error *error)
{
    const scrim_llsd zero = {.type = SCRIM_LLSD_UUID, .uuid = {{0}}};
    const scrim_llsd_member agent[] = {SC_LLSD_MEMBER("AgentID", zero), SC_LLSD_MEMBER("SessionID", zero),
                                       SC_LLSD_MEMBER("TransactionID", zero)};
    const scrim_llsd_member method[] = {
        SC_LLSD_MEMBER("Invoice", zero),
        SC_LLSD_MEMBER("Method", sc_llsd_string(SC_STR("GLTFMaterialOverride")))};
    const scrim_llsd_member body[] = {
        SC_LLSD_MEMBER("AgentData", SC_LLSD(ARRAY, .count = 1, .items = &SC_LLSD_MAP_OF(agent))),
        SC_LLSD_MEMBER("MethodData", SC_LLSD(ARRAY, .count = 1, .items = &SC_LLSD_MAP_OF(method))),
        SC_LLSD_MEMBER("ParamList", parameters)};
    const scrim_llsd_member event[] = {
        SC_LLSD_MEMBER("body", SC_LLSD_MAP_OF(body)),
        SC_LLSD_MEMBER("message", sc_llsd_string(SC_STR("LargeGenericMessage")))};
    const scrim_llsd_member reply[] = {
        SC_LLSD_MEMBER("events", SC_LLSD(ARRAY, .count = 1, .items = &SC_LLSD_MAP_OF(event))),
        SC_LLSD_MEMBER("id", SC_LLSD(INTEGER, .integer = id))};
    return scrim_llsd_write(context, &SC_LLSD_MAP_OF(reply), SCRIM_LLSD_AS_XML, false, writer, error);
}

scrim_status scrim_grid_overrides_write_event(scrim_context *context, const scrim_grid_overrides *overrides,
                                              size_t count, int32_t reply_id, scrim_writer writer,
                                              scrim_error *error)
{
    unsigned mark = sc_mark(context);
    sc_arena arena = SC_ARENA(context);
    scrim_llsd parameters = make_list(&arena, SCRIM_LLSD_ARRAY, count);
    scrim_status status = SCRIM_OK;
    for (size_t i = 0; i < count && status == SCRIM_OK; i++) {
        scrim_llsd message = {0}, parameter = make_list(&arena, SCRIM_LLSD_MAP, 1);
        status = make_message(&arena, &overrides[i], false, &message, error);
        put(&parameter, "Parameter", message);
        set_item(&parameters, parameters.count, parameter);
    }
    status = sc_check(context, mark, status, error);
    if (status == SCRIM_OK)
        status = write_reply(context, parameters, reply_id, writer, error);
    sc_arena_release(&arena);
    return status;
}
