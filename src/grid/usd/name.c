#include "grid/usd/name.h"

#include <uuid.h>

scrim_uuid sc_grid_content_id(scrim_bytes bytes)
{
    static const uuid_t space = {0x5c, 0x81, 0x3d, 0x6e, 0x92, 0x47, 0x4b, 0x0a,
                                 0xa1, 0xf5, 0x27, 0xc8, 0x6b, 0xe4, 0x19, 0x73};
    scrim_uuid id;
    uuid_generate_sha1(id.bytes, space, bytes.data, bytes.size);
    return id;
}

void sc_grid_plain_name(const char *text, const char *otherwise, char name[SC_GRID_NAME_SIZE])
{
    size_t size = 0;
    bool gap = false;
    for (const char *c = text; c && *c && size + 2 < SC_GRID_NAME_SIZE; c++) {
        bool digit = *c >= '0' && *c <= '9', kept = digit || ((*c | 0x20) >= 'a' && (*c | 0x20) <= 'z');
        if (kept && (size ? gap : digit))
            name[size++] = '_';
        if (kept)
            name[size++] = *c;
        gap = !kept;
    }
    name[size] = '\0';
    if (!size && otherwise)
        sc_grid_plain_name(otherwise, NULL, name);
}

sc_digest sc_grid_material_digest(const scrim_grid_material *material)
{
    sc_digest digest = {0};
    /* Padding follows the last member. */
    sc_digest_add(&digest, material, offsetof(scrim_grid_material, double_sided) + sizeof(bool));
    return digest;
}
