/* `scrim grid dump` on every vector, and `scrim grid convert`. */
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "command/shell.h"
#include "support.h"

static bool matches(json_t *got, json_t *wanted, double tolerance)
{
    if (json_is_number(wanted))
        return json_is_number(got) && fabs(json_number_value(got) - json_number_value(wanted)) <= tolerance;
    if (!got || json_typeof(got) != json_typeof(wanted) || json_array_size(got) != json_array_size(wanted) ||
        json_object_size(got) != json_object_size(wanted))
        return false;
    bool same = json_is_array(wanted) || json_is_object(wanted) || json_equal(got, wanted);
    for (size_t i = 0; i < json_array_size(wanted); i++)
        same = same && matches(json_array_get(got, i), json_array_get(wanted, i), tolerance);
    for (void *at = json_object_iter(wanted); at; at = json_object_iter_next(wanted, at))
        same = same &&
               matches(json_object_get(got, json_object_iter_key(at)), json_object_iter_value(at), tolerance);
    return same;
}

static void assert_dumps_as(const char *kind, const char *file, json_t *wanted)
{
    const char *base = json_string_value(json_object_get(wanted, "base"));
    const test_result *result = RUN("grid", "dump", kind, file, "--strict", base ? "--base" : NULL, base);
    if (json_object_get(wanted, "error")) {
        assert_complains(result, 1, ": byte ");
        assert_string_equal(result->out, "");
        return;
    }
    json_t *got = json_loads(result->out, JSON_ALLOW_NUL, NULL);
    if (result->code != 0 || !matches(got, wanted, strcmp(kind, "llsd") == 0 ? 0 : 1e-6))
        fail_msg("%s gives %s%s", file, result->out, result->err);
    json_decref(got);
}

static json_t *expectation(const char *file)
{
    char name[4096];
    snprintf(name, sizeof name, "%.*s.expected.json", (int)(strrchr(file, '.') - file), file);
    json_t *wanted = json_load_file(name, JSON_ALLOW_NUL, NULL);
    assert_non_null(wanted);
    json_object_del(wanted, "about");
    return wanted;
}

static void every_vector_passes(void **state)
{
    (void)state;
    glob_t found;
    assert_int_equal(symlink(VECTORS "material", "material"), 0); /* for `base` */
    assert_int_equal(
        glob(VECTORS "{llsd,material,extra,override}/*.{bin,xml,notation}", GLOB_BRACE, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 29);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *file = found.gl_pathv[i], *folder = file + strlen(VECTORS);
        char *kind = strndup(folder, strcspn(folder, "/"));
        json_t *wanted = expectation(file);
        assert_dumps_as(kind, file, wanted);
        json_decref(wanted);
        free(kind);
    }
    globfree(&found);
}

static void convert_goes_by_the_flag_or_the_extension(void **state)
{
    (void)state;
    static const char *const chain[] = {
        VECTORS "material/full.bin", "a.xml", "b.notation", "c.gltf", "d.material", "e.bin"};
    for (size_t i = 1; i < SC_COUNT(chain); i++)
        assert_prints(RUN("grid", "convert", chain[i - 1], "-o", chain[i], "--strict"), 0, "");
    scrim_bytes full = test_load("grid/material/full.bin"), last;
    last.data = test_contents("e.bin", &last.size);
    assert_same_bytes(last, full);
    free((void *)full.data);
    full = test_load("grid/material/full.gltf");
    last.data = test_contents("c.gltf", &last.size);
    assert_same_bytes(last, full);
    free((void *)full.data);
    assert_prints(RUN("grid", "convert", "a.xml", "--to", "notation"), 0, "<? llsd/notation ?>\n{'data':'{");

    assert_prints(
        RUN("grid", "convert", VECTORS "override/compact-to-default.notation", "--to=event", "-o", "event"),
        0, "");
    assert_prints(RUN("grid", "convert", "event", "--to=compact"), 0,
                  "{'id':i4002,'od':[{'ac':r0.5,'bc':[r1,r1,r1,r1],'ec':[r0,r0,r0],'mf':r1,'rf':r1,'am':i0,'"
                  "ds':false}],'te':[i1]}\n");
}

