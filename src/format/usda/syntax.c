#include "format/usda/syntax.h"

enum {
    LAYER = 1,
    PRIM = 2,
    ATTRIBUTE = 4,
    REL = 8,
    PROPERTY = ATTRIBUTE | REL,
    OBJECT = PRIM | PROPERTY,
    ALL = LAYER | OBJECT
};

typedef struct registered {
    char name[28];
    uint8_t size, owners, type, form;
} registered;

#define SPECIAL(name, owners, type, form)                               \
    {                                                                   \
#name, sizeof #name - 1, owners, SC_TYPE_##type, SC_USDA_##form \
    }
#define FIELD(name, owners, type) SPECIAL(name, owners, type, PLAIN)
#define RESERVED(name, owners) SPECIAL(name, owners, NONE, RESERVED)

/* What OpenUSD's core schema and its standard plug-ins register. */
static const registered fields[] = {
    FIELD(documentation, ALL, STRING),
    FIELD(comment, ALL, STRING),

    FIELD(assetInfo, OBJECT, DICTIONARY),
    FIELD(customData, OBJECT, DICTIONARY),
    FIELD(displayName, OBJECT, STRING),
    FIELD(hidden, OBJECT, BOOL),
    FIELD(permission, OBJECT, PERMISSION),
    FIELD(prefix, OBJECT, STRING),
    FIELD(suffix, OBJECT, STRING),
    FIELD(symmetricPeer, OBJECT, STRING),
    FIELD(symmetryArguments, OBJECT, DICTIONARY),
    SPECIAL(symmetryFunction, OBJECT, TOKEN, BARE),
    FIELD(uiHints, OBJECT, DICTIONARY),
    FIELD(sdrMetadata, PRIM | ATTRIBUTE, DICTIONARY),

    FIELD(active, PRIM, BOOL),
    FIELD(apiSchemas, PRIM, TOKEN_LIST_OP),
    FIELD(clips, PRIM, DICTIONARY),
    FIELD(clipSets, PRIM, STRING_LIST_OP),
    SPECIAL(displayGroupOrder, PRIM, STRING, ARRAY),
    FIELD(inactiveIds, PRIM, INT64_LIST_OP),
    FIELD(inheritPaths, PRIM, PATH_LIST_OP),
    FIELD(instanceable, PRIM, BOOL),
    FIELD(kind, PRIM, TOKEN),
    FIELD(payload, PRIM, PAYLOAD_LIST_OP),
    SPECIAL(payloadAssetDependencies, PRIM, ASSET, ARRAY),
    SPECIAL(prefixSubstitutions, PRIM, DICTIONARY, SUBSTITUTIONS),
    FIELD(references, PRIM, REFERENCE_LIST_OP),
    FIELD(relocates, PRIM, RELOCATES),
    FIELD(specializes, PRIM, PATH_LIST_OP),
    SPECIAL(suffixSubstitutions, PRIM, DICTIONARY, SUBSTITUTIONS),
    FIELD(typeName, PRIM, TOKEN),
    FIELD(variantSelection, PRIM, VARIANT_SELECTIONS),
    FIELD(variantSetNames, PRIM, STRING_LIST_OP),

    FIELD(displayGroup, PROPERTY, STRING),
    FIELD(renderType, PROPERTY, TOKEN),
    SPECIAL(allowedTokens, ATTRIBUTE, TOKEN, ARRAY),
    FIELD(arraySizeConstraint, ATTRIBUTE, INT64),
    FIELD(colorSpace, ATTRIBUTE, TOKEN),
    FIELD(connectability, ATTRIBUTE, TOKEN),
    FIELD(constraintTargetIdentifier, ATTRIBUTE, TOKEN),
    FIELD(elementSize, ATTRIBUTE, INT),
    FIELD(faceIndexPrimvar, ATTRIBUTE, TOKEN),
    FIELD(faceOffsetPrimvar, ATTRIBUTE, TOKEN),
    FIELD(interpolation, ATTRIBUTE, TOKEN),
    FIELD(limits, ATTRIBUTE, DICTIONARY),
    FIELD(unauthoredValuesIndex, ATTRIBUTE, INT),
    FIELD(uvPrimvar, ATTRIBUTE, TOKEN),
    FIELD(weight, ATTRIBUTE, FLOAT),
    FIELD(bindMaterialAs, REL, TOKEN),
    FIELD(noLoadHint, REL, BOOL),
    FIELD(outputName, REL, TOKEN),

    FIELD(colorConfiguration, LAYER, ASSET),
    FIELD(colorManagementSystem, LAYER, TOKEN),
    FIELD(customLayerData, LAYER, DICTIONARY),
    FIELD(defaultPrim, LAYER, TOKEN),
    FIELD(endFrame, LAYER, DOUBLE),
    FIELD(endTimeCode, LAYER, DOUBLE),
    FIELD(expressionVariables, LAYER, DICTIONARY),
    FIELD(fallbackPrimTypes, LAYER, DICTIONARY),
    FIELD(framePrecision, LAYER, INT),
    FIELD(framesPerSecond, LAYER, DOUBLE),
    FIELD(hasOwnedSubLayers, LAYER, BOOL),
    FIELD(kilogramsPerUnit, LAYER, DOUBLE),
    FIELD(layerRelocates, LAYER, RELOCATES),
    FIELD(metersPerUnit, LAYER, DOUBLE),
    FIELD(owner, LAYER, STRING),
    FIELD(renderSettingsPrimPath, LAYER, STRING),
    FIELD(sessionOwner, LAYER, STRING),
    FIELD(startFrame, LAYER, DOUBLE),
    FIELD(startTimeCode, LAYER, DOUBLE),
    FIELD(subLayers, LAYER, STRING_VECTOR),
    FIELD(timeCodesPerSecond, LAYER, DOUBLE),
    FIELD(upAxis, LAYER, TOKEN),

    RESERVED(subLayerOffsets, LAYER),
    RESERVED(primChildren, LAYER | PRIM),
    RESERVED(primOrder, LAYER | PRIM),
    RESERVED(properties, PRIM),
    RESERVED(propertyOrder, PRIM),
    RESERVED(specifier, PRIM),
    RESERVED(variantSetChildren, PRIM),
    RESERVED(custom, PROPERTY),
    RESERVED(default, PROPERTY),
    RESERVED(timeSamples, PROPERTY),
    RESERVED(typeName, PROPERTY),
    RESERVED(variability, PROPERTY),
    RESERVED(connectionChildren, ATTRIBUTE),
    RESERVED(connectionPaths, ATTRIBUTE),
    RESERVED(spline, ATTRIBUTE),
    RESERVED(targetChildren, REL),
    RESERVED(targetPaths, REL),
};

