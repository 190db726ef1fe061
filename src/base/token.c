#include "base/token.h"

#include "base/hash.h"
#include "base/text.h"

static_assert(sizeof(sc_str) <= SC_INTERN_RECORD, "a token's record is its text");

/* One string rather than a table of pointers, which would need relocating at start-up. */
static const char known[] =
#define TOKEN(name) #name "\0"
#define NAMED(name, text) text "\0"
#include "base/known_tokens.def"
#undef TOKEN
#undef NAMED
    ;

static bool matches(const void *record, const void *key)
{
    return sc_str_equal(*(const sc_str *)record, *(const sc_str *)key);
}

static bool create_copy(void *record, const void *key, sc_arena *arena)
{
    sc_str *text = record;
    *text = sc_arena_str(arena, *(const sc_str *)key);
    return text->data != NULL;
}

static bool create_static(void *record, const void *key, sc_arena *arena)
{
    (void)arena;
    *(sc_str *)record = *(const sc_str *)key;
    return true;
}

static const sc_intern_kind copied = {matches, create_copy}, constant = {matches, create_static};

static uint32_t hash_of(const scrim_context *context, sc_str text)
{
    return (uint32_t)sc_hash_bytes(context->seed, text.data, text.size);
}

void sc_tokens_init(scrim_context *context)
{
    if (!sc_interner_init(&context->tokens, context))
        return;
    *(sc_str *)sc_intern_record(&context->tokens, 0) = SC_STR("");
    for (sc_str text = sc_str_from(known); text.size; text = sc_str_from(text.data + text.size + 1))
        sc_intern(&context->tokens, &constant, hash_of(context, text), &text);
    assert(context->tokens.count == SC_T_KNOWN_COUNT || sc_mark(context));
}

sc_token sc_token_from(scrim_context *context, sc_str text)
{
    return text.size ? sc_intern(&context->tokens, &copied, hash_of(context, text), &text) : 0;
}

sc_token sc_token_find(const scrim_context *context, sc_str text)
{
    return text.size ? sc_intern_find(&context->tokens, &copied, hash_of(context, text), &text) : 0;
}

sc_token sc_token_join(scrim_context *context, sc_str a, sc_str b)
{
    sc_text joined;
    sc_text_init(&joined, context);
    sc_text_add(&joined, a);
    sc_text_add(&joined, b);
    return sc_text_finish_token(&joined);
}

const void *sc_token_search(const scrim_context *context, const void *items, size_t count, size_t size,
                            sc_token token)
{
    enum { SCAN_LIMIT = 16 }; /* comparing ids is much quicker than comparing text */
    const char *at = items;
    while (count > SCAN_LIMIT) {
        size_t half = count / 2;
        sc_token middle = *(const sc_token *)(at + half * size);
        bool above = sc_str_compare(sc_token_str(context, token), sc_token_str(context, middle)) >= 0;
        at += above ? half * size : 0;
        count = above ? count - half : half;
    }
    for (; count; count--, at += size)
        if (*(const sc_token *)at == token)
            return at;
    return NULL;
}

static bool is_digit(sc_str text, size_t at)
{
    return at < text.size && text.data[at] >= '0' && text.data[at] <= '9';
}

static int fold(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : (unsigned char)c;
}

/* Takes the run of digits at `*at`, and returns it without its leading zeros. */
static sc_str take_number(sc_str text, size_t *at)
{
    while (*at < text.size && text.data[*at] == '0')
        ++*at;
    size_t begin = *at;
    while (is_digit(text, *at))
        ++*at;
    return sc_str_slice(text, begin, *at);
}

int sc_dictionary_order(sc_str a, sc_str b)
{
    int tie = 0; /* the first difference in case or in leading zeros */
    size_t i = 0, j = 0;
    while (i < a.size && j < b.size) {
        if (is_digit(a, i) && is_digit(b, j)) {
            size_t a_start = i, b_start = j;
            sc_str x = take_number(a, &i), y = take_number(b, &j);
            int order = x.size != y.size ? (x.size > y.size) - (x.size < y.size) : sc_str_compare(x, y);
            if (order)
                return order;
            if (!tie)
                tie = (i - a_start > j - b_start) - (i - a_start < j - b_start);
            continue;
        }
        if (fold(a.data[i]) != fold(b.data[j]))
            return fold(a.data[i]) - fold(b.data[j]);
        if (!tie)
            tie = a.data[i] - b.data[j];
        i++;
        j++;
    }
    return i < a.size ? 1 : j < b.size ? -1 : tie;
}

int sc_token_byte_order(const void *a, const void *b, void *context)
{
    return sc_str_compare(sc_token_str(context, *(const sc_token *)a),
                          sc_token_str(context, *(const sc_token *)b));
}

int sc_token_dictionary_order(const void *a, const void *b, void *context)
{
    return sc_dictionary_order(sc_token_str(context, *(const sc_token *)a),
                               sc_token_str(context, *(const sc_token *)b));
}
