/* An output is named after its input. Where names clash, each takes on what tells the inputs apart: their
 * extensions, then their folders from the innermost out, and in the end a number. */
#include <stdlib.h>
#include <strings.h>

#include "base/vec.h"
#include "convert.h"

typedef struct naming {
    app_job job;
    const char *whole; /* the input, with its folder made absolute */
    size_t stem, dot;  /* in `whole` */
    size_t start;      /* of the part of it that is in the name */
    bool with_extension;
    unsigned number;
} naming;

static const char *finish_text(sc_arena *arena, sc_text *text)
{
    const char *copy = sc_arena_str(arena, sc_text_str(text)).data;
    sc_text_release(text);
    return copy ? copy : "";
}

static void spell(sc_arena *arena, naming *n)
{
    sc_text name;
    sc_text_init(&name, arena->context);
    for (size_t i = n->start; n->whole[i] && (i < n->dot || n->with_extension); i++)
        if (n->whole[i] != ']')
            sc_text_add_char(
                &name, (char)(n->whole[i] == '/' || n->whole[i] == '[' || i == n->dot ? '-' : n->whole[i]));
    if (n->number)
        sc_text_format(&name, "-%u", n->number);
    n->job.name = finish_text(arena, &name);
}

static naming start_naming(sc_arena *arena, const char *input)
{
    const char *slash = strrchr(input, '/'), *base = slash ? slash + 1 : input;
    char folder[PATH_MAX], real[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(base - input), input);
    sc_text whole;
    sc_text_init(&whole, arena->context);
    if (realpath(folder, real))
        sc_text_format(&whole, "%s/%s", real, base);
    else
        sc_text_add(&whole, sc_str_from(input));
    naming n = {.job.input = input, .whole = finish_text(arena, &whole)};
    slash = strrchr(n.whole, '/');
    n.start = n.stem = slash ? (size_t)(slash + 1 - n.whole) : 0;
    const char *dot = strrchr(n.whole + n.stem, '.');
    n.dot = dot && dot > n.whole + n.stem ? (size_t)(dot - n.whole) : strlen(n.whole);
    spell(arena, &n);
    return n;
}

static int by_name(const void *a, const void *b, void *unused)
{
    (void)unused;
    const naming *m = a, *n = b;
    int order = strcasecmp(m->job.name, n->job.name);
    return order ? order : strcmp(m->whole, n->whole);
}

static bool share_a_stem(const naming *a, const naming *b)
{
    return a->dot == b->dot && memcmp(a->whole, b->whole, a->dot) == 0;
}

/* Lengthens the names of a run that all have the same. */
static void tell_apart(sc_arena *arena, naming *run, size_t count)
{
    bool one_folder = true;
    for (size_t i = 1; i < count; i++)
        one_folder &= run[i].stem == run->stem && memcmp(run[i].whole, run->whole, run->stem) == 0;
    for (size_t i = 0; i < count; i++) {
        naming *n = &run[i];
        bool has_twin = (i > 0 && share_a_stem(n, n - 1)) || (i + 1 < count && share_a_stem(n, n + 1));
        if (has_twin && !n->with_extension)
            n->with_extension = true;
        else if (one_folder || n->start <= 1)
            n->number += (unsigned)i + 1;
        else
            for (n->start--; n->start > 0 && n->whole[n->start - 1] != '/';)
                n->start--;
        spell(arena, n);
    }
}

size_t app_name_outputs(sc_arena *arena, const char *const *inputs, size_t count, app_job **jobs)
{
    unsigned mark = sc_mark(arena->context);
    naming *all = SC_ARRAY(arena, naming, count);
    *jobs = SC_ARRAY(arena, app_job, count);
    if (!all || !*jobs)
        return 0;
    for (size_t i = 0; i < count; i++)
        all[i] = start_naming(arena, inputs[i]);
    for (bool clashed = true; clashed && sc_mark(arena->context) == mark;) {
        count = sc_sort_distinct(all, count, sizeof *all, by_name, NULL);
        clashed = false;
        for (size_t first = 0, end; first < count; first = end) {
            for (end = first + 1; end < count && strcasecmp(all[first].job.name, all[end].job.name) == 0;)
                end++;
            if (end - first > 1)
                tell_apart(arena, all + first, end - first);
            clashed |= end - first > 1;
        }
    }
    for (size_t i = 0; i < count; i++)
        (*jobs)[i] = all[i].job;
    return sc_mark(arena->context) == mark ? count : 0;
}
