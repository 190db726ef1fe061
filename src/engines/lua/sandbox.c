/* A state with no way to reach files, processes or the network, and with limits on memory and time.
 *
 * Time is counted in instructions, so that a script fails at the same place in every run. Lua cannot count
 * inside C functions, finalizers or message handlers, so each of those that could run long is fenced here. */
#include <lualib.h>

#include "base/os.h"
#include "engines/lua/script.h"

enum {
    STEPS_PER_LOOK = 1000,
    MOST_SECONDS = 20
}; /* the clock is a backstop, for slow C functions in a loop */

static void *resize(void *user, void *memory, size_t old_size, size_t new_size)
{
    sc_script *s = user;
    scrim_context *context = s->program->context;
    old_size = memory ? old_size : 0;
    if (new_size > old_size &&
        new_size - old_size > context->limits[SCRIM_LIMIT_SCRIPT_BYTES] -
                                  SC_MIN(s->bytes, context->limits[SCRIM_LIMIT_SCRIPT_BYTES]))
        return NULL;
    void *moved = new_size ? sc_resize(context, memory, old_size, new_size) : NULL;
    if (!new_size)
        sc_free(context, memory, old_size);
    if (moved || !new_size)
        s->bytes += new_size - old_size;
    return moved;
}

static void look(lua_State *lua, lua_Debug *place)
{
    (void)place;
    sc_sandbox_charge(lua, STEPS_PER_LOOK);
}

void sc_sandbox_charge(lua_State *lua, double steps)
{
    sc_script *s = sc_script_of(lua);
    uint64_t most = s->program->context->limits[SCRIM_LIMIT_SCRIPT_STEPS];
    s->steps += (uint64_t)fmax(fmin(steps, (double)most + 1), 0);
    s->stopped |= s->steps > most || sc_os_milliseconds() > s->deadline || sc_cancelled(s->program->context);
    if (!s->stopped)
        return;
    /* Every instruction now raises it again, until no pcall is left. */
    lua_sethook(lua, look, LUA_MASKCOUNT, 1);
    lua_sethook(s->lua, look, LUA_MASKCOUNT, 1);
    luaL_error(lua, "the script ran too long (the script-steps limit is %I)", (lua_Integer)most);
}

void sc_sandbox_wind(sc_script *script)
{
    script->steps = 0;
    script->deadline = sc_os_milliseconds() + 1000 * MOST_SECONDS;
    lua_sethook(script->lua, look, LUA_MASKCOUNT, STEPS_PER_LOOK);
}

void sc_sandbox_create(sc_script *script)
{
    script->lua = lua_newstate(resize, script);
    if (script->lua)
        *(sc_script **)lua_getextraspace(script->lua) = script;
}

/* Each of the next functions stands in front of a standard one, which is its upvalue. */
static int pass_on(lua_State *lua)
{
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, lua_gettop(lua) - 1, LUA_MULTRET);
    return lua_gettop(lua);
}

static int load_text(lua_State *lua)
{
    lua_settop(lua, SC_MAX(lua_gettop(lua), 3));
    lua_pushliteral(lua, "t");
    lua_replace(lua, 3);
    return pass_on(lua);
}

static int set_metatable(lua_State *lua)
{
    lua_settop(lua, 2);
    lua_pushliteral(lua, "__gc");
    luaL_argcheck(lua, !lua_istable(lua, 2) || lua_rawget(lua, 2) == LUA_TNIL, 2, "__gc is not allowed");
    lua_settop(lua, 2);
    return pass_on(lua);
}

static int handle_message(lua_State *lua)
{
    return sc_script_of(lua)->stopped ? 1 : pass_on(lua);
}

static int call_with_handler(lua_State *lua)
{
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    lua_pushvalue(lua, 2);
    lua_pushcclosure(lua, handle_message, 1);
    lua_replace(lua, 2);
    return pass_on(lua);
}

/* A coroutine that the limit stopped has its hook off for good, so closing it must not run its code. */
static int unless_stopped(lua_State *lua)
{
    sc_sandbox_charge(lua, 1);
    return pass_on(lua);
}

static int match(lua_State *lua)
{
    sc_sandbox_check_pattern(lua);
    return pass_on(lua);
}

static int repeat(lua_State *lua)
{
    sc_sandbox_charge(lua, luaL_checknumber(lua, 2) / 16);
    return pass_on(lua);
}

