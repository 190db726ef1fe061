/* The tables, paths and threads that everything else stands on. */
#include "support/test.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/half.h"
#include "base/map.h"
#include "base/os.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/print.h"
#include "base/vec.h"
#include "geometry/lanes.h"
#include "layer/list_op.h"

static sc_path parse(scrim_context *context, const char *text)
{
    return sc_path_parse(context, sc_str_from(text));
}

static void known_tokens_have_their_constants(void **state)
{
    const scrim_context *context = *state;
    assert_int_equal(context->tokens.count, SC_T_KNOWN_COUNT);
    assert_int_equal(sc_token_find(context, SC_STR("default")), SC_T_default);
    assert_int_equal(sc_token_find(context, SC_STR("never interned")), 0);
}

static void paths_read_back_as_they_were_written(void **state)
{
    const char *good[] = {
        "/",       "/A/b_2", "/A{v=x}B.ns:p", "/A{v=}", "/A{v=x}{w=.1-a|b}", "/A.r[/B.p].q", "A/B", ".",
        "../../A", ".p",     "../.p",         "/Größe"};
    for (size_t i = 0; i < SC_COUNT(good); i++)
        assert_string_equal(sc_path_text(*state, parse(*state, good[i])), good[i]);
    const char *bad[] = {
        "", "//", "/A/", "/1", "/A.", "/A.b:", "/A{v}", "/.p", "/A.r[", "/A B", "/A/../B", "..A"};
    for (size_t i = 0; i < SC_COUNT(bad); i++)
        assert_int_equal(parse(*state, bad[i]), 0);
}

static void paths_are_anchored_stripped_and_moved(void **state)
{
    scrim_context *c = *state;
    assert_int_equal(sc_path_absolute(c, parse(c, "../C.p"), parse(c, "/A/B")), parse(c, "/A/C.p"));
    assert_int_equal(sc_path_absolute(c, parse(c, "../../../C"), parse(c, "/A/B")), 0);
    assert_int_equal(sc_path_strip_variants(c, parse(c, "/A{v=x}B{w=y}.p")), parse(c, "/A/B.p"));
    assert_int_equal(sc_path_replace_prefix(c, parse(c, "/A/B.p"), parse(c, "/A"), parse(c, "/X/Y")),
                     parse(c, "/X/Y/B.p"));
    assert_false(sc_path_has_prefix(c, parse(c, "/AB"), parse(c, "/A")));
    assert_true(sc_path_compare(c, parse(c, "/A/Z"), parse(c, "/AB")) < 0);
}

static void dictionary_order_ignores_case_and_reads_numbers(void **state)
{
    (void)state;
    const char *sorted[] = {"_c", "a", "a1", "a01", "a2", "a10", "B", "b", "ba"};
    for (size_t i = 0; i < SC_COUNT(sorted); i++)
        for (size_t k = 0; k < SC_COUNT(sorted); k++) {
            int order = sc_dictionary_order(sc_str_from(sorted[i]), sc_str_from(sorted[k]));
            assert_int_equal((order > 0) - (order < 0), (i > k) - (i < k));
        }
}

static void a_sorted_run_of_tokens_is_searched_at_any_length(void **state)
{
    sc_token tokens[70];
    for (size_t i = 0; i < SC_COUNT(tokens); i++) /* made backwards, so that ids and text disagree */
        tokens[SC_COUNT(tokens) - 1 - i] = sc_token_from(*state, (sc_str){(char[]){'k', (char)('z' - i)}, 2});
    for (size_t count = 0; count < SC_COUNT(tokens); count++)
        for (size_t i = 0; i < SC_COUNT(tokens); i++)
            assert_ptr_equal(sc_token_search(*state, tokens, count, sizeof *tokens, tokens[i]),
                             i < count ? &tokens[i] : NULL);
}

static int by_high_half(const void *a, const void *b, void *user)
{
    (void)user;
    return (int)(*(const uint32_t *)a >> 16) - (int)(*(const uint32_t *)b >> 16);
}

static void sorting_is_stable(void **state)
{
    (void)state;
    uint64_t seed = 1;
    uint32_t items[300];
    for (uint32_t count = 0; count < SC_COUNT(items); count++) {
        for (uint32_t i = 0; i < count; i++)
            items[i] = (uint32_t)(test_random(&seed) % 12) << 16 | i;
        sc_sort(items, count, sizeof *items, by_high_half, NULL);
        for (uint32_t i = 1; i < count; i++)
            assert_true(items[i - 1] < items[i]);
    }
}

