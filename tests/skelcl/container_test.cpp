// SkelCL's set-up, containers and distributions, which need no kernel.

#include <fstream>
#include <list>

#include <SkelCL/Matrix.h>
#include <SkelCL/Source.h>
#include <SkelCL/detail/Util.h>

#include "skelcl/fixtures.hpp"

namespace {

using namespace skelcl;
using namespace ossicle::test;
using detail::globalDeviceList;
using ossicle::ArgumentError;
using ossicle::DeviceError;
using Ints = std::vector<int>;
using Kind = detail::Layout::Kind;

/// Sets OSSICLE_DEVICES, which limits what `init` chooses from.
class SkelclSetup : public testing::Test {
 protected:
  static std::string variable() {
    const char* value = std::getenv("OSSICLE_DEVICES");
    return value != nullptr ? value : "";
  }
  static void offer(const std::string& list) { setenv("OSSICLE_DEVICES", list.c_str(), 1); }

  void TearDown() override {
    skelcl::terminate();
    offer(before_);
  }

  const ossicle::DeviceInfo first = ossicle::Context::find(device_setups()[0].devices)[0];
  const std::string three = first.selector + ',' + first.selector + ',' + first.selector;

 private:
  std::string before_ = variable();
};

TEST_F(SkelclSetup, TakesAllDevicesInPlatformOrder) {
  offer("");
  init();
  const std::vector<ossicle::DeviceInfo> all = ossicle::Context::find("all");
  ASSERT_EQ(globalDeviceList.size(), all.size());
  std::size_t id = 0;
  for (const std::shared_ptr<detail::Device>& each : globalDeviceList) {
    EXPECT_EQ(each->id(), id);
    EXPECT_EQ(each->name(), all[id].name);
    EXPECT_EQ(each->supportsDouble(), all[id++].supports("cl_khr_fp64"));
  }
  EXPECT_EQ(&globalDeviceList.front(), &*globalDeviceList.begin());
  EXPECT_EQ(ossicle::Context::current().device_count(), all.size());
}

TEST_F(SkelclSetup, TakesAtMostSoManyDevicesAndStartsAgainAfterTerminate) {
  offer(three);
  skelcl::terminate();
  for (const std::size_t count : {1, 2, 7}) {
    init(nDevices(count));
    EXPECT_EQ(globalDeviceList.size(), std::min<std::size_t>(count, 3));
    EXPECT_TRUE(throws<ossicle::Error>([] { init(); }, {"twice"}));
    skelcl::terminate();
    EXPECT_TRUE(globalDeviceList.empty());
  }
  EXPECT_TRUE(throws<DeviceError>([] { init(nDevices(0)); }, {"nDevices(0)"}));
}

TEST_F(SkelclSetup, SelectsByType) {
  offer(three);
  const bool is_cpu = first.kind == ossicle::DeviceKind::cpu;
  const device_type own = is_cpu ? device_type::CPU : device_type::GPU;
  const device_type other = is_cpu ? device_type::GPU : device_type::CPU;
  for (const device_type type : {other, device_type::ACCELERATOR}) {
    EXPECT_TRUE(throws<DeviceError>([&] { init(allDevices().deviceType(type)); },
                                    {testing::PrintToString(type), first.name}));
  }
  for (const device_type type : {own, device_type::ANY, device_type::DEFAULT}) {
    init(nDevices(2).deviceType(other).deviceType(type));
    ASSERT_EQ(globalDeviceList.size(), 2U);
    EXPECT_TRUE(globalDeviceList[1]->isType(type));
    EXPECT_FALSE(globalDeviceList[1]->isType(other));
    skelcl::terminate();
  }
}

TEST_F(SkelclSetup, StreamsDeviceTypesByName) {
  std::stringstream stream;
  stream << device_type::ACCELERATOR << ' ' << device_type::ALL << " ANY TPU";
  EXPECT_EQ(stream.str(), "ACCELERATOR ALL ANY TPU");
  detail::Device::Type type = device_type::CPU;
  EXPECT_TRUE(stream >> type && type == device_type::ACCELERATOR);
  EXPECT_TRUE(stream >> type >> type && type == device_type::ALL);
  EXPECT_FALSE(stream >> type);
}

TEST_F(SkelclSetup, SelectsByIndex) {
  EXPECT_TRUE(throws<DeviceError>([] { init(platform(99), device(0)); }, {"99:0", "Available"}));
  EXPECT_TRUE(throws<DeviceError>([] { init(platform(0), device(99)); }, {"0:99"}));
  const std::string& place = first.selector;
  init(platform(std::stoul(place)), device(std::stoul(place.substr(place.find(':') + 1))));
  ASSERT_EQ(globalDeviceList.size(), 1U);
  EXPECT_EQ(globalDeviceList[0]->name(), first.name);
  EXPECT_TRUE(throws<ArgumentError>([] { globalDeviceList[1]; }, {"no device 1"}));
}

TEST_F(SkelclSetup, ContainersOutliveTerminateWithoutTheirDistribution) {
  offer(three);
  Vector<int> v(5, 7);
  EXPECT_TRUE(throws<ArgumentError>([&] { distribution::setSingle(v); }, {"skelcl::init()"}));
  init();
  distribution::setSingle(v, globalDeviceList[2]);
  v.copyDataToDevices();
  v.dataOnDeviceModified();
  skelcl::terminate();
  init(nDevices(1));
  EXPECT_FALSE(v.distribution().isValid());
  EXPECT_EQ(contents(v), Ints(5, 7));
}

TEST(SkelclSource, ComesFromTextOrAStream) {
  EXPECT_EQ(std::string(Source()), "");
  std::istringstream stream("a\nb");
  Source source = stream;
  source.append(" c");
  const std::string text = source;
  EXPECT_EQ(text, "a\nb\n c");
  EXPECT_EQ(std::string(Source(std::istringstream("d"))), "d");
  EXPECT_TRUE(
      throws<ossicle::SourceError>([] { Source(std::ifstream("/no/such/file")); }, {"opened"}));
}

namespace shapes {
struct Circle {};
}  // namespace shapes

TEST(SkelclTypes, HaveTheirNamesAndLayouts) {
  EXPECT_EQ(detail::util::typeToString<unsigned>(), "unsigned int");
  EXPECT_EQ(detail::util::typeToString<shapes::Circle>(), "Circle");
  EXPECT_EQ(detail::util::typeToString<float3>(), "float4");
  static_assert(sizeof(uchar2) == 2 && alignof(short4) == 8 && sizeof(ulong8) == 64);
  static_assert(offsetof(double16, sf) == 120 && offsetof(int16, sa) == 40);
  static_assert(std::is_same_v<decltype(ushort8::s7), std::uint16_t>);
}

SKELCL_SUITE(SkelclContainers, device_setups());

TEST_P(SkelclContainers, VectorsAreConstructedAsInSkelcl) {
  EXPECT_TRUE(Vector<int>().empty());
  EXPECT_EQ(contents(Vector<int>{3}), Ints(3, 0));
  EXPECT_EQ(contents(Vector<int>(3, 5)), Ints(3, 5));
  EXPECT_EQ(contents(Vector<bool>(2, true)), std::vector<bool>(2, true));
  const std::string digits = "45";
  std::istringstream stream(digits);
  EXPECT_EQ(contents(Vector<int>(std::istreambuf_iterator<char>(stream), {})), (Ints{'4', '5'}));

  const std::list<int> list{1, 2, 3};
  Vector<int> v(list.begin(), list.end(), detail::CopyDistribution<Vector<int>>());
  Vector<int> copy = v;
  v[0] = 9;
  const Vector<int> moved = std::move(copy);
  EXPECT_EQ(contents(moved), (Ints{1, 2, 3}));
  EXPECT_EQ(kind_of(moved), Kind::copy);
  copy = Vector<int>(2, 1, detail::SingleDistribution<Vector<int>>());
  EXPECT_EQ(kind_of(copy), Kind::single);
  static_assert(std::is_same_v<Vector<int>::size_type, std::size_t>);
}

/// Makes the same changes to any kind of vector, and returns all that it saw on the way.
template <class V, class T>
std::vector<T> history(V& v, const std::vector<T>& items) {
  std::vector<T> seen;
  const auto note = [&] { seen.insert(seen.end(), v.begin(), v.end()); };
  v.assign(items.begin(), items.end());
  v.push_back(v[0]);
  seen.push_back(*v.insert(++v.begin(), items[2]));
  v.insert(v.begin() + 2, 2, items[1]);
  v.insert(--v.end(), items.begin(), items.begin() + 2);
  note();
  seen.push_back(*v.erase(v.begin()));
  seen.push_back(*v.erase(v.begin() + 1, v.begin() + 4));
  v.pop_back();
  v.reserve(100);
  EXPECT_GE(v.capacity(), 100U);
  EXPECT_GT(v.max_size(), 100U);
  v.resize(v.size() + 2, items[1]);
  seen.insert(seen.end(), {v.front(), v.back(), v.at(2)});
  EXPECT_THROW(v.at(v.size()), std::out_of_range);
  V other(2, items[2]);
  v.swap(other);
  note();
  v.swap(other);
  note();
  v.clear();
  v.resize(1);
  note();
  v.assign(2, items[0]);
  note();
  return seen;
}

TEST_P(SkelclContainers, VectorsChangeLikeStdVector) {
  const Ints items{7, 8, 9};
  Ints reference;
  const Ints expected = history(reference, items);
  Vector<int> plain;
  EXPECT_EQ(history(plain, items), expected);

  Vector<int> buffered;
  const Ints& buffer = buffered.hostBuffer();
  EXPECT_EQ(history(buffered, items), expected);
  EXPECT_EQ(buffer, reference);

  Vector<int> none;
  EXPECT_THROW(none.front(), std::out_of_range);
  EXPECT_THROW(none.pop_back(), std::out_of_range);
}

TEST_P(SkelclContainers, AVectorOfAHostOnlyTypeWorksOnTheHost) {
  const std::vector<std::string> items{"one", "two", std::string(100, 'x')};
  std::vector<std::string> reference;
  Vector<std::string> v;
  EXPECT_EQ(history(v, items), history(reference, items));
  distribution::setBlock(v);
  EXPECT_EQ(Vector<std::string>(v).hostBuffer(), reference);
}

TEST_P(SkelclContainers, MatrixSizesCompareInBothExtents) {
  const Matrix<int>::size_type size(2, 3);
  EXPECT_EQ(std::tuple(size.rowCount(), size.columnCount(), size.elemCount()),
            std::tuple(2U, 3U, 6U));
  EXPECT_TRUE(size == MatrixSize(2, 3) && size != MatrixSize(3, 2));
  EXPECT_TRUE(size < MatrixSize(3, 4) && size <= MatrixSize(2, 4));
  EXPECT_TRUE(size > MatrixSize(1, 2) && size >= MatrixSize(2, 2));
  EXPECT_FALSE(size < MatrixSize(2, 4) || size <= MatrixSize(9, 2));
  EXPECT_FALSE(size > MatrixSize(1, 3) || size >= MatrixSize(1, 4));
}

bool is(const Matrix<int>& m, MatrixSize size, const Ints& elements) {
  return m.size() == size && contents(m) == elements;
}

TEST_P(SkelclContainers, MatricesCutOrPadWhatTheyAreGiven) {
  static_assert(!std::is_copy_constructible_v<Matrix<int>>);
  const Ints five{1, 2, 3, 4, 5};
  const int rows = std::ssize(five) > 0 ? 2 : 0;
  EXPECT_TRUE(Matrix<int>().empty());
  EXPECT_TRUE(is(Matrix<int>({rows, 1}), {2, 1}, {0, 0}));
  EXPECT_EQ(Matrix<float>({2, 3}, 5).back(), 5);
  EXPECT_TRUE(is(Matrix<int>(five, 3), {2, 3}, {1, 2, 3, 4, 5, 0}));
  EXPECT_TRUE(is(Matrix<int>(five, {1, 4}), {1, 4}, {1, 2, 3, 4}));
  EXPECT_TRUE(is(Matrix<int>(five.begin(), five.end(), 2), {3, 2}, {1, 2, 3, 4, 5, 0}));
  EXPECT_TRUE(is(Matrix<int>(five.begin(), five.end(), {1, 6}), {1, 6}, {1, 2, 3, 4, 5, 0}));

  const Matrix<int> m =
      Matrix<int>::from2DVector({{1, 2, 3}, {4, 5, 6}}, detail::BlockDistribution<Matrix<int>>());
  EXPECT_TRUE(is(m, {2, 3}, {1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(kind_of(m), Kind::block);
  EXPECT_EQ((Ints{m[1][0], m({0, 2}), m.at({1, 1}), m.front(), m.back()}), (Ints{4, 3, 5, 1, 6}));
  EXPECT_EQ(Ints(m.row_begin(1), m.row_end(1)), (Ints{4, 5, 6}));
  EXPECT_THROW(m.at({2, 0}), std::out_of_range);
  EXPECT_THROW(m.at({0, 3}), std::out_of_range);
  EXPECT_TRUE(throws<ArgumentError>(
      [] {
        Matrix<int>::from2DVector({{1}, {2, 3}});
      },
      {"2 elements"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { Matrix<int>(five, 0); }, {"column"}));
}

TEST_P(SkelclContainers, MatricesChangeByRows) {
  const Ints row{7, 8, 9};
  for (const bool buffered : {false, true}) {
    Matrix<int> m;
    if (buffered) m.hostBuffer();
    m.push_back_row({1, 2, 3});
    m.push_back_row(row.begin(), row.end());
    EXPECT_EQ(*m.insert_row(1, {4, 5, 6}), 4);
    m.insert_row(0, m.row_begin(2), m.row_end(2));
    m[0][1] = m({0, 2}) = 0;
    EXPECT_TRUE(is(m, {4, 3}, {7, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9}));
    EXPECT_EQ(*m.erase_row(1), 4);
    m.pop_back_row();
    m.reserve(50);
    EXPECT_GE(m.capacity(), 50U);
    EXPECT_GT(m.max_size(), 50U);

    EXPECT_TRUE(throws<ArgumentError>([&] { m.push_back_row({1, 2}); }, {"3 columns"}));
    EXPECT_THROW(m.erase_row(2), std::out_of_range);
    EXPECT_THROW(m.insert_row(3, {1, 2, 3}), std::out_of_range);
    EXPECT_ANY_THROW(m.resize({std::size_t{1} << 31, std::size_t{1} << 31}));
    EXPECT_TRUE(is(m, {2, 3}, {7, 0, 0, 4, 5, 6}));

    m.resize({4, 2}, 1);
    EXPECT_TRUE(is(m, {4, 2}, {7, 0, 0, 4, 5, 6, 1, 1}));
    m.assign(row.begin(), row.end());
    EXPECT_TRUE(is(m, {2, 2}, {7, 8, 9, 0}));
    m.assign({2, 1}, row.begin(), row.end());
    EXPECT_TRUE(is(m, {2, 1}, {7, 8}));
    m.assign({1, 2}, 3);
    EXPECT_EQ(m.hostBuffer(), (Ints{3, 3}));
    m.clear();
    EXPECT_TRUE(is(m, {0, 0}, {}));
  }
}

TEST_P(SkelclContainers, PositionsNeedNoStorage) {
  const Index index = 5;
  const std::size_t converted = index;
  EXPECT_TRUE(Index() == 0 && index == 5 && 4 != index && index < 6U && index != Index(4));
  EXPECT_EQ(converted, index.get());
  const IndexPoint point(1, 2);
  EXPECT_TRUE(point.y() == 1 && point.rowID() == 1 && point.x() == 2 && point.columnID() == 2);
  EXPECT_TRUE(point.get().first == 1 && point == IndexPoint(std::make_pair(1, 2)));
  EXPECT_TRUE(point != IndexPoint(2, 1) && IndexPoint() == IndexPoint(0, 0));

  const std::size_t huge = std::size_t{1} << 40;
  IndexVector v(huge);
  distribution::setCopy(v);
  Vector<Index> copy = v;  // NOLINT(performance-unnecessary-copy-initialization)
  distribution::setBlock(v);
  EXPECT_TRUE(copy.size() == huge && v[7] == 7 && v.at(8) == 8 && v.front() == 0 &&
              v.back() == huge - 1);
  EXPECT_EQ(kind_of(copy), Kind::copy);
  EXPECT_THROW(v.at(huge), std::out_of_range);

  IndexMatrix m({3, huge});
  EXPECT_TRUE(m.size() == MatrixSize(3, huge) && (m[{1, 2}] == point) && m.at({1, 2}) == point);
  EXPECT_TRUE(m.front() == IndexPoint() && m.back() == IndexPoint(2, huge - 1));
  EXPECT_THROW(m.at({3, 0}), std::out_of_range);
}

TEST_P(SkelclContainers, DistributionsCompareByKindAndKeepTheData) {
  using V = Vector<int>;
  const Ints values = numbers(100);
  const V v = skelcl_vector(values);
  EXPECT_FALSE(v.distribution().isValid());
  EXPECT_TRUE(v.distribution() == detail::Distribution<V>());
  EXPECT_TRUE(throws<ArgumentError>([&] { v.copyDataToDevices(); }, {"distribution"}));

  const auto becomes = [&](const detail::Distribution<V>& kind, std::size_t devices) {
    v.createDeviceBuffers();
    v.copyDataToDevices();
    v.dataOnDeviceModified();
    return v.distribution() == kind && v.distribution() != detail::Distribution<V>() &&
           v.distribution().devices().size() == devices;
  };
  distribution::setSingle(v, globalDeviceList.back());
  EXPECT_TRUE(becomes(detail::SingleDistribution<V>(), 1));
  EXPECT_EQ(v.distribution().device(0)->id(), device_count() - 1);
  v.setDistribution(distribution::Block(v));
  EXPECT_TRUE(becomes(detail::BlockDistribution<V>(), device_count()));
  distribution::setCopy(v);
  EXPECT_TRUE(becomes(detail::CopyDistribution<V>(), device_count()));
  distribution::setOL(v);
  EXPECT_TRUE(becomes(detail::OLDistribution<V>(2, detail::Padding::NEUTRAL, 5), device_count()));
  EXPECT_TRUE(v.distribution() != detail::BlockDistribution<V>());
  v.setDistribution(detail::BlockDistribution<V>({globalDeviceList.back()}));
  EXPECT_TRUE(becomes(detail::BlockDistribution<V>(), 1));
  EXPECT_EQ(contents(v), values);

  const Matrix<float> m({2, 2});
  m.setDistribution(v.distribution());
  EXPECT_EQ(kind_of(m), Kind::block);
}

TEST_P(SkelclContainers, CoherenceCallsMoveTheDataAndSaySo) {
  const std::size_t remote = context.devices()[0].shares_host_memory ? 0 : 100 * sizeof(int);
  Vector<int> v = skelcl_vector(numbers(100));
  const auto state = [&] { return std::pair(v.hostIsUpToDate(), v.devicesAreUpToDate()); };
  distribution::setSingle(v);
  EXPECT_EQ(state(), std::pair(true, false));

  start_counting();
  v.forceCreateDeviceBuffers();
  v.startUpload().wait();
  EXPECT_EQ(state(), std::pair(true, true));
  v.dataOnDeviceModified();
  const Ints& buffer = v.hostBuffer();
  EXPECT_EQ(state(), std::pair(false, true));
  EXPECT_EQ(context.stats().bytes_downloaded, 0U);
  v.startDownload().wait();
  EXPECT_EQ(buffer, numbers(100));
  EXPECT_EQ(context.stats().bytes_uploaded, remote);
  EXPECT_EQ(context.stats().bytes_downloaded, remote);
  v.dataOnHostModified();
  EXPECT_EQ(state(), std::pair(true, false));
}

TEST_P(SkelclContainers, ConvertToAndFromOssicles) {
  const Ints values = numbers(6);
  ossicle::Vector<int> native(values);
  const int* place = native.data();
  Vector<int> v = std::move(native);
  const ossicle::Vector<int> copied = v;
  v[0] = 0;
  EXPECT_TRUE(holds(copied, values));
  EXPECT_EQ(v.native().data(), place);
  const ossicle::Vector<int> moved = std::move(v);
  EXPECT_EQ(moved.data(), place);

  Matrix<int> m = ossicle::Matrix<int>(2, 3, values);
  EXPECT_TRUE(is(m, {2, 3}, values));
  const ossicle::Matrix<int> back = std::move(m);
  EXPECT_EQ(back(1, 0), values[3]);
}

}  // namespace
