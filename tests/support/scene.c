#include "support/scene.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "support/pose.h"

typedef struct png {
    unsigned char bytes[128];
    size_t size;
} png;

static void add_big_endian(png *file, uint32_t number)
{
    for (int shift = 24; shift >= 0; shift -= 8)
        file->bytes[file->size++] = (unsigned char)(number >> shift);
}

static void add_chunk(png *file, const char *type, const void *data, size_t size)
{
    add_big_endian(file, (uint32_t)size);
    unsigned char *start = memcpy(file->bytes + file->size, type, 4);
    memcpy(start + 4, data, size);
    file->size += 4 + size;
    add_big_endian(file, (uint32_t)crc32(0, start, (uInt)(4 + size)));
}

static png one_pixel(unsigned char color_type, size_t channels)
{
    png file = {"\x89PNG\r\n\x1a\n", 8};
    unsigned char header[13] = {0, 0, 0, 1, 0, 0, 0, 1, 8, color_type}, row[5] = {0, 10, 20, 30, 40},
                  packed[32];
    uLongf size = sizeof packed;
    assert_int_equal(compress(packed, &size, row, 1 + channels), Z_OK);
    add_chunk(&file, "IHDR", header, sizeof header);
    add_chunk(&file, "IDAT", packed, size);
    add_chunk(&file, "IEND", "", 0);
    return file;
}

static scrim_status extract_file(scrim_context *context, const char *file, const scrim_asset_options *assets,
                                 const scrim_extract_options *options, scrim_extraction **extraction,
                                 scrim_error *error)
{
    scrim_stage *stage;
    *extraction = NULL;
    SC_TRY(scrim_stage_open(context, file, &SCRIM_STAGE_OPTIONS(.assets = assets), &stage, error));
    scrim_status status = scrim_extract(stage, options, extraction, error);
    scrim_stage_release(stage);
    return status;
}

scrim_status test_extract(scrim_context *context, const char *usda, const scrim_extract_options *options,
                          scrim_extraction **extraction, scrim_error *error)
{
    char *text;
    int size = asprintf(&text, "#usda 1.0\n%s", usda);
    assert_true(size > 0);
    png rgb = one_pixel(2, 3), rgba = one_pixel(6, 4), grey = one_pixel(0, 1);
    const scrim_file files[] = {
        {"scene.usda", {text, (size_t)size}},
        {"rgb.png", {rgb.bytes, rgb.size}},
        {"copy.png", {rgb.bytes, rgb.size}},
        {"rgba.png", {rgba.bytes, rgba.size}},
        {"grey.png", {grey.bytes, grey.size}},
        {"tile.1001.png", {rgb.bytes, rgb.size}},
        {"tile.1002.png", {rgba.bytes, rgba.size}},
        {"grey.tga", {"\0\0\2\0\0\0\0\0\0\0\0\0\1\0\1\0\x18\0\x80\x80\x80", 21}},
        {"bright.hdr", {"#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x20\0\x83", 45}},
        {"corrupt.png", {rgb.bytes, 40}},
        {"float.exr", {"v/1\x01\x02\0\0\0channels", 16}}};
    scrim_status status = extract_file(context, "scene.usda",
                                       &SCRIM_ASSET_OPTIONS(.files = files, .file_count = SC_COUNT(files)),
                                       options, extraction, error);
    free(text);
    return status;
}

const void *test_record(const test_scene *scene, sc_opcode opcode, size_t index)
{
    assert_in_range(index + 1, 1, scene->counts[opcode]);
    return scene->records[opcode][index];
}

/* Records with an id start with it. */
static const void *find(const test_scene *scene, sc_opcode opcode, uint32_t id)
{
    for (size_t i = 0; i < scene->counts[opcode]; i++)
        if (*(const uint32_t *)scene->records[opcode][i] == id)
            return scene->records[opcode][i];
    return NULL;
}

