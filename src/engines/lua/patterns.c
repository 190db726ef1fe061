/* Lua cannot be stopped while it matches a pattern, so the worst that one could cost is worked out first. */
#include "engines/lua/script.h"

#define MOST_WORK 2e9
#define GSUB "scrim.gsub" /* in the registry: the standard one, with no fence */

enum { STEPS_PER_COMPARISON = 200 };

typedef struct item {
    sc_str set;  /* such as `a`, `%d` or `[^,]`; empty at the end of the pattern */
    char repeat; /* one of `*+-?`; `b` for a balanced pair, which scans; or 0 */
} item;

/* The pattern ends in a NUL. Captures cost nothing, so they are passed over. */
static item next_item(const char **at, const char *end)
{
    const char *start = *at + strspn(*at, "()"), *p = start;
    if (*p == '%' && p[1] == 'b') {
        *at = p + SC_MIN(4, end - p);
        return (item){SC_STR("."), 'b'};
    }
    p += *p == '%' && p[1] == 'f' ? 2 : 0;
    if (*p == '[') {
        p += 1 + (p[1] == '^');
        do
            p += *p == '%' ? 2 : 1;
        while (p < end && *p != ']');
    } else {
        p += *p == '%';
    }
    p = p < end ? p + 1 : end;
    item found = {{start, (size_t)(p - start)}, *p && strchr("*+-?", *p) ? *p : '\0'};
    *at = p + (found.repeat != 0);
    return found;
}

/* Takes a set's bytes out of the text on top of the stack, and gives how many there were. */
static lua_Integer take_out(lua_State *lua, sc_str set)
{
    lua_getfield(lua, LUA_REGISTRYINDEX, GSUB);
    lua_insert(lua, -2);
    lua_pushlstring(lua, set.data, set.size);
    lua_pushliteral(lua, "");
    lua_call(lua, 3, 2);
    lua_Integer count = lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    return count;
}

static bool is_one_byte(sc_str set)
{
    return !strchr("^$", *set.data) && !(*set.data == '%' && strchr("f0123456789", set.data[1]));
}

/* Whether `next` must match a byte that `repeated` cannot, which leaves the repeat only one place to end. */
static bool ends_the_repeat(lua_State *lua, item repeated, item next)
{
    if ((next.repeat && next.repeat != '+') || !is_one_byte(repeated.set) || !is_one_byte(next.set))
        return false;
    char all[256];
    for (size_t i = 0; i < sizeof all; i++)
        all[i] = (char)i;
    sc_sandbox_charge(lua, STEPS_PER_COMPARISON);
    lua_pushlstring(lua, all, sizeof all);
    lua_Integer count = take_out(lua, next.set);
    lua_pushlstring(lua, all, sizeof all);
    take_out(lua, repeated.set);
    bool disjoint = take_out(lua, next.set) == count;
    lua_pop(lua, 2);
    return disjoint;
}

/* Backtracking tries at worst every way to share the text out among the repeats that have a choice. One that
 * ends the pattern cannot fail, and one with no choice is a scan. */
static double work_of(lua_State *lua, sc_str pattern, double size, bool careful)
{
    bool anchored = *pattern.data == '^';
    const char *at = pattern.data + anchored, *end = pattern.data + pattern.size;
    double ways = anchored ? 1 : size + 1, choices = !anchored, scans = 0;
    for (item now = next_item(&at, end), next; now.set.size && ways < MOST_WORK; now = next) {
        next = next_item(&at, end);
        if (now.repeat == '?') {
            ways *= 2;
        } else if (!now.repeat || (!next.set.size && now.repeat != 'b')) {
            continue;
        } else if (careful && next.set.size && ends_the_repeat(lua, now, next)) {
            scans++;
        } else {
            choices++;
            ways *= (size + choices) / choices;
        }
    }
    return ways * (1 + scans * size / 2) + size * (double)pattern.size;
}

void sc_sandbox_check_pattern(lua_State *lua)
{
    size_t size;
    sc_str pattern;
    luaL_checklstring(lua, 1, &size);
    pattern.data = luaL_checklstring(lua, 2, &pattern.size);
    luaL_argcheck(lua,
                  work_of(lua, pattern, (double)size, false) < MOST_WORK ||
                      work_of(lua, pattern, (double)size, true) < MOST_WORK,
                  2, "the pattern could take too long on this text");
    sc_sandbox_charge(lua, (double)size);
}

void sc_sandbox_keep_matcher(lua_State *lua)
{
    lua_getglobal(lua, "string");
    lua_getfield(lua, -1, "gsub");
    lua_setfield(lua, LUA_REGISTRYINDEX, GSUB);
    lua_pop(lua, 1);
}
