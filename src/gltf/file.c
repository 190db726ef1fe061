/* A finished document as a .glb file, or as a .gltf and its buffer. */
#include "base/error.h"
#include "gltf/document.h"

static void write_list(sc_json *json, const sc_gltf_document *document, const char *key, sc_gltf_list list)
{
    if (!document->lists[list].count)
        return;
    const sc_text *text = &document->lists[list].text;
    sc_json_raw(sc_json_key(json, key), (sc_str){text->data, text->size});
    sc_text_add_char(json->out, ']');
}

static void write_extensions(sc_json *json, const char *key, uint32_t extensions)
{
    if (!extensions)
        return;
    sc_json_begin_array(sc_json_key(json, key));
    for (sc_gltf_extension i = 0; i < SC_GLTF_EXTENSION_COUNT; i++)
        if (extensions >> i & 1)
            sc_json_string(json, sc_gltf_extension_name(i));
    sc_json_end_array(json);
}

static void write_asset(sc_json *json, const sc_gltf_document *document)
{
    sc_json_begin_object(sc_json_key(json, "asset"));
    sc_json_string(sc_json_key(json, "version"), "2.0");
    sc_json_string(sc_json_key(json, "generator"), "scrim " SCRIM_VERSION);
    if (document->stamp.size) {
        sc_json_begin_object(sc_json_key(json, "extras"));
        sc_json_str(sc_json_key(json, "stamp"), document->stamp);
        sc_json_end_object(json);
    }
    sc_json_end_object(json);
}

static void write_uri(sc_json *json, const char *name)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~";
    sc_text uri;
    sc_text_init(&uri, json->out->context);
    for (; *name; name++)
        sc_text_format(&uri, strchr(plain, *name) ? "%c" : "%%%02X", (unsigned char)*name);
    sc_json_str(sc_json_key(json, "uri"), sc_text_str(&uri));
    sc_text_release(&uri);
}

static void write_buffer_entry(sc_json *json, const sc_gltf_document *document, const char *name)
{
    sc_json_begin_array(sc_json_key(json, "buffers"));
    sc_json_begin_object(json);
    sc_json_uint(sc_json_key(json, "byteLength"), document->buffer_size);
    if (name)
        write_uri(json, name);
    sc_json_end_object(json);
    sc_json_end_array(json);
}

static void write_animation(sc_json *json, const sc_gltf_document *document)
{
    sc_json_begin_array(sc_json_key(json, "animations"));
    sc_json_begin_object(json);
    sc_gltf_name(json, SC_STR("Animation"));
    write_list(json, document, "channels", SC_GLTF_CHANNELS);
    write_list(json, document, "samplers", SC_GLTF_KEYS);
    sc_json_end_object(json);
    sc_json_end_array(json);
}

static void write_json(sc_text *out, const sc_gltf_document *document, const char *buffer_name)
{
    static const char *const keys[SC_GLTF_LIGHTS] = {"scenes",  "nodes",     "meshes",     "skins",
                                                     "cameras", "materials", "textures",   "samplers",
                                                     "images",  "accessors", "bufferViews"};
    sc_json *json = &SC_JSON(out);
    sc_json_begin_object(json);
    write_asset(json, document);
    write_extensions(json, "extensionsUsed", document->extensions);
    write_extensions(json, "extensionsRequired", document->extensions & ((1U << SC_GLTF_PUNCTUAL) - 1));
    if (document->buffer_size)
        write_buffer_entry(json, document, buffer_name);
    sc_gltf_index(json, "scene", 0);
    for (sc_gltf_list list = 0; list < SC_GLTF_LIGHTS; list++)
        write_list(json, document, keys[list], list);
    if (document->lists[SC_GLTF_CHANNELS].count)
        write_animation(json, document);
    if (document->lists[SC_GLTF_LIGHTS].count) {
        sc_json_begin_object(sc_json_key(json, "extensions"));
        sc_json_begin_object(sc_json_key(json, sc_gltf_extension_name(SC_GLTF_PUNCTUAL)));
        write_list(json, document, "lights", SC_GLTF_LIGHTS);
        sc_json_end_object(json);
        sc_json_end_object(json);
    }
    sc_json_end_object(json);
}

static void write_buffer(sc_text *out, const sc_gltf_document *document)
{
    for (size_t i = 0; i < document->pieces.count && !sc_cancelled(document->context); i++) {
        scrim_bytes piece = document->pieces.data[i];
        sc_text_add(out, (sc_str){piece.data, piece.size});
        sc_text_add(out, (sc_str){"\0\0\0", -piece.size & 3});
    }
}

static scrim_status finish(sc_text *out, unsigned mark, scrim_error *error)
{
    scrim_context *context = out->context;
    scrim_status status = sc_text_flush(out);
    sc_text_release(out);
    if (status == SCRIM_ERROR_IO)
        sc_fail(error, status, "the glTF could not be written");
    return sc_check(context, mark, status, error);
}

static void add_words(sc_text *out, const char tag[4], uint64_t word, bool tag_first)
{
    const char bytes[4] = {(char)word, (char)(word >> 8), (char)(word >> 16), (char)(word >> 24)};
    sc_text_add(out, (sc_str){tag_first ? tag : bytes, 4});
    sc_text_add(out, (sc_str){tag_first ? bytes : tag, 4});
}

scrim_status sc_gltf_write_binary(const sc_gltf_document *document, scrim_writer glb, scrim_error *error)
{
    enum { HEADER = 12, CHUNK_HEADER = 8 };
    scrim_context *context = document->context;
    unsigned mark = sc_mark(context);
    sc_text out;
    sc_text_init_stream(&out, context, sc_discarding_writer());
    write_json(&out, document, NULL);
    uint64_t json_size = out.flushed + out.size, padding = -json_size & 3;
    SC_TRY(finish(&out, mark, error));
    uint64_t size = HEADER + CHUNK_HEADER + json_size + padding +
                    (document->buffer_size ? CHUNK_HEADER + document->buffer_size : 0);
    if (size > context->limits[SCRIM_LIMIT_OUTPUT_BYTES])
        return sc_fail_limit(context, error, SCRIM_LIMIT_OUTPUT_BYTES,
                             "the scene is too large for a .glb file, though not for a .gltf");

    sc_text_init_stream(&out, context, glb);
    sc_text_add(&out, SC_STR("glTF"));
    add_words(&out, "\2\0\0", size, true);
    add_words(&out, "JSON", json_size + padding, false);
    write_json(&out, document, NULL);
    sc_text_add(&out, (sc_str){"   ", (size_t)padding});
    if (document->buffer_size)
        add_words(&out, "BIN", document->buffer_size, false);
    write_buffer(&out, document);
    return finish(&out, mark, error);
}

scrim_status sc_gltf_write_text(const sc_gltf_document *document, scrim_writer text, const char *buffer_name,
                                scrim_writer buffer, scrim_error *error)
{
    unsigned mark = sc_mark(document->context);
    sc_text out;
    sc_text_init_stream(&out, document->context, buffer);
    write_buffer(&out, document);
    SC_TRY(finish(&out, mark, error));
    sc_text_init_stream(&out, document->context, text);
    write_json(&out, document, buffer_name);
    sc_text_add_char(&out, '\n');
    return finish(&out, mark, error);
}
