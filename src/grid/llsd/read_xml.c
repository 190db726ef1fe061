/* The XML encoding, through expat. Each open element has a frame; the first is <llsd>. */
#include <expat.h>

#include "grid/llsd/reader.h"

const char *const sc_llsd_elements[] = {"undef", "boolean", "integer", "real",  "uuid", "string",
                                        "date",  "uri",     "binary",  "array", "map"};

typedef struct frame {
    scrim_llsd value;
    scrim_llsd key; /* of a map: the one that awaits its value, if it has `text` */
    bool is_key;
} frame;

typedef struct xml_reader {
    sc_llsd_reader *reader;
    XML_Parser parser;
    scrim_status status;
    bool stopped; /* expat may still call a handler */
    SC_VEC(frame) open;
    sc_text text;  /* of the open scalar */
    unsigned base; /* of the open binary */
    scrim_llsd *result;
    bool has_result;
} xml_reader;

static size_t place(const xml_reader *xml)
{
    XML_Index index = XML_GetCurrentByteIndex(xml->parser);
    return xml->reader->at + (size_t)SC_MAX(index, 0);
}

static scrim_status refuse(const xml_reader *xml, const char *cause)
{
    return sc_grid_malformed(xml->reader->error, place(xml), "%s", cause);
}

static void stop(xml_reader *xml, scrim_status status)
{
    xml->status = status;
    xml->stopped = true;
    XML_StopParser(xml->parser, XML_FALSE);
}

static bool is_container(const frame *element)
{
    return element->value.type >= SCRIM_LLSD_ARRAY;
}

static scrim_status check_parent(const xml_reader *xml, const frame *element)
{
    const frame *parent = &xml->open.data[xml->open.count - 1];
    bool wants_key = parent->value.type == SCRIM_LLSD_MAP && !parent->key.text;
    if (xml->open.count == 1 ? xml->has_result : !is_container(parent))
        return refuse(xml,
                      xml->open.count == 1 ? "<llsd> holds a second value" : "a scalar holds an element");
    if (element->is_key != wants_key)
        return refuse(xml, wants_key ? "a <key> is expected" : "a value is expected, not a <key>");
    return SCRIM_OK;
}

static scrim_status choose_base(xml_reader *xml, const char **attributes)
{
    xml->base = 64;
    for (; *attributes; attributes += 2) {
        if (strcmp(attributes[0], "encoding") != 0 || strcmp(attributes[1], "base64") == 0)
            continue;
        if (strcmp(attributes[1], "base16") != 0)
            return refuse(xml, "a binary is in neither base64 nor base16");
        xml->base = 16;
    }
    return SCRIM_OK;
}

