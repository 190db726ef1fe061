/* scrim's client against `scrim grid serve`. interop.test.ts tries other clients. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command/shell.h"
#include "grid/client/client.h"
#include "scrim/grid_mesh.h"
#include "support.h"

enum { OBJECTS = 70 }; /* more than one reply holds */

static pid_t server;
static char seed[128];

static void copy_asset(const char *vector, scrim_grid_asset_kind kind, unsigned id)
{
    scrim_bytes bytes = test_load(vector);
    test_save_bytes(sc_grid_file_name(kind, test_uuid(id), (char[SC_GRID_FILE_NAME_SIZE]){0}), bytes);
    free((void *)bytes.data);
}

static void make_folder(scrim_context *context)
{
    scrim_grid_override patch = {SCRIM_GRID_FIELD_ROUGHNESS, scrim_grid_material_default()};
    const sc_grid_face faces[] = {{0, test_uuid(1), &patch}, {1, test_uuid(404), NULL}};
    sc_grid_prim objects[OBJECTS];
    for (unsigned i = 0; i < OBJECTS; i++)
        objects[i] =
            (sc_grid_prim){.local_id = i + 1, .mesh = test_uuid(2), .faces = faces, .face_count = i ? 1 : 2};
    assert_ok(sc_grid_manifest_write(
        context, &(sc_grid_manifest){.objects = objects, .object_count = OBJECTS}, test_output(), NULL));
    test_save_bytes(SC_GRID_MANIFEST_FILE, test_written());
    copy_asset("grid/material/full.bin", SCRIM_GRID_ASSET_MATERIAL, 1);
    copy_asset("grid/mesh/quad.llmesh", SCRIM_GRID_ASSET_MESH, 2);
}

static int start(void **state)
{
    int out[2];
    if (test_folder_setup(state) != 0 || pipe(out) != 0)
        return -1;
    make_folder(*state);
    if (!(server = fork())) {
        dup2(out[1], STDOUT_FILENO);
        dup2(open("log", O_WRONLY | O_CREAT, 0600), STDERR_FILENO);
        execl(SCRIM, SCRIM, "grid", "serve", ".", "--hold", "1", NULL);
        _exit(127);
    }
    close(out[1]);
    char line[256] = "";
    const char *url = read(out[0], line, sizeof line - 1) > 0 ? strstr(line, "http://127.0.0.1:") : NULL;
    close(out[0]);
    return server > 0 && url && sscanf(url, "%127s", seed) == 1 ? 0 : -1;
}

static int stop(void **state)
{
    int status;
    kill(server, SIGTERM);
    bool clean = waitpid(server, &status, 0) == server && WIFEXITED(status) && WEXITSTATUS(status) == 0;
    return test_folder_teardown(state) == 0 && clean ? 0 : -1;
}

/* Until the queue is idle. Only the first object's overrides are kept. */
static uint32_t hear_overrides(scrim_context *context, scrim_grid_client *client, scrim_grid_object *first)
{
    uint32_t heard = 0;
    const scrim_llsd *events, *message;
    do {
        assert_ok(scrim_grid_client_poll(client, false, &events, NULL));
        for (size_t k = 0; events->count && (message = scrim_grid_event_message(events->items, k)); k++) {
            scrim_grid_overrides overrides;
            assert_ok(scrim_grid_overrides_read(context, sc_llsd_bytes(message), &overrides, NULL));
            assert_int_equal(overrides.local_id, ++heard);
            if (heard == 1)
                assert_ok(scrim_grid_object_set_overrides(first, &overrides, NULL));
        }
    } while (events->count);
    return heard;
}

static void *fetch_mesh_by_ranges(void *user)
{
    scrim_grid_client *client = user;
    scrim_context *context = client->context;
    scrim_uuid id = test_uuid(2);
    scrim_bytes bytes;
    scrim_grid_mesh_header header;
    scrim_grid_mesh *mesh;
    assert_ok(scrim_grid_client_fetch(client, SCRIM_GRID_ASSET_MESH, id, 0, 120, &bytes, NULL));
    assert_ok(scrim_grid_mesh_read_header(context, bytes, &header, NULL));
    assert_ok(scrim_grid_client_fetch(client, SCRIM_GRID_ASSET_MESH, id, header.blocks[0].offset,
                                      header.blocks[0].size, &bytes, NULL));
    assert_int_equal(client->assets.status, SC_HTTP_PARTIAL);
    assert_ok(scrim_grid_mesh_read_block(context, bytes, SCRIM_GRID_BLOCK_HIGH, &mesh, NULL));
    assert_int_equal(mesh->blocks[0].faces[0].vertex_count, 4);
    scrim_grid_mesh_release(mesh);
    return NULL;
}

static void a_viewer_learns_all_of_a_folder(void **state)
{
    scrim_grid_client *client;
    scrim_bytes bytes;
    sc_grid_manifest manifest;
    scrim_grid_extra extra;
    sc_arena arena = SC_ARENA(*state);
    const char *more = SC_GRID_MANIFEST_CAPABILITY;
    assert_ok(scrim_grid_client_open(*state, seed,
                                     &SCRIM_GRID_CLIENT_OPTIONS(.capabilities = &more, .capability_count = 1),
                                     &client, NULL));
    assert_ok(sc_grid_client_get(client, more, &bytes, NULL));
    assert_ok(sc_grid_manifest_read(&arena, bytes, &manifest, NULL));
    pthread_t fetcher; /* while this thread polls */
    assert_int_equal(pthread_create(&fetcher, NULL, fetch_mesh_by_ranges, client), 0);

    scrim_grid_library *library = scrim_grid_library_create(*state);
    scrim_grid_object *object = scrim_grid_object_create(library);
    assert_int_equal(hear_overrides(*state, client, object), OBJECTS);
    pthread_join(fetcher, NULL);
    sc_grid_prim_extra(&manifest.objects[0], &extra);
    assert_ok(scrim_grid_object_set_extra(object, &extra, NULL));
    assert_ok(scrim_grid_client_fill(client, object, NULL));
    scrim_grid_material shown, wanted = test_load_material(*state, "grid/material/full.bin");
    wanted.roughness = 1;
    assert_int_equal(scrim_grid_object_face(object, 0, NULL, &shown), SCRIM_GRID_FACE_READY);
    assert_same_material(&shown, &wanted);
    assert_int_equal(scrim_grid_object_face(object, 1, NULL, NULL), SCRIM_GRID_FACE_WAITING);

    /* All that it logged, so no capability. */
    assert_string_equal(
        test_contents("log", NULL),
        "warning: ./5c810194-0a1b-4c2d-8e3f-0123456789ab.material: no such file, though object 1 uses it\n");
    scrim_grid_object_release(object);
    scrim_grid_library_release(library);
    scrim_grid_client_release(client);
    sc_arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_viewer_learns_all_of_a_folder, start, stop)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
