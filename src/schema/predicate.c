#include "schema/predicate.h"

/* Where the glob goes on if its item at `at` takes `c`; 0 if it does not. */
static size_t take_character(sc_str glob, size_t at, char c)
{
    if (glob.data[at] != '[')
        return glob.data[at] == '?' || glob.data[at] == c ? at + 1 : 0;
    bool found = false;
    while (++at < glob.size && glob.data[at] != ']') {
        char low = glob.data[at];
        at += at + 2 < glob.size && glob.data[at + 1] == '-' && glob.data[at + 2] != ']' ? 2 : 0;
        found |= (uint8_t)c >= (uint8_t)low && (uint8_t)c <= (uint8_t)glob.data[at];
    }
    return found && at < glob.size ? at + 1 : 0;
}

/* Only the last `*` is ever tried again, which keeps the work to the product of the lengths. */
bool sc_glob_matches(sc_str glob, sc_str name)
{
    size_t at = 0, after_star = 0, retry = 0;
    for (size_t i = 0; i < name.size;) {
        if (at < glob.size && glob.data[at] == '*') {
            after_star = ++at;
            retry = i;
        } else if (at < glob.size && (at = take_character(glob, at, name.data[i]))) {
            i++;
        } else if (after_star) {
            at = after_star;
            i = ++retry;
        } else {
            return false;
        }
    }
    while (at < glob.size && glob.data[at] == '*')
        at++;
    return at == glob.size;
}

static sc_token keyword_value(const sc_argument *arguments, sc_token keyword)
{
    while (arguments && arguments->keyword != keyword)
        arguments = arguments->next;
    return arguments ? arguments->value : 0;
}

static bool is_true(const scrim_context *context, sc_token value)
{
    return value && !strchr("0fFnN", *sc_token_text(context, value));
}

static sc_token kind_of(const sc_reader *reader, const sc_prim *prim)
{
    return prim ? sc_value_token(reader->stage->context, sc_prim_metadata(prim, SC_T_kind)) : 0;
}

static bool kind_is_a(sc_token kind, sc_token base)
{
    bool is_group = kind == SC_T_group || kind == SC_T_assembly;
    return kind == base || (base == SC_T_group && is_group) ||
           (base == SC_T_model && (is_group || kind == SC_T_component));
}

/* A kind makes a prim a model or a group only if all its ancestors are groups. */
static bool is_in_hierarchy(const sc_reader *reader, sc_prim_at at, sc_token base)
{
    for (; at.path > SC_PATH_ROOT; base = SC_T_group) {
        if (!kind_is_a(kind_of(reader, at.prim), base))
            return false;
        at = sc_stage_find(reader->stage, sc_path_parent(reader->stage->context, at.path));
    }
    return true;
}

static bool has_api(const scrim_context *context, const sc_prim *prim, sc_token schema, sc_token instance)
{
    sc_str wanted = sc_token_str(context, schema);
    for (uint32_t i = 0; prim->definition && i < prim->definition->applied.count; i++) {
        sc_str name = sc_token_str(context, (sc_token)prim->definition->applied.items[i].key);
        if (!sc_str_starts(name, wanted) || (name.size > wanted.size && name.data[wanted.size] != ':'))
            continue;
        sc_str rest = sc_str_slice(name, SC_MIN(wanted.size + 1, name.size), name.size);
        if (!instance || sc_str_equal(rest, sc_token_str(context, instance)))
            return true;
    }
    return false;
}

/* A set that the prim lacks has the empty selection, which `*` matches. */
static bool has_selections(const sc_reader *reader, const sc_prim *prim, const sc_argument *wanted)
{
    const scrim_context *context = reader->stage->context;
    const sc_variant_set *sets;
    size_t count = sc_prim_variant_sets(reader, prim, &sets);
    for (; wanted; wanted = wanted->next) {
        sc_token selection = 0;
        for (size_t i = 0; i < count; i++)
            selection = sets[i].name == wanted->keyword ? sets[i].selection : selection;
        if (!sc_glob_matches(sc_token_str(context, wanted->value), sc_token_str(context, selection)))
            return false;
    }
    return true;
}

/* For the functions that list alternatives: whether the prim fits the one called `name`. */
static bool fits(const sc_reader *reader, const sc_prim *prim, sc_token function, sc_token name,
                 const sc_argument *arguments)
{
    static const sc_token specifiers[] = {
        [SC_SPECIFIER_DEF] = SC_T_def, [SC_SPECIFIER_OVER] = SC_T_over, [SC_SPECIFIER_CLASS] = SC_T_class};
    const scrim_context *context = reader->stage->context;
    bool strict = is_true(context, keyword_value(arguments, SC_T_strict));
    switch (function) {
    case SC_T_kind:
        return strict ? kind_of(reader, prim) == name : kind_is_a(kind_of(reader, prim), name);
    case SC_T_isa:
        if (name == SC_T_Typed && !strict)
            return prim->definition && prim->definition->lineage[0];
        return strict ? prim->type == name : sc_prim_is_a(prim, name);
    case SC_T_hasAPI:
        return has_api(context, prim, name, keyword_value(arguments, SC_T_instanceName));
    default:
        return specifiers[prim->specifier] == name;
    }
}

bool sc_is_predicate(sc_token function)
{
    return function == SC_T_kind || function == SC_T_specifier ||
           (function >= SC_T_abstract && function <= SC_T_variant);
}

bool sc_predicate_holds(const sc_reader *reader, sc_prim_at at, sc_token function,
                        const sc_argument *arguments)
{
    bool wanted = !arguments || is_true(reader->stage->context, arguments->value);
    switch (function) {
    case SC_T_abstract:
        return wanted == ((at.prim->flags & SC_PRIM_ABSTRACT) != 0);
    case SC_T_defined:
        return wanted == ((at.prim->flags & SC_PRIM_DEFINED) != 0);
    case SC_T_model:
    case SC_T_group:
        return wanted == is_in_hierarchy(reader, at, function);
    case SC_T_variant:
        return has_selections(reader, at.prim, arguments);
    default:
        for (const sc_argument *each = arguments; each; each = each->next)
            if (!each->keyword && each->value && fits(reader, at.prim, function, each->value, arguments))
                return true;
        return false;
    }
}
