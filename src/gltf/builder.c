#include "gltf/builder.h"

static scrim_status keep_image(void *user, scrim_bytes file, scrim_error *error)
{
    sc_gltf_builder *b = user;
    file.data = sc_arena_copy(&b->document->arena, file.data, file.size, 1);
    (void)SC_PUSH(b->context, &b->files, file);
    return sc_check(b->context, b->mark, SCRIM_OK, error);
}

sc_sink sc_gltf_sink(sc_gltf_builder *b)
{
    return (sc_sink){keep_image, sc_gltf_keep_geometry, sc_gltf_keep_instances, b};
}

void sc_gltf_builder_release(sc_gltf_builder *b)
{
    for (size_t i = 0; i < b->sets.count; i++)
        SC_VEC_FREE(b->context, &b->sets.data[i].matrices);
    SC_VEC_FREE(b->context, &b->sets);
    SC_VEC_FREE(b->context, &b->files);
    SC_VEC_FREE(b->context, &b->geometries);
    SC_VEC_FREE(b->context, &b->nodes);
    SC_VEC_FREE(b->context, &b->recipes);
    sc_table_release(b->context, &b->made);
    sc_arena_release(&b->arena);
}
