/* Asset paths that reach the same files from another layer. */
#include "asset/store.h"

enum { FIRST_TILE = 1001, LAST_TILE = 1100, TILE_DIGITS = 4 };

/* Where `part` last occurs, or SIZE_MAX. */
static size_t find_last(sc_str text, sc_str part)
{
    for (; text.size >= part.size; text.size--)
        if (sc_str_ends(text, part))
            return text.size - part.size;
    return SIZE_MAX;
}

static sc_token splice(scrim_context *context, sc_str text, size_t at, size_t size, sc_str part)
{
    sc_str head = sc_token_str(context, sc_token_join(context, sc_str_slice(text, 0, at), part));
    return sc_token_join(context, head, sc_str_slice(text, at + size, text.size));
}

/* A pattern names no one file, so it goes where its first tile is found. */
static sc_token locate_tiles(sc_assets *assets, sc_token anchor, sc_str path, size_t marker)
{
    const sc_str udim = SC_STR("<UDIM>");
    for (int tile = FIRST_TILE; tile <= LAST_TILE; tile++) {
        char digits[] = {'1', (char)('0' + tile / 100 % 10), (char)('0' + tile / 10 % 10),
                         (char)('0' + tile % 10)};
        sc_str number = {digits, TILE_DIGITS};
        sc_str name = sc_token_str(assets->context, splice(assets->context, path, marker, udim.size, number));
        sc_str found = sc_token_str(assets->context, sc_assets_resolve(assets, anchor, name, NULL));
        size_t at = find_last(found, number);
        if (at != SIZE_MAX)
            return splice(assets->context, found, at, TILE_DIGITS, udim);
    }
    return sc_assets_anchor(assets, anchor, path);
}

/* The identifier that a path has or would have. 0 for a missing one that a search path or a URL scheme may
 * yet supply, which is best left as it was written. */
static sc_token locate(sc_assets *assets, sc_token anchor, sc_str path, sc_diagnostics *diagnostics)
{
    size_t marker = find_last(path, SC_STR("<UDIM>"));
    if (marker != SIZE_MAX)
        return locate_tiles(assets, anchor, path, marker);
    sc_token found = sc_assets_resolve(assets, anchor, path, diagnostics);
    sc_absence why = found ? (sc_absence){0} : sc_assets_absence(assets, anchor, path);
    if (why.refused)
        sc_warn(diagnostics, why.code, (sc_place){.file = anchor}, "@%.*s@ %s", SC_STR_ARGS(path), why.words);
    if (found || !(sc_str_starts(path, SC_STR("./")) || sc_str_starts(path, SC_STR("../"))))
        return found;
    return sc_assets_anchor(assets, anchor, path);
}

static void add_relative(sc_text *out, sc_str folder, sc_str file)
{
    sc_str outer = file, shared = folder;
    (void)sc_address_take_inner(&outer);
    size_t climbs = 0;
    for (; shared.size && !sc_str_equal(shared, SC_STR("/")); shared = sc_address_folder(shared), climbs++)
        if (outer.size > shared.size && sc_address_is_under(outer, shared))
            break;
    bool unrelated = !shared.size || sc_str_equal(shared, SC_STR("/"));
    if (unrelated && (sc_address_is_absolute(file) || sc_address_scheme(file).size)) {
        sc_text_add(out, file);
        return;
    }
    sc_text_add(out, climbs ? SC_STR("") : SC_STR("./"));
    for (; climbs; climbs--)
        sc_text_add(out, SC_STR("../"));
    sc_text_add(out, sc_str_slice(file, unrelated ? 0 : shared.size + 1, file.size));
}

sc_token sc_assets_restate(sc_assets *assets, sc_token anchor, sc_str path, sc_token home,
                           sc_diagnostics *diagnostics)
{
    sc_str plain = sc_address_strip_arguments(path);
    sc_token found = locate(assets, anchor, plain, diagnostics);
    if (!found || sc_address_scheme(sc_token_str(assets->context, found)).size)
        return sc_token_from(assets->context, path);
    sc_str file = sc_token_str(assets->context, sc_assets_absolute(assets, found));
    sc_text out;
    sc_text_init(&out, assets->context);
    if (home)
        add_relative(&out, sc_address_folder(sc_token_str(assets->context, home)), file);
    else
        sc_text_add(&out, file);
    sc_text_add(&out, sc_str_slice(path, plain.size, path.size));
    return sc_text_finish_token(&out);
}
