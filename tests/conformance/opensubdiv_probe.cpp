// Refines one mesh with OpenSubdiv, for random_subdivision.py. It reads that script's numbers from standard
// input, and prints x y z s t for each corner of each face that is drawn.
#include <opensubdiv/far/primvarRefiner.h>
#include <opensubdiv/far/topologyDescriptor.h>

#include <cstdio>
#include <iostream>
#include <vector>

using namespace OpenSubdiv;

struct Value {
    double x[3] = {};
    void Clear()
    {
        *this = {};
    }
    void AddWithWeight(const Value &other, float weight)
    {
        for (int k = 0; k < 3; k++)
            x[k] += weight * other.x[k];
    }
};

static std::istream &operator>>(std::istream &in, Value &value)
{
    return in >> value.x[0] >> value.x[1] >> value.x[2];
}

template <typename T> static std::vector<T> list()
{
    size_t count;
    std::cin >> count;
    std::vector<T> items(count);
    for (T &item : items)
        std::cin >> item;
    return items;
}

int main()
{
    int levels, scheme, boundary, seams, triangles;
    std::cin >> levels >> scheme >> boundary >> seams >> triangles;
    auto points = list<Value>(), uvs = list<Value>();
    auto sizes = list<int>(), corners = list<int>(), uv_indices = list<int>(), holes = list<int>();
    auto crease_ends = list<int>(), sharp_points = list<int>();
    auto crease_sharpness = list<float>(), point_sharpness = list<float>();

    Far::TopologyDescriptor cage;
    Far::TopologyDescriptor::FVarChannel channel;
    channel.numValues = int(uvs.size()), channel.valueIndices = uv_indices.data();
    cage.numVertices = int(points.size()), cage.numFaces = int(sizes.size());
    cage.numVertsPerFace = sizes.data(), cage.vertIndicesPerFace = corners.data();
    cage.numHoles = int(holes.size()), cage.holeIndices = holes.data();
    cage.numCreases = int(crease_sharpness.size()), cage.numCorners = int(sharp_points.size());
    cage.creaseVertexIndexPairs = crease_ends.data(), cage.creaseWeights = crease_sharpness.data();
    cage.cornerVertexIndices = sharp_points.data(), cage.cornerWeights = point_sharpness.data();
    cage.numFVarChannels = 1, cage.fvarChannels = &channel;
    Sdc::Options rules;
    rules.SetVtxBoundaryInterpolation(Sdc::Options::VtxBoundaryInterpolation(boundary));
    rules.SetFVarLinearInterpolation(Sdc::Options::FVarLinearInterpolation(seams));
    rules.SetTriangleSubdivision(Sdc::Options::TriangleSubdivision(triangles));

    using Factory = Far::TopologyRefinerFactory<Far::TopologyDescriptor>;
    Far::TopologyRefiner *refiner = Factory::Create(cage, Factory::Options(Sdc::SchemeType(scheme), rules));
    if (!refiner)
        return 1;
    Far::TopologyRefiner::UniformOptions uniform(levels);
    uniform.fullTopologyInLastLevel = true;
    refiner->RefineUniform(uniform);
    for (int level = 1; level <= levels; level++) {
        std::vector<Value> finer(refiner->GetLevel(level).GetNumVertices());
        std::vector<Value> finer_uvs(refiner->GetLevel(level).GetNumFVarValues());
        Far::PrimvarRefiner(*refiner).Interpolate(level, points, finer);
        Far::PrimvarRefiner(*refiner).InterpolateFaceVarying(level, uvs, finer_uvs);
        points = finer, uvs = finer_uvs;
    }
    const Far::TopologyLevel &last = refiner->GetLevel(levels);
    for (int face = 0; face < last.GetNumFaces(); face++)
        for (int i = 0; !last.IsFaceHole(face) && i < last.GetFaceVertices(face).size(); i++) {
            const double *p = points[last.GetFaceVertices(face)[i]].x,
                         *uv = uvs[last.GetFaceFVarValues(face)[i]].x;
            std::printf("%.9g %.9g %.9g %.9g %.9g\n", p[0], p[1], p[2], uv[0], uv[1]);
        }
    delete refiner;
}
