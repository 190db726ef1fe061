/* From a stage to a grid's assets. tests/browser/grid.test.ts compares pictures. */
#include <stdio.h>

#include "base/math.h"
#include "grid/usd/j2k.h"
#include "grid/usd/name.h"
#include "region.h"
#include "scrim/grid_mesh.h"

#define HEAD "#usda 1.0\n(\nmetersPerUnit = 1\nupAxis = \"Z\"\n)\n"
#define TRIANGLE                                                                           \
    "point3f[] points = [(0, 0, 0), (2, 0, 0), (0, 4, 1)]\nint[] faceVertexCounts = [3]\n" \
    "int[] faceVertexIndices = [0, 1, 2]\n"
#define TEXTURE(name)                                                                                 \
    "def Shader \"" name "\" {\nuniform token info:id = \"UsdUVTexture\"\nasset inputs:file = @" name \
    ".png@\ntoken inputs:sourceColorSpace = \"raw\"\nfloat4 inputs:scale = (0.5, 1, 1, 1)\nfloat "    \
    "outputs:r\n}\n"

static const char metal[] = HEAD
    "def Mesh \"Plate\" (prepend apiSchemas = [\"MaterialBindingAPI\"]) {\n" TRIANGLE
    "texCoord2f[] primvars:st = [(0, 0), (1, 0), (0, 1)] (interpolation = \"vertex\")\n"
    "rel material:binding = </Steel>\nuniform bool doubleSided = 1\n}\n"
    "def Material \"Steel\" {\ntoken outputs:surface.connect = <Surface.outputs:surface>\n"
    "def Shader \"Surface\" {\nuniform token info:id = \"UsdPreviewSurface\"\ntoken outputs:surface\n"
    "float inputs:roughness.connect = <../rough.outputs:r>\nfloat inputs:metallic.connect = "
    "<../metal.outputs:r>\n"
    "float inputs:clearcoat = 1\ncolor3f inputs:emissiveColor.timeSamples = {0: (4, 2, 0), 1: (0, 0, "
    "0)}\n}\n" TEXTURE("rough") TEXTURE("metal") "}\ndef SphereLight \"Lamp\" {}\ndef Sphere \"Ball\" {}\n";

static void save_grey(scrim_context *context, const char *name, uint32_t width, uint8_t level)
{
    sc_arena arena = SC_ARENA(context);
    sc_pixels pixels;
    scrim_bytes file;
    assert_true(sc_pixels_create(&arena, width, 3, &pixels));
    for (size_t i = 0; i < sc_pixel_count(&pixels); i++)
        memcpy(pixels.rgba[i], (uint8_t[]){level, level, level, 255}, 4);
    assert_true(sc_png_encode(&arena, &pixels, &file));
    test_save_bytes(name, file);
    sc_arena_release(&arena);
}

static void save_metal(scrim_context *context)
{
    test_save("a.usda", metal);
    save_grey(context, "rough.png", 5, 60);
    save_grey(context, "metal.png", 40, 200);
}

static scrim_status export_file(scrim_context *context, uint32_t texture_size, scrim_grid_folder **folder,
                                scrim_error *error)
{
    scrim_stage *stage;
    SC_TRY(scrim_stage_open(context, "a.usda", NULL, &stage, error));
    scrim_status status =
        scrim_grid_export(stage, &SCRIM_GRID_EXPORT_OPTIONS(.texture_size = texture_size), folder, error);
    scrim_stage_release(stage);
    return status;
}

typedef struct result {
    sc_arena arena;
    scrim_grid_folder *folder;
    sc_grid_manifest manifest;
} result;

static result export(scrim_context *context, uint32_t texture_size)
{
    result r = {.arena = SC_ARENA(context)};
    assert_ok(export_file(context, texture_size, &r.folder, NULL));
    test_read_manifest(&r.arena, r.folder, &r.manifest);
    return r;
}

