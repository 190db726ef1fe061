#include "flags.h"

#include <math.h>

#include "base/number.h"

/* Cuts `text` at `at` and returns what follows; NULL if there is nowhere to cut or nothing before it. */
static char *cut(const char *text, char *at)
{
    if (!at || at == text)
        return NULL;
    *at = '\0';
    return at + 1;
}

/* A whole number, which may end in K, M or G for a power of 1024. */
static bool parse_count(const char *text, uint64_t *count)
{
    static const char units[] = "KMG";
    sc_number number;
    size_t used = sc_number_parse(sc_str_from(text), &number);
    const char *unit = text[used] ? strchr(units, text[used]) : NULL;
    if (!used || !number.whole || number.negative || text[used + (unit != NULL)])
        return false;
    return !__builtin_mul_overflow(number.magnitude, UINT64_C(1) << (unit ? 10 * (unit - units + 1) : 0),
                                   count);
}

static bool take_variant(app_options *o, char *value)
{
    char *colon = strchr(value, ':'), *equals = colon ? strchr(colon, '=') : NULL;
    if (value[0] != '/' || !equals || equals == colon + 1)
        return false;
    *colon = *equals = '\0';
    o->lists->variants[o->stage.variant_count++] = (scrim_variant_choice){value, colon + 1, equals + 1};
    return true;
}

static bool take_fallback(app_options *o, char *value)
{
    const char *choice = cut(value, strchr(value, '='));
    o->lists->fallbacks[o->stage.fallback_count++] = (scrim_variant_fallback){value, choice};
    return choice;
}

static bool take_scheme(app_options *o, char *value)
{
    char *equals = strchr(value, '=');
    const char *folder = equals && equals[1] && value[0] != ':' ? cut(value, equals) : NULL;
    if (folder)
        value[strcspn(value, ":")] = '\0'; /* "name://" means the same */
    o->lists->schemes[o->assets.scheme_count++] = (scrim_scheme){value, folder};
    return folder;
}

/* NOLINTBEGIN(readability-non-const-parameter): all takers have one type, and some cut their value up. */
static bool take_search_path(app_options *o, char *value)
{
    o->lists->search_paths[o->assets.search_path_count++] = value;
    return true;
}

static bool take_mask(app_options *o, char *value)
{
    o->lists->mask[o->stage.mask_count++] = value;
    return value[0] == '/';
}

static bool take_mute(app_options *o, char *value)
{
    o->lists->muted[o->stage.muted_layer_count++] = value;
    return true;
}

static bool take_time(app_options *o, char *value)
{
    o->extract.time = &o->time;
    return sc_parse_double(sc_str_from(value), &o->time) && isfinite(o->time);
}

/* As in usdview, prims of the default purpose always draw. */
static bool take_purpose(app_options *o, char *value)
{
    static const char *const names[] = {"default", "render", "proxy", "guide"};
    for (const char *at = value;; at++) {
        sc_str word = {at, strcspn(at, ",")};
        size_t i = 0;
        while (i < SC_COUNT(names) && !sc_str_equal(word, sc_str_from(names[i])))
            i++;
        if (i == SC_COUNT(names))
            return false;
        o->extract.purposes |= SCRIM_PURPOSE_DEFAULT | 1U << i;
        if (!*(at += word.size))
            return true;
    }
}

static bool take_seconds(app_options *o, char *value)
{
    return sc_parse_double(sc_str_from(value), &o->sim.seconds) && o->sim.seconds >= 0 &&
           o->sim.seconds <= 1e9;
}

static bool take_tick_rate(app_options *o, char *value)
{
    return sc_parse_double(sc_str_from(value), &o->sim.tick_rate) && o->sim.tick_rate >= 1 &&
           o->sim.tick_rate <= 10000;
}

static bool take_record(app_options *o, char *value)
{
    o->sim.records[o->sim.record_count++] = value;
    return value[0] == '/';
}

/* NOLINTEND(readability-non-const-parameter) */

static bool take_setting(app_options *o, char *value)
{
    char *equals = strchr(value, '=');
    double number;
    o->sim.settings[o->sim.setting_count++] = value;
    return equals && sc_parse_double(sc_str_from(equals + 1), &number) && isfinite(number) &&
           cut(value, equals);
}

static bool take_limit(app_options *o, char *value)
{
    for (size_t i = 0; i < SC_LIMIT_COUNT; i++) {
        sc_str name = sc_str_from(scrim_limit_name((scrim_limit)i));
        if (sc_str_starts(sc_str_from(value), name) && value[name.size] == '=')
            return parse_count(value + name.size + 1, &o->limits[i]) && o->limits[i];
    }
    return false;
}

