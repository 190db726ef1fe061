/* Guessing what a misspelt name or path was meant to be. */
#include "asset/address.h"
#include "check/checker.h"

enum {
    LONGEST_NAME = 127,
    MOST_SLIPS = 2,
    MOST_COMPARISONS = 200000 /* many faults among many names must not take quadratic time */
};

static bool same_letter(char a, char b)
{
    return a == b || ((a ^ b) == 0x20 && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

/* How many insertions, deletions, changes and swaps of neighbours make one from the other, whatever the case.
 */
static size_t slips_between(sc_str a, sc_str b)
{
    uint8_t rows[3][LONGEST_NAME + 1];
    for (size_t k = 0; k <= b.size; k++)
        rows[0][k] = (uint8_t)k;
    for (size_t i = 1; i <= a.size; i++) {
        uint8_t *row = rows[i % 3];
        const uint8_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = (uint8_t)i;
        for (size_t k = 1; k <= b.size; k++) {
            int change = above[k - 1] + !same_letter(a.data[i - 1], b.data[k - 1]);
            int best = SC_MIN(change, SC_MIN(above[k], row[k - 1]) + 1);
            if (i > 1 && k > 1 && same_letter(a.data[i - 1], b.data[k - 2]) &&
                same_letter(a.data[i - 2], b.data[k - 1]))
                best = SC_MIN(best, two_above[k - 2] + 1);
            row[k] = (uint8_t)best;
        }
    }
    return rows[a.size % 3][b.size];
}

/* Ties go by byte order, since a folder lists its files in any. */
static void offer(sc_guess *guess, sc_token candidate, size_t distance)
{
    if (!guess->best || distance < guess->distance ||
        (distance == guess->distance &&
         sc_token_byte_order(&candidate, &guess->best, guess->checker->context) < 0)) {
        guess->best = candidate;
        guess->distance = distance;
    }
}

bool sc_guess_consider(sc_guess *guess, sc_token candidate)
{
    if (guess->checker->comparisons++ >= MOST_COMPARISONS) {
        guess->best = 0; /* a nearer name may be among the rest */
        return false;
    }
    sc_str name = sc_token_str(guess->checker->context, candidate), wrong = guess->wrong;
    /* A short name is near almost anything, and an extension says little. */
    size_t allowed = SC_MIN(sc_address_stem(wrong).size / 3, MOST_SLIPS);
    size_t longer = SC_MAX(name.size, wrong.size), shorter = SC_MIN(name.size, wrong.size);
    if (longer > LONGEST_NAME || longer - shorter > allowed || sc_str_equal(name, wrong))
        return true;
    size_t distance = slips_between(wrong, name);
    if (distance <= allowed)
        offer(guess, candidate, distance);
    return true;
}

static void guess_among(sc_guess *guess, sc_spec_list candidates)
{
    for (uint32_t i = 0; i < candidates.count; i++)
        if (!sc_guess_consider(guess, candidates.items[i]->name))
            return;
}

sc_token sc_guess_property(sc_checker *c, const sc_prim *prim, sc_str wrong)
{
    sc_guess guess = {.checker = c, .wrong = wrong};
    for (uint32_t i = 0; i < prim->index.count; i++)
        guess_among(&guess, sc_spec_members(prim->index.opinions[i].spec, SC_PROPERTIES));
    return guess.best;
}

static sc_str last_name(const sc_checker *c, sc_path path)
{
    return sc_token_str(c->context, sc_path_name(c->context, path));
}

/* The prim at the path, with each name that is missing replaced by a near one; 0 if some name has none. */
static sc_path respell_prim(sc_checker *c, sc_path path)
{
    if (!path || sc_stage_find(c->stage, path).prim)
        return path;
    sc_path parent = respell_prim(c, sc_path_parent(c->context, path));
    sc_path same = parent ? sc_path_child(c->context, parent, sc_path_name(c->context, path)) : 0;
    if (!same || sc_stage_find(c->stage, same).prim)
        return same;
    sc_guess guess = {.checker = c, .wrong = last_name(c, path)};
    const sc_prim *child = sc_prim_first_child(sc_stage_find(c->stage, parent).prim);
    while (child && sc_guess_consider(&guess, child->name))
        child = child->next_sibling;
    return guess.best ? sc_path_child(c->context, parent, guess.best) : 0;
}

/* The only prim with that name, as when one has been moved; else 0. */
static sc_path namesake(sc_checker *c, sc_token name)
{
    const uint64_t several = UINT64_MAX;
    sc_prim_at at = {c->namesakes.count ? NULL : c->stage->root, SC_PATH_ROOT};
    for (; at.prim; at = sc_stage_next(c->stage, at, !at.prim->prototype)) {
        sc_map_value *entry = sc_map_insert(c->context, &c->namesakes, at.prim->name);
        if (entry)
            entry->number = entry->number ? several : at.path;
    }
    const sc_map_value *found = sc_map_find(&c->namesakes, name);
    return found && found->number != several ? (sc_path)found->number : 0;
}

const char *sc_guess_stage_path(sc_checker *c, sc_path wrong)
{
    sc_path owner = sc_path_prim(c->context, wrong), guess = respell_prim(c, owner);
    if (!guess)
        guess = namesake(c, sc_path_name(c->context, owner));
    if (guess && owner != wrong) {
        const sc_prim *prim = sc_stage_find(c->stage, guess).prim;
        sc_token name = sc_path_name(c->context, wrong);
        if (!sc_property_spec(prim, name))
            name = sc_guess_property(c, prim, last_name(c, wrong));
        guess = name ? sc_path_property(c->context, guess, name) : 0;
    }
    return guess ? sc_path_text(c->context, guess) : "";
}

static const sc_spec *respell_spec(sc_checker *c, const sc_layer *layer, sc_path path)
{
    if (!sc_path_is(c->context, path, SC_PATH_PRIM))
        return sc_layer_find(layer, path);
    const sc_spec *parent = respell_spec(c, layer, sc_path_parent(c->context, path));
    const sc_spec *same = sc_spec_find(layer, parent, SC_CHILDREN, sc_path_name(c->context, path));
    if (same || !parent)
        return same;
    sc_guess guess = {.checker = c, .wrong = last_name(c, path)};
    guess_among(&guess, sc_spec_members(parent, SC_CHILDREN));
    return sc_spec_find(layer, parent, SC_CHILDREN, guess.best);
}

const char *sc_guess_layer_path(sc_checker *c, const sc_layer *layer, sc_path wrong)
{
    const sc_spec *spec = respell_spec(c, layer, wrong);
    sc_path guess = spec ? sc_spec_path(c->context, spec) : wrong;
    return guess != wrong ? sc_path_text(c->context, guess) : "";
}

/* A file that differs only in its extension is the next best thing to a slip. */
static bool consider_file(void *user, sc_token name)
{
    sc_guess *guess = user;
    sc_str text = sc_token_str(guess->checker->context, name), stem = sc_address_stem(text);
    if (stem.size < text.size && sc_str_equal(stem, sc_address_stem(guess->wrong)) &&
        !sc_str_equal(text, guess->wrong) && sc_address_is_layer(text) == sc_address_is_layer(guess->wrong))
        offer(guess, name, 1);
    return sc_guess_consider(guess, name);
}

const char *sc_guess_asset_path(sc_checker *c, const sc_layer *author, sc_str wrong)
{
    sc_guess guess = {.checker = c, .wrong = sc_address_name(wrong)};
    sc_assets_list_beside(c->stage->assets, author->location, wrong, consider_file, &guess);
    if (!guess.best)
        return "";
    sc_str folder = sc_str_slice(wrong, 0, wrong.size - guess.wrong.size);
    return sc_checker_text(c, sc_token_join(c->context, folder, sc_token_str(c->context, guess.best)));
}