static void every_half_survives_widening_and_ties_round_to_even(void **state)
{
    (void)state;
    for (uint32_t half = 0; half <= UINT16_MAX; half++)
        if (!isnan(sc_half_to_float((uint16_t)half)))
            assert_int_equal(sc_half_from_float(sc_half_to_float((uint16_t)half)), half);
    for (uint32_t half = 0; half <= UINT16_MAX; half++) {
        uint16_t four[4] = {0};
        four[half % 4] = (uint16_t)half;
        float alone = sc_half_to_float((uint16_t)half), lane = sc_f32x4_load_halves(four)[half % 4];
        assert_memory_equal(&alone, &lane, sizeof lane);
    }
    assert_true(sc_half_to_float(0x3555) == 0.333251953125F && sc_half_to_float(1) == 0x1p-24F);
    assert_true(sc_half_to_float(sc_half_from_float(2049)) == 2048);
    assert_true(sc_half_to_float(sc_half_from_float(2051)) == 2052);
    assert_true(isinf(sc_half_to_float(sc_half_from_float(65520))));
}

/* Lists are written as strings of letters, and may be long enough to need a table. */
static void apply(sc_list *list, sc_arena *arena, const char *const parts[SC_LIST_PART_COUNT],
                  const char *expected)
{
    sc_list_op op = {.is_explicit = parts[SC_LIST_EXPLICIT] != NULL};
    int32_t items[SC_LIST_PART_COUNT][32];
    for (size_t part = 0; part < SC_LIST_PART_COUNT; part++) {
        op.items[part] = items[part];
        for (const char *c = parts[part]; c && *c; c++)
            items[part][op.counts[part]++] = (unsigned char)*c;
    }
    sc_value value = sc_value_pointing(SC_TYPE_INT_LIST_OP, &op, 1);
    sc_list_apply(list, &value, NULL, NULL, arena);
    char result[64] = {0};
    for (uint32_t i = 0; i < list->count; i++)
        result[i] = (char)list->items[i].key;
    assert_string_equal(result, expected);
}

#define PARTS(...) ((const char *const[SC_LIST_PART_COUNT]){__VA_ARGS__})

static void list_ops_delete_add_move_and_reorder(void **state)
{
    sc_arena arena = SC_ARENA(*state);
    sc_list list = {0};
    apply(&list, &arena, PARTS("12345"), "12345");
    apply(&list, &arena, PARTS([SC_LIST_ORDERED] = "492"), "14523");
    apply(&list, &arena,
          PARTS([SC_LIST_DELETED] = "14", [SC_LIST_ADDED] = "216", [SC_LIST_PREPENDED] = "375",
                [SC_LIST_APPENDED] = "5"),
          "372165");
    apply(&list, &arena, PARTS("abcdefghijklmnopqrstuvwxyz"), "abcdefghijklmnopqrstuvwxyz");
    apply(&list, &arena, PARTS([SC_LIST_DELETED] = "m", [SC_LIST_PREPENDED] = "y", [SC_LIST_ORDERED] = "wb"),
          "yawxzbcdefghijklnopqrstuv");
    apply(&list, &arena, PARTS(""), "");
    sc_arena_release(&arena);
}

enum { NAMES = 5000, ROUNDS = 8 };

typedef struct interning {
    scrim_context *context;
    sc_path paths[ROUNDS][NAMES];
} interning;

static void intern_all(void *data, size_t round)
{
    interning *work = data;
    for (size_t i = 0; i < NAMES; i++) {
        char text[32];
        snprintf(text, sizeof text, "/P%zu/C%zu", i % 70, i);
        work->paths[round][i] = parse(work->context, text);
    }
}

static void threads_agree_on_what_they_intern(void **state)
{
    interning *work = test_calloc(1, sizeof *work);
    work->context = *state;
    sc_parallel_for(work->context, ROUNDS, intern_all, work);
    for (size_t round = 1; round < ROUNDS; round++)
        assert_memory_equal(work->paths[0], work->paths[round], sizeof work->paths[0]);
    assert_string_equal(sc_path_text(work->context, work->paths[0][NAMES - 1]), "/P29/C4999");
    test_free(work);
}

typedef struct squares {
    size_t slots[SC_MAX_THREADS * 2], committed, stop_at;
} squares;

static void build_square(void *data, size_t index, size_t slot)
{
    ((squares *)data)->slots[slot] = index * index;
}

static bool commit_square(void *data, size_t index, size_t slot)
{
    squares *s = data;
    return index == s->committed && s->slots[slot] == index * index && ++s->committed != s->stop_at;
}

static void assert_pipeline_keeps_order(scrim_context *context)
{
    squares all = {0}, some = {.stop_at = 100};
    sc_pipeline pipeline = {2000, sc_pipeline_slots(context), build_square, commit_square, &all};
    assert_true(sc_pipeline_run(context, &pipeline));
    assert_int_equal(all.committed, 2000);
    pipeline.data = &some;
    assert_false(sc_pipeline_run(context, &pipeline));
    assert_int_equal(some.committed, 100);
}

