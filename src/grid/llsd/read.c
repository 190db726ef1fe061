/* Telling the encodings apart, and building the tree. */
#include "grid/llsd/reader.h"

typedef struct document {
    scrim_llsd root; /* first, as it stands for the whole */
    sc_arena arena;
} document;

static size_t skip_space(sc_str text, size_t at)
{
    while (at < text.size && sc_llsd_is_space(text.data[at]))
        at++;
    return at;
}

/* The encoding that a header such as `<? LLSD/Binary ?>` names, if one is at `*at`, which then passes it. */
static scrim_llsd_encoding read_header(sc_str text, size_t *at)
{
    static const char *const headers[] = {NULL, "<?llsd/binary?>", "<?llsd/xml?>", "<?llsd/notation?>"};
    char squeezed[24];
    size_t size = 0, end = *at;
    while (end < text.size && size < sizeof squeezed && (!size || squeezed[size - 1] != '>'))
        if ((squeezed[size] = text.data[end++]) != ' ')
            size++;
    for (scrim_llsd_encoding encoding = SCRIM_LLSD_AS_BINARY; encoding <= SCRIM_LLSD_AS_NOTATION;
         encoding++) {
        if (sc_llsd_is_word((sc_str){squeezed, size}, headers[encoding])) {
            *at = skip_space(text, end);
            return encoding;
        }
    }
    return SCRIM_LLSD_AS_DETECTED;
}

/* Sets `*start` to where the value begins. */
static scrim_llsd_encoding detect(sc_str text, size_t *start)
{
    *start = skip_space(text, sc_str_starts(text, SC_STR("\xEF\xBB\xBF")) ? 3 : 0);
    scrim_llsd_encoding named = read_header(text, start);
    if (named != SCRIM_LLSD_AS_DETECTED)
        return named;
    sc_str rest = sc_str_slice(text, *start, text.size);
    if (sc_str_starts(rest, SC_STR("<")) || sc_str_starts(rest, SC_STR("\xFF\xFE")) ||
        sc_str_starts(rest, SC_STR("\xFE\xFF")))
        return SCRIM_LLSD_AS_XML;
    /* The top byte of a count, which notation would not allow there. */
    bool counted = sc_str_starts(rest, SC_STR("{\0")) || sc_str_starts(rest, SC_STR("[\0"));
    return counted ? SCRIM_LLSD_AS_BINARY : SCRIM_LLSD_AS_NOTATION;
}

static sc_str text_of(scrim_bytes bytes)
{
    return bytes.size ? (sc_str){bytes.data, bytes.size} : SC_STR("");
}

scrim_llsd_encoding scrim_llsd_detect(scrim_bytes bytes)
{
    return detect(text_of(bytes), &(size_t){0});
}

scrim_status sc_llsd_check_depth(const scrim_context *context, uint32_t depth, scrim_error *error)
{
    if (depth > SC_LLSD_MAX_DEPTH)
        return sc_grid_too_many(error, "levels of arrays and maps", depth, SC_LLSD_MAX_DEPTH);
    if (depth > context->limits[SCRIM_LIMIT_NESTING])
        return sc_fail_limit(context, error, SCRIM_LIMIT_NESTING, "arrays and maps are nested too deeply");
    return SCRIM_OK;
}

scrim_status sc_llsd_open(sc_llsd_reader *reader, scrim_llsd *container)
{
    container->count = 0;
    scrim_status status = sc_llsd_check_depth(reader->arena->context, ++reader->depth, reader->error);
    return sc_grid_within_part(reader->error, status, container->offset, "");
}

scrim_status sc_llsd_add(sc_llsd_reader *reader, scrim_llsd *container, const scrim_llsd *key,
                         const scrim_llsd *value)
{
    scrim_llsd_member member = {key->text, key->count, *value};
    if (!SC_PUSH(reader->arena->context, &reader->waiting, member))
        return SCRIM_ERROR_MEMORY;
    container->count++;
    return sc_cancelled(reader->arena->context) ? SCRIM_ERROR_CANCELLED : SCRIM_OK;
}

static int by_key(const void *first, const void *second, void *unused)
{
    (void)unused;
    const scrim_llsd_member *a = first, *b = second;
    return sc_str_compare((sc_str){a->key, a->key_size}, (sc_str){b->key, b->key_size});
}

static int by_offset(const void *first, const void *second, void *unused)
{
    (void)unused;
    const scrim_llsd_member *a = first, *b = second;
    return (a->value.offset > b->value.offset) - (a->value.offset < b->value.offset);
}

