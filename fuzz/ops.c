/* Reads the input as typed ops, a line each: a letter for the kind, a digit for the layer, then the strings
 * with tabs between them and `~` for a line break. Whatever is accepted must write as text that parses, and
 * undoing it all must give the first text back. The input is also read as a Twin's manifest. */
#include <stdlib.h>

#include "document/document.h"
#include "document/manifest.h"
#include "format/format.h"

static const char scene[] =
    "#usda 1.0\n(\nupAxis = \"Z\"\ndefaultPrim = \"A\"\n)\n"
    "def Cube \"A\" (variantSets = \"v\") {\n double size.timeSamples = {0: 1, 1: 2}\n"
    " rel r = </A/B>\n def Camera \"B\" {}\n variantSet \"v\" = { \"x\" { def \"C\" {} } }\n}\n"
    "def \"I\" (instanceable = true; references = </A>) {}\n";

static char *cut(char **rest, char separator)
{
    char *first = *rest, *end = strchr(first, separator);
    *rest = end ? end + 1 : first + strlen(first);
    if (end)
        *end = '\0';
    return first;
}

static void run_line(scrim_document *document, char *line)
{
    if (strlen(line) < 2)
        return;
    for (char *at = line; (at = strchr(at, '~'));)
        *at = '\n';
    scrim_op op =
        SCRIM_OP(.kind = (scrim_op_kind)(line[0] & 31), .joint = (scrim_attach_joint)(line[1] >> 2 & 3),
                 .axis = (scrim_axis)(line[1] >> 4 & 3), .active = line[1] & 4);
    scrim_batch batch = SCRIM_BATCH(.layer = (scrim_edit_layer)(line[1] & 3), .ops = &op, .op_count = 1);
    line += 2;
    op.path = cut(&line, '\t');
    op.text = cut(&line, '\t');
    op.name = cut(&line, '\t');
    op.type_name = cut(&line, '\t');
    for (size_t i = 0; i < 3; i++)
        op.time = op.vector[i] = op.rotation[i] = strtod(line, &line);
    op.items = (const char *[]){op.text, op.path};
    op.item_count = 2;
    scrim_status status = op.kind == 30   ? scrim_document_undo(document, NULL, NULL)
                          : op.kind == 31 ? scrim_document_redo(document, NULL, NULL)
                                          : scrim_document_apply(document, &batch, NULL);
    (void)status;
}

static void take_text(const scrim_document *document, scrim_edit_layer layer, sc_text *text)
{
    sc_text_init(text, document->context);
    sc_layer *again = NULL;
    scrim_status status = sc_usda_write(document->layers[layer], sc_text_writer(text), NULL);
    if (status == SCRIM_OK)
        status = sc_layer_from_bytes(document->context, 0, sc_text_str(text), &again, NULL);
    assert(status != SCRIM_ERROR_FORMAT);
    sc_layer_release(again);
}

static void edit(scrim_document *document, char *lines)
{
    sc_text first, edited, last;
    take_text(document, SCRIM_LAYER_ROOT, &first);
    for (int count = 0; *lines && count < 64; count++)
        run_line(document, cut(&lines, '\n'));
    take_text(document, SCRIM_LAYER_RUNTIME, &edited);
    scrim_status status;
    while ((status = scrim_document_undo(document, NULL, NULL)) == SCRIM_OK)
        continue;
    take_text(document, SCRIM_LAYER_ROOT, &last);
    assert(status != SCRIM_ERROR_NOT_FOUND || sc_mark(document->context) ||
           sc_str_equal(sc_text_str(&first), sc_text_str(&last)));
    sc_text_release(&first);
    sc_text_release(&edited);
    sc_text_release(&last);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    scrim_context *context = scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = 1));
    if (!context)
        return 0;
    scrim_context_set_limit(context, SCRIM_LIMIT_PRIMS, 500);
    scrim_context_set_limit(context, SCRIM_LIMIT_ARCS, 100);
    scrim_file file = {"scene.usda", {scene, sizeof scene - 1}};
    scrim_asset_options assets = SCRIM_ASSET_OPTIONS(.files = &file, .file_count = 1);
    scrim_registry *registry = NULL;
    scrim_document *document;
    sc_kept input = {0};
    sc_manifest manifest;
    if (sc_keep(context, &input, (sc_str){(const char *)data, size}) &&
        sc_manifest_read(context, "twin.toml", sc_kept_str(input), &manifest, NULL) != SCRIM_ERROR_MEMORY &&
        scrim_registry_create(context, &SCRIM_REGISTRY_OPTIONS(.assets = &assets), &registry, NULL) ==
            SCRIM_OK &&
        scrim_document_open(registry, file.name, 0, &document, NULL) == SCRIM_OK)
        edit(document, input.data);
    scrim_registry_release(registry);
    sc_kept_release(context, &input);
    scrim_context_release(context);
    return 0;
}
