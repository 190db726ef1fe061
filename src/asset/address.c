#include "asset/address.h"

#include "asset/fold.h"

sc_str sc_address_name(sc_str path)
{
    size_t begin = path.size;
    while (begin && path.data[begin - 1] != '/')
        begin--;
    return sc_str_slice(path, begin, path.size);
}

sc_str sc_address_folder(sc_str path)
{
    size_t end = path.size - sc_address_name(path).size;
    return sc_str_slice(path, 0, end > 1 ? end - 1 : end);
}

sc_str sc_address_stem(sc_str name)
{
    for (size_t end = name.size; end; end--)
        if (name.data[end - 1] == '.')
            return sc_str_slice(name, 0, end - 1);
    return name;
}

bool sc_address_is_layer(sc_str path)
{
    sc_str extension = sc_str_slice(path, sc_address_stem(path).size, path.size);
    if (extension.size == 5 && extension.data[4] && strchr("aczACZ", extension.data[4]))
        extension.size--;
    return extension.size == 4 && sc_fold_hash(extension) == sc_fold_hash(SC_STR(".usd"));
}

static bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static bool has_drive(sc_str path)
{
    return path.size >= 3 && is_letter(path.data[0]) && path.data[1] == ':' && path.data[2] == '/';
}

bool sc_address_has_extension(sc_str path, const char *extensions)
{
    sc_str name = sc_address_name(path);
    sc_str own = sc_str_slice(name, sc_address_stem(name).size, name.size);
    char wanted[8] = {0};
    if (!own.size || own.size > sizeof wanted - 2)
        return false;
    for (size_t i = 0; i < own.size; i++)
        wanted[i] = (char)(own.data[i] | 0x20);
    wanted[own.size] = ' ';
    return strstr(extensions, wanted);
}

bool sc_address_is_absolute(sc_str path)
{
    return sc_str_starts(path, SC_STR("/")) || has_drive(path);
}

bool sc_address_climbs(sc_str path)
{
    return sc_address_is_under(path, SC_STR(".."));
}

bool sc_address_is_under(sc_str path, sc_str folder)
{
    return sc_str_starts(path, folder) &&
           (folder.size == path.size || path.data[folder.size] == '/' || sc_str_ends(folder, SC_STR("/")));
}

sc_str sc_address_scheme(sc_str path)
{
    size_t end = 0;
    while (end < path.size && path.data[end] &&
           (is_letter(path.data[end]) || (end && strchr("0123456789+-._", path.data[end]))))
        end++;
    sc_str scheme = sc_str_slice(path, 0, end), rest = sc_str_slice(path, end, path.size);
    if (end > 1 && sc_str_starts(rest, SC_STR(":")) && sc_fold_hash(scheme) == sc_fold_hash(SC_STR("file")))
        return SC_STR("file");
    return end > 1 && sc_str_starts(rest, SC_STR("://")) ? scheme : SC_STR("");
}

sc_str sc_address_strip_arguments(sc_str path)
{
    for (size_t i = 0; i < path.size; i++)
        if (path.data[i] == ':' &&
            sc_str_starts(sc_str_slice(path, i, path.size), SC_STR(":SDF_FORMAT_ARGS:")))
            return sc_str_slice(path, 0, i);
    return path;
}

static void step(sc_text *out, sc_str part)
{
    sc_str path = {out->data, out->size};
    if (!part.size || sc_str_equal(part, SC_STR(".")))
        return;
    if (sc_str_equal(part, SC_STR("..")) && path.size && !sc_str_equal(sc_address_name(path), part)) {
        out->size = sc_address_folder(path).size;
        return;
    }
    if (path.size && !sc_str_ends(path, SC_STR("/")))
        sc_text_add_char(out, '/');
    sc_text_add(out, part);
}

void sc_address_walk(sc_text *out, sc_str path)
{
    if (sc_address_is_absolute(path))
        out->size = 0;
    if (sc_str_starts(path, SC_STR("/")))
        sc_text_add_char(out, '/');
    for (size_t begin = 0, end = 0; end <= path.size; end++) {
        if (end == path.size || path.data[end] == '/') {
            step(out, sc_str_slice(path, begin, end));
            begin = end + 1;
        }
    }
}

