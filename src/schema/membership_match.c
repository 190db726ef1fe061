/* Tests one prim against a membership expression. */
#include "schema/membership.h"

/* Takes one step of a pattern. `reached[depth]` says that the steps so far can end at that ancestor of
 * `path`, so a pattern with many `//` needs no backtracking. */
static void advance(const sc_reader *reader, const sc_term *step, sc_path path, bool *reached)
{
    const scrim_context *context = reader->stage->context;
    uint32_t deepest = sc_path_depth(context, path);
    if (step->kind == SC_TERM_DESCEND) {
        for (uint32_t depth = 1; depth <= deepest; depth++)
            reached[depth] |= reached[depth - 1];
        return;
    }
    for (uint32_t depth = deepest; depth > 0; depth--, path = sc_path_parent(context, path)) {
        if (step->kind == SC_TERM_TEST)
            reached[depth] = reached[depth] && sc_membership_holds(reader, step->parts, path);
        else
            reached[depth] =
                reached[depth - 1] && sc_glob_matches(sc_token_str(context, step->name),
                                                      sc_token_str(context, sc_path_name(context, path)));
    }
    reached[0] = false;
}

static bool pattern_matches(const sc_reader *reader, const sc_term *pattern, sc_path path)
{
    const scrim_context *context = reader->stage->context;
    if (!pattern->parts || !sc_path_has_prefix(context, path, pattern->prefix))
        return path == pattern->prefix;
    uint32_t deepest = sc_path_depth(context, path);
    bool *reached = sc_arena_zeroed(reader->arena, (size_t)deepest + 1, sizeof *reached);
    if (!reached)
        return false;
    reached[sc_path_depth(context, pattern->prefix)] = true;
    for (const sc_term *step = pattern->parts; step; step = step->next)
        advance(reader, step, path, reached);
    return reached[deepest];
}

bool sc_membership_holds(const sc_reader *reader, const sc_term *expression, sc_path prim)
{
    if (expression->kind == SC_TERM_PATTERN)
        return pattern_matches(reader, expression, prim);
    if (expression->kind == SC_TERM_CALL) {
        sc_prim_at at = sc_stage_find(reader->stage, prim);
        return at.prim && sc_predicate_holds(reader, at, expression->name, expression->arguments);
    }
    bool decisive = expression->kind != SC_TERM_ALL;
    const sc_term *part = expression->parts;
    while (part && sc_membership_holds(reader, part, prim) != decisive)
        part = part->next;
    return expression->kind == SC_TERM_ANY ? part != NULL : part == NULL;
}