static void run_backwards(void *calls, uint32_t count, void (*task)(void *data, uint32_t index), void *data)
{
    ++*(int *)calls;
    while (count--)
        task(data, count);
}

static void a_pipeline_commits_in_order_on_any_scheduler(void **state)
{
    assert_pipeline_keeps_order(*state);
    int calls = 0;
    scrim_context *hosted =
        scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = 3, .scheduler = {run_backwards, &calls}));
    assert_pipeline_keeps_order(hosted);
    assert_int_equal(calls, 2);
    scrim_context_release(hosted);
}

static void count_cores(void *counts, uint32_t index)
{
    ((uint32_t *)counts)[index] = sc_os_core_count();
}

static void threads_that_start_on_other_cores_may_then_use_all(void **state)
{
    (void)state;
    uint32_t all = sc_os_core_count(), counts[3] = {0};
    sc_os_run_threads(3, true, count_cores, counts);
    for (size_t i = 0; i < SC_COUNT(counts); i++)
        assert_int_equal(counts[i], all);
}

static void the_memory_limit_is_named_when_it_refuses(void **state)
{
    scrim_context *context = *state;
    scrim_context_set_limit(context, SCRIM_LIMIT_MEMORY, 1 << 20);
    unsigned mark = sc_mark(context);
    scrim_error error;
    assert_null(sc_alloc(context, 1 << 20));
    assert_int_equal(sc_check(context, mark, SCRIM_OK, &error), SCRIM_ERROR_LIMIT);
    assert_contains(error.message, "the memory limit is 1 MiB)");
    assert_int_equal(sc_check(context, sc_mark(context), SCRIM_OK, &error), SCRIM_OK);
}

static void options_may_be_longer_but_not_shorter_than_the_first(void **state)
{
    (void)state;
    struct {
        scrim_context_options known;
        uint64_t newer;
    } options = {{.struct_size = sizeof options, .threads = 3}, 1};
    scrim_context *context = scrim_context_create(&options.known);
    assert_int_equal(context->options.threads, 3);
    scrim_context_release(context);
    options.known.struct_size = offsetof(scrim_context_options, allocator);
    assert_null(scrim_context_create(&options.known));
}

/* A struct as it was first released, and after it has grown. */
typedef struct first_options {
    uint32_t struct_size;
    const char *name;
    bool last;
} first_options;

typedef struct grown_options {
    uint32_t struct_size;
    const char *name;
    bool last;
    const char *added;
} grown_options;

#define SC_FIRST_END_grown_options last

static void options_from_before_a_struct_grew_get_the_new_defaults(void **state)
{
    (void)state;
    first_options *old = malloc(sizeof *old); /* so that a sanitizer sees a read past it */
    memset(old, 0xFF, sizeof *old);
    old->struct_size = sizeof *old;
    old->name = "old";
    old->last = true;
    grown_options copy = {.added = "left over"};
    assert_int_equal(SC_COPY_SIZED(grown_options, &copy, (void *)old, NULL), SCRIM_OK);
    assert_string_equal(copy.name, "old");
    assert_true(copy.last);
    assert_null(copy.added);
    assert_int_equal(copy.struct_size, sizeof copy);

    scrim_error error;
    old->struct_size = offsetof(first_options, last);
    assert_int_equal(SC_COPY_SIZED(grown_options, &copy, (void *)old, &error), SCRIM_ERROR_ARGUMENT);
    assert_contains(error.message, "grown_options");
    free(old);
}

static void a_path_and_its_targets_share_one_depth(void **state)
{
    sc_text text;
    sc_text_init(&text, *state);
    sc_text_add(&text, SC_STR("/a.b["));
    for (int i = 0; i < SC_PATH_MAX_DEPTH / 2; i++)
        sc_text_add(&text, SC_STR("/a"));
    sc_text_add(&text, SC_STR("]"));
    assert_int_not_equal(sc_path_parse(*state, sc_text_str(&text)), 0);
    for (int i = 0; i < SC_PATH_MAX_DEPTH / 3; i++)
        sc_text_add(&text, SC_STR(".b[/a]"));
    assert_int_equal(sc_path_parse(*state, sc_text_str(&text)), 0);
    sc_text_release(&text);
}

static size_t slot_of(const sc_map *map, uint64_t key)
{
    return (size_t)((const char *)sc_map_find(map, key) - (const char *)map->entries) / sizeof(sc_map_entry);
}

