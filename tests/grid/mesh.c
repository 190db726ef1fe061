/* Mesh assets. quad.llmesh was packed without scrim, and quad-block.bin is its one level of detail, expanded.
 */
#include <math.h>
#include <zlib.h>

#include "scrim/grid_mesh.h"
#include "support.h"

static void assert_near(const float *a, const float *b, size_t count, float tolerance)
{
    for (size_t i = 0; i < count; i++)
        assert_true(fabsf(a[i] - b[i]) <= tolerance);
}

static void assert_is_the_quad(const scrim_grid_mesh *mesh)
{
    const scrim_grid_mesh_face *face = mesh->blocks[SCRIM_GRID_BLOCK_HIGH].faces;
    assert_int_equal(mesh->blocks[SCRIM_GRID_BLOCK_HIGH].face_count, 2);
    assert_true(face->vertex_count == 4 && face->index_count == 6 && face[1].index_count == 0);
    assert_near(face->positions,
                (float[]){-0.5F, -0.25F, 0, 0.5F, -0.25F, 0, 0.5F, 0.25F, 0.1F, -0.5F, 0.25F, 0.5F}, 12,
                1e-7F);
    assert_near(face->normals + 9, (float[]){-1, 1, -0.6F}, 3, 1e-7F);
    assert_near(face->uvs, (float[]){0, -1, 2, -1, 2, 1, 0, 1}, 8, 0);
    assert_near(face->normalized_scale, (float[]){2, 3, 4}, 3, 0);
    assert_memory_equal(face->indices, ((uint16_t[]){0, 1, 2, 0, 2, 3}), 12);
    assert_int_equal(face->weights.size, 16);
}

static scrim_status read_write_read(scrim_context *context, const void *bytes)
{
    scrim_grid_mesh *mesh;
    SC_TRY(scrim_grid_mesh_read(context, *(const scrim_bytes *)bytes, &mesh, NULL));
    assert_is_the_quad(mesh);
    scrim_status status = scrim_grid_mesh_write(context, mesh, test_output(), NULL);
    scrim_grid_mesh_release(mesh);
    SC_TRY(status);
    SC_TRY(scrim_grid_mesh_read(context, test_written(), &mesh, NULL));
    assert_is_the_quad(mesh);
    assert_true(sc_llsd_says(scrim_llsd_find(mesh->blocks[SCRIM_GRID_BLOCK_SKIN].value, "joint_names")->items,
                             "mPelvis"));
    scrim_grid_mesh_release(mesh);
    return SCRIM_OK;
}

static void a_mesh_is_read_whole_or_by_block(void **state)
{
    scrim_bytes bytes = test_load("grid/mesh/quad.llmesh");
    scrim_grid_mesh_header header;
    scrim_grid_mesh *mesh;
    test_every_allocation(read_write_read, &bytes);
    assert_ok(scrim_grid_mesh_read_header(*state, (scrim_bytes){bytes.data, 120}, &header, NULL));
    assert_int_equal(header.blocks[SCRIM_GRID_BLOCK_LOW].size, 0);
    assert_ok(scrim_grid_mesh_read_block(
        *state, (scrim_bytes){(const char *)bytes.data + header.blocks[0].offset, header.blocks[0].size},
        SCRIM_GRID_BLOCK_HIGH, &mesh, NULL));
    assert_is_the_quad(mesh);
    scrim_grid_mesh_release(mesh);
    for (size_t size = 0; size < bytes.size; size++)
        assert_refused(scrim_grid_mesh_read(*state, (scrim_bytes){bytes.data, size}, &mesh, &error),
                       SCRIM_ERROR_FORMAT, "byte ");
    ((char *)bytes.data)[bytes.size - 1] ^= 1;
    assert_refused(scrim_grid_mesh_read(*state, bytes, &mesh, &error), SCRIM_ERROR_FORMAT,
                   "high_lod: the zlib stream is corrupt");
    free((void *)bytes.data);
}

