#include "grid/object.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/map.h"

typedef struct library_entry {
    scrim_uuid id;
    scrim_grid_material material;
    struct library_entry *next; /* with the same key */
} library_entry;

struct scrim_grid_library {
    sc_arena arena;
    sc_map entries;
};

scrim_grid_library *scrim_grid_library_create(scrim_context *context)
{
    scrim_grid_library *library = sc_alloc(context, sizeof *library);
    if (library)
        *library = (scrim_grid_library){.arena = SC_ARENA(context)};
    return library;
}

void scrim_grid_library_release(scrim_grid_library *library)
{
    if (!library)
        return;
    scrim_context *context = library->arena.context;
    sc_map_release(context, &library->entries);
    sc_arena_release(&library->arena);
    sc_free(context, library, sizeof *library);
}

static uint64_t key_of(const scrim_grid_library *library, scrim_uuid id)
{
    return sc_hash_bytes(library->arena.context->seed, &id, sizeof id) >> 1;
}

static library_entry *find_entry(const scrim_grid_library *library, scrim_uuid id)
{
    const sc_map_value *first = sc_map_find(&library->entries, key_of(library, id));
    library_entry *entry = first ? first->pointer : NULL;
    while (entry && !sc_uuid_equal(entry->id, id))
        entry = entry->next;
    return entry;
}

scrim_status scrim_grid_library_set(scrim_grid_library *library, scrim_uuid id,
                                    const scrim_grid_material *material, scrim_error *error)
{
    library_entry *entry = find_entry(library, id);
    if (!entry) {
        sc_map_value *first = sc_map_insert(library->arena.context, &library->entries, key_of(library, id));
        if (!first || !(entry = SC_NEW(&library->arena, library_entry)))
            return sc_grid_no_memory(library->arena.context, error);
        *entry = (library_entry){.id = id, .next = first->pointer};
        first->pointer = entry;
    }
    entry->material = *material;
    return SCRIM_OK;
}

scrim_grid_object *scrim_grid_object_create(scrim_grid_library *library)
{
    scrim_grid_object *object = sc_alloc(library->arena.context, sizeof *object);
    if (object)
        *object = (scrim_grid_object){.library = library};
    return object;
}

void scrim_grid_object_release(scrim_grid_object *object)
{
    if (!object)
        return;
    scrim_context *context = object->library->arena.context;
    sc_free(context, object->assets.items, object->assets.size);
    sc_free(context, object->overrides.items, object->overrides.size);
    sc_free(context, object, sizeof *object);
}

static size_t count_below(uint64_t faces, uint32_t face)
{
    return (size_t)__builtin_popcountll(faces & ((UINT64_C(1) << face) - 1));
}

/* `all` has an item for every face. */
static scrim_status replace(scrim_context *context, sc_face_list *list, uint64_t faces, const void *all,
                            size_t item_size, scrim_error *error)
{
    sc_face_list made = {faces, NULL, count_below(faces, SCRIM_GRID_FACES) * item_size};
    if (made.size && !(made.items = sc_alloc(context, made.size)))
        return sc_grid_no_memory(context, error);
    for (uint32_t face = 0; made.items && face < SCRIM_GRID_FACES; face++)
        if (faces >> face & 1)
            memcpy(made.items + count_below(faces, face) * item_size, (const char *)all + face * item_size,
                   item_size);
    sc_free(context, list->items, list->size);
    *list = made;
    return SCRIM_OK;
}

static const void *item_of(const sc_face_list *list, uint32_t face, size_t item_size)
{
    return face < SCRIM_GRID_FACES && list->faces >> face & 1
               ? list->items + count_below(list->faces, face) * item_size
               : NULL;
}

scrim_status scrim_grid_object_set_extra(scrim_grid_object *object, const scrim_grid_extra *extra,
                                         scrim_error *error)
{
    uint64_t faces = 0;
    for (uint32_t face = 0; face < SCRIM_GRID_FACES; face++)
        faces |= (uint64_t)!sc_uuid_is_zero(extra->materials[face]) << face;
    return replace(object->library->arena.context, &object->assets, faces, extra->materials,
                   sizeof(scrim_uuid), error);
}

scrim_status scrim_grid_object_set_overrides(scrim_grid_object *object, const scrim_grid_overrides *overrides,
                                             scrim_error *error)
{
    return replace(object->library->arena.context, &object->overrides, overrides->listed, overrides->faces,
                   sizeof(scrim_grid_override), error);
}

scrim_grid_face_state scrim_grid_object_face(const scrim_grid_object *object, uint32_t face, scrim_uuid *id,
                                             scrim_grid_material *material)
{
    const scrim_uuid *asset = item_of(&object->assets, face, sizeof *asset);
    if (id)
        *id = asset ? *asset : (scrim_uuid){{0}};
    if (!asset)
        return SCRIM_GRID_FACE_CLASSIC;
    const library_entry *entry = find_entry(object->library, *asset);
    if (!entry)
        return SCRIM_GRID_FACE_WAITING;
    const scrim_grid_override *patch = item_of(&object->overrides, face, sizeof *patch);
    if (material)
        *material = patch ? scrim_grid_material_merge(&entry->material, patch) : entry->material;
    return SCRIM_GRID_FACE_READY;
}