static const void *need(const test_scene *scene, sc_opcode opcode, uint32_t id)
{
    const void *record = find(scene, opcode, id);
    if (!record)
        fail_msg("there is no record %u of opcode %d", id, opcode);
    return record;
}

const void *test_data(const test_scene *scene, uint32_t at, size_t size)
{
    scrim_bytes data = scrim_extraction_data(scene->extraction);
    assert_true(at % 4 == 0 && at + size <= data.size);
    return (const char *)data.data + at;
}

const float *test_floats(const test_scene *scene, uint32_t at, size_t count)
{
    const float *floats = test_data(scene, at, count * sizeof(float));
    for (size_t i = 0; i < count; i++)
        assert_true(isfinite(floats[i]));
    return floats;
}

bool test_is_named(const test_scene *scene, sc_span name, const char *text)
{
    return sc_str_equal((sc_str){test_data(scene, name.at, name.size), name.size}, sc_str_from(text));
}

static void check_texture(const test_scene *scene, const sc_texture_record *t)
{
    assert_int_equal(t->format, 1);
    assert_memory_equal(test_data(scene, t->image.at, t->image.size), "\x89PNG", 4);
    assert_true(t->uv_set == 0 && t->wrap[0] <= 2 && t->wrap[1] <= 2);
    assert_in_range(t->color_space, SC_RECORD_RAW, SC_RECORD_SRGB);
    test_floats(scene, t->uv_transform_at, 5);
    test_floats(scene, t->value_transform_at, 8);
}

static void check_material(const test_scene *scene, const sc_material_record *m)
{
    const float *base = test_floats(scene, m->base_at, 4), *emissive = test_floats(scene, m->emissive_at, 3);
    const float constants[] = {base[0] * base[1] * base[2],
                               base[3],
                               m->normal_scale,
                               m->metallic,
                               m->roughness,
                               1,
                               emissive[0] * emissive[1] * emissive[2]};
    assert_true(isfinite(m->metallic + m->roughness + m->cutoff));
    for (int slot = 0; slot < 7; slot++) {
        if (m->textures[slot] == SC_NONE) {
            assert_int_equal(m->channels[slot], SC_NONE);
            continue;
        }
        need(scene, SC_OP_TEXTURE, m->textures[slot]);
        bool wide = slot == TEST_BASE || slot == TEST_NORMAL || slot == TEST_EMISSIVE;
        assert_in_range(m->channels[slot], wide ? 4 : 0, wide ? 4 : 3);
        assert_true(constants[slot] == 1);
    }
    if (base[3] < 1 || m->textures[TEST_OPACITY] != SC_NONE)
        assert_true(m->flags & SC_RECORD_ALPHA_BLEND || m->cutoff > 0);
}

static void read_records(test_scene *scene)
{
    static const uint8_t sizes[] = {0, 12, 48, 96, 20, 20, 60, 40, 16, 32, 44, 12, 32};
    static const uint8_t ranks[] = {0, 0, 1, 2, 3, 4, 5, 5, 7, 8, 6, 7, 5};
    scrim_bytes commands = scrim_extraction_commands(scene->extraction);
    const uint32_t *words = commands.data, *at = words + 4;
    assert_memory_equal(words, "USDB\5\0\0\0", 8);
    for (size_t opcode = 0; opcode < SC_COUNT(scene->records); opcode++)
        scene->records[opcode] = calloc(words[2], sizeof(void *));
    for (uint32_t i = 0, rank = 0; i < words[2]; i++, at += 2 + at[1] / 4) {
        uint32_t opcode = at[0];
        assert_in_range(opcode, 1, SC_OP_MORPH_TARGET);
        assert_int_equal(at[1], sizes[opcode]);
        assert_true(ranks[opcode] >= rank);
        rank = ranks[opcode];
        if (opcode == SC_OP_ANIMATION)
            test_check_track(scene, (const void *)(at + 2));
        else if (opcode != SC_OP_INSTANCE)
            assert_null(find(scene, opcode, at[2]));
        if (opcode == SC_OP_ANALYTIC)
            assert_null(find(scene, SC_OP_MESH, at[2]));
        if (opcode == SC_OP_MESH)
            need(scene, SC_OP_GEOMETRY, ((const sc_mesh_record *)(at + 2))->geometry);
        if (opcode == SC_OP_INSTANCE || opcode == SC_OP_THIN_INSTANCES)
            assert_true(find(scene, SC_OP_MESH, at[2]) || find(scene, SC_OP_ANALYTIC, at[2]));
        if (opcode == SC_OP_TEXTURE)
            check_texture(scene, (const void *)(at + 2));
        if (opcode == SC_OP_MATERIAL)
            check_material(scene, (const void *)(at + 2));
        scene->records[opcode][scene->counts[opcode]++] = at + 2;
    }
    assert_ptr_equal(at, (const char *)commands.data + commands.size);
    assert_int_equal(scene->counts[SC_OP_SCENE], 1);
    assert_true(TEST_RECORD(scene, sc_scene_record, SC_OP_SCENE, 0)->meters_per_unit > 0);
}

