/* Each rule about what a stage simulates, on the least stage that breaks it. */
#include <stdio.h>

#include "check/check.h"
#include "support/composed.h"

#define PRIM(type, name, apis, body) "def " type " \"" name "\" (apiSchemas = [" apis "]) {\n" body "}\n"
#define RIGID "\"PhysicsRigidBodyAPI\""
#define SOLID "\"PhysicsCollisionAPI\""
#define BALL(name, body) PRIM("Sphere", name, RIGID "," SOLID, body)
#define AT(place) \
    "double3 xformOp:translate = " place "\nuniform token[] xformOpOrder = [\"xformOp:translate\"]\n"
#define JOINT(kind, name, apis, from, to) \
    PRIM("Physics" kind "Joint", name, apis, "rel physics:body0 = <" from ">\nrel physics:body1 = <" to ">\n")
#define LEG(foot)                                                            \
    BALL("Hull", "")                                                         \
    BALL("Strut", "")                                                        \
    BALL("Foot", AT(foot))                                                   \
    JOINT("Prismatic", "S", "\"PhysicsDriveAPI:linear\"", "/Hull", "/Strut") \
    JOINT("Fixed", "F", "", "/Strut", "/Foot")
#define PAIRS(body) \
    PRIM("Sphere", "A", RIGID "," SOLID ",\"PhysicsFilteredPairsAPI\"", body PRIM("Cube", "Part", SOLID, ""))
#define GROUP(body) BALL("A", "") PRIM("PhysicsCollisionGroup", "G", "", body)
#define PROGRAM(name, file, body) \
    PRIM("Scope", name, "\"LunCoProgramAPI\"", "asset info:sourceAsset = @" file "@\n" body)
#define BATTERY PROGRAM("A", "a.mo", "token connectors:p\nfloat outputs:x\nfloat outputs:y\n")
#define MOTOR(body) PROGRAM("B", "a.mo", "token connectors:p.connect = </A.connectors:p>\n" body)
#define NETWORK(members, body)                         \
    PRIM("Scope", "N", "\"CollectionAPI:components\"", \
         "rel collection:components:includes = [" members "]\n" body)

static const char *const cases[][2] = {
    {"", BALL("A", BALL("B", "")) JOINT("Fixed", "J", "", "/A", "/A/B")},
    {"", LEG("(0, -0.5, 0)")},
    {"", BATTERY MOTOR("") NETWORK("</A>, </B>", "float outputs:x.connect = </A.outputs:x>\n")},
    {"", BALL("A", PRIM("Xform", "W", RIGID ",\"PhysxVehicleWheelAPI\"", ""))},
    {"nested-body-no-joint", BALL("A", BALL("B", ""))},
    {"joint-target-not-a-body", BALL("A", "") "def \"X\" {\n}\n" JOINT("Fixed", "J", "", "/A", "/X")},
    {"dynamic-body-no-collider", PRIM("Xform", "A", RIGID, "")},
    {"mass-outside-any-body", PRIM("Xform", "A", "\"PhysicsMassAPI\"", "")},
    {"body-is-its-own-scaled-mesh",
     BALL("A", "float3 xformOp:scale = (1, 2, 1)\nuniform token[] xformOpOrder = [\"xformOp:scale\"]\n")},
    {"sprung-foot-not-lowest", LEG("(0, 0.1, 0)")},
    {"sprung-foot-thin-clearance", LEG("(0, -0.03, 0)")},
    {"filtered-pair-empty", PAIRS("")},
    {"filtered-pair-target-missing", PAIRS("rel physics:filteredPairs = </X>\n")},
    {"filtered-pair-same-body", PAIRS("rel physics:filteredPairs = </A/Part>\n")},
    {"collision-group-empty", GROUP("")},
    {"collision-group-include-missing", GROUP("rel collection:colliders:includes = </X>\n")},
    {"collision-group-filter-not-a-group",
     GROUP("rel collection:colliders:includes = </A>\nrel physics:filteredGroups = </A>\n")},
    {"stage-meters-per-unit-missing", "()\n" BALL("A", "")},
    {"unsupported-program-prim-type", "def LunCoProgram \"A\" {\n}\n"},
    {"retired-program-attribute", "def \"A\" {\nstring lunco:scriptPath = \"a\"\n}\n"},
    {"nested-link-node", PRIM("Xform", "A", "\"LunCoLinkAPI\"", PRIM("Xform", "B", "\"LunCoLinkAPI\"", ""))},
    {"connector-requires-modelica", PROGRAM("A", "a.lua", "token connectors:p\n")},
    {"connector-requires-network-scope", BATTERY MOTOR("")},
    {"dangling-network-connector", BATTERY MOTOR("") NETWORK("</B>", "")},
    {"empty-component-network", NETWORK("", "")},
    {"invalid-component-collection", BATTERY NETWORK("</A>, </X>", "")},
    {"invalid-network-program-source", BATTERY PROGRAM("B", "a.lua", "") NETWORK("</A>, </B>", "")},
    {"invalid-modelica-causal-cardinality",
     BATTERY MOTOR("float inputs:u.connect = [</A.outputs:x>, </A.outputs:y>]\n") NETWORK("</A>, </B>", "")},
    {"invalid-modelica-causal-cardinality", BATTERY NETWORK("</A>", "float outputs:x\n")},
    {"ambiguous-modelica-boundary",
     BATTERY NETWORK("</A>",
                     "float inputs:a.connect = </A.outputs:x>\nfloat inputs:b.connect = </N.inputs:a>\n")},
};

static void each_rule_fires_alone(void **state)
{
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        char text[2048], codes[512] = "";
        snprintf(text, sizeof text, "%s%s", *cases[i][1] == '(' ? "" : "(metersPerUnit = 1)\n", cases[i][1]);
        test_stage t;
        test_stage_open(&t, *state, LAYERS("a.usda", text, "a.mo", "", "a.lua", ""));
        sc_findings findings = SC_FINDINGS(*state);
        assert_int_equal(sc_stage_find_faults(t.stage, NULL, &findings, NULL), SCRIM_OK);
        for (size_t k = 0; k < findings.items.count; k++)
            if (strcmp(findings.items.data[k].about.code, "dangling-target") != 0)
                snprintf(codes + strlen(codes), sizeof codes - strlen(codes), "%s",
                         findings.items.data[k].about.code);
        assert_string_equal(codes, cases[i][0]);
        sc_findings_release(&findings);
        test_stage_close(&t);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {CONTEXT_TEST(each_rule_fires_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
