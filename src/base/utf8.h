/* Checking and encoding UTF-8. */
#ifndef SC_UTF8_H
#define SC_UTF8_H

#include "base/base.h"

/* The size of the character at `at`, or 0 if it is cut short, overlong, a surrogate or past U+10FFFF. */
static inline size_t sc_utf8_size(sc_str text, size_t at)
{
    const unsigned char *bytes = (const unsigned char *)text.data + at;
    if (bytes[0] < 0x80)
        return 1;
    size_t size = 2U + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    if (bytes[0] < 0xC2 || size > text.size - at)
        return 0;
    for (size_t i = 1; i < size; i++)
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
    unsigned start = (unsigned)bytes[0] << 8 | bytes[1];
    bool overlong = (start >= 0xE080 && start < 0xE0A0) || (start >= 0xF080 && start < 0xF090);
    return overlong || (start >= 0xEDA0 && start < 0xEE00) || start >= 0xF490 ? 0 : size;
}

/* Returns the size. */
static inline size_t sc_utf8_encode(char out[4], uint32_t character)
{
    size_t size = 1U + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    for (size_t i = size - 1; i > 0; i--, character >>= 6)
        out[i] = (char)(0x80 | (character & 0x3F));
    out[0] = (char)(size == 1 ? character : character | 0xF00U >> size);
    return size;
}

#endif
