/* The binary encoding: a marker byte and then its payload, big-endian but for dates. */
#include "grid/llsd/reader.h"

static scrim_status take(sc_llsd_reader *reader, void *out, size_t size)
{
    if (size > reader->input.size - reader->at)
        return sc_grid_malformed(reader->error, reader->at, "the LLSD is truncated");
    memcpy(out, reader->input.data + reader->at, size);
    reader->at += size;
    return SCRIM_OK;
}

static scrim_status take_number(sc_llsd_reader *reader, size_t size, bool big_endian, uint64_t *number)
{
    uint8_t bytes[8] = {0};
    *number = 0;
    SC_TRY(take(reader, bytes, size));
    for (size_t i = 0; i < size; i++)
        *number = *number << 8 | bytes[big_endian ? i : size - 1 - i];
    return SCRIM_OK;
}

/* A length, or a count of values, each of which takes a byte at least. */
static scrim_status take_count(sc_llsd_reader *reader, uint64_t *count)
{
    SC_TRY(take_number(reader, 4, true, count));
    if (*count > reader->input.size - reader->at)
        return sc_grid_malformed(reader->error, reader->at - 4, "a length or count %s",
                                 *count > INT32_MAX ? "is negative" : "runs past the end");
    return SCRIM_OK;
}

static scrim_status read_text(sc_llsd_reader *reader, scrim_llsd *value)
{
    uint64_t size;
    SC_TRY(take_count(reader, &size));
    reader->at += (size_t)size;
    return sc_llsd_set_text(reader, value,
                            sc_str_slice(reader->input, reader->at - (size_t)size, reader->at));
}

static scrim_status read_key(sc_llsd_reader *reader, scrim_llsd *key)
{
    char marker = 0;
    SC_TRY(take(reader, &marker, 1));
    if (marker == 'k')
        return read_text(reader, key);
    reader->at--;
    if (marker == '\'' || marker == '"')
        return sc_llsd_read_quoted(reader, key);
    return sc_grid_malformed(reader->error, reader->at, "a key is expected");
}

static scrim_status read_container(sc_llsd_reader *reader, scrim_llsd *container, char closer)
{
    uint64_t count;
    SC_TRY(take_count(reader, &count));
    SC_TRY(sc_llsd_open(reader, container));
    while (container->count < count) {
        scrim_llsd key = {0}, value;
        if (reader->at < reader->input.size && reader->input.data[reader->at] == closer)
            return sc_grid_malformed(reader->error, reader->at, "'%c' comes after %u of %u values", closer,
                                     container->count, (unsigned)count);
        if (container->type == SCRIM_LLSD_MAP)
            SC_TRY(read_key(reader, &key));
        SC_TRY(sc_llsd_read_binary(reader, &value));
        SC_TRY(sc_llsd_add(reader, container, &key, &value));
    }
    char marker = 0;
    SC_TRY(take(reader, &marker, 1));
    if (marker != closer)
        return sc_grid_malformed(reader->error, reader->at - 1, "'%c' is expected after %u values", closer,
                                 container->count);
    return sc_llsd_close(reader, container);
}

scrim_status sc_llsd_read_binary(sc_llsd_reader *reader, scrim_llsd *value)
{
    char marker = 0;
    uint64_t bits;
    *value = (scrim_llsd){.offset = (uint32_t)reader->at};
    SC_TRY(take(reader, &marker, 1));
    switch (marker) {
    case '!':
        return SCRIM_OK;
    case '0':
    case '1':
        value->type = SCRIM_LLSD_BOOLEAN;
        value->boolean = marker == '1';
        return SCRIM_OK;
    case 'i':
        value->type = SCRIM_LLSD_INTEGER;
        SC_TRY(take_number(reader, 4, true, &bits));
        value->integer = (int32_t)(uint32_t)bits;
        return SCRIM_OK;
    case 'r':
    case 'd':
        value->type = marker == 'r' ? SCRIM_LLSD_REAL : SCRIM_LLSD_DATE;
        SC_TRY(take_number(reader, 8, marker == 'r', &bits));
        memcpy(&value->real, &bits, sizeof bits);
        return SCRIM_OK;
    case 'u':
        value->type = SCRIM_LLSD_UUID;
        return take(reader, &value->uuid, sizeof value->uuid);
    case 's':
    case 'l':
    case 'b':
        value->type = marker == 's' ? SCRIM_LLSD_STRING : marker == 'l' ? SCRIM_LLSD_URI : SCRIM_LLSD_BINARY;
        return read_text(reader, value);
    case '\'':
    case '"':
        value->type = SCRIM_LLSD_STRING;
        reader->at--;
        return sc_llsd_read_quoted(reader, value);
    case '[':
    case '{':
        value->type = marker == '[' ? SCRIM_LLSD_ARRAY : SCRIM_LLSD_MAP;
        return read_container(reader, value, marker == '[' ? ']' : '}');
    default:
        return sc_grid_malformed(reader->error, value->offset, "no value starts with 0x%02x",
                                 (uint8_t)marker);
    }
}
