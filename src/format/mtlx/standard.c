/* What scrim knows of MaterialX's standard library, whose files it does not carry. */
#include "format/mtlx/reader.h"

static sc_str input_type(const sc_mtlx *m, const sc_xml *node, const char *input)
{
    return sc_xml_get(sc_mtlx_find(m, node, sc_str_from(input)), "type");
}

/* Whether a node that gives several numbers takes a single one for its settings. */
static bool takes_floats(const sc_mtlx *m, const sc_xml *node)
{
    static const char *const settings[] = {"in2",   "amount", "low",    "high",
                                           "inlow", "inhigh", "outlow", "outhigh"};
    if (sc_mtlx_is(sc_xml_get(node, "type"), "float") ||
        !sc_mtlx_is_among(node->tag,
                          "add subtract multiply divide modulo power safepower min max invert clamp "
                          "remap range smoothstep contrast "))
        return false;
    for (size_t i = 0; i < SC_COUNT(settings); i++)
        if (sc_mtlx_is(input_type(m, node, settings[i]), "float"))
            return true;
    return false;
}

static void add_part(sc_text *id, sc_str part)
{
    if (part.size)
        sc_text_format(id, "_%.*s", SC_STR_ARGS(part));
}

static void add_types(const sc_mtlx *m, const sc_xml *node, sc_str category, sc_text *id)
{
    sc_str type = sc_mtlx_is(node->tag, "shaderref") ? SC_STR("surfaceshader") : sc_xml_get(node, "type");
    sc_str in = input_type(m, node, "in");
    if (sc_mtlx_is(category, "normalmap")) {
        sc_str scale = input_type(m, node, "scale");
        if (sc_str_compare(sc_xml_get(m->document, "version"), SC_STR("1.39")) >= 0)
            add_part(id, scale.size ? scale : SC_STR("float"));
    } else if (sc_mtlx_is_among(category, "extract separate2 separate3 separate4 magnitude determinant ")) {
        add_part(id, in);
    } else if (sc_mtlx_is_among(category, "dotproduct distance displacement ")) {
        add_part(id, input_type(m, node, sc_mtlx_is(category, "displacement") ? "displacement" : "in1"));
    } else if (!sc_mtlx_is_among(category,
                                 "UsdUVTexture UsdTransform2d gltf_colorimage surface surface_unlit ")) {
        if (sc_mtlx_is_among(category, "convert swizzle gltf_image "))
            add_part(id, in.size ? in : type);
        add_part(id, type);
    }
    if (sc_mtlx_is_among(category, "gltf_image gltf_normalmap "))
        add_part(id, SC_STR("1_0"));
    else if (sc_mtlx_is(category, "mix") && !sc_mtlx_is(type, "float") &&
             sc_str_equal(input_type(m, node, "mix"), type))
        add_part(id, type);
    else if (sc_mtlx_is(category, "combine2") &&
             sc_mtlx_is_among(input_type(m, node, "in1"), "color3 vector3 "))
        sc_text_add(id, sc_mtlx_is(type, "color4") ? SC_STR("CF") : SC_STR("VF"));
    else if (takes_floats(m, node))
        sc_text_add(id, SC_STR("FA"));
}

sc_token sc_mtlx_standard_id(const sc_mtlx *m, const sc_xml *node)
{
    sc_text id;
    sc_text_init(&id, m->context);
    sc_text_add(&id, SC_STR("ND"));
    add_part(&id, sc_mtlx_category(node));
    add_types(m, node, sc_mtlx_category(node), &id);
    return sc_text_finish_token(&id);
}

/* A word that ends in a colon is the type of those after it. */
static const char *inputs_of(sc_str category)
{
    if (sc_mtlx_is(category, "standard_surface"))
        return "float: base diffuse_roughness metalness specular specular_roughness specular_IOR "
               "specular_anisotropy specular_rotation transmission transmission_depth "
               "transmission_scatter_anisotropy transmission_dispersion transmission_extra_roughness "
               "subsurface "
               "subsurface_scale subsurface_anisotropy sheen sheen_roughness coat coat_roughness "
               "coat_anisotropy "
               "coat_rotation coat_IOR coat_affect_color coat_affect_roughness thin_film_thickness "
               "thin_film_IOR "
               "emission color3: base_color specular_color transmission_color transmission_scatter "
               "subsurface_color subsurface_radius sheen_color coat_color emission_color opacity "
               "vector3: coat_normal normal tangent boolean: thin_walled ";
    if (sc_mtlx_is(category, "open_pbr_surface"))
        return "float: base_weight base_diffuse_roughness base_metalness specular_weight specular_roughness "
               "specular_ior specular_roughness_anisotropy transmission_weight transmission_depth "
               "transmission_scatter_anisotropy transmission_dispersion_scale "
               "transmission_dispersion_abbe_number "
               "subsurface_weight subsurface_radius subsurface_scatter_anisotropy fuzz_weight fuzz_roughness "
               "coat_weight coat_roughness coat_roughness_anisotropy coat_ior coat_darkening "
               "thin_film_weight "
               "thin_film_thickness thin_film_ior emission_luminance geometry_opacity color3: base_color "
               "specular_color transmission_color transmission_scatter subsurface_color "
               "subsurface_radius_scale "
               "fuzz_color coat_color emission_color vector3: geometry_normal geometry_coat_normal "
               "geometry_tangent geometry_coat_tangent boolean: geometry_thin_walled ";
    if (sc_mtlx_is(category, "gltf_pbr"))
        return "float: metallic roughness occlusion transmission specular ior alpha alpha_cutoff iridescence "
               "iridescence_ior iridescence_thickness sheen_roughness clearcoat clearcoat_roughness "
               "emissive_strength thickness attenuation_distance color3: base_color specular_color "
               "sheen_color "
               "emissive attenuation_color vector3: normal tangent clearcoat_normal integer: alpha_mode ";
    if (sc_mtlx_is(category, "UsdPreviewSurface"))
        return "float: metallic roughness clearcoat clearcoatRoughness opacity opacityThreshold ior "
               "displacement "
               "occlusion color3: diffuseColor emissiveColor specularColor vector3: normal "
               "integer: useSpecularWorkflow opacityMode ";
    return "";
}

void sc_mtlx_standard_inputs(sc_str category, void (*visit)(void *user, sc_str name, sc_str type), void *user)
{
    sc_str type = SC_STR("");
    for (const char *at = inputs_of(category), *end; (end = strchr(at, ' ')); at = end + 1) {
        sc_str word = {at, (size_t)(end - at)};
        if (end[-1] == ':')
            type = sc_str_slice(word, 0, word.size - 1);
        else
            visit(user, word, type);
    }
}