static bool take_threads(app_options *o, char *value)
{
    return parse_count(value, &o->threads) && o->threads > 0 && o->threads <= UINT16_MAX;
}

static bool take_subdivide(app_options *o, char *value)
{
    uint64_t levels;
    if (!parse_count(value, &levels) || levels > 12)
        return false;
    o->extract.subdivide = (uint32_t)levels;
    return true;
}

static bool take_depth(app_options *o, char *value)
{
    return parse_count(value, &o->depth) && o->depth > 0;
}

static bool take_port(app_options *o, char *value)
{
    return parse_count(value, &o->port) && o->port <= UINT16_MAX;
}

static bool take_hold(app_options *o, char *value)
{
    return parse_count(value, &o->hold) && o->hold > 0 && o->hold <= 3600;
}

static bool take_texture_size(app_options *o, char *value)
{
    return parse_count(value, &o->texture_size) && o->texture_size >= 4 && o->texture_size <= 4096 &&
           !(o->texture_size & (o->texture_size - 1));
}

static bool take_shard(app_options *o, char *value)
{
    char *slash = strchr(value, '/');
    const char *count = cut(value, slash);
    bool valid = count && parse_count(value, &o->shard) && parse_count(count, &o->shard_count) &&
                 o->shard > 0 && o->shard <= o->shard_count;
    if (count)
        *slash = '/'; /* for the message */
    return valid;
}

/* A second list would otherwise drop the files of the first without a word. */
static bool take_file_list(app_options *o, char *value) /* NOLINT(readability-non-const-parameter) */
{
    bool is_first = !o->file_list;
    o->file_list = value;
    return is_first;
}

#define TAKE(function, help, wanted) function, 0, help, wanted
#define SET(member, help) NULL, offsetof(app_options, member), help, NULL