static void release(result *r)
{
    scrim_grid_folder_release(r->folder);
    sc_arena_release(&r->arena);
}

static scrim_bytes asset(const result *r, scrim_grid_asset_kind kind, scrim_uuid id)
{
    scrim_bytes bytes =
        test_folder_file(r->folder, sc_grid_file_name(kind, id, (char[SC_GRID_FILE_NAME_SIZE]){0}));
    assert_true(sc_uuid_equal(sc_grid_content_id(bytes), id));
    return bytes;
}

static scrim_grid_material material_of(const result *r, const sc_grid_face *face)
{
    scrim_grid_material material;
    assert_ok(scrim_grid_material_read(r->arena.context, asset(r, SCRIM_GRID_ASSET_MATERIAL, face->material),
                                       &material, NULL));
    return material;
}

static void separate_maps_are_packed_and_losses_reported(void **state)
{
    save_metal(*state);
    result r = export(*state, 16);
    scrim_grid_material material = material_of(&r, r.manifest.objects[0].faces);
    assert_close(material.roughness, 0.5);
    assert_close(material.base_color[0], 0.18);
    assert_close(material.emissive[1], 0.5);
    assert_true(material.double_sided);
    sc_pixels pixels;
    assert_ok(sc_j2k_decode(&r.arena,
                            asset(&r, SCRIM_GRID_ASSET_TEXTURE, material.textures[SCRIM_GRID_SLOT_ORM]),
                            &pixels, NULL));
    assert_int_equal(pixels.width, 16);
    assert_int_equal(pixels.height, 4);
    assert_memory_equal(pixels.rgba[21], ((uint8_t[]){255, 60, 200, 255}), 4);

    scrim_bytes report = test_folder_file(r.folder, "report.json");
    const char *text = sc_arena_str(&r.arena, (sc_str){report.data, report.size}).data;
    const char *const losses[] = {"inputs:clearcoat is left out", "emissiveColor is held", "emission above 1",
                                  "lights, such as", "reduced to 16 by 4"};
    for (size_t i = 0; i < SC_COUNT(losses); i++)
        assert_contains(text, losses[i]);
    assert_null(scrim_grid_folder_diagnostic(r.folder, SC_COUNT(losses)));
    release(&r);
}

static void the_bytes_depend_only_on_the_stage(void **state)
{
    /* As Python's uuid5() gives it. Were it to change, every asset would be uploaded again. */
    assert_string_equal(SC_UUID_TEXT(sc_grid_content_id(BYTES("abc"))),
                        "ce60dcf3-2f3e-515b-a6d2-8ee81df413c7");
    save_metal(*state);
    scrim_context *single = scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = 1));
    result a = export(*state, 0), b = export(single, 0);
    size_t count = 0;
    for (const scrim_file *file; (file = scrim_grid_folder_file(a.folder, count)); count++)
        assert_same_bytes(file->bytes, test_folder_file(b.folder, file->name));
    assert_int_equal(count, 10);
    assert_null(scrim_grid_folder_file(b.folder, count));
    release(&a);
    release(&b);
    scrim_context_release(single);
}

static void assert_triangle(const result *r, const sc_grid_prim *object, const double wanted[3][3], double up)
{
    scrim_grid_mesh *mesh;
    assert_ok(
        scrim_grid_mesh_read(r->arena.context, asset(r, SCRIM_GRID_ASSET_MESH, object->mesh), &mesh, NULL));
    const scrim_grid_mesh_face *face = mesh->blocks[SCRIM_GRID_BLOCK_HIGH].faces;
    const double *q = object->rotation;
    sc_matrix turn = sc_matrix_from_quat((sc_quat){q[0], q[1], q[2], q[3]});
    double normal[3];
    for (size_t corner = 0; corner < 3; corner++) {
        double point[3];
        for (size_t k = 0; k < 3; k++) {
            assert_true(object->scale[k] > 0);
            point[k] = (double)face->positions[(size_t)3 * face->indices[corner] + k] * object->scale[k];
            normal[k] = (double)face->normals[k] / object->scale[k];
        }
        sc_matrix_transform_point(&turn, point, point);
        for (size_t k = 0; k < 3; k++)
            assert_close(point[k] + object->position[k], wanted[corner][k]);
    }
    sc_matrix_transform_point(&turn, normal, normal);
    assert_true(normal[2] * up > 0);
    for (size_t corner = 1; corner < 3; corner++) {
        double along = 0;
        for (size_t k = 0; k < 3; k++)
            along += normal[k] * (wanted[corner][k] - wanted[0][k]);
        assert_true(fabs(along) < 1e-3);
    }
    scrim_grid_mesh_release(mesh);
}

