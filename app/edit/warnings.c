/* What ops may do, but is more likely a slip. */
#include <stdio.h>

#include "check/checker.h"
#include "method.h"

enum { MOST_WARNINGS = 100 };

/* The standard type with the nearest name, or 0. */
static sc_token nearest_type(const sc_stage *stage, const char *type)
{
    sc_checker checker = {.context = stage->context};
    sc_guess guess = {.checker = &checker, .wrong = sc_str_from(type)};
    sc_spec_list schemas = sc_spec_members(&stage->definitions.layer->root, SC_CHILDREN);
    for (uint32_t i = 0; i < schemas.count; i++)
        if (sc_definitions_know(&stage->definitions, schemas.items[i]->name))
            sc_guess_consider(&guess, schemas.items[i]->name);
    return guess.best;
}

static bool adds_unknown_type(const sc_stage *stage, const scrim_op *op)
{
    return op->kind == SCRIM_OP_ADD_PRIM && op->type_name && *op->type_name &&
           !sc_definitions_know(&stage->definitions,
                                sc_token_find(stage->context, sc_str_from(op->type_name)));
}

static void warn_of_type(sc_json *json, const sc_stage *stage, const scrim_op *op)
{
    char message[256], mend[128] = "Give a standard type, unless a plug-in defines this one.";
    sc_token meant = nearest_type(stage, op->type_name);
    snprintf(message, sizeof message, "no standard schema is named %.128s, so the prim is not drawn",
             op->type_name);
    if (meant)
        snprintf(mend, sizeof mend, "Did you mean %s?", sc_token_text(stage->context, meant));
    sc_path path = sc_path_child(stage->context, sc_path_parse(stage->context, sc_str_from(op->path)),
                                 sc_token_from(stage->context, sc_str_from(op->name)));
    edit_write_diagnostic(json, &(scrim_diagnostic){SCRIM_SEVERITY_WARNING, "unknown-type", "",
                                                    sc_path_text(stage->context, path), message, mend, 0});
}

void edit_put_warnings(edit_call *call)
{
    const sc_stage *stage = scrim_document_stage(call->document);
    size_t count = 0;
    for (size_t i = 0; i < call->batch.op_count && count < MOST_WARNINGS; i++) {
        const scrim_op *op = scrim_batch_op(&call->batch, i);
        if (!adds_unknown_type(stage, op))
            continue;
        if (!count++)
            sc_json_begin_array(sc_json_key(&call->result, "warnings"));
        warn_of_type(&call->result, stage, op);
    }
    if (count)
        sc_json_end_array(&call->result);
}