sc_token sc_address_join(scrim_context *context, sc_str folder, sc_str path)
{
    sc_text out;
    sc_text_init(&out, context);
    sc_address_walk(&out, folder);
    sc_address_walk(&out, path);
    return sc_text_finish_token(&out);
}

sc_token sc_address_forward(scrim_context *context, sc_str path)
{
    sc_text out;
    sc_text_init(&out, context);
    for (size_t i = 0; i < path.size; i++)
        sc_text_add_char(&out, (char)(path.data[i] == '\\' ? '/' : path.data[i]));
    return sc_text_finish_token(&out);
}

static int hex_digit(sc_str text, size_t at)
{
    int c = at < text.size ? text.data[at] : 0;
    if (c >= '0' && c <= '9')
        return c - '0';
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

sc_token sc_address_from_uri(scrim_context *context, sc_str uri)
{
    sc_str path = sc_str_slice(uri, strlen("file:"), uri.size);
    if (sc_str_starts(path, SC_STR("//localhost/")))
        path = sc_str_slice(path, strlen("//localhost"), path.size);
    size_t slashes = 0;
    while (slashes < path.size && path.data[slashes] == '/')
        slashes++;
    if (has_drive(sc_str_slice(path, slashes, path.size)))
        path = sc_str_slice(path, slashes, path.size);

    sc_text out;
    sc_text_init(&out, context);
    for (size_t i = 0; i < path.size; i++) {
        int high = hex_digit(path, i + 1), low = hex_digit(path, i + 2);
        bool escaped = path.data[i] == '%' && high >= 0 && low >= 0 && high + low > 0;
        sc_text_add_char(&out, (char)(escaped ? high * 16 + low : path.data[i]));
        i += escaped ? 2 : 0;
    }
    return sc_text_finish_token(&out);
}

static bool is_bracket(sc_str text, size_t at, char bracket)
{
    return text.data[at] == bracket && (at == 0 || text.data[at - 1] != '\\');
}

/* Where the closing brackets of an identifier begin. */
static size_t closing_start(sc_str text)
{
    size_t end = text.size;
    while (end && is_bracket(text, end - 1, ']'))
        end--;
    return end;
}

sc_token sc_address_unescape(scrim_context *context, sc_str member)
{
    sc_text out;
    sc_text_init(&out, context);
    for (size_t i = 0; i < member.size; i++)
        if (member.data[i] != '\\' || i + 1 == member.size ||
            (member.data[i + 1] != '[' && member.data[i + 1] != ']'))
            sc_text_add_char(&out, member.data[i]);
    return sc_text_finish_token(&out);
}

sc_address_parts sc_address_split(scrim_context *context, sc_token identifier)
{
    sc_str text = sc_token_str(context, identifier);
    size_t end = closing_start(text), begin = end < text.size ? end : 0;
    while (begin && !is_bracket(text, begin - 1, '['))
        begin--;
    if (begin < 2)
        return (sc_address_parts){0, identifier};
    return (sc_address_parts){
        sc_token_join(context, sc_str_slice(text, 0, begin - 1), sc_str_slice(text, end + 1, text.size)),
        sc_address_unescape(context, sc_str_slice(text, begin, end))};
}

sc_token sc_address_member(scrim_context *context, sc_token package, sc_str member)
{
    sc_str outer = sc_token_str(context, package);
    size_t end = closing_start(outer);
    sc_text out;
    sc_text_init(&out, context);
    sc_text_add(&out, sc_str_slice(outer, 0, end));
    sc_text_add_char(&out, '[');
    for (size_t i = 0; i < member.size; i++) {
        if (member.data[i] == '[' || member.data[i] == ']')
            sc_text_add_char(&out, '\\');
        sc_text_add_char(&out, member.data[i]);
    }
    sc_text_add_char(&out, ']');
    sc_text_add(&out, sc_str_slice(outer, end, outer.size));
    return sc_text_finish_token(&out);
}

sc_str sc_address_take_inner(sc_str *path)
{
    sc_str whole = *path;
    size_t open = 0;
    for (size_t at = whole.size; at-- > 1;) {
        open += is_bracket(whole, at, ']');
        if (!open)
            break;
        if (is_bracket(whole, at, '[') && --open == 0) {
            path->size = at;
            return sc_str_slice(whole, at + 1, whole.size - 1);
        }
    }
    return SC_STR("");
}
