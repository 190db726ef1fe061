/* The scene that sound buffers give: its items, its geometry and its release. */
#include "support/sample.h"

#include <math.h>

#include "base/vec3.h"

static const scrim_replay_geometry *built(sample *s, uint32_t subset)
{
    const scrim_replay_geometry *geometry;
    assert_int_equal(scrim_replay_build_subset(s->replay, subset, &geometry, NULL), SCRIM_OK);
    return geometry;
}

static void ids_become_indices_with_parents_first(void **state)
{
    sample *s = *state;
    s->scene.time_codes_per_second = 0;
    sample_open(s);
    const scrim_replay_summary *summary = scrim_replay_get_summary(s->replay);
    assert_true(summary->z_up && summary->meters_per_unit == 0.01F && summary->time_codes_per_second == 24);
    static const char *const names[] = {"Other", "Root", "Arm"};
    for (uint32_t i = 0; i < 3; i++) {
        assert_string_equal(scrim_replay_get_node(s->replay, i)->name, names[i]);
        assert_int_equal(scrim_replay_get_node(s->replay, i)->parent, i == 2 ? 1 : SCRIM_REPLAY_NONE);
    }
    assert_null(scrim_replay_get_node(s->replay, 3));
    assert_near(scrim_player_world_matrix(s->player, 2), TRANSLATION(10, 1, 0));
    assert_string_equal(scrim_replay_get_joint(s->replay, 1)->name, "Knee");
    assert_near(scrim_replay_get_joint(s->replay, 1)->inverse_bind, TRANSLATION(0, -1, -1));

    assert_int_equal(summary->draw_count, 3);
    const scrim_replay_draw *own = scrim_replay_get_draw(s->replay, 0), *thin = own + 1, *copy = own + 2;
    assert_true(own->mesh == 0 && own->node == 2 && own->instance_count == 1 && !own->instances);
    assert_true(thin->mesh == 1 && thin->node == 0 && thin->instance_count == 2);
    assert_true(copy->mesh == 0 && copy->node == 0);
    assert_string_equal(copy->name, "Copy");
    assert_true(scrim_replay_get_mesh(s->replay, 0)->left_handed);
}

static void materials_keep_their_slots(void **state)
{
    sample *s = *state;
    s->texture.format = 2;
    sample_open(s);
    const scrim_replay_material *material = scrim_replay_get_material(s->replay, 0);
    assert_true(material->blends && !material->unlit && material->metallic == 0.25F &&
                material->roughness == 0.75F);
    assert_near(material->base_color, 1, 0.5, 0.25, 1);
    assert_int_equal(material->channels[SCRIM_REPLAY_SLOT_ROUGHNESS], 1);
    assert_null(scrim_replay_get_texture(s->replay, material->textures[SCRIM_REPLAY_SLOT_OPACITY]));
    const scrim_replay_texture *texture =
        scrim_replay_get_texture(s->replay, material->textures[SCRIM_REPLAY_SLOT_ROUGHNESS]);
    assert_string_equal(texture->media_type, "image/png");
    assert_true(texture->width == 2 && texture->height == 1 && !texture->srgb);
    assert_true(texture->wrap_s == SCRIM_REPLAY_WRAP_MIRROR && texture->wrap_t == SCRIM_REPLAY_WRAP_CLAMP);
    assert_near(texture->bias, 0.5, 0, 0, 0);
    assert_int_equal(scrim_replay_get_subset(s->replay, 0)->material, 0);
    assert_int_equal(scrim_replay_get_subset(s->replay, 1)->material, SCRIM_REPLAY_NONE);
}

static void arrays_are_views_of_the_data_buffer(void **state)
{
    sample *s = *state;
    s->mesh.submesh_count = 1;
    s->data.submeshes[0].index_count = 6;
    sample_open(s);
    memset(s->commands, 0, sizeof s->commands);
    const scrim_replay_geometry *geometry = built(s, 0);
    assert_ptr_equal(geometry, scrim_replay_get_mesh(s->replay, 0)->geometry);
    assert_ptr_equal(geometry->positions, s->data.positions);
    assert_ptr_equal(geometry->indices, s->data.indices);
    assert_ptr_equal(geometry->joints[1], s->data.influences[1]);
    assert_ptr_equal(scrim_replay_get_morph(s->replay, 0)->normals, s->data.morph_normals);
    assert_ptr_equal(scrim_replay_get_texture(s->replay, 0)->image.data, s->data.png);
    assert_ptr_equal(scrim_replay_get_draw(s->replay, 1)->instances, s->data.instances);
    assert_int_equal(scrim_replay_get_subset(s->replay, 0)->material, SCRIM_REPLAY_NONE); /* the Mesh's own */
}

