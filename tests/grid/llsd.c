/* LLSD: seeded round trips, exact spellings, and refusals with their offsets. command.c runs the vectors. */
#include <math.h>
#include <stdio.h>

#include "base/arena.h"
#include "support.h"

/* Any bytes, or else what XML can hold. */
static scrim_llsd random_text(sc_arena *arena, uint64_t *seed, scrim_llsd_type type, bool any)
{
    static const char *const pieces[] = {"a", " ",  "\t", "\n",    "\r",   "\r\n", "<", "&", "]]>",
                                         "'", "\"", "\\", "\\x41", "\x7F", "é",    "€", "😀"};
    char *text = sc_arena_alloc(arena, 64), *end = text;
    for (uint64_t count = test_random(seed) % 12; count--;) {
        if (any)
            *end++ = (char)(test_random(seed) % 4 ? test_random(seed) : 0);
        else
            end = stpcpy(end, pieces[test_random(seed) % SC_COUNT(pieces)]);
    }
    return (scrim_llsd){.type = type, .count = (uint32_t)(end - text), .text = text};
}

static scrim_llsd random_value(sc_arena *arena, uint64_t *seed, int depth, bool any)
{
    uint64_t bits[] = {test_random(seed), test_random(seed)};
    scrim_llsd value = {.type = depth
                                    ? test_random(seed) % (depth < 5 ? SCRIM_LLSD_MAP + 1 : SCRIM_LLSD_ARRAY)
                                    : SCRIM_LLSD_ARRAY + bits[0] % 2};
    memcpy(&value.uuid, bits, sizeof bits);
    if (value.type == SCRIM_LLSD_BOOLEAN)
        value.boolean = bits[0] & 1;
    if (value.type == SCRIM_LLSD_REAL && (isnan(value.real) || bits[1] % 8 == 0))
        value.real = (double[]){NAN, INFINITY, -INFINITY, -0.0, 5e-324}[bits[0] % 5];
    if (value.type == SCRIM_LLSD_DATE) /* over the years 0 to 9999, to the microsecond */
        value.real = (double)(bits[0] % 315569520000) - 62167219200.0 + (double)(bits[1] % 1000000) / 1e6;
    if (value.type == SCRIM_LLSD_STRING || value.type == SCRIM_LLSD_URI || value.type == SCRIM_LLSD_BINARY)
        return random_text(arena, seed, value.type, any || value.type == SCRIM_LLSD_BINARY);
    if (value.type < SCRIM_LLSD_ARRAY)
        return value;
    value.count = bits[1] % 9;
    scrim_llsd *items = SC_ARRAY(arena, scrim_llsd, value.count);
    scrim_llsd_member *members = SC_ARRAY(arena, scrim_llsd_member, value.count);
    for (uint32_t i = 0; i < value.count; i++) {
        scrim_llsd key = random_text(arena, seed, SCRIM_LLSD_STRING, any);
        ((char *)key.text)[key.count] = (char)('0' + i); /* so that keys differ */
        items[i] = random_value(arena, seed, depth + 1, any);
        members[i] = (scrim_llsd_member){key.text, key.count + 1, items[i]};
    }
    value.items = value.type == SCRIM_LLSD_MAP ? (void *)members : (void *)items;
    return value;
}

/* From one encoding to the next, and home to the same binary. */
static void values_survive_every_encoding(void **state)
{
    const char *wanted = getenv("SCRIM_TEST_COUNT");
    for (uint64_t round = 0, seed = 1; round < (wanted ? strtoull(wanted, NULL, 10) : 2000); round++) {
        sc_arena arena = SC_ARENA(*state);
        bool any = round % 4 == 0;
        scrim_llsd made = random_value(&arena, &seed, 0, any), *last = NULL;
        assert_ok(scrim_llsd_write(*state, &made, SCRIM_LLSD_AS_BINARY, false, test_output(), NULL));
        scrim_bytes first = {sc_arena_copy(&arena, test_written().data, test_written().size, 1),
                             test_written().size};
        for (uint64_t step = 0; step < 3; step++) {
            scrim_llsd_encoding encoding = SCRIM_LLSD_AS_BINARY + (round + step) % 3;
            size_t consumed;
            if (any && encoding == SCRIM_LLSD_AS_XML)
                continue;
            assert_ok(scrim_llsd_write(*state, last ? last : &made, encoding, test_random(&seed) & 1,
                                       test_output(), NULL));
            scrim_llsd_release(last);
            assert_int_equal(scrim_llsd_detect(test_written()), encoding);
            assert_ok(
                scrim_llsd_read(*state, test_written(), SCRIM_LLSD_AS_DETECTED, &last, &consumed, NULL));
            assert_int_equal(consumed, test_written().size);
        }
        assert_ok(scrim_llsd_write(*state, last, SCRIM_LLSD_AS_BINARY, false, test_output(), NULL));
        assert_same_bytes(test_written(), first);
        scrim_llsd_release(last);
        sc_arena_release(&arena);
    }
}