static sc_matrix world_of(const test_scene *scene, uint32_t id)
{
    sc_matrix world = sc_matrix_identity();
    while (id != SC_NONE) {
        const sc_node_record *node = need(scene, SC_OP_NODE, id);
        sc_matrix local = test_local(scene, SC_RECORD_ON_NODE, id, node->matrix_at);
        world = sc_matrix_multiply(&world, &local);
        id = node->parent;
    }
    return world;
}

static test_corner read_corner(const test_scene *scene, const sc_mesh_record *mesh,
                               const sc_geometry_record *g, uint32_t vertex, const sc_matrix *world)
{
    assert_true(vertex < g->vertex_count && g->flags & SC_RECORD_NORMALS);
    const float *uv = g->flags & SC_RECORD_UVS ? test_floats(scene, g->uvs_at + 8 * vertex, 2) : NULL;
    test_corner corner = {
        .st = {uv ? uv[0] : NAN, uv ? 1 - uv[1] : NAN},
        .normal = test_floats(scene, g->normals_at + 12 * vertex, 3),
        .tangent = g->flags & SC_RECORD_TANGENTS ? test_floats(scene, g->tangents_at + 16 * vertex, 4) : NULL,
        .color = g->flags & SC_RECORD_COLORS ? test_floats(scene, g->colors_at + 16 * vertex, 4) : NULL};
    test_deform(scene, mesh, g, vertex, corner.point);
    sc_matrix_transform_point(world, corner.point, corner.point);
    return corner;
}

static void add_triangle(test_scene *scene, test_triangle t, bool clockwise)
{
    const double *a = t.corners[0].point, *b = t.corners[1].point, *c = t.corners[2].point;
    for (int k = 0; k < 3; k++) {
        int i = (k + 1) % 3, j = (k + 2) % 3;
        t.front[k] = ((b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i])) / (clockwise ? -2 : 2);
    }
    for (int slot = 0; slot < 7; slot++)
        assert_true(t.material->textures[slot] == SC_NONE || !isnan(t.corners[0].st[0]));
    assert_true(t.material->textures[TEST_NORMAL] == SC_NONE || t.corners[0].tangent);
    if (!(scene->triangle_count & (scene->triangle_count - 1)))
        scene->triangles = realloc(scene->triangles, (2 * scene->triangle_count + 1) * sizeof t);
    scene->triangles[scene->triangle_count++] = t;
}