scrim_status sc_llsd_close(sc_llsd_reader *reader, scrim_llsd *container)
{
    reader->depth--;
    container->items = NULL;
    if (!container->count)
        return SCRIM_OK;
    reader->waiting.count -= container->count;
    scrim_llsd_member *members = reader->waiting.data + reader->waiting.count;
    if (container->type == SCRIM_LLSD_MAP) {
        container->count =
            (uint32_t)sc_sort_distinct(members, container->count, sizeof *members, by_key, NULL);
        sc_sort(members, container->count, sizeof *members, by_offset, NULL);
        container->members = sc_arena_copy(reader->arena, members, container->count, sizeof *members);
        return container->members ? SCRIM_OK : SCRIM_ERROR_MEMORY;
    }
    scrim_llsd *items = SC_ARRAY(reader->arena, scrim_llsd, container->count);
    if (!items)
        return SCRIM_ERROR_MEMORY;
    for (uint32_t i = 0; i < container->count; i++)
        items[i] = members[i].value;
    container->items = items;
    return SCRIM_OK;
}

scrim_status sc_llsd_set_text(sc_llsd_reader *reader, scrim_llsd *value, sc_str text)
{
    value->text = sc_arena_str(reader->arena, text).data;
    value->count = (uint32_t)text.size;
    return value->text ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

scrim_status sc_llsd_set_decoded(sc_llsd_reader *reader, scrim_llsd *value, sc_str text, unsigned base)
{
    char *bytes = sc_arena_alloc(reader->arena, text.size + 1);
    if (!bytes)
        return SCRIM_ERROR_MEMORY;
    if (!sc_llsd_decode(text, base, bytes, &value->count))
        return sc_grid_malformed(reader->error, value->offset, "a binary is not sound base%u", base);
    bytes[value->count] = '\0';
    value->text = bytes;
    return SCRIM_OK;
}

scrim_status sc_llsd_parse(sc_arena *arena, scrim_bytes bytes, scrim_llsd_encoding encoding,
                           scrim_llsd *value, size_t *consumed, scrim_error *error)
{
    if (bytes.size > arena->context->limits[SCRIM_LIMIT_GRID_BYTES])
        return sc_fail_limit(arena->context, error, SCRIM_LIMIT_GRID_BYTES, "the LLSD is too large");
    sc_llsd_reader reader = {.arena = arena, .input = text_of(bytes), .error = error};
    scrim_llsd_encoding detected = detect(reader.input, &reader.at);
    if (encoding == SCRIM_LLSD_AS_DETECTED)
        encoding = detected;
    scrim_status status = encoding == SCRIM_LLSD_AS_BINARY ? sc_llsd_read_binary(&reader, value)
                          : encoding == SCRIM_LLSD_AS_XML  ? sc_llsd_read_xml(&reader, value)
                                                           : sc_llsd_read_notation(&reader, value);
    SC_VEC_FREE(arena->context, &reader.waiting);
    if (consumed && status == SCRIM_OK)
        *consumed = reader.at;
    return status;
}

scrim_status scrim_llsd_read(scrim_context *context, scrim_bytes bytes, scrim_llsd_encoding encoding,
                             scrim_llsd **value, size_t *consumed, scrim_error *error)
{
    unsigned mark = sc_mark(context);
    sc_arena arena = SC_ARENA(context);
    document *made = SC_NEW(&arena, document);
    scrim_status status =
        made ? sc_llsd_parse(&arena, bytes, encoding, &made->root, consumed, error) : SCRIM_ERROR_MEMORY;
    status = sc_check(context, mark, status, error);
    *value = NULL;
    if (made && status == SCRIM_OK) {
        made->arena = arena;
        *value = &made->root;
    } else {
        sc_arena_release(&arena);
    }
    return status;
}

void scrim_llsd_release(scrim_llsd *value)
{
    if (!value)
        return;
    sc_arena arena = ((document *)value)->arena; /* it holds itself */
    sc_arena_release(&arena);
}

const scrim_llsd *scrim_llsd_find(const scrim_llsd *map, const char *key)
{
    sc_str wanted = sc_str_from(key);
    for (uint32_t i = sc_llsd_as(map, SCRIM_LLSD_MAP) ? map->count : 0; i-- > 0;)
        if (sc_str_equal((sc_str){map->members[i].key, map->members[i].key_size}, wanted))
            return &map->members[i].value;
    return NULL;
}
