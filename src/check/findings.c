/* Recording findings, each once. */
#include "base/error.h"
#include "base/number.h"
#include "check/checker.h"

uint64_t *sc_checker_recall(sc_checker *c, sc_topic topic, uint64_t subject)
{
    sc_map_value *entry =
        sc_map_insert(c->context, &c->memory, sc_hash_mix(sc_hash_mix(0, topic), subject) >> 1);
    return entry ? &entry->number : NULL;
}

bool sc_checker_is_new(sc_checker *c, sc_topic topic, uint64_t subject)
{
    uint64_t *visits = sc_checker_recall(c, topic, subject);
    return visits && (*visits)++ == 0;
}

sc_blame sc_checker_blame(const sc_checker *c, sc_token property)
{
    const sc_prim *prim = c->at.prim;
    sc_authored found = sc_strongest_spec(prim, property);
    sc_source source = sc_attribute_source(&c->reader, prim, property);
    const sc_spec *valued =
        source.opinion ? sc_opinion_property(&prim->index, source.opinion, property) : NULL;
    if (valued)
        found = (sc_authored){sc_opinion_layer(&prim->index, source.opinion), valued};
    return (sc_blame){found.layer, found.spec,
                      property ? sc_path_property(c->context, c->at.path, property) : c->at.path};
}

static const char *keep(sc_findings *findings, const char *text)
{
    const char *copy = sc_arena_str(&findings->arena, sc_str_from(text)).data;
    return copy ? copy : "";
}

static sc_finding *append(sc_findings *findings, scrim_diagnostic about, const char *spec)
{
    ++*(about.severity == SCRIM_SEVERITY_ERROR ? &findings->errors : &findings->warnings);
    if (findings->items.count == SC_MAX_FINDINGS)
        return NULL;
    about.file = keep(findings, about.file);
    about.path = keep(findings, about.path);
    about.message = keep(findings, about.message);
    about.mend = about.mend ? about.mend : sc_usual_mend(about.code);
    if (!SC_PUSH(findings->arena.context, &findings->items, (sc_finding){about, keep(findings, spec), 1}))
        return NULL;
    return &findings->items.data[findings->items.count - 1];
}

/* A file that is missing or damaged is one fault, however many statements name it. */
static bool is_about_asset(const scrim_diagnostic *about)
{
    return strstr(about->code, "asset") || strcmp(about->code, "bad-image") == 0;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return sc_hash_bytes(hash, text, strlen(text));
}

sc_finding *sc_checker_add(sc_checker *c, scrim_diagnostic about, const char *spec)
{
    c->faults++;
    uint64_t fault = hash_text(hash_text(hash_text(about.severity, about.code), about.file), about.message);
    if (!sc_checker_is_new(c, SC_TOPIC_FINDING, hash_text(sc_hash_mix(fault, 1), spec)))
        return NULL;
    if (!is_about_asset(&about))
        return append(c->findings, about, spec);
    uint64_t *position = sc_checker_recall(c, SC_TOPIC_FINDING, fault);
    if (position && !*position) {
        *position = c->findings->items.count + 1;
        return append(c->findings, about, spec);
    }
    if (position && *position <= c->findings->items.count)
        c->findings->items.data[*position - 1].count++;
    return NULL;
}

sc_finding *sc_checker_report(sc_checker *c, sc_fault fault, sc_blame blame, const char *format, ...)
{
    sc_text message;
    sc_text_init(&message, c->context);
    va_list arguments;
    va_start(arguments, format);
    sc_text_vformat(&message, format, arguments);
    va_end(arguments);
    if (c->at_sample) {
        sc_text_add(&message, SC_STR(" (at time "));
        sc_text_add_double(&message, c->reader.time);
        sc_text_add_char(&message, ')');
    }
    bool has_spec = blame.spec && blame.spec->type != SC_SPEC_ROOT;
    const char *spec = has_spec ? sc_path_text(c->context, sc_spec_path(c->context, blame.spec)) : "";
    scrim_diagnostic about = {fault.severity,
                              fault.code,
                              blame.layer ? sc_checker_text(c, blame.layer->identifier) : "",
                              blame.path ? sc_path_text(c->context, blame.path) : spec,
                              sc_text_str(&message).data,
                              fault.mend,
                              blame.spec ? blame.spec->line : 0};
    sc_finding *finding = sc_checker_add(c, about, spec);
    sc_text_release(&message);
    return finding;
}

void sc_checker_suggest(sc_checker *c, sc_finding *finding, const char *opener, const char *guess,
                        const char *closer)
{
    if (!finding || !*guess)
        return;
    sc_text mend;
    sc_text_init(&mend, c->context);
    sc_text_format(&mend, "Did you mean %s%s%s?", opener, guess, closer);
    finding->about.mend = keep(c->findings, sc_text_str(&mend).data);
    sc_text_release(&mend);
}

void sc_checker_absorb(sc_checker *c, scrim_severity severity)
{
    if (!c->heard.items.count)
        return;
    for (size_t i = 0; i < c->heard.items.count; i++) {
        const scrim_diagnostic *item = &c->heard.items.data[i];
        if (strcmp(item->code, "bad-layer") ==
            0) { /* a clip, which is opened again with the other dependencies */
            c->faults++;
        } else if (*item->file || strcmp(item->code, "bad-value") == 0) {
            c->faults++;
            sc_diagnostics_add(&c->placed, *item);
        } else {
            sc_path path = sc_path_parse(c->context, sc_str_from(item->path));
            sc_token property =
                sc_path_is(c->context, path, SC_PATH_PROPERTY) ? sc_path_name(c->context, path) : 0;
            sc_checker_report(c, (sc_fault){item->code, severity, item->mend}, sc_checker_blame(c, property),
                              "%s", item->message);
        }
    }
    sc_diagnostics_release(&c->heard);
}

/* A message starts with its place, which a finding holds apart. */
static scrim_diagnostic describe_failure(const char *file, const scrim_error *failure)
{
    const char *cause = failure->message;
    if (sc_str_starts(sc_str_from(cause), sc_str_from(file)) && cause[strlen(file)] == ':') {
        cause += strlen(file);
        cause += failure->line ? strspn(cause, ":0123456789") : 1;
        cause += *cause == ' ';
    }
    scrim_diagnostic about = {SCRIM_SEVERITY_ERROR, "bad-layer", file, "", cause, NULL, failure->line};
    if (failure->status == SCRIM_ERROR_NOT_FOUND) {
        about.code = "not-found";
        about.mend = "Correct the name on the command line.";
    } else if (failure->status == SCRIM_ERROR_LIMIT) {
        about.code = "past-limit";
        about.mend = sc_limit_can_rise(failure)
                         ? "Simplify the scene, or raise the limit if the file is trusted."
                         : "Simplify the scene.";
    } else if (failure->status == SCRIM_ERROR_IO) {
        about.mend = "Name a file that you may read.";
    }
    return about;
}

void sc_checker_add_unreadable(sc_checker *c, sc_token file, const scrim_error *cause,
                               scrim_severity severity)
{
    scrim_diagnostic about = describe_failure(sc_checker_text(c, file), cause);
    about.severity = severity;
    sc_checker_add(c, about, "");
}

void sc_findings_add_failure(sc_findings *findings, const char *file, const scrim_error *failure)
{
    append(findings, describe_failure(file, failure), "");
}

void sc_findings_release(sc_findings *findings)
{
    SC_VEC_FREE(findings->arena.context, &findings->items);
    sc_arena_release(&findings->arena);
}