static void a_subset_has_only_its_own_vertices(void **state)
{
    sample *s = *state;
    sample_open(s);
    const scrim_replay_geometry *part = built(s, 1);
    assert_int_equal(part->vertex_count, 3);
    assert_near(part->indices, 0, 1, 2);
    assert_near(part->source_vertices, 2, 3, 0);
    assert_near(part->positions, 1, 1, 0, 0, 1, 0, 0, 0, 0);
    assert_near(part->normals + 6, 0, 0, 1);
    assert_near(part->tangents + 4, 1, 0, 0, -1);
    assert_near(part->uvs, 1, 0, 0, 0, 0, 1);
    assert_near(part->colors + 8, 1, 0, 0, 1);
    assert_near(part->joints[0], 0, 0, 0, 0, 1);
    assert_near(part->weights[1], 0, 0, 0, 0.5);
    assert_ptr_equal(built(s, 1), part);
    assert_ptr_not_equal(built(s, 0), part);
    assert_int_equal(scrim_replay_build_subset(s->replay, 3, &part, NULL), SCRIM_ERROR_ARGUMENT);
}

/* Positive only if the faces wind counter-clockwise from outside. */
static double volume(sample *s, uint32_t shape, uint32_t tessellation)
{
    s->analytic.shape = shape;
    s->analytic.tessellation = tessellation;
    sample_open(s);
    const scrim_replay_geometry *geometry = built(s, 2);
    double sum = 0;
    for (const uint32_t *at = geometry->indices; at < geometry->indices + geometry->index_count; at += 3) {
        const float *points = geometry->positions;
        sum += sc_vec3_dot(sc_vec3_load(points + 3 * at[0]),
                           sc_vec3_cross(sc_vec3_load(points + 3 * at[1]), sc_vec3_load(points + 3 * at[2])));
    }
    return sum / 6;
}

static void shapes_become_closed_meshes(void **state)
{
    sample *s = *state;
    s->analytic.size = 2;
    assert_float_equal(volume(s, SC_RECORD_CUBE, 0), 8, 1e-5);
    assert_float_equal(volume(s, SC_RECORD_CYLINDER, 4), 8 * 3, 1e-5);
    assert_float_equal(volume(s, SC_RECORD_CONE, 3), 3 * sqrt(3), 1e-5);
    assert_float_equal(volume(s, SC_RECORD_CYLINDER, 512), 12 * M_PI, 2e-3);
    assert_float_equal(volume(s, SC_RECORD_SPHERE, 4), 32.0 / 3, 1e-5); /* an octahedron */
    assert_float_equal(volume(s, SC_RECORD_SPHERE, 101), 32 * M_PI / 3, 0.1);
}

static void a_cone_points_along_its_axis_with_the_image_upright(void **state)
{
    sample *s = *state;
    for (s->analytic.axis = 0; s->analytic.axis < 3; s->analytic.axis++) {
        sample_open(s);
        const scrim_replay_geometry *cone = built(s, 2);
        size_t tips = 0;
        for (size_t i = 0; i < cone->vertex_count; i++)
            if (cone->positions[3 * i + s->analytic.axis] == 1.5F) {
                assert_true(cone->positions[3 * i + (s->analytic.axis + 1) % 3] == 0 &&
                            cone->uvs[2 * i + 1] == 0);
                tips++;
            }
        assert_int_equal(tips, 32);
    }
}

