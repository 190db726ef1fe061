#include "layer/dictionary.h"

sc_value sc_dictionary_merge(const sc_value *stronger, const sc_value *weaker, sc_arena *arena)
{
    if (!sc_value_is(stronger, SC_TYPE_DICTIONARY) || !sc_value_is(weaker, SC_TYPE_DICTIONARY))
        return *stronger;
    const sc_field *a = stronger->data, *b = weaker->data;
    sc_field *merged = SC_ARRAY(arena, sc_field, (size_t)stronger->count + weaker->count);
    if (!merged)
        return *stronger;
    uint32_t count = 0;
    for (uint32_t i = 0, k = 0; i < stronger->count || k < weaker->count; count++) {
        int order = i == stronger->count ? 1
                    : k == weaker->count ? -1
                                         : sc_token_byte_order(&a[i], &b[k], arena->context);
        merged[count] = order > 0 ? b[k] : a[i];
        if (order == 0)
            merged[count].value = sc_dictionary_merge(&a[i].value, &b[k].value, arena);
        i += order <= 0;
        k += order >= 0;
    }
    return sc_value_pointing(SC_TYPE_DICTIONARY, merged, count);
}

static const sc_value *find_named(const scrim_context *context, const sc_value *dictionary, sc_str name)
{
    sc_token token = sc_token_find(context, name);
    return token ? sc_dictionary_find(context, dictionary, token) : NULL;
}

const sc_value *sc_dictionary_find_path(const scrim_context *context, const sc_value *dictionary, sc_str path)
{
    for (const char *colon; (colon = memchr(path.data, ':', path.size));) {
        size_t end = (size_t)(colon - path.data);
        const sc_value *inner = find_named(context, dictionary, sc_str_slice(path, 0, end));
        if (!sc_value_is(inner, SC_TYPE_DICTIONARY))
            break;
        dictionary = inner;
        path = sc_str_slice(path, end + 1, path.size);
    }
    return find_named(context, dictionary, path);
}