static void draw_mesh(test_scene *scene, const sc_mesh_record *mesh, sc_span name, const sc_matrix *world)
{
    const sc_geometry_record *g = need(scene, SC_OP_GEOMETRY, mesh->geometry);
    const uint32_t *indices = test_data(scene, g->indices_at, 4 * (size_t)g->index_count);
    const sc_submesh *parts = test_data(scene, mesh->submeshes_at, mesh->submesh_count * sizeof *parts);
    bool clockwise = !(mesh->flags & SC_RECORD_LEFT_HANDED) == (sc_matrix_determinant3(world) < 0);
    assert_true(mesh->submesh_count > 0);
    for (const sc_submesh *part = parts; part < parts + mesh->submesh_count; part++) {
        uint32_t end = part->first_index + part->index_count;
        assert_true(part->index_count > 0 && part->index_count % 3 == 0 && end <= g->index_count);
        for (uint32_t i = part->first_index; i < end; i += 3) {
            uint32_t material = mesh->submesh_count == 1 ? mesh->material : part->material;
            test_triangle t = {.material = need(scene, SC_OP_MATERIAL, material), .name = name};
            for (uint32_t k = 0; k < 3; k++)
                t.corners[k] = read_corner(scene, mesh, g, indices[i + k], world);
            add_triangle(scene, t, clockwise);
        }
    }
}

static void draw(test_scene *scene, sc_opcode opcode, const void *source, sc_span name, sc_matrix world)
{
    bool seen = false;
    for (int i = 0; i < 9; i++)
        seen |= world.m[i / 3][i % 3] != 0;
    if (!seen)
        return;
    if (opcode == SC_OP_MESH) {
        draw_mesh(scene, source, name, &world);
        return;
    }
    const sc_analytic_record *shape = source;
    need(scene, SC_OP_MATERIAL, shape->material);
    assert_true(shape->size > 0 && (shape->shape < SC_RECORD_CYLINDER || shape->height > 0));
    assert_false(shape->flags & SC_RECORD_LEFT_HANDED);
    if (!(scene->shape_count & (scene->shape_count - 1)))
        scene->shapes = realloc(scene->shapes, (2 * scene->shape_count + 1) * sizeof *scene->shapes);
    scene->shapes[scene->shape_count++] = (test_shape){shape, world};
}

/* Mesh and Analytic records have their id, node and name in the same places. */
static void draw_source(test_scene *scene, sc_opcode opcode, const sc_mesh_record *source)
{
    sc_matrix world = world_of(scene, source->node);
    const sc_thin_instances_record *thin = find(scene, SC_OP_THIN_INSTANCES, source->id);
    if (thin) {
        assert_true(thin->count > 0 && !find(scene, SC_OP_INSTANCE, source->id));
        assert_true(opcode == SC_OP_MESH || ((const sc_analytic_record *)source)->axis == SC_AXIS_Y);
    } else {
        draw(scene, opcode, source, source->name, world);
    }
    for (uint32_t i = 0; thin && i < thin->count; i++) {
        sc_matrix matrix = test_matrix(scene, thin->matrices_at + 64 * i);
        assert_true(sc_matrix_determinant3(&matrix) >= 0);
        draw(scene, opcode, source, source->name, sc_matrix_multiply(&matrix, &world));
    }
    for (size_t i = 0; i < scene->counts[SC_OP_INSTANCE]; i++) {
        const sc_instance_record *instance = scene->records[SC_OP_INSTANCE][i];
        if (instance->source == source->id)
            draw(scene, opcode, source, instance->name, world_of(scene, instance->node));
    }
}

static void clear(test_scene *scene)
{
    scrim_extraction_release(scene->extraction);
    for (size_t opcode = 0; opcode < SC_COUNT(scene->records); opcode++)
        free((void *)scene->records[opcode]);
    free(scene->triangles);
    free(scene->shapes);
    *scene = (test_scene){.context = scene->context, .options = scene->options};
}

static test_scene *draw_all(test_scene *scene)
{
    scene->triangle_count = scene->shape_count = 0;
    for (size_t i = 0; i < scene->counts[SC_OP_MESH]; i++)
        draw_source(scene, SC_OP_MESH, scene->records[SC_OP_MESH][i]);
    for (size_t i = 0; i < scene->counts[SC_OP_ANALYTIC]; i++)
        draw_source(scene, SC_OP_ANALYTIC, scene->records[SC_OP_ANALYTIC][i]);
    return scene;
}

