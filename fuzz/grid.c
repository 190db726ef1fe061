/* Any bytes as each of the grid's formats. What is read must be written, and then read again. */
#include <stdlib.h>
#include <zlib.h>

#include "grid/folder.h"
#include "grid/gltf.h"
#include "scrim/grid_mesh.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void must(scrim_status status)
{
    if (status != SCRIM_OK)
        abort();
}

/* For writers of formats that have less room than their readers allow. */
static bool fits(scrim_status status)
{
    if (status != SCRIM_ERROR_LIMIT)
        must(status);
    return status == SCRIM_OK;
}

static scrim_writer afresh(sc_text *out)
{
    out->size = 0;
    return sc_text_writer(out);
}

static scrim_bytes written(const sc_text *out)
{
    return (scrim_bytes){out->data, out->size};
}

static void note_loss(void *out, const char *member, const char *loss)
{
    sc_text_format(out, "%s: %s", member, loss);
}

static void try_material(scrim_bytes bytes, sc_text *out)
{
    scrim_grid_override patch;
    sc_grid_gltf_losses(bytes, note_loss, out);
    if (scrim_grid_override_read_gltf(out->context, bytes, &patch, NULL) != SCRIM_OK &&
        scrim_grid_material_read(out->context, bytes, &patch.values, NULL) != SCRIM_OK)
        return;
    must(scrim_grid_material_write(out->context, &patch.values, afresh(out), NULL));
    must(scrim_grid_material_read(out->context, written(out), &patch.values, NULL));
}

static void try_extra(scrim_bytes bytes, sc_text *out)
{
    scrim_grid_extra extra, again;
    if (scrim_grid_extra_read(bytes, &extra, NULL, NULL) != SCRIM_OK ||
        !fits(scrim_grid_extra_write(&extra, afresh(out), NULL)))
        return;
    must(scrim_grid_extra_read(written(out), &again, NULL, NULL));
    if (memcmp(extra.materials, again.materials, sizeof extra.materials) != 0)
        abort();
}

static void try_overrides(scrim_bytes bytes, sc_text *out)
{
    scrim_grid_overrides overrides;
    if (scrim_grid_overrides_read(out->context, bytes, &overrides, NULL) != SCRIM_OK)
        return;
    must(scrim_grid_overrides_write_event(out->context, &overrides, 1, 1, afresh(out), NULL));
    if (fits(scrim_grid_overrides_write_compact(out->context, &overrides, afresh(out), NULL)))
        must(scrim_grid_overrides_read(out->context, written(out), &overrides, NULL));
}

static void try_mesh(scrim_bytes bytes, bool whole, sc_text *out)
{
    scrim_grid_mesh *mesh, *again = NULL;
    if ((whole ? scrim_grid_mesh_read(out->context, bytes, &mesh, NULL)
               : scrim_grid_mesh_read_block(out->context, bytes, SCRIM_GRID_BLOCK_HIGH, &mesh, NULL)) !=
        SCRIM_OK)
        return;
    if (scrim_grid_mesh_write(out->context, mesh, afresh(out), NULL) == SCRIM_OK)
        must(scrim_grid_mesh_read(out->context, written(out), &again, NULL));
    else if (!whole && mesh->blocks[SCRIM_GRID_BLOCK_HIGH].face_count)
        abort();
    scrim_grid_mesh_release(again);
    scrim_grid_mesh_release(mesh);
}

/* Mutations would never get past zlib's checksum, so LLSD in any encoding is also packed into a block. */
static void try_inside(scrim_bytes bytes, sc_text *out)
{
    scrim_llsd *value;
    if (scrim_llsd_read(out->context, bytes, SCRIM_LLSD_AS_DETECTED, &value, NULL, NULL) != SCRIM_OK)
        return;
    const scrim_llsd *events = sc_llsd_get(value, "events", SCRIM_LLSD_ARRAY), *message;
    for (uint32_t i = 0; events && i < events->count; i++)
        for (size_t k = 0; (message = scrim_grid_event_message(&events->items[i], k)); k++)
            try_overrides(sc_llsd_bytes(message), out);
    if (value->type == SCRIM_LLSD_ARRAY) {
        must(scrim_llsd_write(out->context, value, SCRIM_LLSD_AS_BINARY, false, afresh(out), NULL));
        uLongf size = compressBound(out->size);
        Bytef *packed = malloc(size);
        if (packed && compress2(packed, &size, (const Bytef *)out->data, out->size, Z_NO_COMPRESSION) == Z_OK)
            try_mesh((scrim_bytes){packed, size}, false, out);
        free(packed);
    }
    scrim_llsd_release(value);
}

static void try_manifest(scrim_bytes bytes, sc_text *out)
{
    sc_arena arena = SC_ARENA(out->context);
    sc_grid_manifest manifest;
    if (sc_grid_manifest_read(&arena, bytes, &manifest, NULL) == SCRIM_OK) {
        must(sc_grid_manifest_write(out->context, &manifest, afresh(out), NULL));
        must(sc_grid_manifest_read(&arena, written(out), &manifest, NULL));
    }
    sc_arena_release(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static scrim_context *context;
    if (!context && !(context = scrim_context_create(NULL)))
        abort();
    scrim_bytes bytes = {data, size};
    sc_text out;
    sc_text_init(&out, context);
    try_material(bytes, &out);
    try_extra(bytes, &out);
    try_overrides(bytes, &out);
    try_mesh(bytes, true, &out);
    try_inside(bytes, &out);
    try_manifest(bytes, &out);
    sc_text_release(&out);
    return 0;
}
