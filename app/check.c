/* scrim check: all that is wrong with a stage, and how to mend it. */
#include "check/check.h"
#include "base/json.h"
#include "commands.h"

enum { JSON_VERSION = 1 };

static const char *severity_name(const sc_finding *finding)
{
    return finding->about.severity == SCRIM_SEVERITY_ERROR ? "error" : "warning";
}

static void add_finding_json(sc_json *json, const sc_finding *finding)
{
    sc_json_begin_object(json);
    sc_json_string(sc_json_key(json, "code"), finding->about.code);
    sc_json_string(sc_json_key(json, "severity"), severity_name(finding));
    sc_json_string(sc_json_key(json, "file"), finding->about.file);
    app_json_line(json, finding->about.line);
    sc_json_string(sc_json_key(json, "path"), finding->about.path);
    sc_json_string(sc_json_key(json, "spec"), finding->spec);
    sc_json_string(sc_json_key(json, "message"), finding->about.message);
    sc_json_string(sc_json_key(json, "mend"), finding->about.mend);
    sc_json_uint(sc_json_key(json, "count"), finding->count);
    sc_json_end_object(json);
}

static void add_json(app_run *run, const sc_findings *findings)
{
    sc_json json = SC_JSON_INDENTED(&run->out);
    sc_json_begin_object(&json);
    sc_json_int(sc_json_key(&json, "version"), JSON_VERSION);
    sc_json_string(sc_json_key(&json, "file"), run->options.file);
    sc_json_uint(sc_json_key(&json, "errors"), findings->errors);
    sc_json_uint(sc_json_key(&json, "warnings"), findings->warnings);
    sc_json_begin_array(sc_json_key(&json, "findings"));
    for (size_t i = 0; i < findings->items.count; i++)
        add_finding_json(&json, &findings->items.data[i]);
    sc_json_end_array(&json);
    sc_json_end_object(&json);
    sc_text_add_char(&run->out, '\n');
}

static void add_finding_text(sc_text *out, const sc_finding *finding)
{
    sc_text_format(out, "%s: ", severity_name(finding));
    app_add_diagnostic(out, &finding->about);
    if (finding->count > 1) {
        sc_text_add(out, SC_STR(", here and in "));
        app_add_count(out, finding->count - 1, "other place", "other places");
    }
    sc_text_format(out, " [%s]\n", finding->about.code);
    if (*finding->about.mend) {
        sc_text_add(out, SC_STR("  "));
        app_add_printable(out, finding->about.mend);
        sc_text_add_char(out, '\n');
    }
}

static void add_text(app_run *run, const sc_findings *findings)
{
    sc_text *out = &run->out;
    bool errors_only = run->options.quiet && !run->options.strict;
    for (size_t i = 0; i < findings->items.count; i++)
        if (!errors_only || findings->items.data[i].about.severity == SCRIM_SEVERITY_ERROR)
            add_finding_text(out, &findings->items.data[i]);
    if (run->options.quiet)
        return;
    app_add_printable(out, run->options.file);
    sc_text_add(out, SC_STR(": "));
    app_add_count(out, findings->errors, "error, ", "errors, ");
    app_add_count(out, findings->warnings, "warning", "warnings");
    if (findings->errors + findings->warnings > findings->items.count) {
        sc_text_add(out, SC_STR("; only "));
        app_add_count(out, findings->items.count, "is listed", "are listed");
    }
    sc_text_add_char(out, '\n');
}

/* Some limits show only once instances are expanded and buffers are packed. */
static scrim_status try_extraction(app_run *run)
{
    scrim_extract_options options = run->options.extract;
    options.data_writer = sc_discarding_writer();
    scrim_extraction *extraction;
    scrim_status status = scrim_extract(run->stage, &options, &extraction, &run->error);
    scrim_extraction_release(extraction);
    return status;
}

static scrim_status find_faults(app_run *run, sc_findings *findings)
{
    scrim_status status = app_open_stage(run);
    if (status == SCRIM_OK) {
        SC_TRY(sc_stage_find_faults(run->stage, run->options.extract.time, findings, &run->error));
        status = try_extraction(run);
    }
    if (status == SCRIM_OK || status == SCRIM_ERROR_ARGUMENT)
        return status;
    SC_TRY(sc_check(run->context, 0, SCRIM_OK, &run->error));
    sc_findings_add_failure(findings, run->options.file, &run->error);
    return SCRIM_OK;
}

scrim_status app_check(app_run *run)
{
    sc_findings findings = SC_FINDINGS(run->context);
    scrim_status status = find_faults(run, &findings);
    if (status == SCRIM_OK)
        (run->options.json ? add_json : add_text)(run, &findings);
    run->found_fault = findings.errors || (run->options.strict && (findings.warnings || run->problems));
    sc_findings_release(&findings);
    return status;
}