#define PLACED(name, rows, more)                                                          \
    "def Mesh \"" name "\" {\n" TRIANGLE more "matrix4d xformOp:transform = (" rows ")\n" \
    "uniform token[] xformOpOrder = [\"xformOp:transform\"]\n}\n"

static void triangles_keep_their_place_and_their_front(void **state)
{
    test_save("a.usda",
              HEAD PLACED("Turned", "(0,2,0,0), (-1,0,0,0), (0,0,1,0), (5,6,7,1)",
                          "") PLACED("Mirrored", "(-1,0,0,0), (0,1,0,0), (0,0,1,0), (0,0,0,1)",
                                     "") PLACED("Sheared", "(1,0,1,0), (0,1,0,0), (0,0,1,0), (0,0,0,1)", "")
                  PLACED("Left", "(1,0,0,0), (0,1,0,0), (0,0,1,0), (0,0,0,1)",
                         "uniform token orientation = \"leftHanded\"\n") "def PointInstancer \"Crowd\" "
                                                                         "{\nrel prototypes = <One>\nint[] "
                                                                         "protoIndices = [0, 0]\npoint3f[] "
                                                                         "positions = [(0,0,0), (9,0,0)]\n"
                                                                         "def Mesh \"One\" {\n" TRIANGLE
                                                                         "}\n}\ndef Cube \"Hidden\" {\ntoken "
                                                                         "visibility = \"invisible\"\n}\n");
    result r = export(*state, 0);
    const sc_grid_prim *objects = r.manifest.objects;
    assert_int_equal(r.manifest.object_count, 6);
    assert_triangle(&r, &objects[0], (const double[][3]){{5, 6, 7}, {5, 10, 7}, {1, 6, 8}}, 1);
    assert_triangle(&r, &objects[1], (const double[][3]){{0, 0, 0}, {0, 4, 1}, {-2, 0, 0}}, 1);
    assert_triangle(&r, &objects[2], (const double[][3]){{0, 0, 0}, {2, 0, 2}, {0, 4, 1}}, 1);
    assert_triangle(&r, &objects[3], (const double[][3]){{0, 0, 0}, {0, 4, 1}, {2, 0, 0}}, -1);
    assert_triangle(&r, &objects[5], (const double[][3]){{9, 0, 0}, {11, 0, 0}, {9, 4, 1}}, 1);
    assert_true(sc_uuid_equal(objects[0].mesh, objects[5].mesh));
    release(&r);

    test_save("a.usda",
              "#usda 1.0\n" PLACED("Small", "(100,0,0,0), (0,100,0,0), (0,0,100,0), (0,0,100,1)", ""));
    r = export(*state, 0);
    assert_triangle(&r, r.manifest.objects, (const double[][3]){{0, -1, 0}, {2, -1, 0}, {0, -2, 4}}, -1);
    release(&r);
}