test_scene *test_scene_at(test_scene *scene, double time)
{
    scene->playing = true;
    scene->time = time;
    return draw_all(scene);
}

static test_scene *read_back(test_scene *scene, scrim_status status, const scrim_error *error)
{
    if (status != SCRIM_OK)
        fail_msg("%s", error->message);
    read_records(scene);
    return draw_all(scene);
}

test_scene *test_scene_load(test_scene *scene, const char *usda)
{
    scrim_error error;
    clear(scene);
    return read_back(scene, test_extract(scene->context, usda, &scene->options, &scene->extraction, &error),
                     &error);
}

test_scene *test_scene_load_file(test_scene *scene, const char *file)
{
    scrim_error error;
    char path[1024];
    assert_true(snprintf(path, sizeof path, SOURCE_DIR "/tests/data/%s", file) < (int)sizeof path);
    clear(scene);
    return read_back(
        scene, extract_file(scene->context, path, NULL, &scene->options, &scene->extraction, &error), &error);
}

int test_scene_setup(void **state)
{
    void *context;
    test_scene *scene = calloc(1, sizeof *scene);
    int failed = test_context_setup(&context);
    *scene = (test_scene){.context = context, .options = SCRIM_EXTRACT_OPTIONS()};
    *state = scene;
    return failed;
}

int test_scene_teardown(void **state)
{
    test_scene *scene = *state;
    void *context = scene->context;
    clear(scene);
    free(scene);
    return test_context_teardown(&context);
}

const test_triangle *test_triangle_of(const test_scene *scene, const char *name)
{
    for (size_t i = 0; i < scene->triangle_count; i++)
        if (test_is_named(scene, scene->triangles[i].name, name))
            return &scene->triangles[i];
    fail_msg("%s is not drawn", name);
    return NULL;
}

const float *test_base_color(const test_scene *scene, const test_triangle *triangle)
{
    return test_floats(scene, triangle->material->base_at, 4);
}

const sc_texture_record *test_texture(const test_scene *scene, const test_triangle *triangle, int slot)
{
    return need(scene, SC_OP_TEXTURE, triangle->material->textures[slot]);
}

void test_sample_point(const test_scene *scene, const test_triangle *triangle, int slot, int corner,
                       double st[2])
{
    const float *t = test_floats(scene, test_texture(scene, triangle, slot)->uv_transform_at, 5);
    double s = triangle->corners[corner].st[0] * t[0], u = triangle->corners[corner].st[1] * t[1];
    st[0] = s * cosf(t[4]) - u * sinf(t[4]) + t[2];
    st[1] = s * sinf(t[4]) + u * cosf(t[4]) + t[3];
}

const test_corner *test_corner_at(const test_scene *scene, double x, double y, double z)
{
    for (size_t i = 0; i < 3 * scene->triangle_count; i++) {
        const test_corner *corner = &scene->triangles[i / 3].corners[i % 3];
        if (fabs(corner->point[0] - x) + fabs(corner->point[1] - y) + fabs(corner->point[2] - z) < 5e-3)
            return corner;
    }
    return NULL;
}

size_t test_warning_count(const test_scene *scene)
{
    size_t count = 0;
    while (scrim_extraction_diagnostic(scene->extraction, count))
        count++;
    return count;
}

void assert_one_warning(const test_scene *scene, const char *code, const char *part)
{
    const scrim_diagnostic *first = scrim_extraction_diagnostic(scene->extraction, 0);
    const scrim_diagnostic *second = scrim_extraction_diagnostic(scene->extraction, 1);
    if (!first || second)
        fail_msg("wanted one %s, but got \"%s\" and \"%s\"", code, first ? first->message : "",
                 second ? second->message : "");
    assert_string_equal(first->code, code);
    assert_contains(first->message, part);
}
