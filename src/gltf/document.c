#include "gltf/document.h"

void sc_gltf_document_init(sc_gltf_document *document, scrim_context *context, const char *stamp)
{
    *document = (sc_gltf_document){.context = context, .arena = SC_ARENA(context)};
    document->stamp = sc_arena_str(&document->arena, sc_str_from(stamp));
    for (size_t i = 0; i < SC_GLTF_LIST_COUNT; i++) {
        sc_text_init(&document->lists[i].text, context);
        document->lists[i].json = SC_JSON(&document->lists[i].text);
        sc_json_begin_array(&document->lists[i].json);
    }
}

void sc_gltf_document_release(sc_gltf_document *document)
{
    for (size_t i = 0; i < SC_GLTF_LIST_COUNT; i++)
        sc_text_release(&document->lists[i].text);
    SC_VEC_FREE(document->context, &document->pieces);
    sc_arena_release(&document->arena);
}

sc_json *sc_gltf_begin(sc_gltf_document *document, sc_gltf_list list)
{
    sc_json_begin_object(&document->lists[list].json);
    return &document->lists[list].json;
}

uint32_t sc_gltf_end(sc_gltf_document *document, sc_gltf_list list)
{
    sc_json_end_object(&document->lists[list].json);
    return document->lists[list].count++;
}

const char *sc_gltf_extension_name(sc_gltf_extension extension)
{
    static const char *const names[SC_GLTF_EXTENSION_COUNT] = {"EXT_mesh_gpu_instancing", "EXT_texture_webp",
                                                               "KHR_lights_punctual", "KHR_texture_transform",
                                                               "KHR_materials_emissive_strength"};
    return names[extension];
}

void sc_gltf_begin_extension(sc_gltf_document *document, sc_json *json, sc_gltf_extension extension)
{
    document->extensions |= 1U << extension;
    sc_json_begin_object(sc_json_key(json, sc_gltf_extension_name(extension)));
}

void sc_gltf_index(sc_json *json, const char *key, uint32_t index)
{
    if (index != SC_NONE)
        sc_json_uint(sc_json_key(json, key), index);
}

void sc_gltf_name(sc_json *json, sc_str name)
{
    if (name.size)
        sc_json_str(sc_json_key(json, "name"), name);
}

void sc_gltf_floats(sc_json *json, const char *key, const float *values, size_t count)
{
    sc_json_begin_array(sc_json_key(json, key));
    for (size_t i = 0; i < count; i++)
        sc_json_float(json, values[i] + 0);
    sc_json_end_array(json);
}

uint32_t sc_gltf_add_view(sc_gltf_document *document, scrim_bytes bytes, sc_gltf_use use)
{
    sc_json *json = sc_gltf_begin(document, SC_GLTF_VIEWS);
    sc_gltf_index(json, "buffer", 0);
    sc_json_uint(sc_json_key(json, "byteOffset"), document->buffer_size);
    sc_json_uint(sc_json_key(json, "byteLength"), bytes.size);
    sc_gltf_index(json, "target", use ? use : SC_NONE);
    if (SC_PUSH(document->context, &document->pieces, bytes))
        document->buffer_size += bytes.size + (-bytes.size & 3);
    return sc_gltf_end(document, SC_GLTF_VIEWS);
}

/* As doubles, so that they are exact however they are read. */
static void write_bounds(sc_json *json, const sc_gltf_array *array)
{
    const float *values = array->data;
    float bounds[2][3] = {{0}};
    for (size_t i = 0; values && i < array->count; i++)
        for (unsigned k = 0; k < array->width; k++) {
            float value = values[i * array->width + k];
            bounds[0][k] = i ? SC_MIN(bounds[0][k], value) : value;
            bounds[1][k] = i ? SC_MAX(bounds[1][k], value) : value;
        }
    for (size_t end = 0; end < 2; end++) {
        sc_json_begin_array(sc_json_key(json, end ? "max" : "min"));
        for (unsigned k = 0; k < array->width; k++)
            sc_json_double(json, (double)bounds[end][k] + 0);
        sc_json_end_array(json);
    }
}

static bool is_zero(const sc_gltf_array *array, size_t index)
{
    const float *element = (const float *)array->data + index * array->width;
    for (unsigned k = 0; k < array->width; k++)
        if (element[k] != 0)
            return false;
    return true;
}

static void write_sparse(sc_gltf_document *document, sc_json *json, const sc_gltf_array *array, size_t count)
{
    size_t size = array->width * sizeof(float), kept = 0;
    uint32_t *indices = SC_ARRAY(&document->arena, uint32_t, count);
    char *values = sc_arena_array(&document->arena, count, size);
    for (size_t i = 0; indices && values && i < array->count; i++) {
        if (is_zero(array, i))
            continue;
        memcpy(values + kept * size, (const char *)array->data + i * size, size);
        indices[kept++] = (uint32_t)i;
    }
    sc_json_begin_object(sc_json_key(json, "sparse"));
    sc_json_uint(sc_json_key(json, "count"), count);
    sc_json_begin_object(sc_json_key(json, "indices"));
    sc_gltf_index(json, "bufferView",
                  sc_gltf_add_view(document, (scrim_bytes){indices, count * sizeof *indices}, SC_GLTF_OTHER));
    sc_gltf_index(json, "componentType", SC_GLTF_U32);
    sc_json_end_object(json);
    sc_json_begin_object(sc_json_key(json, "values"));
    sc_gltf_index(json, "bufferView",
                  sc_gltf_add_view(document, (scrim_bytes){values, count * size}, SC_GLTF_OTHER));
    sc_json_end_object(json);
    sc_json_end_object(json);
}

static void write_data(sc_gltf_document *document, sc_json *json, const sc_gltf_array *array)
{
    size_t used = array->sparse ? 0 : array->count;
    for (size_t i = 0; array->sparse && i < array->count; i++)
        used += !is_zero(array, i);
    size_t size = array->count * array->width * (array->component == SC_GLTF_U16 ? 2 : 4);
    if (used > array->count / 2)
        sc_gltf_index(json, "bufferView",
                      sc_gltf_add_view(document, (scrim_bytes){array->data, size}, array->use));
    else if (used)
        write_sparse(document, json, array, used);
}

uint32_t sc_gltf_add_accessor(sc_gltf_document *document, sc_gltf_array array)
{
    static const char *const types[] = {"MAT4", "SCALAR", "VEC2", "VEC3", "VEC4"};
    sc_json *json = sc_gltf_begin(document, SC_GLTF_ACCESSORS);
    sc_json_string(sc_json_key(json, "type"), types[array.width % 16]);
    sc_gltf_index(json, "componentType", array.component);
    sc_json_uint(sc_json_key(json, "count"), array.count);
    if (array.data)
        write_data(document, json, &array);
    if (array.bounded)
        write_bounds(json, &array);
    return sc_gltf_end(document, SC_GLTF_ACCESSORS);
}