const app_flag app_flags[] = {
    {"--output", "-o", "PATH", FLAGS_OUTPUT, SET(output, "where to write")},
    {"--json", NULL, NULL, FLAGS_JSON, SET(json, "print JSON")},
    {"--flatten", NULL, NULL, FLAGS_FLATTEN, SET(flatten, "write the composed stage as one layer")},
    {"--node-paths", NULL, NULL, FLAGS_DESCRIPTION, SET(extract.node_paths, "keep every node's prim path")},
    {"--gltf", NULL, NULL, FLAGS_BATCH, SET(gltf, "fill the folder with .gltf and .bin instead of .glb")},
    {"--no-instancing", NULL, NULL, FLAGS_BATCH, SET(no_instancing, "give each point instance a node")},
    {"--force", NULL, NULL, FLAGS_BATCH, SET(force, "convert even those that are up to date")},
    {"--files-from", NULL, "FILE", FLAGS_BATCH,
     TAKE(take_file_list, "read inputs from FILE, one path a line; - is standard input", "one list")},
    {"--shard", NULL, "K/N", FLAGS_BATCH,
     TAKE(take_shard, "convert only the Kth of N shares of the files",
          "K/N with K from 1 to N, such as 2/8")},
    {"--depth", NULL, "N", FLAGS_DEPTH, TAKE(take_depth, "show only N levels", "a whole number from 1")},
    {"--base", NULL, "ASSET", FLAGS_GRID_BASE, SET(base, "merge overrides with this material asset")},
    {"--to", NULL, "FORM", FLAGS_GRID_TO,
     SET(to, "binary, xml, notation, gltf, material, mesh, compact or event")},
    {"--texture-size", NULL, "N", FLAGS_GRID_EXPORT,
     TAKE(take_texture_size, "the longest side of a texture (1024)", "a power of two from 4 to 4096")},
    {"--hold", NULL, "N", FLAGS_GRID_SERVER,
     TAKE(take_hold, "answer an idle event poll after N seconds (35)", "a whole number from 1 to 3600")},
    {"--port", NULL, "N", FLAGS_SERVER | FLAGS_GRID_SERVER,
     TAKE(take_port, "listen on this port instead of a free one", "a whole number up to 65535")},
    {"--host", NULL, "ADDRESS", FLAGS_SERVER, SET(host, "listen on this address instead of 127.0.0.1")},
    {"--attach", NULL, "DIR|ADDRESS", FLAGS_ATTACH, SET(attach, "work in the editor that is running there")},
    {"--no-open", NULL, NULL, FLAGS_SERVER, SET(no_open, "do not start a browser")},
    {"--library", NULL, "DIR", FLAGS_EDIT, SET(edit.library, "read lunco://a.usd from DIR/assets/a.usd")},
    {"--library-cache", NULL, "DIR", FLAGS_EDIT,
     SET(edit.library_cache, "the last folder that lunco:// tries")},
    {"--journal", NULL, "DIR", FLAGS_EDIT, SET(edit.journal, "keep journals here, not beside each file")},
    {"--no-journal", NULL, NULL, FLAGS_EDIT, SET(edit.no_journal, "keep unsaved edits only in memory")},
    {"--flush", NULL, NULL, FLAGS_EDIT, SET(edit.flush, "wait for the disk at each edit")},
    {"--restore-runtime", NULL, NULL, FLAGS_EDIT,
     SET(edit.restore_runtime, "read a Twin's saved runtime layers")},
    {"--no-runtime-write", NULL, NULL, FLAGS_EDIT, SET(edit.no_runtime_write, "never save them")},
    {"--seconds", NULL, "N", FLAGS_RUN,
     TAKE(take_seconds, "how long to simulate (10)", "a number from 0, such as 2.5")},
    {"--record", NULL, "/Prim.port...", FLAGS_RUN,
     TAKE(take_record, "the ports to record (outputs and positions)", "ports, such as /Ball.position_y")},
    {"--set", NULL, "/Prim.port=N", FLAGS_RUN,
     TAKE(take_setting, "hold an input at a value", "/Prim.port=N")},
    {"--plot", NULL, "OUT.svg", FLAGS_RUN, SET(sim.plot, "draw the recorded ports")},
    {"--bake", NULL, "OUT.usda", FLAGS_RUN, SET(sim.bake, "write the stage with its motion as time samples")},
    {"--tick-rate", NULL, "N", FLAGS_SIM,
     TAKE(take_tick_rate, "ticks in a second (60)", "a number from 1 to 10000")},
    {"--allow-native", NULL, NULL, FLAGS_SIM,
     SET(sim.allow_native, "run Python, Modelica and FMUs, which can reach this machine")},
    {"--lenient", NULL, NULL, FLAGS_SIM, SET(sim.lenient, "let wires read a model's undeclared outputs")},
    {"--model-cache", NULL, "DIR", FLAGS_SIM, SET(sim.cache, "keep compiled models here")},
    {"--time", NULL, "T", FLAGS_POSE,
     TAKE(take_time, "the time code to use, instead of the start",
          "a number, with a point for any fraction, such as 1.5")},
    {"--purpose", NULL, "render,proxy,guide", FLAGS_POSE,
     TAKE(take_purpose, "what draws besides `default` (render)",
          "any of render, proxy and guide, with commas between")},
    {"--subdivide", NULL, "N", FLAGS_POSE,
     TAKE(take_subdivide, "refine subdivision surfaces N times (0)", "a whole number up to 12")},
    {"--variant", NULL, "/Prim:set=choice", FLAGS_STAGE,
     TAKE(take_variant, "select a variant", "/Prim:set=choice")},
    {"--fallback", NULL, "set=choice", FLAGS_STAGE,
     TAKE(take_fallback, "select it where nothing else is", "set=choice")},
    {"--no-payloads", NULL, NULL, FLAGS_STAGE, SET(stage.no_payloads, "leave payloads unloaded")},
    {"--mask", NULL, "/Prim", FLAGS_STAGE,
     TAKE(take_mask, "compose only this part of the scene", "a prim's whole path, such as /World/Chair")},
    {"--mute", NULL, "FILE", FLAGS_STAGE, TAKE(take_mute, "treat a layer as empty", "a file")},
    {"--session", NULL, "FILE", FLAGS_STAGE, SET(stage.session_layer, "compose this layer over the root")},
    {"--search-path", NULL, "DIR", 0, TAKE(take_search_path, "also look for assets here", "a folder")},
    {"--scheme", NULL, "name=DIR", 0, TAKE(take_scheme, "read name://a.usd from DIR/a.usd", "name=DIR")},
    {"--no-name-fallback", NULL, NULL, 0,
     SET(assets.no_name_fallback, "never find a file by its name alone")},
    {"--root", NULL, "DIR", 0, SET(assets.root_folder, "read nothing outside this folder")},
    {"--limit", NULL, "name=N", 0,
     TAKE(take_limit, "change a limit; N may end in K, M or G",
          "a limit's name and a whole number from 1 that may end in K, M or G, such as memory=1G")},
    {"--threads", NULL, "N", 0,
     TAKE(take_threads, "use N threads instead of every core", "a whole number from 1 to 65535")},
    {"--strict", NULL, NULL, 0, SET(strict, "fail on any warning")},
    {"--quiet", "-q", NULL, 0, SET(quiet, "print no warnings, progress or summary")},
};

const size_t app_flag_count = SC_COUNT(app_flags);
