/* Composes the input, then resolves every value by flattening it, checks it and writes it. That reaches the
 * parsers of paths, variable expressions, path expressions and clip templates. */
#include "check/check.h"
#include "small_stage.h"

static void resolve_everything(const scrim_stage *stage)
{
    scrim_layer *flat;
    if (scrim_stage_flatten(stage, NULL, &flat, NULL) == SCRIM_OK) {
        scrim_format format = stage->composed.prim_count % 2 ? SCRIM_FORMAT_USDA : SCRIM_FORMAT_USDC;
        scrim_status written = scrim_layer_write(flat, format, (scrim_writer){discard, NULL}, NULL);
        assert(written != SCRIM_ERROR_IO);
        (void)written;
        scrim_layer_release(flat);
    }
    sc_findings findings = SC_FINDINGS(stage->context);
    if (sc_stage_find_faults(stage, NULL, &findings, NULL) == SCRIM_OK)
        assert(findings.errors + findings.warnings >= findings.items.count);
    sc_findings_release(&findings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    with_small_stage(data, size, resolve_everything);
    return 0;
}
