/* What a script can do to its simulation. An error unwinds past C, so memory here belongs to Lua, or is freed
 * before one is raised. */
#include <jansson.h>

#include "base/json.h"
#include "base/path.h"
#include "engines/lua/script.h"

enum { DEEPEST = 32, STEPS_PER_CALL = 10000 };

static int raise_unless_ok(lua_State *lua, scrim_status status, const scrim_error *error, int results)
{
    return status == SCRIM_OK ? results : luaL_error(lua, "%s", error->message);
}

/* A name alone is a port of the script's own prim. */
static const char *port_argument(lua_State *lua)
{
    const sc_program *program = sc_script_of(lua)->program;
    const char *name = luaL_checkstring(lua, 1);
    return *name == '/' ? name
                        : lua_pushfstring(lua, "%s.%s", sc_path_text(program->context, program->prim), name);
}

static int get(lua_State *lua)
{
    scrim_error error;
    double value = 0;
    scrim_status status = scrim_sim_get(sc_script_of(lua)->program->sim, port_argument(lua), &value, &error);
    lua_pushnumber(lua, value);
    return raise_unless_ok(lua, status, &error, 1);
}

static int set(lua_State *lua)
{
    scrim_error error;
    double value = luaL_checknumber(lua, 2), seconds = luaL_optnumber(lua, 3, 0);
    return raise_unless_ok(
        lua, scrim_sim_set(sc_script_of(lua)->program->sim, port_argument(lua), value, seconds, &error),
        &error, 0);
}

static int now(lua_State *lua)
{
    lua_pushnumber(lua, scrim_sim_time(sc_script_of(lua)->program->sim));
    return 1;
}

static int emit_as(lua_State *lua, const char *name, const char *severity, const char *text)
{
    const sc_program *program = sc_script_of(lua)->program;
    sc_sandbox_charge(lua, (double)(strlen(name) + strlen(severity) + strlen(text)));
    return sc_sim_emit(program->sim, program->prim, name, severity, text)
               ? 0
               : luaL_error(lua, "too many events in one tick");
}

static int emit(lua_State *lua)
{
    return emit_as(lua, luaL_checkstring(lua, 1), luaL_optstring(lua, 3, ""), luaL_optstring(lua, 2, ""));
}

static int print(lua_State *lua)
{
    int count = lua_gettop(lua);
    lua_pushliteral(lua, "");
    for (int i = 1; i <= count; i++) {
        lua_pushstring(lua, i > 1 ? "\t" : "");
        luaL_tolstring(lua, i, NULL);
        lua_concat(lua, 3);
    }
    return emit_as(lua, "print", "", lua_tostring(lua, -1));
}

static bool write_value(lua_State *lua, sc_json *json, unsigned depth);

/* An empty table is a list, unless it is the parameters themselves. */
static bool write_table(lua_State *lua, sc_json *json, unsigned depth)
{
    lua_Integer count = (lua_Integer)lua_rawlen(lua, -1);
    lua_pushnil(lua);
    bool is_empty = !lua_next(lua, -2), fits = true;
    lua_pop(lua, is_empty ? 0 : 2);
    if (count || (is_empty && depth)) {
        sc_json_begin_array(json);
        for (lua_Integer i = 1; fits && i <= count; i++, lua_pop(lua, 1)) {
            lua_rawgeti(lua, -1, i);
            fits = write_value(lua, json, depth + 1);
        }
        sc_json_end_array(json);
        return fits;
    }
    sc_json_begin_object(json);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        fits = fits && lua_type(lua, -2) == LUA_TSTRING &&
               write_value(lua, sc_json_key(json, lua_tostring(lua, -2)), depth + 1);
    sc_json_end_object(json);
    return fits;
}

