#include <ossicle/vdb.hpp>

#include "snippet/reference.hpp"
#include "snippet/vdb/grids.hpp"

namespace ossicle::test {
namespace {

using nanovdb::Coord;
using nanovdb::Vec3d;
using nanovdb::Vec3f;

const char* const read_grids = R"(
  real16 func(real3 place, real_vdb ball, real3_vdb flow) {
    const real3 index = to_index(ball, place);
    const long x = floor(place.x * 8), y = floor(place.y * 8), z = floor(place.z * 8);
    return (real16)(voxel(ball, x, y, z), (real)is_active(ball, x, y, z), sample(ball, place),
                    sample_index(ball, index + 2), voxel(flow, x, y, z), sample(flow, place),
                    to_world(flow, place), background(flow).y, voxel(ball, x + (1L << 32), y, z),
                    index.z);
  })";

/// Wide enough for inactive tiles inside, and in all eight of the root's octants.
nanovdb::GridHandle<> sphere() {
  return createLevelSetSphere<float>(2.5f, {0.25f, 0, -0.5f}, 0.125, 3, {0.1, 0.2, 0.3});
}

/// Sheared, with gaps between its voxels.
nanovdb::GridHandle<> swirl() {
  Builder<Vec3f> builder(Vec3f(0.5f, -1, 2));
  auto voxels = builder.getAccessor();
  Random random(5);
  for (int k = 0; k < 20000; ++k) {
    const auto near_zero = [&] { return static_cast<int>(random.below(40)) - 20; };
    const Coord at{near_zero(), near_zero(), near_zero()};
    voxels.setValue(at, at.asVec3s() / 16.0f);
  }
  const double forth[3][3] = {{0.25, 0, 0}, {0.125, 0.5, 0}, {0, 0, 1}};
  const double back[3][3] = {{4, 0, 0}, {-1, 2, 0}, {0, 0, 1}};
  nanovdb::Map map{};
  map.set(forth, back, Vec3d(0.5, -0.25, 1), 1.0);
  return handle_of(builder, map);
}

struct Scene {
  nanovdb::GridHandle<> ball = sphere();
  nanovdb::GridHandle<> flow = swirl();

