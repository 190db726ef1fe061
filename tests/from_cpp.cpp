// The public headers and their macros are standard C++20.
#include <string>

#include "scrim/scrim.h"

static bool append(void *text, const void *data, size_t size)
{
    static_cast<std::string *>(text)->append(static_cast<const char *>(data), size);
    return true;
}

static bool author(scrim_layer *layer, int size)
{
    const float widths[] = {1, 2};
    const scrim_arc arc = SCRIM_ARC(.kind = SCRIM_ARC_REFERENCE, .asset = "b.usda");
    return scrim_layer_define(layer, "/A", SCRIM_SPECIFIER_DEF, "Cube", nullptr) == SCRIM_OK &&
           scrim_layer_set(layer, "/A.size", "double", SCRIM_TIME_DEFAULT, SCRIM_NUMBER(size), nullptr) ==
               SCRIM_OK &&
           scrim_layer_set(layer, "/A.widths", "float[]", 1, SCRIM_MANY(FLOAT, 1, widths, size), nullptr) ==
               SCRIM_OK &&
           scrim_layer_set_metadata(layer, "/A", "kind", SCRIM_TEXT("group"), nullptr) == SCRIM_OK &&
           scrim_layer_add_arc(layer, "/A", &arc, nullptr) == SCRIM_OK;
}

int main()
{
    const scrim_context_options options = SCRIM_CONTEXT_OPTIONS(.threads = 1);
    scrim_context *context = scrim_context_create(&options);
    scrim_layer *layer = nullptr;
    std::string text;
    bool sound = scrim_layer_create(context, nullptr, &layer, nullptr) == SCRIM_OK && author(layer, 2) &&
                 scrim_layer_write(layer, SCRIM_FORMAT_USDA, {append, &text}, nullptr) == SCRIM_OK;
    scrim_layer_release(layer);
    scrim_context_release(context);
    for (const char *part : {"size = 2", "1: [1, 2]", "kind = \"group\"", "@b.usda@"})
        sound = sound && text.find(part) != std::string::npos;
    return sound ? 0 : 1;
}
