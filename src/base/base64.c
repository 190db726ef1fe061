#include "base/base64.h"

static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

int sc_base64_digit(char c)
{
    const char *found = c ? strchr(base64_digits, c) : NULL;
    return found ? (int)(found - base64_digits) : -1;
}

void sc_text_add_base64(sc_text *out, sc_str bytes)
{
    for (size_t at = 0; at < bytes.size; at += 3) {
        size_t count = SC_MIN(bytes.size - at, 3);
        uint32_t bits = 0;
        char group[4] = {'=', '=', '=', '='};
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)(uint8_t)bytes.data[at + i] << (16 - 8 * i);
        for (size_t i = 0; i <= count; i++)
            group[i] = base64_digits[bits >> (18 - 6 * i) & 63];
        sc_text_add(out, (sc_str){group, sizeof group});
    }
}
