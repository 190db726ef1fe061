// What an extractor built on OpenUSD has to do: open, traverse, bind materials, triangulate, weld and write.
// It skips textures, tangents, skinning, animation and concave faces, so it flatters OpenUSD.
// usage: openusd_baseline FILE OUT      prints milliseconds from main(): "total T open O"
//        openusd_baseline CITY --edit   prints median microseconds for three kinds of live edit
#include <pxr/base/gf/matrix4f.h>
#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usd/references.h>
#include <pxr/usd/usd/variantSets.h>
#include <pxr/usd/usdGeom/mesh.h>
#include <pxr/usd/usdGeom/pointInstancer.h>
#include <pxr/usd/usdGeom/primvarsAPI.h>
#include <pxr/usd/usdShade/materialBindingAPI.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <string_view>
#include <unistd.h>
#include <unordered_map>
#include <unordered_set>

PXR_NAMESPACE_USING_DIRECTIVE
using Vertex = std::array<float, 8>;
struct VertexHash {
    size_t operator()(const Vertex &v) const
    {
        return std::hash<std::string_view>()({(const char *)v.data(), sizeof v});
    }
};

static double now()
{
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

static size_t pick(const TfToken &how, size_t face, size_t corner, size_t point)
{
    return how == UsdGeomTokens->faceVarying ? corner
           : how == UsdGeomTokens->uniform   ? face
           : how == UsdGeomTokens->constant  ? 0
                                             : point;
}

static void write_mesh(const UsdGeomMesh &mesh, UsdTimeCode time, FILE *out)
{
    static const TfToken st_name("st");
    VtVec3fArray points, normals;
    VtVec2fArray uvs;
    VtIntArray counts, corners;
    mesh.GetPointsAttr().Get(&points, time);
    mesh.GetNormalsAttr().Get(&normals, time);
    mesh.GetFaceVertexCountsAttr().Get(&counts, time);
    mesh.GetFaceVertexIndicesAttr().Get(&corners, time);
    TfToken normal_how = mesh.GetNormalsInterpolation(), uv_how;
    if (UsdGeomPrimvar st = UsdGeomPrimvarsAPI(mesh).GetPrimvar(st_name)) {
        st.ComputeFlattened(&uvs, time);
        uv_how = st.GetInterpolation();
    }
    std::unordered_map<Vertex, uint32_t, VertexHash> seen(points.size() * 2);
    std::vector<Vertex> vertices;
    std::vector<uint32_t> indices, ring;
    for (size_t face = 0, corner = 0; face < counts.size(); face++) {
        ring.clear();
        for (int k = 0; k < counts.cdata()[face]; k++, corner++) {
            size_t point = corners.cdata()[corner], n = pick(normal_how, face, corner, point),
                   u = pick(uv_how, face, corner, point);
            Vertex v{};
            std::memcpy(&v[0], points.cdata() + point, 12);
            if (n < normals.size())
                std::memcpy(&v[3], normals.cdata() + n, 12);
            if (u < uvs.size())
                std::memcpy(&v[6], uvs.cdata() + u, 8);
            auto [at, fresh] = seen.try_emplace(v, vertices.size());
            if (fresh)
                vertices.push_back(v);
            ring.push_back(at->second);
        }
        for (size_t k = 2; k < ring.size(); k++)
            indices.insert(indices.end(), {ring[0], ring[k - 1], ring[k]});
    }
    fwrite(vertices.data(), sizeof(Vertex), vertices.size(), out);
    fwrite(indices.data(), 4, indices.size(), out);
}

static void extract(const UsdStageRefPtr &stage, FILE *out)
{
    UsdTimeCode time = UsdTimeCode::EarliestTime();
    UsdShadeMaterialBindingAPI::BindingsCache bindings;
    UsdShadeMaterialBindingAPI::CollectionQueryCache collections;
    std::unordered_set<SdfPath, SdfPath::Hash> done;
    for (UsdPrim prim : stage->Traverse(UsdTraverseInstanceProxies())) {
        if (UsdGeomXformable xformable{prim}) {
            GfMatrix4d local;
            bool resets;
            xformable.GetLocalTransformation(&local, &resets, time);
            fwrite(GfMatrix4f(local).data(), 64, 1, out);
        }
        if (UsdGeomPointInstancer instancer{prim}) {
            VtMatrix4dArray matrices;
            instancer.ComputeInstanceTransformsAtTime(&matrices, time, time);
            std::vector<GfMatrix4f> floats(matrices.cbegin(), matrices.cend());
            fwrite(floats.data(), 64, floats.size(), out);
        } else if (prim.IsA<UsdGeomMesh>() &&
                   done.insert(prim.IsInstanceProxy() ? prim.GetPrimInPrototype().GetPath() : prim.GetPath())
                       .second) {
            UsdShadeMaterial material =
                UsdShadeMaterialBindingAPI(prim).ComputeBoundMaterial(&bindings, &collections);
            if (material && done.insert(material.GetPath()).second)
                if (UsdShadeShader surface = material.ComputeSurfaceSource())
                    for (const UsdShadeInput &input : surface.GetInputs()) {
                        VtValue value;
                        input.Get(&value, time);
                    }
            write_mesh(UsdGeomMesh(prim), time, out);
        }
    }
}

template <class Edit> static void median(const char *name, Edit edit)
{
    std::vector<double> times;
    for (int i = 0; i < 1000; i++) {
        double start = now();
        edit(i);
        times.push_back(now() - start);
    }
    std::sort(times.begin(), times.end());
    printf("%s %.1f\n", name, times[500] * 1000);
}

int main(int argc, char **argv)
{
    double start = now();
    UsdStageRefPtr stage = argc == 3 ? UsdStage::Open(argv[1]) : nullptr;
    if (!stage)
        return 2;
    double opened = now();
    if (!strcmp(argv[2], "--edit")) {
        auto building = [&](int i) {
            return stage->GetPrimAtPath(SdfPath(TfStringPrintf("/Root/Block%d/Building%d", i / 100, i)));
        };
        median("translate",
               [&](int i) { building(i).GetAttribute(TfToken("xformOp:translate")).Set(GfVec3d(i, 1, 2)); });
        median("variant", [&](int i) {
            UsdVariantSet look = building(i).GetVariantSet("look");
            look.SetVariantSelection(look.GetVariantSelection() == "a" ? "b" : "a");
        });
        median("spawn", [&](int i) {
            stage->DefinePrim(SdfPath(TfStringPrintf("/Root/Block%d/New%d", i % 100, i)))
                .GetReferences()
                .AddReference("./building3.usda");
        });
    } else {
        FILE *out = fopen(argv[2], "wb");
        if (!out)
            return 2;
        extract(stage, out);
        fclose(out);
        printf("total %.1f open %.1f\n", now() - start, opened - start);
    }
    fflush(stdout);
    _exit(0); // no teardown in the figure
}