/* Loose triangles in a row, of which the first `subsets` each have a material. */
static void save_strip(unsigned triangles, unsigned subsets)
{
    FILE *file = fopen("a.usda", "w");
    fputs(HEAD "def Mesh \"Strip\" {\npoint3f[] points = [", file);
    for (unsigned i = 0; i < 3 * triangles; i++)
        fprintf(file, "(%ue-4,%u,%u),", i, i % 3 == 1, i % 3 == 2);
    fputs("]\nint[] faceVertexIndices = [", file);
    for (unsigned i = 0; i < 3 * triangles; i++)
        fprintf(file, "%u,", i);
    fputs("]\nint[] faceVertexCounts = [", file);
    for (unsigned i = 0; i < triangles; i++)
        fputs("3,", file);
    fputs("]\n", file);
    for (unsigned i = 0; i < subsets; i++)
        fprintf(file,
                "def GeomSubset \"S%u\" (prepend apiSchemas = [\"MaterialBindingAPI\"]) {\nuniform token "
                "familyName = \"materialBind\"\n"
                "int[] indices = [%u]\nrel material:binding = <M>\ndef Material \"M\" {\ntoken "
                "outputs:surface.connect = <S.outputs:surface>\n"
                "def Shader \"S\" {\nuniform token info:id = \"UsdPreviewSurface\"\ntoken "
                "outputs:surface\nfloat inputs:metallic = 0.%u\n}\n}\n}\n",
                i, i, i);
    fputs("}\n", file);
    assert_int_equal(fclose(file), 0);
}

static void a_mesh_is_split_to_the_limits(void **state)
{
    enum { TRIANGLES = 22000, SUBSETS = 9 };
    save_strip(TRIANGLES, SUBSETS);
    result r = export(*state, 0);
    const sc_grid_prim *objects = r.manifest.objects;
    assert_int_equal(r.manifest.object_count, 2);
    assert_int_equal(objects[1].parent, objects[0].local_id);
    assert_int_equal(objects[0].face_count, SCRIM_GRID_MESH_FACES);
    assert_int_equal(objects[1].face_count, 3);
    size_t indices = 0;
    double metallic = 0, end = 0;
    for (size_t i = 0; i < 2; i++) {
        scrim_grid_mesh *mesh;
        assert_ok(
            scrim_grid_mesh_read(*state, asset(&r, SCRIM_GRID_ASSET_MESH, objects[i].mesh), &mesh, NULL));
        for (size_t face = 0; face < objects[i].face_count; face++) {
            indices += mesh->blocks[SCRIM_GRID_BLOCK_HIGH].faces[face].index_count;
            metallic += (double)material_of(&r, &objects[i].faces[face]).metallic;
        }
        end = fmax(end, objects[0].position[0] + (i ? objects[1].position[0] : 0) + objects[i].scale[0] / 2);
        scrim_grid_mesh_release(mesh);
    }
    assert_int_equal(indices, 3 * TRIANGLES);
    assert_close(metallic, 3.6);
    assert_close(end, 6.5999);
    release(&r);

    scrim_context_set_limit(*state, SCRIM_LIMIT_GRID_BYTES, 10000);
    assert_refused(export_file(*state, 0, &r.folder, &error), SCRIM_ERROR_LIMIT,
                   "/Strip: high_lod: the mesh is too large");
    assert_refused(export_file(*state, 100, &r.folder, &error), SCRIM_ERROR_ARGUMENT, "power of two");
}

static scrim_status export_and_release(scrim_context *context, const void *unused)
{
    (void)unused;
    scrim_grid_folder *folder = NULL;
    scrim_status status = export_file(context, 0, &folder, NULL);
    scrim_grid_folder_release(folder);
    return status;
}

static void any_allocation_may_be_refused(void **state)
{
    save_metal(*state);
    test_every_allocation(export_and_release, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FOLDER_TEST(separate_maps_are_packed_and_losses_reported),
                                       FOLDER_TEST(the_bytes_depend_only_on_the_stage),
                                       FOLDER_TEST(triangles_keep_their_place_and_their_front),
                                       FOLDER_TEST(a_mesh_is_split_to_the_limits),
                                       FOLDER_TEST(any_allocation_may_be_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
