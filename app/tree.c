/* scrim tree: the hierarchy of prims. */
#include "base/error.h"
#include "commands.h"
#include "stage/stage.h"

scrim_status app_find_prim(app_run *run, const char *path, scrim_prim *prim)
{
    /* "World" and "/World/" can only mean "/World". */
    sc_str given = sc_str_from(path);
    given = sc_str_slice(given, sc_str_starts(given, SC_STR("/")), given.size);
    given.size -= sc_str_ends(given, SC_STR("/"));
    *prim = scrim_stage_prim(run->stage,
                             sc_token_text(run->context, sc_token_join(run->context, SC_STR("/"), given)));
    if (scrim_prim_exists(*prim))
        return SCRIM_OK;
    return sc_fail(&run->error, SCRIM_ERROR_NOT_FOUND, "%s has no prim at %s", run->options.file, path);
}

scrim_status app_check_listing(app_run *run)
{
    if (run->stage->composed.expanded_count <= scrim_context_limit(run->context, SCRIM_LIMIT_PRIMS))
        return SCRIM_OK;
    return sc_fail_limit(run->context, &run->error, SCRIM_LIMIT_PRIMS,
                         "%s: its instances hold too many prims to list; name one prim", run->options.file);
}

static void add_selections(sc_text *out, scrim_prim prim)
{
    scrim_value *sets;
    if (scrim_prim_variant_sets(prim, &sets, NULL) != SCRIM_OK)
        return;
    const char *const *names = sets->data;
    for (size_t i = 0; i < sets->count; i++) {
        sc_text_add(out, SC_STR("  {"));
        app_add_printable(out, names[2 * i]);
        sc_text_add_char(out, '=');
        app_add_printable(out, names[2 * i + 1]);
        sc_text_add_char(out, '}');
    }
    scrim_value_release(sets);
}

static void add_line(sc_text *out, scrim_prim prim, const char *label)
{
    static const struct {
        uint32_t flag;
        bool when_set;
        const char *word;
    } notes[] = {
        {SCRIM_PRIM_ABSTRACT, true, "class"},    {SCRIM_PRIM_DEFINED, false, "over"},
        {SCRIM_PRIM_ACTIVE, false, "inactive"},  {SCRIM_PRIM_INSTANCE, true, "instance"},
        {SCRIM_PRIM_UNLOADED, true, "unloaded"},
    };
    app_add_printable(out, label);
    if (*scrim_prim_type(prim)) {
        sc_text_add(out, SC_STR("  "));
        app_add_printable(out, scrim_prim_type(prim));
    }
    add_selections(out, prim);
    uint32_t flags = scrim_prim_flags(prim);
    for (size_t i = 0; i < SC_COUNT(notes); i++)
        if (((flags & notes[i].flag) != 0) == notes[i].when_set)
            sc_text_format(out, "  [%s]", notes[i].word);
    sc_text_add_char(out, '\n');
}

/* The stage's nesting limit bounds the recursion. */
static void add_children(app_run *run, scrim_prim parent, sc_text *margin, uint64_t depth)
{
    size_t width = margin->size;
    scrim_prim child = scrim_prim_first_child(parent);
    while (scrim_prim_exists(child) && run->out.status == SCRIM_OK && !sc_cancelled(run->context)) {
        scrim_prim next = scrim_prim_next_sibling(child);
        bool last = !scrim_prim_exists(next);
        sc_text_add(&run->out, sc_text_str(margin));
        sc_text_add(&run->out, last ? SC_STR("└─ ") : SC_STR("├─ "));
        add_line(&run->out, child, scrim_prim_name(child));
        sc_text_add(margin, last ? SC_STR("   ") : SC_STR("│  "));
        if (depth != run->options.depth)
            add_children(run, child, margin, depth + 1);
        margin->size = width;
        child = next;
    }
}

scrim_status app_tree(app_run *run)
{
    scrim_prim top;
    SC_TRY(app_open_and_report(run));
    SC_TRY(app_find_prim(run, run->options.path, &top));
    if (!run->options.path && !run->options.depth)
        SC_TRY(app_check_listing(run));
    add_line(&run->out, top, scrim_prim_path(top));
    sc_text margin;
    sc_text_init(&margin, run->context);
    add_children(run, top, &margin, 1);
    sc_text_release(&margin);
    return SCRIM_OK;
}
