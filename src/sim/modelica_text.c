#include "sim/modelica_text.h"

static bool is_letter(char c)
{
    return c == '_' || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

static bool is_in_name(char c)
{
    return is_letter(c) || (c >= '0' && c <= '9') || c == '.';
}

bool sc_is_modelica_name(sc_str name, bool dotted)
{
    for (size_t i = 0; i < name.size; i++) {
        bool starts = i == 0 || name.data[i - 1] == '.';
        if (starts ? !is_letter(name.data[i]) : !is_in_name(name.data[i]) || (name.data[i] == '.' && !dotted))
            return false;
    }
    return name.size && name.data[name.size - 1] != '.';
}

/* The next name or sign after any comments, in text that ends in a NUL. */
static sc_str next_word(const char **at)
{
    for (const char *end;; *at = end ? end + 1 + (*end == '*') : *at + strlen(*at)) {
        *at += strspn(*at, " \t\r\n");
        if (**at != '/' || ((*at)[1] != '/' && (*at)[1] != '*'))
            break;
        end = strstr(*at + 2, (*at)[1] == '/' ? "\n" : "*/");
    }
    sc_str word = {*at, 0};
    while (is_in_name(word.data[word.size]))
        word.size++;
    word.size += !word.size && **at;
    *at += word.size;
    return word;
}

/* Moves past the clause, if there is one. */
static sc_str read_within(const char **at)
{
    const char *start = *at;
    if (!sc_str_equal(next_word(at), SC_STR("within"))) {
        *at = start;
        return SC_STR("");
    }
    sc_str name = next_word(at);
    if (sc_str_equal(name, SC_STR(";")))
        return SC_STR("");
    next_word(at);
    return name;
}

sc_str sc_modelica_within(sc_str source)
{
    return read_within(&source.data);
}

static bool is_class_keyword(sc_str word)
{
    static const char *const words[] = {"final", "encapsulated", "partial", "model",
                                        "block", "class",        "package"};
    for (size_t i = 0; i < SC_COUNT(words); i++)
        if (sc_str_equal(word, sc_str_from(words[i])))
            return true;
    return false;
}

static sc_str dotted(scrim_context *context, sc_str outer, sc_str inner)
{
    if (!outer.size)
        return inner;
    return sc_token_str(
        context,
        sc_token_join(context, sc_token_str(context, sc_token_join(context, outer, SC_STR("."))), inner));
}

sc_token sc_modelica_class(scrim_context *context, sc_str source, sc_token chosen)
{
    const char *at = source.data;
    sc_str within = read_within(&at), keyword = SC_STR(""), first, name = sc_token_str(context, chosen);
    while (is_class_keyword(first = next_word(&at)))
        keyword = first;
    /* A chosen name is already whole if it starts with the package that the file is, or is within. */
    sc_str outer =
        sc_str_equal(keyword, SC_STR("package")) && chosen ? dotted(context, within, first) : within;
    if (!chosen || !sc_str_starts(name, dotted(context, outer, SC_STR(""))))
        name = dotted(context, outer, chosen ? name : first);
    return keyword.size && sc_is_modelica_name(name, true) ? sc_token_from(context, name) : 0;
}