static void a_full_face_is_within_half_a_step(void **state)
{
    enum { COUNT = SCRIM_GRID_MESH_VERTICES };
    static float numbers[3 * COUNT];
    static uint16_t indices[COUNT];
    uint64_t seed = 1;
    for (size_t i = 0; i < SC_COUNT(numbers); i++) {
        numbers[i] = (float)(test_random(&seed) >> 40) / (1 << 23) - 1;
        indices[i / 3] = (uint16_t)(i / 3);
    }
    scrim_grid_mesh_face faces[9] = {{COUNT, COUNT, numbers, numbers, numbers, indices},
                                     {3, 3, numbers, .indices = indices}};
    scrim_grid_mesh mesh = {.blocks[SCRIM_GRID_BLOCK_LOW] = {8, faces}}, *read;
    assert_ok(scrim_grid_mesh_write(*state, &mesh, test_output(), NULL));
    assert_ok(scrim_grid_mesh_read(*state, test_written(), &read, NULL));
    const scrim_grid_mesh_face *face = read->blocks[SCRIM_GRID_BLOCK_LOW].faces;
    const float half_step = 1.01F / 65535;
    assert_near(face->positions, numbers, 3 * COUNT, half_step);
    assert_near(face->normals, numbers, 3 * COUNT, half_step);
    assert_near(face->uvs, numbers, 2 * COUNT, half_step);
    assert_memory_equal(face->indices, indices, sizeof indices);
    assert_near(face[1].positions, face->positions, 9, 0); /* no cracks between faces */
    assert_true(!face[1].normals && !face[1].uvs);
    scrim_grid_mesh_release(read);

    faces[1].vertex_count = 2;
    assert_refused(scrim_grid_mesh_write(*state, &mesh, test_output(), &error), SCRIM_ERROR_ARGUMENT,
                   "low_lod: a triangle names vertex 2");
    faces[0].vertex_count++;
    assert_refused(scrim_grid_mesh_write(*state, &mesh, test_output(), &error), SCRIM_ERROR_LIMIT,
                   "65536 vertices");
    mesh.blocks[SCRIM_GRID_BLOCK_LOW].face_count++;
    assert_refused(scrim_grid_mesh_write(*state, &mesh, test_output(), &error), SCRIM_ERROR_LIMIT, "9 faces");
}

static scrim_status read_packed(scrim_context *context, scrim_bytes plain, scrim_error *error)
{
    Bytef packed[4096];
    uLongf size = sizeof packed;
    scrim_grid_mesh *mesh;
    assert_int_equal(compress(packed, &size, plain.data, plain.size), Z_OK);
    scrim_status status =
        scrim_grid_mesh_read_block(context, (scrim_bytes){packed, size}, SCRIM_GRID_BLOCK_HIGH, &mesh, error);
    scrim_grid_mesh_release(mesh);
    return status;
}

#define VERTEX "'Position':b16'000000000000','TriangleList':b16'000000000000'"

static void malformed_blocks_are_refused(void **state)
{
    static const char *const cases[][2] = {
        {"{}", "an array of faces"},
        {"[{'Position':b16''}]", "lacks Position or TriangleList"},
        {"[{" VERTEX ",'TriangleList':b16'000001000000'}]", "names vertex 1 of 1"},
        {"[{" VERTEX ",'Normal':b16'0000'}]", "Normal has 2 bytes for 1 vertices"},
        {"[{" VERTEX ",'TexCoord0':b16'00000000'}]", "TexCoord0 has no finite Min and Max"},
        {"[{" VERTEX ",'PositionDomain':{'Min':[r0,r0,r0],'Max':[r0,rnan,r0]}}]", "Position has no finite"},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        scrim_llsd *value;
        assert_ok(
            scrim_llsd_read(*state, TEXT_BYTES(cases[i][0]), SCRIM_LLSD_AS_NOTATION, &value, NULL, NULL));
        assert_ok(scrim_llsd_write(*state, value, SCRIM_LLSD_AS_BINARY, false, test_output(), NULL));
        scrim_llsd_release(value);
        assert_refused(read_packed(*state, test_written(), &error), SCRIM_ERROR_FORMAT, cases[i][1]);
    }
    static char zeros[1 << 20];
    assert_refused(read_packed(*state, BYTES("[\0\0\0\11!!!!!!!!!]"), &error), SCRIM_ERROR_LIMIT, "9 faces");
    scrim_context_set_limit(*state, SCRIM_LIMIT_GRID_BYTES, 100000);
    assert_refused(read_packed(*state, (scrim_bytes){zeros, sizeof zeros}, &error), SCRIM_ERROR_LIMIT,
                   "expands too far");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(a_mesh_is_read_whole_or_by_block),
        CONTEXT_TEST(a_full_face_is_within_half_a_step),
        CONTEXT_TEST(malformed_blocks_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