static void keys_that_collide_in_one_context_need_not_in_another(void **state)
{
    scrim_context *contexts[] = {*state, scrim_context_create(NULL)};
    sc_map maps[2] = {{0}};
    size_t moved = 0;
    for (uint64_t key = 0; key < 100; key++)
        for (size_t i = 0; i < 2; i++)
            assert_non_null(sc_map_insert(contexts[i], &maps[i], key));
    for (uint64_t key = 0; key < 100; key++)
        moved += slot_of(&maps[0], key) != slot_of(&maps[1], key);
    assert_true(moved > 50);
    for (size_t i = 0; i < 2; i++)
        sc_map_release(contexts[i], &maps[i]);
    scrim_context_release(contexts[1]);
}

static void a_message_is_utf8_and_keeps_its_cause(void **state)
{
    (void)state;
    char file[2000] = "";
    memset(file, 'f', sizeof file - 1);
    scrim_error error;
    sc_fail(&error, SCRIM_ERROR_FORMAT, "%.4s and %s", "caf\u00E9", "caf\u00E9\xFF");
    sc_error_at_byte(&error, file, 7);
    assert_contains(error.message, "f: byte 7: caf? and caf\u00E9?");
}

static void a_long_list_tells_every_integer_apart(void **state)
{
    int64_t ids[40] = {[37] = -1, INT64_MAX, -1};
    for (int i = 0; i < 37; i++)
        ids[i] = i;
    sc_list_op op = {true, {SC_COUNT(ids)}, {ids}};
    sc_value value = sc_value_pointing(SC_TYPE_INT64_LIST_OP, &op, 1);
    sc_arena arena = SC_ARENA(*state);
    sc_list list = {0};
    sc_list_apply(&list, &value, NULL, NULL, &arena);
    assert_int_equal(list.count, 39);
    sc_arena_release(&arena);
}

SC_PRINTF(1, 2) static void assert_prints_as_c_does(const char *format, ...)
{
    for (size_t room = 0; room < 120; room++) {
        char ours[120] = {0}, theirs[120] = {0};
        va_list arguments;
        va_start(arguments, format);
        size_t size = sc_vprint(ours, room, format, arguments);
        assert_int_equal(size, vsnprintf(theirs, room, format, arguments));
        va_end(arguments);
        assert_memory_equal(ours, theirs, sizeof ours);
    }
}

static void formats_match_the_c_library_in_any_room(void **state)
{
    (void)state;
    const char unended[] = {'a', 'b', 'c'};
    assert_prints_as_c_does("100%% of %s, %.*s, %.2s, %.*s and %c", "this", 3, unended, "that", -1, "all",
                            'x');
    assert_prints_as_c_does("[%5s] [%-5s] [%*s] [%*s] [%2s]", "ab", "ab", 4, "", -4, "a", "long");
    assert_prints_as_c_does("%d %ld %lld %zd %05d %5d %-5d|", INT32_MIN, -7L, LLONG_MIN, (ssize_t)-1, -42,
                            -42, 0);
    assert_prints_as_c_does("%u %lu %llu %zu %03u %0*u", UINT32_MAX, 8UL, ULLONG_MAX, SIZE_MAX, 7U, 4, 12U);
    assert_prints_as_c_does("%x %02X %016llx %x %g %g", 0xBEEFU, 10U, 1ULL << 35, 0U, 0.25, -12.0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(known_tokens_have_their_constants),
        CONTEXT_TEST(paths_read_back_as_they_were_written),
        CONTEXT_TEST(paths_are_anchored_stripped_and_moved),
        cmocka_unit_test(dictionary_order_ignores_case_and_reads_numbers),
        CONTEXT_TEST(a_sorted_run_of_tokens_is_searched_at_any_length),
        cmocka_unit_test(sorting_is_stable),
        cmocka_unit_test(formats_match_the_c_library_in_any_room),
        cmocka_unit_test(every_half_survives_widening_and_ties_round_to_even),
        CONTEXT_TEST(list_ops_delete_add_move_and_reorder),
        CONTEXT_TEST(threads_agree_on_what_they_intern),
        CONTEXT_TEST(a_pipeline_commits_in_order_on_any_scheduler),
        cmocka_unit_test(threads_that_start_on_other_cores_may_then_use_all),
        CONTEXT_TEST(the_memory_limit_is_named_when_it_refuses),
        cmocka_unit_test(options_may_be_longer_but_not_shorter_than_the_first),
        cmocka_unit_test(options_from_before_a_struct_grew_get_the_new_defaults),
        CONTEXT_TEST(a_path_and_its_targets_share_one_depth),
        CONTEXT_TEST(keys_that_collide_in_one_context_need_not_in_another),
        cmocka_unit_test(a_message_is_utf8_and_keeps_its_cause),
        CONTEXT_TEST(a_long_list_tells_every_integer_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
