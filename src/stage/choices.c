#include "stage/choices.h"

#include "base/error.h"

static sc_spec *over_at(sc_layer *layer, sc_path path)
{
    sc_spec *spec = sc_layer_find(layer, path);
    sc_spec *parent = spec ? NULL : over_at(layer, sc_path_parent(layer->context, path));
    if (parent && (spec = sc_spec_add(layer, parent, SC_SPEC_PRIM, sc_path_name(layer->context, path))))
        sc_spec_set_field(layer, spec, SC_T_specifier, sc_value_u32(SC_TYPE_SPECIFIER, SC_SPECIFIER_OVER));
    return spec;
}

void sc_stage_choose(sc_stage *stage, sc_path prim, sc_variant_selection selection)
{
    sc_layer_entry *entry = &stage->choices;
    if (!entry->layer) {
        entry->identifier = sc_token_from(stage->context, SC_STR("<variant choices>"));
        entry->unlisted = true;
        if (!(entry->layer = sc_layer_create(stage->context, entry->identifier)))
            return;
        stage->session_layers[stage->session_count++] = entry;
    }
    sc_spec *spec = over_at(entry->layer, prim);
    if (spec)
        sc_spec_set_field(entry->layer, spec, SC_T_variantSelection,
                          sc_spec_selections_with(entry->layer, spec, selection.set, &selection.choice));
}

static void list_option(sc_text *out, sc_token name, size_t index)
{
    sc_text_format(out, "%s%s", index ? ", " : "; it has ", sc_token_text(out->context, name));
}

/* Leaves `fault` empty if the choice took effect. */
static void find_fault(const sc_reader *reader, sc_path path, sc_variant_selection wanted, sc_text *fault)
{
    const sc_prim *prim = sc_stage_find(reader->stage, path).prim;
    if (!prim || prim->index.count < 1 ||
        prim->index.opinions[0].spec != sc_layer_find(reader->stage->choices.layer, path)) {
        sc_text_add(fault, SC_STR("the prim is missing, or lies inside an instance or an inactive prim"));
        return;
    }
    const sc_variant_set *sets;
    size_t count = sc_prim_variant_sets(reader, prim, &sets), at = 0;
    while (at < count && sets[at].name != wanted.set)
        at++;
    if (at == count) {
        sc_text_add(fault, prim->index.count == 1 ? SC_STR("there is no such prim")
                                                  : SC_STR("the prim has no such set"));
        for (size_t i = 0; i < count; i++)
            list_option(fault, sets[i].name, i);
        return;
    }
    for (uint32_t i = 0; i < sets[at].choices.count; i++)
        if (sets[at].choices.items[i].key == wanted.choice || !wanted.choice)
            return;
    sc_text_add(fault, SC_STR("the set has no such variant"));
    for (uint32_t i = 0; i < sets[at].choices.count; i++)
        list_option(fault, (sc_token)sets[at].choices.items[i].key, i);
}

static scrim_status check_spec(const sc_reader *reader, const sc_spec *spec, scrim_error *error)
{
    scrim_context *context = reader->stage->context;
    const sc_value *field = sc_spec_field(spec, SC_T_variantSelection);
    for (uint32_t i = 0; field && i < field->count; i++) {
        sc_variant_selection wanted = ((const sc_variant_selection *)field->data)[i];
        sc_path path = sc_spec_path(context, spec);
        sc_text fault;
        sc_text_init(&fault, context);
        find_fault(reader, path, wanted, &fault);
        scrim_status status = SCRIM_OK;
        if (fault.size)
            status = sc_fail(error, SCRIM_ERROR_NOT_FOUND, "cannot choose %s:%s=%s: %s",
                             sc_path_text(context, path), sc_token_text(context, wanted.set),
                             sc_token_text(context, wanted.choice), sc_text_str(&fault).data);
        sc_text_release(&fault);
        SC_TRY(status);
    }
    sc_spec_list children = sc_spec_members(spec, SC_CHILDREN);
    for (uint32_t i = 0; i < children.count; i++)
        SC_TRY(check_spec(reader, children.items[i], error));
    return SCRIM_OK;
}

scrim_status sc_stage_check_choices(const sc_stage *stage, scrim_error *error)
{
    /* What is left out on purpose may be where the variants are. */
    if (!stage->choices.layer || stage->scope.mask.count || stage->scope.rules.count)
        return SCRIM_OK;
    sc_arena arena = SC_ARENA(stage->context);
    scrim_status status =
        check_spec(&(sc_reader){.stage = stage, .arena = &arena}, &stage->choices.layer->root, error);
    sc_arena_release(&arena);
    return status;
}
