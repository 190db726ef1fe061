#include "grid/usd/name.h"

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
