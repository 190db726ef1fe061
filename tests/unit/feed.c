/* Patches: a reader that replays them holds what the world does. */
#include "patch/feed.h"

#include <stdlib.h>

#include "base/json_read.h"
#include "patch/records.h"
#include "support/documents.h"
#include "support/random_ops.h"
#include "support/test.h"

enum { MOST = 4096, PARTS = SC_FEED_CAMERA - SC_FEED_TRANSFORM + 1 };

typedef struct copy {
    char *path;
    sc_str parts[PARTS]; /* the latest record of each kind */
} copy;

typedef struct reader {
    sc_feed feed;
    sc_arena arena; /* every patch so far */
    copy entities[MOST];
    size_t count;
    sc_map resources; /* id to its record */
    uint32_t patches, snapshots, heard[SC_FEED_CAMERA + 1];
} reader;

typedef struct fixture {
    test_editor t;
    scrim_world *world;
    scrim_projection *mount;
    reader readers[2];
} fixture;

static sc_str take(sc_str *from, size_t size)
{
    size_t padded = (size + 3) / 4 * 4;
    assert_true(padded <= from->size);
    sc_str taken = sc_str_slice(*from, 0, size);
    *from = sc_str_slice(*from, padded, from->size);
    return taken;
}

static uint32_t take_word(sc_str *from)
{
    uint32_t word;
    memcpy(&word, take(from, sizeof word).data, sizeof word);
    return word;
}

static uint64_t take_id(sc_str *from)
{
    double id;
    memcpy(&id, take(from, sizeof id).data, sizeof id);
    return (uint64_t)id;
}

static sc_str take_block(sc_str *from)
{
    return take(from, take_word(from));
}

static void expect_block(sc_str *from, const void *data, size_t size)
{
    assert_true(sc_str_equal(take_block(from), (sc_str){data, data ? size : 0}));
}

static copy *find(reader *r, sc_str path)
{
    for (size_t i = 0; i < r->count; i++)
        if (sc_str_equal(sc_str_from(r->entities[i].path), path))
            return &r->entities[i];
    return NULL;
}

static copy *find_or_add(reader *r, sc_str path)
{
    copy *found = find(r, path);
    if (found)
        return found;
    size_t slash = path.size;
    while (slash && path.data[--slash] != '/')
        ;
    assert_true(r->count < MOST &&
                (!r->count || !path.size || find(r, sc_str_slice(path, 0, SC_MAX(slash, 1)))));
    r->entities[r->count] = (copy){.path = (char *)sc_arena_str(&r->arena, path).data};
    return &r->entities[r->count++];
}

static void keep_resource(reader *r, uint32_t kind, sc_str record)
{
    sc_str rest = record;
    const sc_json_value *material = NULL;
    if (kind == SC_FEED_MATERIAL)
        assert_int_equal(sc_json_read(&r->arena, take_block(&rest), &material, NULL), SCRIM_OK);
    uint64_t id = material ? (uint64_t)sc_json_member(material, "id")->number : take_id(&rest);
    assert_null(sc_map_find(&r->resources, id));
    sc_map_insert(r->feed.context, &r->resources, id)->pointer =
        sc_arena_copy(&r->arena, &rest, 1, sizeof rest);
}

static void replay(reader *r, sc_str patch)
{
    sc_feed_header header;
    memcpy(&header, take(&patch, sizeof header).data, sizeof header);
    assert_memory_equal(&header, "SCPT\1\0", 6);
    assert_int_equal(header.sequence, r->patches++);
    if (header.flags & SC_FEED_SNAPSHOT) {
        r->snapshots++;
        r->count = 0;
        sc_map_release(r->feed.context, &r->resources);
    }
    for (copy *entity = NULL; patch.size;) {
        uint32_t kind = take_word(&patch);
        sc_str record = take_block(&patch);
        assert_in_range(kind, SC_FEED_REMOVE, SC_FEED_CAMERA);
        r->heard[kind]++;
        if (kind == SC_FEED_REMOVE) {
            copy *gone = find(r, take_block(&record));
            assert_non_null(gone);
            *gone = r->entities[--r->count];
        } else if (kind == SC_FEED_RELEASE) {
            uint64_t id = take_id(&record);
            assert_non_null(sc_map_find(&r->resources, id));
            sc_map_remove(&r->resources, id);
        } else if (kind < SC_FEED_ENTITY) {
            keep_resource(r, kind, record);
        } else if (kind == SC_FEED_ENTITY) {
            entity = find_or_add(r, take_block(&record));
        } else {
            assert_non_null(entity);
            entity->parts[kind - SC_FEED_TRANSFORM] = record;
        }
    }
}