static scrim_status convert(scrim_context *context, scrim_bytes bytes, scrim_llsd_encoding to,
                            scrim_error *error)
{
    scrim_llsd *value;
    SC_TRY(scrim_llsd_read(context, bytes, SCRIM_LLSD_AS_DETECTED, &value, NULL, error));
    scrim_status status =
        scrim_llsd_write(context, value, to, to == SCRIM_LLSD_AS_BINARY, test_output(), error);
    scrim_llsd_release(value);
    return status;
}

static void binary_is_written_as_the_vector_has_it(void **state)
{
    scrim_bytes xml = test_load("grid/llsd/all-types.xml"), binary = test_load("grid/llsd/all-types.bin");
    assert_ok(convert(*state, xml, SCRIM_LLSD_AS_BINARY, NULL));
    assert_same_bytes(test_written(), binary);
    free((void *)xml.data);
    free((void *)binary.data);
}

static void other_spellings_are_read(void **state)
{
    static const char *const cases[][2] = {
        {"{'a':i1, 'b' : i2,\r\n'a':i3,}", "{'b':i2,'a':i3}"},
        {"<llsd><map><key>a</key><undef/><key/><undef/><key>a</key><real> 1 </real></map></llsd>",
         "{'':!,'a':r1}"},
        {"\xEF\xBB\xBF\n<?LLSD/Notation?>\r\n[i-2147483648,rNaN,r-Infinity]", "[i-2147483648,rnan,r-inf]"},
        {"<? LLSD/XML ?>\n<?xml version='1.0'?><llsd><binary encoding='base16'>00 fF</binary></llsd>",
         "b64\"AP8=\""},
        {"<?xml version='1.0' encoding='ISO-8859-1'?><llsd><string>\xE9</string></llsd>", "'é'"},
        {"<!DOCTYPE llsd SYSTEM 'llsd.dtd'><llsd/>", "!"},
        {"'\\a\\b\\f\\n\\r\\t\\v\\xff\\x00'", "'\\x07\\x08\\x0c\\n\\x0d\\x09\\x0b\\xff\\x00'"},
        {"u5C810001-0A1B-4C2D-8E3F-0123456789AB", "u5c810001-0a1b-4c2d-8e3f-0123456789ab"},
        {"[d'1969-12-31T23:59:59.50Z',d'2000-02-29T00:00:00Z',d'']",
         "[d\"1969-12-31T23:59:59.5Z\",d\"2000-02-29T00:00:00Z\",d\"1970-01-01T00:00:00Z\"]"},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        assert_ok(convert(*state, TEXT_BYTES(cases[i][0]), SCRIM_LLSD_AS_NOTATION, NULL));
        assert_string_equal(test_written().data, cases[i][1]);
    }
    scrim_llsd *value;
    size_t consumed;
    assert_ok(scrim_llsd_read(*state, BYTES("<llsd><undef/></llsd>&<"), SCRIM_LLSD_AS_DETECTED, &value,
                              &consumed, NULL));
    assert_int_equal(consumed, 21);
    scrim_llsd_release(value);
}

static void malformed_input_is_refused_with_its_offset(void **state)
{
    const struct {
        scrim_bytes input;
        uint64_t offset;
        const char *cause;
    } cases[] = {
        {BYTES(""), 0, "ends where"},
        {BYTES("[i1 i2]"), 4, "',' or ']'"},
        {BYTES("[i2147483648]"), 1, "32 bits"},
        {BYTES("{i1:i2}"), 1, "a key"},
        {BYTES("['a\\x4']"), 3, "hexadecimal"},
        {BYTES("['abc"), 1, "not closed"},
        {BYTES("s(9)'abc'"), 2, "past the end"},
        {BYTES("s(2)'abc'"), 7, "closing quote"},
        {BYTES("b(-1)''"), 2, "malformed"},
        {BYTES("[b64'A*==']"), 1, "base64"},
        {BYTES("b16'ABC'"), 0, "base16"},
        {BYTES("d'1900-02-29T00:00:00Z'"), 0, "a date"},
        {BYTES("d'2024-01-01T00:00:00+01:00'"), 0, "a date"},
        {BYTES("[trueish]"), 1, "a boolean"},
        {BYTES("[\0\0\0\1s\xFF\xFF\xFF\xFF]"), 6, "negative"},
        {BYTES("[\0\0\0\1!!]"), 6, "']' is expected"},
        {BYTES("{\0\0\0\1!!}"), 5, "a key"},
        {BYTES("[\0\0\0\1?]"), 5, "0x3f"},
        {BYTES("<html/>"), 0, "<llsd>"},
        {BYTES("<llsd><thing/></llsd>"), 6, "no such element"},
        {BYTES("<llsd><undef/><undef/></llsd>"), 14, "second value"},
        {BYTES("<llsd><map><undef/></map></llsd>"), 11, "<key> is expected"},
        {BYTES("<llsd><map><key>a</key></map></llsd>"), 23, "no value"},
        {BYTES("<llsd><array>x</array></llsd>"), 13, "outside a value"},
        {BYTES("<llsd><string><undef/></string></llsd>"), 14, "holds an element"},
        {BYTES("<? LLSD/XML ?>\n<llsd><real>1,5</real></llsd>"), 21, "not a number"},
        {BYTES("<!DOCTYPE llsd [<!ENTITY a 'b'>]><llsd><string>&a;</string></llsd>"), 15, "DTD"},
        {BYTES("<!DOCTYPE llsd SYSTEM 'a'><llsd><string>&a;</string></llsd>"), 40, "DTD"},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        scrim_error error;
        assert_int_equal(convert(*state, cases[i].input, SCRIM_LLSD_AS_BINARY, &error), SCRIM_ERROR_FORMAT);
        assert_contains(error.message, cases[i].cause);
        assert_int_equal(error.offset, cases[i].offset);
    }
    assert_refused(convert(*state, BYTES("[!,'\\x01']"), SCRIM_LLSD_AS_XML, &error), SCRIM_ERROR_FORMAT,
                   "byte 3: XML cannot hold the byte 0x01");
    assert_int_equal(test_written().size, 0);
    assert_refused(scrim_llsd_write(*state, &SC_LLSD(DATE, .real = 1e12), SCRIM_LLSD_AS_XML, false,
                                    test_output(), &error),
                   SCRIM_ERROR_FORMAT, "9999");
}

