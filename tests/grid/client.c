/* The capability client against a scripted server. Waits are recorded, not slept. */
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "mock.h"
#include "scrim/grid_client.h"

#define TEXTURE        \
    "\xFF\x4F\xFF\x51" \
    "456789ABCDEFGH"   \
    "\xFF\xD9" /* 20 bytes */
#define MATERIAL "{'version':'1.1','type':'GLTF 2.0','data':'{\"asset\":{\"version\":\"2.0\"}}'}"
#define PAGE "<html>No such page as /" MOCK_SECRET "/assets</html>"

#define REPLY(...) mock_add(&it.server, (mock_reply){__VA_ARGS__})
#define REPLY_PART(first, last) \
    REPLY(206, "Content-Range: bytes " #first "-" #last "/20\r\n", {&TEXTURE[first], (last) + 1 - (first)})

static struct {
    scrim_context *context;
    mock server;
    scrim_grid_client_options options;
    scrim_grid_client *client;
    char waits[256], warnings[4096];
    scrim_bytes bytes;
    scrim_error error;
} it;

static void assert_discreet(const char *text)
{
    if (strstr(text, MOCK_SECRET) || strstr(text, "127.0.0.1"))
        fail_msg("a capability shows in \"%s\"", text);
}

static bool note_wait(void *user, uint32_t milliseconds)
{
    sprintf(it.waits + strlen(it.waits), "%u ", milliseconds / 1000);
    return !user;
}

static void note_warning(void *user, const scrim_diagnostic *warning)
{
    (void)user;
    assert_discreet(warning->message);
    sprintf(it.warnings + strlen(it.warnings), "%s\n", warning->message);
}

static int set_up(void **state)
{
    memset(&it, 0, sizeof it);
    int failed = test_folder_setup(state);
    it.context = *state;
    it.options = SCRIM_GRID_CLIENT_OPTIONS(.wait = note_wait, .report = note_warning);
    mock_start(&it.server);
    return failed;
}

static int tear_down(void **state)
{
    scrim_grid_client_release(it.client);
    mock_stop(&it.server);
    return test_folder_teardown(state);
}

static scrim_status try_open(void)
{
    scrim_grid_client_release(it.client);
    return scrim_grid_client_open(it.context, it.server.url, &it.options, &it.client, &it.error);
}

static void open_client(void)
{
    REPLY(200, .body = TEXT_BYTES(it.server.grant));
    assert_ok(try_open());
}

static scrim_status fetch(scrim_grid_asset_kind kind, unsigned id, size_t offset, size_t size)
{
    return scrim_grid_client_fetch(it.client, kind, test_uuid(id), offset, size, &it.bytes, &it.error);
}

static void assert_fetches(unsigned id, size_t offset, size_t size, size_t count)
{
    assert_ok(fetch(SCRIM_GRID_ASSET_TEXTURE, id, offset, size));
    assert_same_bytes(it.bytes, (scrim_bytes){&TEXTURE[count ? offset : 0], count});
    assert_int_equal(it.server.heard, it.server.scripted);
}

static void assert_fails(scrim_status status, scrim_status wanted, const char *cause)
{
    assert_int_equal(status, wanted);
    assert_contains(it.error.message, cause);
    assert_discreet(it.error.message);
    assert_int_equal(it.server.heard, it.server.scripted);
}

static const char *last_request(void)
{
    return it.server.requests[it.server.heard - 1];
}

static void the_seed_is_asked_as_opensimulator_demands(void **state)
{
    (void)state;
    it.options.capabilities = (const char *[]){"ModifyMaterialParams"};
    it.options.capability_count = 1;
    REPLY(503, "Retry-After: 30\r\n");
    open_client();
    assert_string_equal(it.waits, "30 ");
    assert_contains(last_request(), "POST /" MOCK_SECRET " ");
    assert_contains(last_request(), "\r\nContent-Type: application/llsd+xml\r\n");
    assert_contains(last_request(), "<llsd><array><string>EventQueueGet</string><string>ViewerAsset</"
                                    "string><string>ModifyMaterialParams</string></array></llsd>");
    assert_contains(scrim_grid_client_capability(it.client, "EventQueueGet"), "/events");
    assert_null(scrim_grid_client_capability(it.client, "ModifyMaterialParams"));
}

static void a_bad_seed_is_reported_without_its_url(void **state)
{
    (void)state;
    REPLY(404, .body = BYTES(PAGE));
    assert_fails(try_open(), SCRIM_ERROR_NOT_FOUND, "the seed capability: the server answered 404");
    REPLY(200, .body = BYTES("<llsd><" MOCK_SECRET "/></llsd>"));
    assert_fails(try_open(), SCRIM_ERROR_FORMAT, "byte 6");
    REPLY(200, .body = {it.server.grant, 90});
    assert_fails(try_open(), SCRIM_ERROR_FORMAT, "XML");
    REPLY(200, .body = BYTES("<llsd><map/></llsd>"));
    assert_ok(try_open());
    assert_fails(fetch(SCRIM_GRID_ASSET_MESH, 1, 0, 0), SCRIM_ERROR_NOT_FOUND,
                 "did not grant the capability ViewerAsset");
}

static void a_capability_cannot_name_a_local_file(void **state)
{
    (void)state;
    char folder[256], grant[512], redirect[512];
    test_save("local", MATERIAL);
    assert_non_null(getcwd(folder, sizeof folder));
    snprintf(grant, sizeof grant, "{'ViewerAsset':'file://%s/local#'}", folder);
    snprintf(redirect, sizeof redirect, "Location: file://%s/local\r\n", folder);
    REPLY(200, .body = TEXT_BYTES(grant));
    assert_ok(try_open());
    assert_fails(fetch(SCRIM_GRID_ASSET_MATERIAL, 1, 0, 0), SCRIM_ERROR_IO, "Unsupported protocol");
    open_client();
    REPLY(302, redirect);
    assert_fails(fetch(SCRIM_GRID_ASSET_MATERIAL, 1, 0, 0), SCRIM_ERROR_IO, "Unsupported protocol");
    assert_string_equal(it.waits, "");
}

static void faults_that_pass_are_retried(void **state)
{
    (void)state;
    open_client();
    REPLY(502, .body = BYTES(PAGE));
    REPLY(503, "Retry-After: 7\r\n");
    REPLY(0);
    REPLY(200, .body = BYTES(TEXTURE), .withheld = 5);
    REPLY(503, "Retry-After: 86400\r\n");
    REPLY(200, "Content-Type: text/html\r\n", BYTES(TEXTURE));
    assert_fetches(1, 0, 0, 20);
    assert_string_equal(it.waits, "1 7 4 8 30 ");
    assert_contains(last_request(),
                    "GET /" MOCK_SECRET "/assets/?texture_id=5c810001-0a1b-4c2d-8e3f-0123456789ab ");
    assert_null(strstr(last_request(), "Range"));
    assert_fetches(1, 4, 100, 16); /* from the cache */
}

static void faults_that_last_fail_one_asset(void **state)
{
    (void)state;
    open_client();
    REPLY(404, .body = BYTES(PAGE));
    assert_fails(fetch(SCRIM_GRID_ASSET_TEXTURE, 1, 0, 0), SCRIM_ERROR_NOT_FOUND,
                 "texture 5c810001-0a1b-4c2d-8e3f-0123456789ab: the server answered 404");
    REPLY(403);
    assert_fails(fetch(SCRIM_GRID_ASSET_TEXTURE, 1, 0, 0), SCRIM_ERROR_IO, "403");
    for (scrim_grid_asset_kind kind = 0; kind <= SCRIM_GRID_ASSET_MESH; kind++) {
        REPLY(200, "Content-Type: image/x-j2c\r\n", BYTES(PAGE));
        assert_fails(fetch(kind, 1, 0, 0), SCRIM_ERROR_FORMAT, "byte 0");
    }
    assert_string_equal(it.waits, "");
    for (int i = 0; i < 6; i++)
        REPLY(200, .body = BYTES(TEXTURE), .withheld = 1);
    assert_fails(fetch(SCRIM_GRID_ASSET_TEXTURE, 1, 0, 0), SCRIM_ERROR_IO,
                 "after 6 attempts: Transferred a partial file");
    assert_string_equal(it.waits, "1 2 4 8 16 ");
    REPLY(200, .body = BYTES(TEXTURE)); /* nothing of that was cached */
    assert_fetches(1, 0, 0, 20);
    scrim_context_set_limit(it.context, SCRIM_LIMIT_GRID_BYTES, 19);
    REPLY(200, .body = BYTES(TEXTURE));
    assert_fails(fetch(SCRIM_GRID_ASSET_TEXTURE, 2, 0, 0), SCRIM_ERROR_LIMIT, "grid-bytes");
}

static void *cancel_once_heard(void *unused)
{
    while (it.server.heard < it.server.scripted)
        usleep(1000);
    scrim_context_cancel(it.context, true);
    return unused;
}

static void a_silent_server_is_left(void **state)
{
    (void)state;
    it.options.user = &it; /* so waits are refused */
    open_client();
    REPLY(500);
    assert_fails(fetch(SCRIM_GRID_ASSET_TEXTURE, 1, 0, 0), SCRIM_ERROR_CANCELLED, "cancelled");
    pthread_t thread;
    REPLY(.silent = true);
    pthread_create(&thread, NULL, cancel_once_heard, NULL);
    assert_fails(fetch(SCRIM_GRID_ASSET_TEXTURE, 1, 0, 0), SCRIM_ERROR_CANCELLED, "cancelled");
    pthread_join(thread, NULL);
    scrim_context_cancel(it.context, false);

    it.options.attempts = 1;
    it.options.timeout_ms = 50;
    REPLY(.silent = true);
    assert_int_equal(try_open(), SCRIM_ERROR_IO);
    assert_string_equal(it.error.message, "the seed capability: Timeout was reached");
}

static void only_missing_bytes_are_asked_for(void **state)
{
    (void)state;
    open_client();
    REPLY_PART(0, 5);
    assert_fetches(1, 0, 6, 6);
    assert_contains(last_request(), "\r\nRange: bytes=0-5\r\n");
    REPLY_PART(6, 7); /* less than was asked for, and then more */
    REPLY_PART(4, 11);
    assert_fetches(1, 0, 10, 10);
    assert_contains(last_request(), "\r\nRange: bytes=8-9\r\n");
    REPLY_PART(15, 19);
    assert_fetches(1, 15, 100, 5);
    assert_fetches(1, 2, 10, 10);
    REPLY_PART(12, 19);
    assert_fetches(1, 0, 0, 20);
    assert_contains(last_request(), "\r\nRange: bytes=12-\r\n");
    assert_fetches(1, 30, 0, 0);

    REPLY(206, "Content-Range: bytes 0-19/*\r\n", BYTES(TEXTURE));
    REPLY(416);
    assert_fetches(2, 0, 600, 20);
    assert_fetches(2, 0, 0, 20);
}

static void an_ignored_or_wrong_range_is_noticed(void **state)
{
    (void)state;
    open_client();
    REPLY(200, .body = BYTES(TEXTURE));
    assert_fetches(1, 8, 4, 4);
    assert_fetches(1, 0, 0, 20);
    REPLY(200, .body = BYTES(TEXTURE));
    assert_fetches(2, 4096, 10, 0);
    REPLY_PART(0, 5);
    assert_fetches(3, 0, 6, 6);
    REPLY(200, .body = BYTES(TEXTURE));
    assert_fetches(3, 0, 12, 12);

    REPLY_PART(9, 11);
    REPLY_PART(0, 3);
    REPLY(206, .body = BYTES("89AB"));
    REPLY(206, "Content-Range: bytes 8-15/20\r\n", BYTES("89AB"));
    for (int i = 0; i < 4; i++) {
        assert_int_equal(fetch(SCRIM_GRID_ASSET_TEXTURE, 4, 8, 4), SCRIM_ERROR_IO);
        assert_contains(it.error.message, "another range");
    }
}

static void the_cache_folder_holds_assets_and_nothing_else(void **state)
{
    (void)state;
    const char *file = "cache/5c810001-0a1b-4c2d-8e3f-0123456789ab.j2c";
    it.options.cache_folder = "cache";
    open_client();
    REPLY(200, .body = BYTES(PAGE));
    assert_int_equal(fetch(SCRIM_GRID_ASSET_TEXTURE, 2, 0, 0), SCRIM_ERROR_FORMAT);
    REPLY(200, .body = {TEXTURE, 10});
    assert_fetches(3, 0, 0, 10);
    REPLY(200, .body = BYTES(TEXTURE));
    assert_fetches(1, 0, 0, 20);
    glob_t found;
    assert_int_equal(glob("cache/{*,.??*}", GLOB_BRACE, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    assert_string_equal(found.gl_pathv[0], file);
    globfree(&found);

    open_client();
    assert_fetches(1, 0, 0, 20);
    test_save(file, "damaged");
    open_client();
    REPLY(200, .body = BYTES(TEXTURE));
    assert_fetches(1, 0, 0, 20);

    it.options.cache_folder = "no/parent";
    open_client();
    REPLY(200, .body = BYTES(TEXTURE));
    assert_fetches(1, 0, 0, 20);
    assert_contains(it.warnings, "no/parent: an asset cannot be cached");
}

static void a_full_cache_drops_what_was_used_least_lately(void **state)
{
    (void)state;
    it.options.cache_bytes = 1000;
    open_client();
    for (unsigned id = 1; id <= 30; id++) {
        REPLY(200, .body = BYTES(TEXTURE));
        assert_fetches(id, 0, 0, 20);
        assert_fetches(1, 0, 0, 20);
    }
    REPLY(200, .body = BYTES(TEXTURE));
    assert_fetches(2, 0, 0, 20);
}

static void a_lost_material_costs_its_faces_and_a_warning(void **state)
{
    (void)state;
    it.options.attempts = 2;
    open_client();
    scrim_grid_library *library = scrim_grid_library_create(it.context);
    scrim_grid_object *object = scrim_grid_object_create(library);
    assert_ok(scrim_grid_object_set_extra(
        object, &(scrim_grid_extra){.materials = {test_uuid(1), test_uuid(2), test_uuid(1), test_uuid(3)}},
        NULL));
    REPLY(404);
    REPLY(502);
    REPLY(502);
    REPLY(200, "Content-Type: application/llsd+xml\r\n", BYTES(MATERIAL));
    assert_ok(scrim_grid_client_fill(it.client, object, NULL));
    for (uint32_t face = 0; face < 4; face++)
        assert_int_equal(scrim_grid_object_face(object, face, NULL, NULL),
                         face < 3 ? SCRIM_GRID_FACE_WAITING : SCRIM_GRID_FACE_READY);
    assert_string_equal(
        it.warnings,
        "face 0 has no material: material 5c810001-0a1b-4c2d-8e3f-0123456789ab: the server answered 404\n"
        "face 1 has no material: material 5c810002-0a1b-4c2d-8e3f-0123456789ab: after 2 attempts: the server "
        "answered 502\n");
    scrim_grid_object_release(object);
    scrim_grid_library_release(library);
}

static void assert_polls(bool done, uint32_t count, const char *ack)
{
    const scrim_llsd *events;
    assert_ok(scrim_grid_client_poll(it.client, done, &events, NULL));
    assert_int_equal(events->count, count);
    assert_contains(last_request(), ack);
    assert_contains(last_request(), done ? "<boolean>true" : "<boolean>false");
}

static void the_event_queue_acknowledges_and_outlasts_faults(void **state)
{
    (void)state;
    const scrim_llsd *events;
    open_client();
    REPLY(200, .body = BYTES("{'events':[{'message':'New','body':{}}],'id':'opaque'}"));
    assert_polls(false, 1, "<key>ack</key><undef/>");
    REPLY(502, .body = BYTES(PAGE));
    assert_polls(false, 0, "<key>ack</key><string>opaque</string>");
    REPLY(200, .body = BYTES(PAGE));
    assert_fails(scrim_grid_client_poll(it.client, false, &events, &it.error), SCRIM_ERROR_FORMAT,
                 "the event queue: byte 0");
    it.waits[0] = '\0';
    REPLY(400);
    REPLY(0);
    REPLY(200, .body = BYTES("{'events':[!,!],'id':i18}"));
    assert_polls(false, 2, "<string>opaque</string>");
    assert_string_equal(it.waits, "20 25 ");
    REPLY(200);
    assert_polls(true, 0, "<integer>18</integer>");
    REPLY(404);
    assert_fails(scrim_grid_client_poll(it.client, false, &events, &it.error), SCRIM_ERROR_NOT_FOUND, "404");
    for (int i = 0; i < 11; i++)
        REPLY(403);
    assert_fails(scrim_grid_client_poll(it.client, false, &events, &it.error), SCRIM_ERROR_IO,
                 "after 11 attempts");
}

static scrim_status open_fetch_and_poll(scrim_context *context, const void *unused)
{
    (void)unused;
    scrim_grid_client *client;
    const scrim_llsd *events;
    mock_stop(&it.server);
    mock_start(&it.server);
    REPLY(200, .body = TEXT_BYTES(it.server.grant));
    REPLY(200, .body = BYTES(MATERIAL));
    REPLY(200, .body = BYTES("{'events':[!],'id':i1}"));
    SC_TRY(scrim_grid_client_open(context, it.server.url, &it.options, &client, NULL));
    scrim_status status =
        scrim_grid_client_fetch(client, SCRIM_GRID_ASSET_MATERIAL, test_uuid(1), 0, 0, &it.bytes, NULL);
    if (status == SCRIM_OK)
        status = scrim_grid_client_poll(client, false, &events, NULL);
    scrim_grid_client_release(client);
    return status;
}

static void every_allocation_can_be_refused(void **state)
{
    (void)state;
    test_every_allocation(open_fetch_and_poll, NULL);
}

#define MOCK_TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        MOCK_TEST(the_seed_is_asked_as_opensimulator_demands),
        MOCK_TEST(a_bad_seed_is_reported_without_its_url),
        MOCK_TEST(a_capability_cannot_name_a_local_file),
        MOCK_TEST(faults_that_pass_are_retried),
        MOCK_TEST(faults_that_last_fail_one_asset),
        MOCK_TEST(a_silent_server_is_left),
        MOCK_TEST(only_missing_bytes_are_asked_for),
        MOCK_TEST(an_ignored_or_wrong_range_is_noticed),
        MOCK_TEST(the_cache_folder_holds_assets_and_nothing_else),
        MOCK_TEST(a_full_cache_drops_what_was_used_least_lately),
        MOCK_TEST(a_lost_material_costs_its_faces_and_a_warning),
        MOCK_TEST(the_event_queue_acknowledges_and_outlasts_faults),
        MOCK_TEST(every_allocation_can_be_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
