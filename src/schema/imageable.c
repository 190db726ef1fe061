#include "schema/imageable.h"

static uint8_t read_purpose(const sc_reader *reader, sc_prim_at at)
{
    sc_token name = sc_read_uniform_token(reader, at.prim, SC_T_purpose);
    switch (name) {
    case SC_T_EMPTY:
    case SC_T_default:
        return SCRIM_PURPOSE_DEFAULT;
    case SC_T_render:
        return SCRIM_PURPOSE_RENDER;
    case SC_T_proxy:
        return SCRIM_PURPOSE_PROXY;
    case SC_T_guide:
        return SCRIM_PURPOSE_GUIDE;
    default:
        sc_warn(reader->diagnostics, "bad-purpose", sc_place_at(at.path),
                "\"%s\" is not a purpose, so the prim is not drawn",
                sc_token_text(reader->stage->context, name));
        return SC_PURPOSE_OTHER;
    }
}

sc_imageable sc_imageable_read(const sc_reader *reader, sc_prim_at at)
{
    sc_imageable result = {0};
    if (!sc_prim_is_a(at.prim, SC_T_Imageable))
        return result;
    result.invisible = sc_read_token(reader, at.prim, SC_T_visibility) == SC_T_invisible;
    if (sc_has_authored_value(reader, at.prim, SC_T_purpose))
        result.purpose = read_purpose(reader, at);
    return result;
}
