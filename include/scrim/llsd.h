/**
 * LLSD, the structured data of Second Life and OpenSimulator, in its three encodings. Link `scrim::grid`.
 *
 * A value is a plain tree, so one to be written can be built on the stack. Errors in the grid headers start
 * with "byte N: ", and set `offset`. Nothing reaches a writer unless all of it can be encoded.
 */
#ifndef SCRIM_LLSD_H
#define SCRIM_LLSD_H

#include "scrim/context.h"

#ifdef __cplusplus
extern "C" {
#endif

/** In the order of its text. */
typedef struct scrim_uuid {
    uint8_t bytes[16];
} scrim_uuid;

/** The 36 characters and a NUL. */
#define SCRIM_UUID_TEXT_SIZE 37

/** Whether `text` is exactly one UUID, in either case. `*uuid` is set only if so. */
SCRIM_API bool scrim_uuid_parse(const char *text, size_t size, scrim_uuid *uuid);

/** In lower case. Returns `text`. */
SCRIM_API char *scrim_uuid_format(scrim_uuid uuid, char text[SCRIM_UUID_TEXT_SIZE]);

typedef enum scrim_llsd_type {
    SCRIM_LLSD_UNDEF,
    SCRIM_LLSD_BOOLEAN,
    SCRIM_LLSD_INTEGER,
    SCRIM_LLSD_REAL,
    SCRIM_LLSD_UUID,
    SCRIM_LLSD_STRING,
    SCRIM_LLSD_DATE,
    SCRIM_LLSD_URI,
    SCRIM_LLSD_BINARY,
    SCRIM_LLSD_ARRAY,
    SCRIM_LLSD_MAP
} scrim_llsd_type;

typedef struct scrim_llsd {
    scrim_llsd_type type;
    uint32_t count;  /**< The bytes of `text`, or the number of `items` or `members`. */
    uint32_t offset; /**< Where it starts in the bytes that it was read from. */
    union {
        bool boolean;
        int32_t integer;
        double real; /**< Also a date, in seconds since 1970. */
        scrim_uuid uuid;
        const char *text; /**< A string, URI or binary. It may hold NULs; once read, one follows it. */
        const struct scrim_llsd *items;
        const struct scrim_llsd_member *members; /**< In order. Of a repeated key, the last is read. */
    };
} scrim_llsd;

typedef struct scrim_llsd_member {
    const char *key;
    uint32_t key_size;
    scrim_llsd value;
} scrim_llsd_member;

typedef enum scrim_llsd_encoding {
    SCRIM_LLSD_AS_DETECTED,
    SCRIM_LLSD_AS_BINARY,
    SCRIM_LLSD_AS_XML,
    SCRIM_LLSD_AS_NOTATION
} scrim_llsd_encoding;

/** What the header line names. Without one it goes by the first bytes, and the last resort is notation. */
SCRIM_API scrim_llsd_encoding scrim_llsd_detect(scrim_bytes bytes);

/**
 * Reads one value, after a header line if there is one, and borrows nothing. `consumed`, which may be NULL,
 * hears where the value ends; what follows is not looked at. On failure `*value` is NULL.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_llsd_read(scrim_context *context, scrim_bytes bytes,
                                                       scrim_llsd_encoding encoding, scrim_llsd **value,
                                                       size_t *consumed, scrim_error *error);

/** Takes what scrim_llsd_read() gave, or NULL. */
SCRIM_API void scrim_llsd_release(scrim_llsd *value);

/** NULL unless `map` is a map that has the key. Accepts NULL, so calls can be chained. */
SCRIM_API const scrim_llsd *scrim_llsd_find(const scrim_llsd *map, const char *key);

/**
 * Fails for what the encoding cannot hold: in XML, a string with control characters or bytes that are not
 * UTF-8; in XML and notation, a date outside the years 0 to 9999.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_llsd_write(scrim_context *context, const scrim_llsd *value,
                                                        scrim_llsd_encoding encoding, bool with_header,
                                                        scrim_writer writer, scrim_error *error);

#ifdef __cplusplus
}
#endif

#endif
