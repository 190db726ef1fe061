/* usage: op_probe SEED EDITS FILE
 *
 * Edits a random scene in the working directory and saves it as FILE. It leaves the other two layers in
 * runtime.usda and view.usda, and the live stage, flattened, in live.usda. */
#include <stdio.h>
#include <stdlib.h>

#include "support/documents.h"
#include "support/random_ops.h"

int main(int count, char **arguments)
{
    if (count != 4) {
        fputs("usage: op_probe SEED EDITS FILE\n", stderr);
        return 2;
    }
    uint64_t seed = strtoull(arguments[1], NULL, 10) << 32;
    scrim_context *context = scrim_context_create(NULL);
    test_editor t;
    test_write_random_scene(&seed);
    test_editor_start(&t, context, NULL, false);
    test_editor_open(&t, "scene.usda", NULL);
    for (unsigned long edits = strtoul(arguments[2], NULL, 10); edits; edits--)
        test_random_edit(&seed, t.document);
    test_save("runtime.usda", test_text(&t, SCRIM_LAYER_RUNTIME));
    test_save("view.usda", test_text(&t, SCRIM_LAYER_VIEW));
    test_save("live.usda", test_text(&t, SCRIM_LAYER_COMPOSED));
    assert_ok(&t, scrim_document_save(t.document, arguments[3], 0, &t.error));
    test_editor_stop(&t);
    scrim_context_release(context);
    return 0;
}
