#include "schema/imageable.h"

static scrim_purpose purpose_named(sc_token name)
{
    switch (name) {
    case SC_T_render:
        return SCRIM_PURPOSE_RENDER;
    case SC_T_proxy:
        return SCRIM_PURPOSE_PROXY;
    case SC_T_guide:
        return SCRIM_PURPOSE_GUIDE;
    default:
        return SCRIM_PURPOSE_DEFAULT;
    }
}

sc_imageable sc_imageable_read(const sc_reader *reader, const sc_prim *prim)
{
    sc_imageable result = {0};
    if (!sc_prim_is_a(prim, SC_T_Imageable))
        return result;
    result.invisible = sc_read_token(reader, prim, SC_T_visibility) == SC_T_invisible;
    if (sc_has_authored_value(reader, prim, SC_T_purpose))
        result.purpose = (uint8_t)purpose_named(sc_read_token(reader, prim, SC_T_purpose));
    return result;
}
