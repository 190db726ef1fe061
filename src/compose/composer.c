#include "compose/composer.h"

#include <math.h>

#include "base/error.h"
#include "compose/tracker.h"

sc_composer sc_composer_make(sc_layer_set *layers, sc_diagnostics *diagnostics)
{
    scrim_context *context = layers->arena.context;
    return (sc_composer){.context = context,
                         .layers = layers,
                         .diagnostics = diagnostics,
                         .storage = SC_ARENA(context),
                         .scratch = SC_ARENA(context)};
}

void sc_composer_begin(sc_composer *composer, sc_stage_rules rules, scrim_error *error)
{
    composer->rules = rules;
    composer->error = error;
    composer->work = 0;
    composer->mark = sc_mark(composer->context);
    composer->status = SCRIM_OK;
}

void sc_composer_finish(sc_composer *composer)
{
    sc_map_release(composer->context, &composer->names);
    sc_map_release(composer->context, &composer->precedents);
    sc_arena_release(&composer->scratch);
    composer->rules = (sc_stage_rules){0};
    composer->diagnostics = composer->tracker ? &composer->tracker->reports : NULL;
    composer->error = NULL;
}

void sc_composer_release(sc_composer *composer)
{
    if (composer->tracker)
        sc_tracker_release(composer);
    for (sc_stack *stack = composer->last_stack; stack; stack = stack->next)
        sc_relocates_release(composer->context, &stack->relocates);
    sc_map_release(composer->context, &composer->stacks);
    sc_composer_finish(composer);
    sc_arena_release(&composer->storage);
}

void sc_composer_refuse(sc_composer *composer, scrim_limit limit, sc_place place, const char *what)
{
    scrim_context *context = composer->context;
    if (composer->status == SCRIM_OK)
        composer->status = sc_fail_limit(context, composer->error, limit, "%s: %.200s%s%s",
                                         sc_token_text(context, place.file),
                                         sc_path_text(context, place.path), place.path ? ": " : "", what);
}

bool sc_composer_evaluate(sc_composer *composer, const sc_variables *variables, sc_place place,
                          sc_token *authored)
{
    sc_str text = sc_token_str(composer->context, *authored), value;
    if (!sc_is_expression(text))
        return true;
    const char *fault = sc_expression_string(&composer->scratch, variables, text, &value);
    if (fault)
        sc_report(composer->diagnostics, "bad-expression", place, "cannot evaluate %s: %s", text.data, fault);
    *authored = sc_token_from(composer->context, value);
    return !fault;
}

static bool is_muted(const sc_composer *composer, sc_token identifier)
{
    const sc_map_value *muted = sc_map_find(composer->rules.muted, identifier);
    return muted && muted->number;
}

sc_layer_entry *sc_composer_layer(sc_composer *composer, sc_address *address, const char *role,
                                  sc_place place)
{
    if (is_muted(composer, address->anchored))
        return NULL;
    const char *authored = sc_token_text(composer->context, address->authored);
    sc_layer_entry *entry = sc_layer_set_seek(composer->layers, address, composer->diagnostics);
    if (!entry) {
        sc_absence why = sc_assets_absence(composer->layers->assets, address->anchor, sc_str_from(authored));
        sc_report(composer->diagnostics, why.code, place, "the %s @%s@ %s", role, authored, why.words);
        sc_composer_note_missing(composer, address->authored);
        return NULL;
    }
    if (is_muted(composer, entry->identifier))
        return NULL;
    if (entry->queued)
        composer->waiting = true;
    else if (entry->error)
        sc_report(composer->diagnostics, "bad-layer", place, "the %s @%s@ cannot be read: %s", role, authored,
                  entry->error->message);
    return entry->layer ? entry : NULL;
}

sc_time_map sc_composer_check_offset(sc_composer *composer, sc_time_map time, sc_place place)
{
    if (time.scale > 0 && isfinite(time.scale) && isfinite(time.offset / time.scale) &&
        isfinite(1 / time.scale))
        return time;
    sc_report(composer->diagnostics, "bad-offset", place,
              "a layer offset is ignored: it must be finite, with a scale above zero");
    return SC_TIME_IDENTITY;
}