static void what_would_be_lost_is_said(void **state)
{
    (void)state;
    test_save("two.notation", "i1 i2");
    test_save("bell.notation", "'\\a'");
    test_save("paint.gltf", "{\"asset\":{\"version\":\"2.0\"},\"images\":[{\"uri\":\"paint.png\"}]}");
    test_save("old.xml", "old");
    assert_complains(RUN("grid", "dump", "llsd", "two.notation"), 0,
                     "warning: two.notation: byte 3: what follows");
    assert_complains(RUN("grid", "convert", "two.notation", "-o", "old.xml", "--strict"), 1, "--strict");
    assert_complains(RUN("grid", "convert", "bell.notation", "-o", "old.xml"), 1,
                     "error: bell.notation: byte 0: XML cannot");
    assert_string_equal(test_contents("old.xml", NULL), "old");
    assert_complains(RUN("grid", "convert", "paint.gltf", "-o", "paint.material"), 0, "not a texture's UUID");
    test_save("odd.gltf", "{\"asset\":{\"version\":\"2.0\"},\"materials\":[{\"alphaMode\":\"mask\","
                          "\"alphaCutoff\":\"1\"},{}]}");
    const test_result *result = RUN("grid", "convert", "odd.gltf", "--to", "gltf");
    assert_complains(result, 0, "odd.gltf: materials: only the first");
    assert_complains(result, 0, "alphaMode: it is not OPAQUE");
    assert_complains(result, 0, "alphaCutoff: it has the wrong type");
    test_save("quiet.notation", "{'events':[{'message':'Other'}]}");
    assert_complains(RUN("grid", "dump", "override", "quiet.notation"), 0, "no event holds overrides");

    scrim_bytes quad = test_load("grid/mesh/quad.llmesh");
    ((char *)memmem(quad.data, quad.size, "skin", 4))[0] = 'S';
    test_save_bytes("odd.llmesh", quad);
    free((void *)quad.data);
    assert_complains(RUN("grid", "convert", "odd.llmesh", "-o", "new.llmesh"), 0, "Skin: it is left out");
}

static void odd_values_still_make_json(void **state)
{
    (void)state;
    test_save("odd.notation", "{'a\\x00b':rnan,'c':'\\xff'}");
    assert_prints(RUN("grid", "dump", "llsd", "odd.notation"), 0, "\"a\\u0000b\": {\"real\": \"nan\"},\n");
    json_t *mesh = test_json(RUN("grid", "dump", "mesh", VECTORS "mesh/quad.llmesh"));
    assert_int_equal(json_integer_value(
                         json_object_get(json_array_get(json_object_get(mesh, "high_lod"), 0), "triangles")),
                     2);
    json_decref(mesh);
}

static void bad_usage_exits_with_2(void **state)
{
    (void)state;
    assert_complains(RUN("grid"), 2, "usage: scrim grid");
    assert_prints(RUN("help", "grid"), 0, "serve DIR");
    assert_complains(RUN("grid", "dump", "a.xml"), 2, "takes llsd, material");
    assert_complains(RUN("grid", "dump", "llsd", "a.xml", "--base", "b"), 2, "--base is only");
    assert_complains(RUN("grid", "convert", "a.xml", "--to", "yaml"), 2, "--to binary");
    assert_complains(RUN("grid", "dump", "llsd", "a.xml"), 1, "a.xml: no such file");
    assert_complains(RUN("grid", "serve", "nowhere"), 1, "nowhere: no such folder");
    test_save("region/manifest.json", "{\"format\":\"scrim-grid\",\"version\":9}");
    assert_complains(RUN("grid", "serve", "region"), 1, "region/manifest.json: the manifest has version 9");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(every_vector_passes),        FOLDER_TEST(convert_goes_by_the_flag_or_the_extension),
        FOLDER_TEST(what_would_be_lost_is_said), FOLDER_TEST(odd_values_still_make_json),
        FOLDER_TEST(bad_usage_exits_with_2),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
