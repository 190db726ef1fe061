/* What usually mends each kind of problem. */
#include "base/diagnostics.h"

/* A code, then its mend; each ends in a NUL. */
static const char mends[] =
    "ambiguous-root\0Name the member that is meant, or take the others out of the zip.\0"
    "approximate-motion\0Skin linearly with at most 8 joints a point, and keep moving prims from shearing.\0"
    "arc-to-relocation-source\0Point the arc at the prim's new path.\0"
    "asset-found-by-name\0Write the file's real path.\0"
    "bad-arc\0Give the absolute path of a prim, with no variant selection.\0"
    "bad-asset\0Save or download the file again.\0"
    "bad-binding\0Bind one Material, or an applied collection and a Material.\0"
    "bad-blend-shape\0Give each blend shape a target, and an offset for each point that it names.\0"
    "bad-clips\0Give the set assetPaths, primPath and active, or a template with its range.\0"
    "bad-connection\0Connect to an attribute that exists, and not in a loop.\0"
    "bad-expression\0Correct the expression, or define its variables in expressionVariables.\0"
    "bad-image\0Save or download the image again.\0"
    "bad-instancer\0Give each instance one value in every array, and the index of a prototype.\0"
    "bad-layer\0Correct the file, or save or download it again.\0"
    "bad-material\0Connect the material's outputs:surface to a shader.\0"
    "bad-mesh\0Make faceVertexCounts, faceVertexIndices and points agree.\0"
    "bad-offset\0Give a finite offset and a scale above zero.\0"
    "bad-primvar\0Give the mesh the primvar, with a value for each element that its interpolation names.\0"
    "bad-rate\0Give a rate above zero, such as 24.\0"
    "bad-relocate\0Correct or remove the entry in `relocates`.\0"
    "bad-shader\0Give the shader's inputs the values and connections that UsdPreviewSurface defines.\0"
    "bad-shape\0Give the shape finite dimensions above zero.\0"
    "bad-skeleton\0Apply SkelBindingAPI, list parents first, and give each joint a value in every array.\0"
    "bad-skin\0Give each point elementSize joint indices and weights, which add up to 1.\0"
    "bad-transform\0Give the op a finite value of its own type, or take it out of xformOpOrder.\0"
    "bad-units\0Give a finite number above zero.\0"
    "bad-value\0Save or download the file again.\0"
    "cycle\0Remove one of the arcs in the loop.\0"
    "held-still\0Raise the limit, shorten the range, or keep the same points and faces throughout.\0"
    "missing-asset\0Correct the path, or put the file there.\0"
    "missing-prim\0Name a prim that the file has.\0"
    "negative-time\0Sublayer the file with an offset that brings its start to time code 0.\0"
    "no-default-prim\0Name a prim after the asset path, or set defaultPrim in that file.\0"
    "opinion-at-relocation-source\0Move these opinions to the prim's new path.\0"
    "refused-asset\0Move the file inside the folder or package, or widen the root folder.\0"
    "repaired-asset-path\0Spell the path as the file is named, with forward slashes.\0"
    "repaired-mesh\0Export the mesh again with arrays that agree.\0"
    "target-out-of-scope\0Move the target under the referenced prim, or reference a prim above both.\0"
    "too-many\0Mend those listed, and look again.\0"
    "unportable-asset\0Convert the file to PNG, JPEG, EXR, AVIF, M4A, MP3 or WAV.\0"
    "unmatched-mask\0Give the mask the path of a prim on the stage.\0"
    "unreadable-layer\0Correct the file, or save or download it again.\0";

const char *sc_usual_mend(const char *code)
{
    for (const char *at = mends; *at;) {
        const char *mend = at + strlen(at) + 1;
        if (strcmp(at, code) == 0)
            return mend;
        at = mend + strlen(mend) + 1;
    }
    return "";
}