/* Takes at most that many patches, and says whether it has caught up. */
static bool read_patches(reader *r, size_t bytes, size_t most)
{
    memset(r->heard, 0, sizeof r->heard);
    for (; most && sc_feed_has_news(&r->feed); most--) {
        sc_text out;
        sc_text_init(&out, r->feed.context);
        assert_int_equal(sc_feed_write(&r->feed, bytes, &out), SCRIM_OK);
        replay(r, sc_arena_str(&r->arena, sc_text_str(&out)));
        sc_text_release(&out);
    }
    return !sc_feed_has_news(&r->feed);
}

static void assert_mesh(const reader *r, const scrim_world_mesh *mesh)
{
    const sc_map_value *kept = sc_map_find(&r->resources, mesh->id);
    assert_non_null(kept);
    sc_str record = *(const sc_str *)kept->pointer;
    assert_int_equal(take_word(&record), mesh->left_handed);
    take(&record, 6 * sizeof(double));
    expect_block(&record, mesh->indices, sizeof(uint32_t) * mesh->index_count);
    expect_block(&record, mesh->subset_starts, sizeof(uint32_t) * (mesh->subset_count + 1));
    expect_block(&record, mesh->positions, sizeof(float[3]) * mesh->vertex_count);
    expect_block(&record, mesh->normals, sizeof(float[3]) * mesh->vertex_count);
}

static void assert_drawings(const reader *r, const copy *held, const scrim_entity *entity)
{
    sc_str drawings = held->parts[1], looks = held->parts[2];
    uint32_t count = drawings.size ? take_word(&drawings) : 0;
    assert_int_equal(looks.size ? take_word(&looks) : 0, count);
    for (const scrim_world_drawing *drawing = entity->drawing; drawing; drawing = drawing->next, count--) {
        assert_int_equal(take_id(&drawings), drawing->mesh->id);
        assert_int_equal(take_word(&drawings) & 1, drawing->double_sided);
        expect_block(&drawings, drawing->skeleton, sc_str_from(drawing->skeleton).size);
        expect_block(&drawings, drawing->instances, sizeof(float[16]) * drawing->instance_count);
        assert_mesh(r, drawing->mesh);
        sc_str ids = take_block(&looks);
        for (size_t i = 0; i < drawing->mesh->subset_count; i++) {
            assert_int_equal(take_id(&ids), drawing->materials[i]->id);
            assert_non_null(sc_map_find(&r->resources, drawing->materials[i]->id));
        }
    }
    assert_int_equal(count, 0);
}