static bool write_value(lua_State *lua, sc_json *json, unsigned depth)
{
    sc_str text;
    if (depth > DEEPEST || json->out->size > json->out->context->limits[SCRIM_LIMIT_SCRIPT_BYTES] ||
        json->out->status)
        return false;
    if (lua_isinteger(lua, -1)) {
        sc_json_int(json, lua_tointeger(lua, -1));
    } else if (lua_type(lua, -1) == LUA_TNUMBER) {
        sc_json_double(json, lua_tonumber(lua, -1));
    } else if (lua_isboolean(lua, -1)) {
        sc_json_bool(json, lua_toboolean(lua, -1));
    } else if (lua_isstring(lua, -1)) {
        text.data = lua_tolstring(lua, -1, &text.size);
        sc_json_str(json, text);
    } else {
        return lua_istable(lua, -1) && write_table(lua, json, depth);
    }
    return true;
}

static void push_json(lua_State *lua, json_t *value)
{
    const char *key;
    size_t index;
    json_t *item;
    luaL_checkstack(lua, 3, NULL);
    if (json_is_object(value) || json_is_array(value))
        lua_newtable(lua);
    else if (json_is_string(value))
        lua_pushlstring(lua, json_string_value(value), json_string_length(value));
    else if (json_is_integer(value))
        lua_pushinteger(lua, json_integer_value(value));
    else if (json_is_real(value))
        lua_pushnumber(lua, json_real_value(value));
    else if (json_is_boolean(value))
        lua_pushboolean(lua, json_is_true(value));
    else
        lua_pushnil(lua);
    json_object_foreach(value, key, item)
    {
        push_json(lua, item);
        lua_setfield(lua, -2, key);
    }
    json_array_foreach(value, index, item)
    {
        push_json(lua, item);
        lua_rawseti(lua, -2, (lua_Integer)index + 1);
    }
}

static int push_result(lua_State *lua)
{
    push_json(lua, lua_touserdata(lua, 1));
    return 1;
}

static int call(lua_State *lua)
{
    const sc_program *program = sc_script_of(lua)->program;
    const char *method = luaL_checkstring(lua, 1);
    if (lua_isnoneornil(lua, 2)) {
        lua_settop(lua, 1);
        lua_newtable(lua);
    }
    luaL_checktype(lua, 2, LUA_TTABLE);
    lua_settop(lua, 2);
    luaL_checkstack(lua, 3 * DEEPEST + 8, NULL);
    sc_sandbox_charge(lua, STEPS_PER_CALL);
    if (!program->options->call)
        return luaL_error(lua, "this host offers no methods");
    scrim_error error = {
        .message = "the parameters must be tables, strings, numbers and booleans, and not too many"};
    sc_text params, result;
    sc_text_init(&params, program->context);
    sc_text_init(&result, program->context);
    scrim_status status = write_value(lua, &SC_JSON(&params), 0) ? SCRIM_OK : SCRIM_ERROR_ARGUMENT;
    if (status == SCRIM_OK)
        status = program->options->call(program->options->user, method, sc_text_str(&params).data,
                                        sc_text_writer(&result), &error);
    json_t *parsed = json_loadb(result.data, result.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    sc_text_release(&params);
    sc_text_release(&result);
    lua_pushcfunction(lua, push_result);
    lua_pushlightuserdata(lua, parsed);
    int failure = lua_pcall(lua, 1, 1, 0);
    json_decref(parsed);
    return failure ? lua_error(lua) : raise_unless_ok(lua, status, &error, 1);
}

void sc_script_open_library(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"get", get},   {"set", set},   {"time", now},
                                         {"emit", emit}, {"call", call}, {NULL, NULL}};
    const sc_program *program = sc_script_of(lua)->program;
    lua_register(lua, "print", print);
    lua_newtable(lua);
    luaL_setfuncs(lua, functions, 0);
    lua_pushstring(lua, sc_path_text(program->context, program->prim));
    lua_setfield(lua, -2, "prim");
    lua_pushinteger(lua, (lua_Integer)sc_sim_document(program->sim));
    lua_setfield(lua, -2, "doc");
    lua_setglobal(lua, "scrim");
    if (luaL_dostring(lua, "function scrim.apply(ops, layer)\n"
                           "  return scrim.call('document.apply', {doc = scrim.doc, layer = layer or "
                           "'@runtime@', ops = ops})\n"
                           "end"))
        lua_error(lua);
}
