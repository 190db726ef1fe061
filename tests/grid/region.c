#include "region.h"

#include <stdio.h>

#include "grid/usd/j2k.h"
#include "scrim/grid_mesh.h"

static void keep_written(test_region *region, size_t number)
{
    scrim_bytes bytes = test_written();
    region->assets[number] =
        (scrim_bytes){sc_arena_copy(&region->arena, bytes.data, bytes.size, 1), bytes.size};
}

void test_region_start(test_region *region, scrim_context *context)
{
    *region = (test_region){.arena = SC_ARENA(context)};
    const scrim_grid_mesh_face face = {3, 3, (float[]){-0.5F, -0.5F, -0.5F, 0.5F, -0.5F, 0.5F, 0, 0.5F, 0},
                                       .uvs = (float[]){0, 0, 1, 0, 0.5F, 1},
                                       .indices = (uint16_t[]){0, 1, 2}};
    const scrim_grid_mesh mesh = {{{3, (scrim_grid_mesh_face[]){face, {0}, face}, NULL}}};
    assert_ok(scrim_grid_mesh_write(context, &mesh, test_output(), NULL));
    keep_written(region, REGION_MESH);

    uint8_t texels[16][4];
    for (size_t i = 0; i < sizeof texels; i++)
        texels[i / 4][i % 4] = (uint8_t)(4 * i);
    assert_true(sc_j2k_encode(&region->arena, &(sc_pixels){4, 4, texels}, &region->assets[REGION_TEXTURE]));

    scrim_grid_material material = scrim_grid_material_default();
    material.base_color[1] = material.base_color[2] = 0;
    assert_ok(scrim_grid_material_write(context, &material, test_output(), NULL));
    keep_written(region, REGION_RED);
    material = (scrim_grid_material){.base_color = {1, 0.5F, 0.25F, 0.75F},
                                     .emissive = {0.5F, 1, 1},
                                     .metallic = 0.5F,
                                     .roughness = 0.25F,
                                     .alpha_cutoff = 0.3F,
                                     .alpha_mode = SCRIM_GRID_ALPHA_MASK};
    for (size_t slot = 0; slot < SCRIM_GRID_SLOTS; slot++) {
        material.textures[slot] = test_uuid(REGION_TEXTURE);
        material.transforms[slot] = (scrim_grid_transform){.scale = {1, 1}};
    }
    assert_ok(scrim_grid_material_write(context, &material, test_output(), NULL));
    keep_written(region, REGION_TILED);
}

static scrim_status fetch(void *user, scrim_grid_asset_kind kind, scrim_uuid id, scrim_bytes *asset,
                          scrim_error *error)
{
    test_region *region = user;
    region->fetches++;
    for (unsigned i = 0; i < SC_COUNT(region->assets); i++)
        if (sc_uuid_equal(id, test_uuid(i)) && (*asset = region->assets[i]).data)
            return SCRIM_OK;
    return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "there is no such %s", sc_grid_asset_types[kind].name);
}

static scrim_status store(void *user, const scrim_file *file, scrim_error *error)
{
    (void)user;
    (void)error;
    test_save_bytes(file->name, file->bytes);
    return SCRIM_OK;
}

static void warn(void *user, const scrim_diagnostic *warning)
{
    test_region *region = user;
    region->warning_count++;
    snprintf(region->warning, sizeof region->warning, "%s: %s", warning->path, warning->message);
}

scrim_grid_importer_options test_region_options(test_region *region)
{
    return SCRIM_GRID_IMPORTER_OPTIONS(.fetch = fetch, .store = store, .report = warn, .user = region,
                                       .store_path = ".");
}

scrim_stage *test_stage_of(scrim_context *context, const scrim_layer *layer)
{
    scrim_stage *stage;
    assert_ok(scrim_layer_write(layer, SCRIM_FORMAT_USDA, test_output(), NULL));
    test_save_bytes("imported.usda", test_written());
    assert_ok(scrim_stage_open(context, "imported.usda", NULL, &stage, NULL));
    assert_null(scrim_stage_diagnostic(stage, 0));
    return stage;
}

double test_number(scrim_prim prim, const char *attribute, size_t component)
{
    scrim_value *value;
    if (scrim_prim_get(prim, attribute, SCRIM_TIME_DEFAULT, &value, NULL) != SCRIM_OK)
        return (double)NAN;
    double number = value->scalar == SCRIM_SCALAR_DOUBLE  ? ((const double *)value->data)[component]
                    : value->scalar == SCRIM_SCALAR_FLOAT ? (double)((const float *)value->data)[component]
                    : value->scalar == SCRIM_SCALAR_INT32 ? ((const int32_t *)value->data)[component]
                                                          : ((const uint8_t *)value->data)[component];
    scrim_value_release(value);
    return number;
}

const char *test_target(scrim_prim prim, const char *property)
{
    static char target[256];
    scrim_value *value;
    bool found = scrim_prim_targets(prim, property, &value, NULL) == SCRIM_OK && value->count;
    snprintf(target, sizeof target, "%s", found ? *(const char *const *)value->data : "");
    scrim_value_release(value);
    return target;
}

scrim_prim test_shader(const scrim_stage *stage, const char *prim, const char *name)
{
    char path[512];
    const char *material = test_target(scrim_stage_prim(stage, prim), "material:binding");
    snprintf(path, sizeof path, "%s/%s", *material ? material : "/None", name);
    return scrim_stage_prim(stage, path);
}

scrim_bytes test_folder_file(const scrim_grid_folder *folder, const char *name)
{
    const scrim_file *file;
    for (size_t i = 0; (file = scrim_grid_folder_file(folder, i)); i++)
        if (strcmp(file->name, name) == 0)
            return file->bytes;
    fail_msg("the folder has no %s", name);
    return (scrim_bytes){0};
}

void test_read_manifest(sc_arena *arena, const scrim_grid_folder *folder, sc_grid_manifest *manifest)
{
    assert_ok(sc_grid_manifest_read(arena, test_folder_file(folder, SC_GRID_MANIFEST_FILE), manifest, NULL));
}