static int move(lua_State *lua)
{
    sc_sandbox_charge(lua, luaL_checknumber(lua, 3) - luaL_checknumber(lua, 2));
    return pass_on(lua);
}

/* A length may be far more than a table holds, so long work is paid for beforehand. */
static int shift(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_argcheck(lua, luaL_getmetafield(lua, 1, "__len") == LUA_TNIL, 1, "__len is not allowed here");
    if (lua_rawlen(lua, 1) > 1 << 20)
        sc_sandbox_charge(lua, (double)lua_rawlen(lua, 1) / 64);
    return pass_on(lua);
}

static int join(lua_State *lua)
{
    sc_sandbox_charge(lua, luaL_optnumber(lua, 4, 0) - luaL_optnumber(lua, 3, 1));
    return shift(lua);
}

/* Lua seeds its hash of strings from the clock, so `pairs` sorts the keys to make every run the same. */
static const char ordered_pairs[] =
    "local pairs, next, type, rawget, sort, move = pairs, next, type, rawget, table.sort, table.move\n"
    "function _G.pairs(t)\n"
    "  local step, state, first = pairs(t)\n"
    "  if step ~= next then return step, state, first end\n"
    "  local keys, names, others, at = {}, {}, {}, 0\n"
    "  for k in next, state do\n"
    "    local list = type(k) == 'number' and keys or type(k) == 'string' and names or others\n"
    "    list[#list + 1] = k\n"
    "  end\n"
    "  if #names == 0 then return step, state, first end\n"
    "  sort(keys) sort(names)\n"
    "  move(names, 1, #names, #keys + 1, keys) move(others, 1, #others, #keys + 1, keys)\n"
    "  return function()\n"
    "    repeat at = at + 1 until keys[at] == nil or rawget(state, keys[at]) ~= nil\n"
    "    return keys[at], rawget(state, keys[at])\n"
    "  end, state, nil\n"
    "end";

void sc_sandbox_open_libraries(lua_State *lua)
{
    static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base}, {"coroutine", luaopen_coroutine},
                                         {"table", luaopen_table},  {"string", luaopen_string},
                                         {"math", luaopen_math},    {"utf8", luaopen_utf8}};
    static const struct {
        const char *library, *name;
        lua_CFunction guard; /* NULL takes it away */
    } fences[] = {{LUA_GNAME, "dofile", NULL},
                  {LUA_GNAME, "loadfile", NULL},
                  {LUA_GNAME, "warn", NULL},
                  {"string", "dump", NULL},
                  {LUA_GNAME, "load", load_text},
                  {LUA_GNAME, "setmetatable", set_metatable},
                  {LUA_GNAME, "xpcall", call_with_handler},
                  {"coroutine", "close", unless_stopped},
                  {"coroutine", "wrap", NULL},
                  {"string", "find", match},
                  {"string", "match", match},
                  {"string", "gmatch", match},
                  {"string", "gsub", match},
                  {"string", "rep", repeat},
                  {"table", "move", move},
                  {"table", "insert", shift},
                  {"table", "remove", shift},
                  {"table", "sort", shift},
                  {"table", "concat", join}};
    for (size_t i = 0; i < SC_COUNT(libraries); i++)
        luaL_requiref(lua, libraries[i].name, libraries[i].func, 1);
    sc_sandbox_keep_matcher(lua);
    for (size_t i = 0; i < SC_COUNT(fences); i++) {
        lua_settop(lua, 0);
        lua_getglobal(lua, fences[i].library);
        lua_getfield(lua, 1, fences[i].name);
        if (fences[i].guard)
            lua_pushcclosure(lua, fences[i].guard, 1);
        else
            lua_pushnil(lua);
        lua_setfield(lua, 1, fences[i].name);
    }
    /* The standard `wrap` closes a coroutine that fails, which `close` above is there to prevent. */
    if (luaL_dostring(lua, "math.randomseed(0) local create, resume = coroutine.create, coroutine.resume\n"
                           "local function check(ok, ...) if not ok then error(..., 0) end return ... end\n"
                           "function coroutine.wrap(f) local c = create(f) return function(...) return "
                           "check(resume(c, ...)) end end") ||
        luaL_dostring(lua, ordered_pairs))
        lua_error(lua);
}