static scrim_status open_element(xml_reader *xml, const char *name, const char **attributes)
{
    frame element = {.value.offset = (uint32_t)place(xml), .is_key = strcmp(name, "key") == 0};
    if (xml->open.count) {
        while (strcmp(element.is_key ? "string" : name, sc_llsd_elements[element.value.type]) != 0)
            if (element.value.type++ == SCRIM_LLSD_MAP)
                return refuse(xml, "LLSD has no such element");
        SC_TRY(check_parent(xml, &element));
    } else if (strcmp(name, "llsd") != 0) {
        return refuse(xml, "the root element is not <llsd>");
    }
    if (element.value.type == SCRIM_LLSD_BINARY)
        SC_TRY(choose_base(xml, attributes));
    if (is_container(&element))
        SC_TRY(sc_llsd_open(xml->reader, &element.value));
    xml->text.size = 0;
    return SC_PUSH(xml->text.context, &xml->open, element) ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

static sc_str trimmed(sc_str text)
{
    while (text.size && sc_llsd_is_space(text.data[0]))
        text = sc_str_slice(text, 1, text.size);
    while (text.size && sc_llsd_is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

static scrim_status finish_value(xml_reader *xml, frame *element)
{
    scrim_llsd *value = &element->value;
    sc_str text = sc_text_str(&xml->text);
    SC_TRY(xml->text.status);
    if (element->key.text)
        return refuse(xml, "a key has no value");
    if (is_container(element))
        return sc_llsd_close(xml->reader, value);
    if (value->type == SCRIM_LLSD_STRING || value->type == SCRIM_LLSD_URI)
        return sc_llsd_set_text(xml->reader, value, text);
    if (value->type == SCRIM_LLSD_BINARY)
        return sc_llsd_set_decoded(xml->reader, value, text, xml->base);
    const char *fault = sc_llsd_parse_scalar(trimmed(text), value);
    return fault ? sc_grid_malformed(xml->reader->error, value->offset, "%s", fault) : SCRIM_OK;
}

static scrim_status close_element(xml_reader *xml)
{
    frame *element = &xml->open.data[--xml->open.count];
    if (!xml->open.count) {
        xml->reader->at = place(xml) + (size_t)XML_GetCurrentByteCount(xml->parser);
        stop(xml, SCRIM_OK);
        return SCRIM_OK;
    }
    frame *parent = element - 1;
    SC_TRY(finish_value(xml, element));
    if (xml->open.count == 1) {
        *xml->result = element->value;
        xml->has_result = true;
    } else if (element->is_key) {
        parent->key = element->value;
    } else {
        SC_TRY(sc_llsd_add(xml->reader, &parent->value, &parent->key, &element->value));
        parent->key.text = NULL;
    }
    return SCRIM_OK;
}

static void on_start(void *user, const char *name, const char **attributes)
{
    xml_reader *xml = user;
    scrim_status status = xml->stopped ? SCRIM_OK : open_element(xml, name, attributes);
    if (status != SCRIM_OK)
        stop(xml, status);
}

static void on_end(void *user, const char *name)
{
    (void)name;
    xml_reader *xml = user;
    scrim_status status = xml->stopped ? SCRIM_OK : close_element(xml);
    if (status != SCRIM_OK)
        stop(xml, status);
}

static void on_text(void *user, const char *data, int size)
{
    xml_reader *xml = user;
    sc_str text = {data, (size_t)size};
    if (xml->stopped)
        return;
    if (xml->open.count > 1 && !is_container(&xml->open.data[xml->open.count - 1]))
        sc_text_add(&xml->text, text);
    else if (trimmed(text).size)
        stop(xml, refuse(xml, "text stands outside a value"));
}

/* Entities could expand without bound, or name files. They need declarations, here or elsewhere. */
static void on_doctype(void *user, const char *name, const char *system, const char *public_id,
                       int has_declarations)
{
    (void)name;
    (void)system;
    (void)public_id;
    if (has_declarations)
        stop(user, refuse(user, "a DTD's declarations, such as entities, are not allowed"));
}

static void on_unknown_entity(void *user, const char *name, int is_parameter)
{
    (void)name;
    (void)is_parameter;
    xml_reader *xml = user;
    if (!xml->stopped)
        stop(xml, refuse(xml, "a DTD's entities are not allowed"));
}

scrim_status sc_llsd_read_xml(sc_llsd_reader *reader, scrim_llsd *value)
{
    scrim_context *context = reader->arena->context;
    xml_reader xml = {.reader = reader, .parser = XML_ParserCreate(NULL), .result = value};
    if (!xml.parser)
        return SCRIM_ERROR_MEMORY;
    *value = (scrim_llsd){.offset = (uint32_t)reader->at};
    sc_text_init(&xml.text, context);
    XML_SetUserData(xml.parser, &xml);
    XML_SetElementHandler(xml.parser, on_start, on_end);
    XML_SetCharacterDataHandler(xml.parser, on_text);
    XML_SetStartDoctypeDeclHandler(xml.parser, on_doctype);
    XML_SetSkippedEntityHandler(xml.parser, on_unknown_entity);
    XML_Parse(xml.parser, reader->input.data + reader->at, (int)(reader->input.size - reader->at), XML_TRUE);

    enum XML_Error code = XML_GetErrorCode(xml.parser);
    if (!xml.stopped && code == XML_ERROR_NO_MEMORY)
        xml.status = SCRIM_ERROR_MEMORY;
    else if (!xml.stopped)
        xml.status = sc_grid_malformed(reader->error, place(&xml), "XML, line %lu: %s",
                                       (unsigned long)XML_GetCurrentLineNumber(xml.parser),
                                       code == XML_ERROR_NO_ELEMENTS ? "it ends before </llsd>"
                                                                     : XML_ErrorString(code));
    XML_ParserFree(xml.parser);
    sc_text_release(&xml.text);
    SC_VEC_FREE(context, &xml.open);
    return xml.status;
}