static void assert_tree(reader *r, const scrim_entity *first)
{
    static const double identity[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    for (const scrim_entity *entity = first; entity; entity = entity->next_sibling) {
        const copy *held = find(r, sc_str_from(scrim_prim_path(entity->prim)));
        assert_non_null(held);
        sc_str transform = held->parts[0];
        assert_int_equal(take_word(&transform), entity->visible | entity->resets << 1);
        sc_str block = take_block(&transform);
        double matrix[16];
        memcpy(matrix, block.size ? (const void *)block.data : identity, sizeof matrix);
        for (size_t i = 0; i < 16; i++)
            assert_true(matrix[i] == entity->transform[i]);
        assert_int_equal(held->parts[4].size > sizeof "....null", entity->light != NULL);
        assert_int_equal(held->parts[5].size > sizeof "....null", entity->camera != NULL);
        assert_drawings(r, held, entity);
        assert_tree(r, entity->first_child);
    }
}

static void assert_current(reader *r, const scrim_projection *projection)
{
    assert_int_equal(r->count, scrim_projection_describe(projection)->entity_count);
    assert_tree(r, scrim_projection_describe(projection)->root);
}

static uint64_t spawned(void *user, const scrim_entity *entity)
{
    for (size_t i = 0; i < 2; i++)
        sc_feed_spawn(&((fixture *)user)->readers[i].feed, entity);
    return 0;
}

static void changed(void *user, const scrim_entity *entity, uint32_t components)
{
    for (size_t i = 0; i < 2; i++)
        sc_feed_change(&((fixture *)user)->readers[i].feed, entity, components);
}

static void despawned(void *user, const scrim_entity *entity)
{
    for (size_t i = 0; i < 2; i++)
        sc_feed_despawn(&((fixture *)user)->readers[i].feed, entity);
}

static void released(void *user, uint64_t id)
{
    for (size_t i = 0; i < 2; i++)
        sc_feed_release(&((fixture *)user)->readers[i].feed, id);
}

static fixture *start(scrim_context *context, const char *text)
{
    fixture *f = calloc(1, sizeof *f);
    assert_non_null(f);
    test_editor_start(&f->t, context, NULL, false);
    scrim_document *document = test_editor_open(&f->t, "scene.usda", text);
    scrim_world_sink sink = SCRIM_WORLD_SINK(.user = f, .spawn = spawned, .change = changed,
                                             .despawn = despawned, .release = released);
    assert_ok(&f->t, scrim_world_create(context, &sink, &f->world, &f->t.error));
    assert_ok(&f->t, scrim_world_project(f->world, document, NULL, &f->mount, &f->t.error));
    for (size_t i = 0; i < 2; i++) {
        f->readers[i].feed = SC_FEED(context, f->world, 0);
        f->readers[i].arena = SC_ARENA(context);
    }
    scrim_world_update(f->world, 0);
    return f;
}

static void stop(fixture *f)
{
    scrim_world_release(f->world);
    for (size_t i = 0; i < 2; i++) {
        sc_feed_reset(&f->readers[i].feed);
        sc_arena_release(&f->readers[i].arena);
        sc_map_release(f->t.context, &f->readers[i].resources);
    }
    test_editor_stop(&f->t);
    free(f);
}

/* One reader keeps up. The other takes a few tiny patches now and then, so edits land in the middle of them.
 */
static void replayed_patches_equal_the_world_after_random_edits(void **state)
{
    for (uint64_t round = 1; round <= test_count("SCRIM_FEED_ROUNDS", 6); round++) {
        uint64_t seed = round;
        test_write_random_scene(&seed);
        fixture *f = start(*state, NULL);
        reader *prompt = &f->readers[0], *slow = &f->readers[1];
        for (size_t step = 0; step < 150; step++) {
            test_random_edit(&seed, f->t.document);
            scrim_projection_set_time(f->mount, (double)(test_random(&seed) % 4));
            scrim_world_update(f->world, step % 5 ? 0 : 3);
            read_patches(prompt, SIZE_MAX, 1);
            assert_current(prompt, f->mount);
            if (read_patches(slow, 1, step % 30 == 29 ? SIZE_MAX : test_random(&seed) % 3)) {
                assert_current(slow, f->mount);
                assert_int_equal(slow->resources.count, prompt->resources.count);
            }
        }
        assert_true(prompt->snapshots == 1 && slow->snapshots == 1 && prompt->patches > 10);
        scrim_projection_close(f->mount);
        read_patches(prompt, SIZE_MAX, 1);
        assert_int_equal(prompt->count + prompt->resources.count, 0);
        stop(f);
    }
}

static const char twins[] = METRES "def Cube \"A\" {\n}\ndef Cube \"B\" {\n}\n";

static void a_patch_holds_only_what_changed(void **state)
{
    fixture *f = start(*state, twins);
    reader *r = &f->readers[0];
    read_patches(r, SIZE_MAX, 1);
    assert_true(r->heard[SC_FEED_ENTITY] == 3 && r->heard[SC_FEED_MESH] == 1 &&
                r->heard[SC_FEED_MATERIAL] == 1);
    assert_false(sc_feed_has_news(&r->feed));

    for (int i = 0; i < 2; i++) {
        test_apply(
            &f->t, SCRIM_LAYER_ROOT,
            i ? "{'op': 'SetTranslate', 'path': '/A', 'value': [2, 0, 0]}, {'op': 'RemovePrim', 'path': '/C'}"
              : "{'op': 'AddPrim', 'parent_path': '/', 'name': 'C', 'type_name': 'Sphere'}");
        scrim_world_update(f->world, 0);
    }
    read_patches(r, SIZE_MAX, 1);
    const uint32_t moved[SC_COUNT(r->heard)] = {[SC_FEED_ENTITY] = 1, [SC_FEED_TRANSFORM] = 1};
    assert_memory_equal(r->heard, moved, sizeof moved);

    sc_feed_reset(&r->feed);
    read_patches(r, SIZE_MAX, 1);
    assert_int_equal(r->snapshots, 2);
    assert_current(r, f->mount);
    stop(f);
}

static void a_preview_and_the_mount_have_feeds_of_their_own(void **state)
{
    fixture *f = start(*state, twins);
    scrim_projection *preview;
    read_patches(&f->readers[0], SIZE_MAX, 1);
    assert_ok(&f->t, scrim_world_project(f->world, f->t.document, &SCRIM_PROJECTION_OPTIONS(.preview = true),
                                         &preview, &f->t.error));
    f->readers[1].feed.preview = scrim_projection_describe(preview)->id;
    read_patches(&f->readers[1], SIZE_MAX, 1);
    scrim_world_update(f->world, 0);
    assert_false(sc_feed_has_news(&f->readers[0].feed));
    read_patches(&f->readers[1], SIZE_MAX, 1);
    assert_current(&f->readers[1], preview);
    assert_int_equal(f->readers[1].heard[SC_FEED_LIGHT], 1);
    stop(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FOLDER_TEST(replayed_patches_equal_the_world_after_random_edits),
                                       FOLDER_TEST(a_patch_holds_only_what_changed),
                                       FOLDER_TEST(a_preview_and_the_mount_have_feeds_of_their_own)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