  static const Scene& get() {
    static const Scene scene;
    return scene;
  }
};

Bindings table_for(const Numbers& places) {
  Bindings table;
  table["place"].attribute({places, 3});
  table["found"].attribute(std::vector<double16>(places.size() / 3)).precision(Precision::bits64);
  return table;
}

void check_against_nanovdb(Precision precision, std::size_t size) {
  const Numbers places = rounded(spread(3 * size, -3.2, 3.2, 1), precision);
  Bindings table = table_for(places);
  table["ball"].vdb(Scene::get().ball);
  table["flow"].vdb(Scene::get().flow);
  Snippet(read_grids, "found", {.precision = precision})(table);

  const nanovdb::FloatGrid& ball = *Scene::get().ball.grid<float>();
  const nanovdb::Vec3fGrid& flow = *Scene::get().flow.grid<Vec3f>();
  const auto distances = ball.getAccessor();
  const auto vectors = flow.getAccessor();
  const auto distance_at = [&](const Vec3d& p) {
    return interpolate({p[0], p[1], p[2]}, [&](int x, int y, int z) {
      return distances.getValue({x, y, z});
    });
  };
  Numbers expected;
  for (std::size_t i = 0; i < size; ++i) {
    const Vec3d place(places[3 * i], places[3 * i + 1], places[3 * i + 2]);
    const Coord at = (place * 8.0).floor();
    const Vec3d index = ball.worldToIndex(place), in_flow = flow.worldToIndex(place);
    EXPECT_NEAR(distance_at(index), test::createSampler<1>(distances)(index), 1e-6);
    expected.insert(expected.end(), {distances.getValue(at), distances.isActive(at) ? 1.0 : 0.0,
                                     distance_at(index), distance_at(index + Vec3d(2))});
    for (int lane = 0; lane < 3; ++lane) expected.push_back(vectors.getValue(at)[lane]);
    for (int lane = 0; lane < 3; ++lane) {
      expected.push_back(
          interpolate({in_flow[0], in_flow[1], in_flow[2]}, [&](int x, int y, int z) {
            return vectors.getValue({x, y, z})[lane];
          }));
    }
    for (int lane = 0; lane < 3; ++lane) expected.push_back(flow.indexToWorld(place)[lane]);
    expected.insert(expected.end(), {-1, ball.tree().background(), index[2]});
  }
  EXPECT_TRUE(near(table["found"].read<double>(), expected, tolerance(precision)));
}

class SnippetVdbs : public OnFirstSetup, public testing::WithParamInterface<Precision> {};
INSTANTIATE_TEST_SUITE_P(, SnippetVdbs, every_precision, precision_name);

TEST_P(SnippetVdbs, MatchTheHostAccessor) { check_against_nanovdb(GetParam(), 5000); }

SUITE_ON_EVERY_SETUP(SnippetVdbKernelShapes);

TEST_P(SnippetVdbKernelShapes, MatchTheHostAccessor) {
  check_against_nanovdb(Precision::bits32, 20);
}

class SnippetVdb : public OnFirstSetup {};

TEST_F(SnippetVdb, InactiveVoxelsAndDefaultsAreBackgroundEvenWithoutDoubles) {
  Builder<float> builder(7);
  builder.getAccessor().setValue({0, 0, 0}, 1);
  builder.getAccessor().setValue({1, 0, 0}, -2);
  nanovdb::Map unit{};
  unit.set(1.0, Vec3d(0), 1.0);
  nanovdb::GridHandle<> fog = handle_of(builder, unit);
  nanovdb::FloatGrid& grid = *fog.grid<float>();
  grid.tree().getFirstLeaf()->data()->mValueMask.setOff(64);
  renew_checksum(grid);
  ASSERT_EQ(grid.tree().getValue({1, 0, 0}), -2);

  const Context plain = same_devices({.hidden_extensions = {"cl_khr_fp64"}});
  const Context::Scope scope(plain);
  Bindings table;
  table["found"].attribute(std::vector<float2>(3));
  table["fog"].vdb(fog);
  table["absent"].optional(0.5);
  Snippet(
      "real2 func(Index i, real_vdb fog, real_vdb absent) {"
      "  return (real2)(voxel(fog, i, 0, 0), sample(absent, (real3)(i))); }",
      "found")(table);
  EXPECT_EQ(table["found"].read<double>(), (Numbers{1, 0.5, 7, 0.5, 7, 0.5}));
}

TEST_F(SnippetVdb, RefusesWhatItCannotRead) {
  const nanovdb::GridHandle<>& ball = Scene::get().ball;
  const std::size_t whole = ball.gridMetaData()->gridSize();
  const auto changed = [&](std::size_t byte, std::size_t size) {
    return [&, byte, size] {
      const auto* first = static_cast<const std::uint8_t*>(ball.data());
      std::vector<std::uint8_t> bytes(first, first + whole);
      bytes[byte] ^= 0x40;
      const Vdb grid(bytes.data(), size);
    };
  };
  EXPECT_TRUE(throws<ArgumentError>([] { const Vdb grid{nanovdb::GridHandle<>()}; }, {"no grid"}));
  EXPECT_TRUE(throws<ArgumentError>(changed(0, whole), {"not a NanoVDB grid"}));
  EXPECT_TRUE(throws<ArgumentError>(changed(19, whole), {"version"}));
  EXPECT_TRUE(throws<ArgumentError>(changed(40, whole / 2), {"cut off"}));
  EXPECT_TRUE(throws<ArgumentError>(changed(sizeof(nanovdb::GridData) + 29, whole), {"damaged"}));
  // The offsets and counts of the tree's nodes, and the size of the root's table.
  const std::size_t tree = sizeof(nanovdb::GridData);
  const std::size_t table_size =
      tree + sizeof(nanovdb::NanoTree<float>) + sizeof(nanovdb::CoordBBox);
  for (std::size_t byte = 0; byte < 44; ++byte) {
    EXPECT_TRUE(throws<ArgumentError>(changed(tree + byte, whole), {"damaged"})) << byte;
  }
  EXPECT_TRUE(throws<ArgumentError>(changed(table_size + 3, whole), {"root's table"}));
  EXPECT_TRUE(throws<ArgumentError>(changed(offsetof(nanovdb::GridData, mGridType), whole),
                                    {"float and Vec3f"}));

  Bindings table = table_for({0, 0, 0});
  table["ball"].vdb(ball);
  table["flow"].vdb(ball);
  EXPECT_TRUE(throws<ArgumentError>([&] { Snippet(read_grids, "found")(table); },
                                    {"`flow` is `real3_vdb`", "a vdb of float"}));
}

}  // namespace
}  // namespace ossicle::test