static scrim_status nest(scrim_context *context, scrim_llsd_encoding encoding, size_t depth,
                         scrim_error *error)
{
    const scrim_bytes openers[] = {{0}, BYTES("[\0\0\0\1"), BYTES("<array>"), BYTES("[")};
    bool xml = encoding == SCRIM_LLSD_AS_XML;
    sc_text text;
    sc_text_init(&text, context);
    sc_text_add(&text, xml ? SC_STR("<llsd>") : SC_STR(""));
    for (size_t i = 0; i < depth; i++)
        sc_text_add(&text, (sc_str){openers[encoding].data, openers[encoding].size});
    sc_text_add(&text, xml ? SC_STR("") : SC_STR("!"));
    for (size_t i = 0; i < depth; i++)
        sc_text_add(&text, xml ? SC_STR("</array>") : SC_STR("]"));
    sc_text_add(&text, xml ? SC_STR("</llsd>") : SC_STR(""));
    scrim_status status = convert(context, (scrim_bytes){text.data, text.size}, encoding, error);
    sc_text_release(&text);
    return status;
}

static void depth_and_size_are_limited(void **state)
{
    for (scrim_llsd_encoding encoding = SCRIM_LLSD_AS_BINARY; encoding <= SCRIM_LLSD_AS_NOTATION;
         encoding++) {
        assert_ok(nest(*state, encoding, 200, NULL));
        assert_refused(nest(*state, encoding, 201, &error), SCRIM_ERROR_LIMIT, "the limit is 200");
    }
    scrim_llsd endless = SC_LLSD(ARRAY, .count = 1, .items = &endless);
    assert_refused(scrim_llsd_write(*state, &endless, SCRIM_LLSD_AS_XML, false, test_output(), &error),
                   SCRIM_ERROR_LIMIT, "200");
    scrim_context_set_limit(*state, SCRIM_LIMIT_NESTING, 3);
    assert_refused(nest(*state, SCRIM_LLSD_AS_NOTATION, 4, &error), SCRIM_ERROR_LIMIT, "byte 3: ");
    scrim_context_set_limit(*state, SCRIM_LIMIT_GRID_BYTES, 6);
    assert_refused(nest(*state, SCRIM_LLSD_AS_NOTATION, 3, &error), SCRIM_ERROR_LIMIT,
                   "grid-bytes limit is 6 bytes");
}

static scrim_status convert_all_ways(scrim_context *context, const void *bytes)
{
    for (scrim_llsd_encoding encoding = SCRIM_LLSD_AS_BINARY; encoding <= SCRIM_LLSD_AS_NOTATION; encoding++)
        SC_TRY(convert(context, *(const scrim_bytes *)bytes, encoding, NULL));
    return SCRIM_OK;
}

static void truncation_and_refused_allocations_fail_cleanly(void **state)
{
    static const char *const names[] = {"grid/llsd/all-types.bin", "grid/llsd/all-types.xml",
                                        "grid/llsd/all-types.notation"};
    for (size_t i = 0; i < SC_COUNT(names); i++) {
        scrim_bytes bytes = test_load(names[i]);
        test_every_allocation(convert_all_ways, &bytes);
        for (size_t size = 0; size + (i == 1) < bytes.size; size++) /* the XML ends in a line break */
            assert_int_equal(convert(*state, (scrim_bytes){bytes.data, size}, SCRIM_LLSD_AS_BINARY, NULL),
                             SCRIM_ERROR_FORMAT);
        free((void *)bytes.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(values_survive_every_encoding),
        CONTEXT_TEST(binary_is_written_as_the_vector_has_it),
        CONTEXT_TEST(other_spellings_are_read),
        CONTEXT_TEST(malformed_input_is_refused_with_its_offset),
        CONTEXT_TEST(depth_and_size_are_limited),
        CONTEXT_TEST(truncation_and_refused_allocations_fail_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
