/* Exports a spinning pyramid with a choice of colours: write_pyramid > pyramid.usda */
#include <stdio.h>

#include <scrim/scrim.h>

static const float points[][3] = {{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}, {0, 1.5F, 0}};
static const int32_t sizes[] = {4, 3, 3, 3, 3}, corners[] = {0, 1, 2, 3, 1, 0, 4, 2, 1, 4, 3, 2, 4, 0, 3, 4};
static const float sand[] = {0.8F, 0.6F, 0.3F}, jade[] = {0.1F, 0.6F, 0.4F};
static const char *const ops[] = {"xformOp:rotateY"};

/* SCRIM_OK is 0, so the first failure ends the chain. */
static bool build(scrim_layer *l, scrim_error *e)
{
    const double always = SCRIM_TIME_DEFAULT;
    return !(
        scrim_layer_set_metadata(l, "/", "defaultPrim", SCRIM_TEXT("P"), e) ||
        scrim_layer_set_metadata(l, "/", "upAxis", SCRIM_TEXT("Y"), e) ||
        scrim_layer_set_metadata(l, "/", "metersPerUnit", SCRIM_NUMBER(1), e) ||
        scrim_layer_define(l, "/P", SCRIM_SPECIFIER_DEF, "Mesh", e) ||
        scrim_layer_set(l, "/P.points", "point3f[]", always, SCRIM_MANY(FLOAT, 3, points, 5), e) ||
        scrim_layer_set(l, "/P.faceVertexCounts", "int[]", always, SCRIM_MANY(INT32, 1, sizes, 5), e) ||
        scrim_layer_set(l, "/P.faceVertexIndices", "int[]", always, SCRIM_MANY(INT32, 1, corners, 16), e) ||
        scrim_layer_set(l, "/P.subdivisionScheme", "uniform token", always, SCRIM_TEXT("none"), e) ||
        scrim_layer_set(l, "/P.xformOpOrder", "uniform token[]", always, SCRIM_MANY(STRING, 1, ops, 1), e) ||
        scrim_layer_set(l, "/P.xformOp:rotateY", "float", 0, SCRIM_NUMBER(0), e) ||
        scrim_layer_set(l, "/P.xformOp:rotateY", "float", 96, SCRIM_NUMBER(360), e) ||
        scrim_layer_define(l, "/P{stone=sand}", SCRIM_SPECIFIER_DEF, NULL, e) ||
        scrim_layer_define(l, "/P{stone=jade}", SCRIM_SPECIFIER_DEF, NULL, e) ||
        scrim_layer_set(l, "/P{stone=sand}.primvars:displayColor", "color3f[]", always,
                        SCRIM_MANY(FLOAT, 3, sand, 1), e) ||
        scrim_layer_set(l, "/P{stone=jade}.primvars:displayColor", "color3f[]", always,
                        SCRIM_MANY(FLOAT, 3, jade, 1), e) ||
        scrim_layer_select_variant(l, "/P", "stone", "sand", e));
}

static bool print(void *file, const void *data, size_t size)
{
    return fwrite(data, 1, size, file) == size && fflush(file) == 0;
}

int main(void)
{
    scrim_context *context = scrim_context_create(NULL);
    scrim_layer *layer;
    scrim_error error;
    bool done =
        scrim_layer_create(context, NULL, &layer, &error) == SCRIM_OK && build(layer, &error) &&
        scrim_layer_write(layer, SCRIM_FORMAT_USDA, (scrim_writer){print, stdout}, &error) == SCRIM_OK;
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    scrim_layer_release(layer);
    scrim_context_release(context);
    return done ? 0 : 1;
}