static void one_release_frees_all_and_can_be_repeated(void **state)
{
    sample *s = *state;
    size_t before = s->context->live_bytes;
    scrim_player *first = sample_open(s), *second, *third;
    assert_int_equal(scrim_player_create(s->replay, &second, NULL), SCRIM_OK);
    assert_int_equal(scrim_player_create(s->replay, &third, NULL), SCRIM_OK);
    built(s, 1);
    scrim_player_release(second);
    scrim_player_release(NULL);
    scrim_player_release(first);
    for (int i = 0; i < 2; i++) {
        scrim_replay_release(&s->replay);
        assert_null(s->replay);
        assert_int_equal(s->context->live_bytes, before);
    }
    scrim_replay_release(NULL);
}

static scrim_status use_everything(scrim_context *context, const void *input)
{
    const sample *s = input;
    scrim_replay *replay;
    scrim_player *player;
    const scrim_replay_geometry *geometry;
    scrim_status status = scrim_replay_open(context, (scrim_bytes){s->commands, s->command_size},
                                            (scrim_bytes){&s->data, sizeof s->data}, &replay, NULL);
    for (uint32_t i = 0; i < 3 && status == SCRIM_OK; i++)
        status = scrim_replay_build_subset(replay, i, &geometry, NULL);
    if (status == SCRIM_OK)
        status = scrim_player_create(replay, &player, NULL);
    scrim_replay_release(&replay);
    return status;
}

static void survives_each_refused_allocation(void **state)
{
    sample *s = *state;
    SAMPLE_TRACK(s, 0, SMILE, WEIGHT, 0, 1);
    sample_write(s);
    test_every_allocation(use_everything, s);
}

static void a_shared_span_is_scanned_once_and_overlaps_are_limited(void **state)
{
    sample *s = *state;
    s->record_count = 1;
    scrim_context_set_limit(s->context, SCRIM_LIMIT_EXPANDED_BYTES, 1);
    sc_animation_record tracks[20];
    for (uint32_t i = 0; i < 20; i++) {
        s->data.times[i / 4][i % 4] = (float)i;
        tracks[i] =
            (sc_animation_record){0, 0, SC_RECORD_MATRIX, 0, 20, SAMPLE_AT(times), SAMPLE_AT(values), 16};
        s->records[s->record_count++] = (sample_record){SC_OP_ANIMATION, &tracks[i], sizeof tracks[i]};
    }
    sample_open(s);
    for (uint32_t i = 0; i < 20; i++)
        tracks[i].values_at += 4 * i;
    sample_write(s);
    assert_int_equal(sample_read(s), SCRIM_ERROR_LIMIT);
    assert_contains(s->error.message, "expanded-bytes");
}

static void reads_what_extraction_writes(void **state)
{
    scrim_stage *stage;
    scrim_extraction *extraction;
    scrim_replay *replay;
    assert_int_equal(scrim_stage_open(*state, SOURCE_DIR "/examples/scene/theatre.usda", NULL, &stage, NULL),
                     SCRIM_OK);
    assert_int_equal(scrim_extract(stage, NULL, &extraction, NULL), SCRIM_OK);
    scrim_error error;
    if (scrim_replay_open(*state, scrim_extraction_commands(extraction), scrim_extraction_data(extraction),
                          &replay, &error) != SCRIM_OK)
        fail_msg("%s", error.message);
    const scrim_extract_statistics *written = scrim_extraction_statistics(extraction);
    assert_int_equal(scrim_replay_get_summary(replay)->mesh_count,
                     written->meshes + written->analytic_primitives);
    assert_int_equal(scrim_replay_get_summary(replay)->texture_count, written->textures);
    scrim_replay_release(&replay);
    scrim_extraction_release(extraction);
    scrim_stage_release(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(ids_become_indices_with_parents_first),
        SAMPLE_TEST(materials_keep_their_slots),
        SAMPLE_TEST(arrays_are_views_of_the_data_buffer),
        SAMPLE_TEST(a_subset_has_only_its_own_vertices),
        SAMPLE_TEST(shapes_become_closed_meshes),
        SAMPLE_TEST(a_cone_points_along_its_axis_with_the_image_upright),
        SAMPLE_TEST(one_release_frees_all_and_can_be_repeated),
        SAMPLE_TEST(survives_each_refused_allocation),
        SAMPLE_TEST(a_shared_span_is_scanned_once_and_overlaps_are_limited),
        CONTEXT_TEST(reads_what_extraction_writes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