static const struct {
    char keyword[12];
    uint16_t field, owners;
} aliases[] = {
    {"doc", SC_T_documentation, ALL},          {"inherits", SC_T_inheritPaths, PRIM},
    {"variants", SC_T_variantSelection, PRIM}, {"variantSets", SC_T_variantSetNames, PRIM},
    {"relocates", SC_T_layerRelocates, LAYER},
};

static unsigned owner_bit(sc_spec_type owner)
{
    if (owner == SC_SPEC_ATTRIBUTE)
        return ATTRIBUTE;
    if (owner == SC_SPEC_RELATIONSHIP)
        return REL;
    return owner == SC_SPEC_ROOT ? LAYER : PRIM;
}

sc_usda_key sc_usda_describe_field(sc_str field, sc_spec_type owner)
{
    unsigned bit = owner_bit(owner);
    for (const registered *f = fields; f < fields + SC_COUNT(fields); f++)
        if (f->size == field.size && (f->owners & bit) && memcmp(f->name, field.data, field.size) == 0)
            return (sc_usda_key){(sc_type)f->type, (sc_usda_form)f->form};
    return (sc_usda_key){SC_TYPE_UNREGISTERED, SC_USDA_PLAIN};
}

sc_token sc_usda_field_for_keyword(scrim_context *context, sc_str keyword, sc_spec_type owner)
{
    for (size_t i = 0; i < SC_COUNT(aliases); i++)
        if ((aliases[i].owners & owner_bit(owner)) && sc_str_equal(keyword, sc_str_from(aliases[i].keyword)))
            return aliases[i].field;
    return sc_token_from(context, keyword);
}

sc_str sc_usda_keyword_for_field(const scrim_context *context, sc_token field, sc_spec_type owner)
{
    for (size_t i = 0; i < SC_COUNT(aliases); i++)
        if (aliases[i].field == field && (aliases[i].owners & owner_bit(owner)))
            return sc_str_from(aliases[i].keyword);
    return sc_token_str(context, field);
}

static sc_str first_word(const char *words)
{
    size_t size = 0;
    while (words[size] > ' ')
        size++;
    return (sc_str){words, size};
}

sc_str sc_usda_word(const char *words, uint32_t index)
{
    for (; index && *words; index--)
        words += first_word(words).size + 1;
    return first_word(words);
}

size_t sc_usda_name_size(sc_str text, char joiner)
{
    const char *end = text.data + text.size, *last = text.data;
    for (const char *at = last; sc_usda_continues_name(at, end) && !sc_usda_is_digit(*at); at++) {
        while (sc_usda_continues_name(at, end))
            at++;
        last = at;
        if (!joiner || at == end || *at != joiner)
            break;
    }
    return (size_t)(last - text.data);
}

bool sc_usda_is_variant_name(sc_str name)
{
    for (size_t i = sc_str_starts(name, SC_STR(".")); i < name.size; i++) {
        char c = name.data[i];
        if (!sc_usda_is_letter(c) && !sc_usda_is_digit(c) && c != '-' && c != '|')
            return false;
    }
    return name.size > 0;
}

bool sc_usda_is_type_name(sc_str name)
{
    name.size -= sc_str_ends(name, SC_STR("[]")) ? 2 : 0;
    const char *keywords = SC_USDA_SPECIFIERS SC_USDA_LIST_EDITS SC_USDA_VARIABILITIES
        "custom rel variantSet nameChildren properties ";
    for (; *keywords; keywords += first_word(keywords).size + 1)
        if (sc_str_equal(name, first_word(keywords)))
            return false;
    return name.size && sc_usda_name_size(name, 0) == name.size;
}
