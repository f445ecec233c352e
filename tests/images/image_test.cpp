// Images as extras, their formats and samplers, and copies to and from containers.

#include <ossicle/image.hpp>

#include <ossicle/half.hpp>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

constexpr std::size_t planes = 4;
constexpr std::size_t rows = 5;
constexpr std::size_t columns = 7;

/// Each skeleton is parsed once.
const auto& read_2d() {
  static const Map<float4(IndexPoint)> map{R"(
    float4 func(IndexPoint p, image2d_t image) { return read_imagef(image, (int2)(p.x, p.y)); })"};
  return map;
}

const auto& sample_2d() {
  static const Map<float(float2)> map{R"(
    float red(read_only image2d_t i, sampler_t s, float2 at) { return read_imagef(i, s, at).x; }
    float func(float2 at, image2d_t image, sampler_t sampler) { return red(image, sampler, at); })"};
  return map;
}

/// Writes each pixel but those of the first column, from its left neighbour in another image.
/// The sampler's name is also that of a member.
const auto& shift_2d() {
  static const Map<void(IndexPoint)> map{R"(
    constant sampler_t x = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    void func(IndexPoint p, read_only image2d_t from, write_only image2d_t to) {
      const int2 at = (int2)(p.x, p.y);
      if (p.x > 0) write_imagef(to, at, read_imagef(from, x, at - (int2)(1, 0)));
    })"};
  return map;
}

const auto& read_stacks() {
  static const Map<float2(IndexPoint)> map{R"(
    float2 func(IndexPoint p, image3d_t solid, image2d_array_t layers) {
      const sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
      const int4 at = (int4)(p.x, p.y, p.z, 0);
      return (float2)(read_imagef(solid, exact, at).x, read_imagef(layers, exact, at).x);
    })"};
  return map;
}

const auto& write_stacks() {
  static const Map<void(IndexPoint)> map{R"(
    void func(IndexPoint p, write_only image3d_t solid, write_only image2d_array_t layers) {
      const int4 at = (int4)(p.x, p.y, p.z, 0);
      const int place = (p.z * get_image_height(solid) + p.y) * get_image_width(solid) + p.x;
      write_imagei(solid, at, (int4)(-place));
      write_imageui(layers, at, (uint4)(place, 1, 2, 3));
    })"};
  return map;
}

const auto& twice() {
  static const Map<float(float)> map{"float func(float v) { return 2 * v; }"};
  return map;
}

std::vector<float> doubled(const std::vector<float>& values) {
  return tabulate<float>(values.size(), [&](std::size_t i) { return 2 * values[i]; });
}

std::vector<float> shifted(const std::vector<float>& from, const std::vector<float>& old) {
  return tabulate<float>(from.size(),
                         [&](std::size_t i) { return i % columns == 0 ? old[i] : from[i - 1]; });
}

std::vector<float> reds(const Matrix<float4>& pixels) {
  return tabulate<float>(pixels.size(), [&](std::size_t i) { return pixels.data()[i].x; });
}

Image2D picture(const std::vector<float>& pixels) {
  return Image2D(Matrix<float>(rows, columns, pixels));
}

SUITE_ON_EVERY_SETUP(ImageKernelShapes);

TEST_P(ImageKernelShapes, AWrittenImageKeepsItsOtherPixelsAndReachesEveryDevice) {
  const std::vector<float> first = fractions(rows * columns, 1);
  const std::vector<float> second = fractions(rows * columns, 2);
  Image2D target = picture(second);
  EXPECT_TRUE(holds(reds(read_2d()(indices(rows, columns), target)), second));
  shift_2d()(indices(rows, columns), picture(first), out(target));
  EXPECT_TRUE(holds(reds(read_2d()(indices(rows, columns), target)), shifted(first, second)));
  EXPECT_TRUE(holds(target.download<float>(), shifted(first, second)));
}

TEST_P(ImageKernelShapes, AnImageThatIsReadAndWrittenIsReadAsItWas) {
  const std::vector<float> pixels = fractions(rows * columns);
  Image2D image = picture(pixels);
  shift_2d()(indices(rows, columns), arg("to", out(image)), arg("from", image));
  EXPECT_TRUE(holds(image.download<float>(), shifted(pixels, pixels)));
}

TEST_P(ImageKernelShapes, SamplersFilterAndChooseTheBorder) {
  const Image2D image(Matrix<float>{{1, 2, 4, 8}, {16, 32, 64, 128}});
  const auto samples = [&](Sampler sampler, Vector<float2> at) {
    return sample_2d()(at, image, sampler);
  };
  EXPECT_TRUE(holds(samples({}, {{2.9F, 0.1F}, {-3, 1.5F}, {9, 9}}), {4, 16, 128}));
  EXPECT_TRUE(
      holds(samples({Sampler::nearest, Sampler::zero}, {{3.5F, 1.5F}, {4.5F, 1.5F}}), {128, 0}));
  EXPECT_TRUE(holds(samples({Sampler::linear}, {{1.5F, 0.5F}, {1.75F, 0.5F}, {1, 1}, {0, 0}}),
                    {2, 2.5F, 12.75F, 1}));
  EXPECT_TRUE(holds(samples({Sampler::linear, Sampler::zero}, {{0, 0.5F}, {4, 2}}), {0.5F, 32}));
  EXPECT_TRUE(holds(samples({Sampler::nearest, Sampler::wrap, true}, {{1.125F, -0.25F}}), {16}));
  EXPECT_TRUE(holds(samples({Sampler::nearest, Sampler::mirror, true}, {{1.125F, -0.25F}}), {8}));
}

TEST_P(ImageKernelShapes, VolumesAndLayersAreCopiedFromWhereTheyAre) {
  const std::vector<float> values = fractions(planes * rows * columns);
  const Image3D solid(twice()(Volume<float>(planes, rows, columns, values)));
  Image2DArray layers(planes, rows, columns);
  const Matrix<float> batch = twice()(Matrix<float>(planes * rows, columns, values));
  layers.copy_from(batch.row_range(rows, rows), 1);
  layers.copy_from(batch.row_range(3 * rows, rows), 3);
  const Volume<float2> seen = read_stacks()(indices(planes, rows, columns), solid, layers);
  EXPECT_TRUE(
      holds(seen, tabulate<float2>(values.size(), [&](std::size_t i) {
              return float2{2 * values[i], i / (rows * columns) % 2 == 1 ? 2 * values[i] : 0};
            })));
}

TEST_P(ImageKernelShapes, VolumesAndLayersAreWritten) {
  Image3D solid(planes, rows, columns, {Channel::i32}, unfilled);
  Image2DArray layers(planes, rows, columns, {Channel::u8, 4}, unfilled);
  write_stacks()(indices(planes, rows, columns), out(solid), out(layers));
  Volume<int> volume;
  solid.copy_to(volume);
  EXPECT_EQ(volume.planes(), planes);
  EXPECT_TRUE(
      holds(volume, tabulate<int>(solid.size(), [](auto i) { return -static_cast<int>(i); })));
  Matrix<uchar4> layer;
  layers.copy_to(layer, 2);
  EXPECT_TRUE(holds(layer, tabulate<uchar4>(rows * columns, [](std::size_t i) {
                      return uchar4{static_cast<uchar>(2 * rows * columns + i), 1, 2, 3};
                    })));
}

SUITE_ON_EVERY_SETUP(Images);

TEST_P(Images, ADeferredCallSeesTheImageAsItWas) {
  const std::vector<float> first = fractions(rows * columns, 1);
  const std::vector<float> second = fractions(rows * columns, 2);
  const auto seen = [](const Image2D& image) { return read_2d()(indices(rows, columns), image); };
  std::optional<Image2D> image = picture(first);
  const auto before_upload = seen(*image);
  image->upload(second);
  const auto before_write = seen(*image);
  shift_2d()(indices(rows, columns), picture(first), out(*image));
  const auto before_copy = seen(*image);
  image->copy_from(Matrix<float>(rows, columns, doubled(first)));
  const auto before_end = seen(*image);
  image.reset();
  EXPECT_TRUE(holds(reds(before_upload), first));
  EXPECT_TRUE(holds(reds(before_write), second));
  EXPECT_TRUE(holds(reds(before_copy), shifted(first, second)));
  EXPECT_TRUE(holds(reds(before_end), doubled(first)));

  Image2DArray layers(2, rows, columns);
  const auto zeros = read_stacks()(indices(2, rows, columns), Image3D(2, rows, columns), layers);
  layers.copy_from(Matrix<float>(rows, columns, first), 0);
  EXPECT_TRUE(holds(zeros, std::vector<float2>(layers.size())));
}

TEST_P(Images, CopiesAreValuesOfTheirOwn) {
  const std::vector<float> pixels = fractions(rows * columns);
  const std::vector<float> zeros(pixels.size());
  Image2D image(rows, columns);
  shift_2d()(indices(rows, columns), picture(pixels), out(image));
  const Image2D copy = image;
  Matrix<float> matrix;
  image.copy_to(matrix);
  shift_2d()(indices(rows, columns), picture(zeros), out(image));
  EXPECT_TRUE(holds(copy.download<float>(), shifted(pixels, zeros)));
  EXPECT_TRUE(holds(matrix, shifted(pixels, zeros)));

  image.copy_from(matrix);
  matrix.fill(3);
  const Image2D moved = std::move(image);
  EXPECT_TRUE(holds(moved.download<float>(), shifted(pixels, zeros)));
}

TEST_P(Images, TakeElementsThatAreScatteredOverHostAndDevices) {
  // Parts of a Vector end in the middle of rows.
  std::vector<float> expected = fractions(rows * columns);
  Vector<float> flat(expected.begin(), expected.end());
  twice()(out(flat.slice(3, 29)), flat.slice(3, 29));
  for (std::size_t i = 3; i < 32; ++i) expected[i] *= 2;
  const Image2D image(Matrix<float>(rows, columns, std::move(flat)));
  EXPECT_TRUE(holds(reds(read_2d()(indices(rows, columns), image)), expected));
}

TEST_P(Images, CopyToSlicesAndBorrowedMemory) {
  const std::vector<float> pixels = fractions(rows * columns);
  Image2D image = picture(pixels);
  shift_2d()(indices(rows, columns), image, out(image));
  const std::vector<float> expected = shifted(pixels, pixels);

  Matrix<float> tall(rows + 2, columns, 9.0F);
  const Matrix<float> before = twice()(tall);
  image.copy_to(tall.row_range(1, rows));
  EXPECT_TRUE(holds(before, std::vector(tall.size(), 18.0F)));
  EXPECT_TRUE(holds(tall, tabulate<float>(tall.size(), [&](std::size_t i) {
                      return i < columns || i >= (rows + 1) * columns ? 9 : expected[i - columns];
                    })));

  std::vector<float> own(rows * (columns + 1), 9);
  auto borrowed = Matrix<float>::borrow(own.data(), rows, columns, columns + 1);
  image.copy_to(borrowed);
  EXPECT_TRUE(holds(own, tabulate<float>(own.size(), [&](std::size_t i) {
                      return i % (columns + 1) == columns ? 9 : expected[i - i / (columns + 1)];
                    })));
  EXPECT_TRUE(holds(Image2D(borrowed).download<float>(), expected));
}

TEST_P(Images, OutliveTheirContext) {
  const std::vector<float> pixels = fractions(rows * columns);
  Image2D image = picture(pixels);
  {
    const Context other = same_devices();
    const Context::Scope use(other);
    shift_2d()(indices(rows, columns), image, out(image));
  }
  EXPECT_TRUE(holds(reds(read_2d()(indices(rows, columns), image)), shifted(pixels, pixels)));
}

class ImageTraffic : public OnFirstSetup {};

TEST_F(ImageTraffic, OnlyWhatChangedIsMoved) {
  const Context device = first_device(1, {.treat_as = DeviceKind::gpu});
  const Context::Scope use(device);
  const Matrix<float> frame = twice()(Matrix<float>(rows, columns, fractions(rows * columns)));
  const Image3D solid(planes, rows, columns);
  Image2DArray layers(planes, rows, columns);
  const auto run = [&] {
    const auto seen = read_stacks()(indices(planes, rows, columns), solid, layers);
    device.finish();
  };
  run();
  device.reset_stats();
  layers.copy_from(frame, 2);
  run();
  Matrix<float> back;
  layers.copy_to(back, 2);
  const Matrix<float> result = twice()(back);
  device.finish();
  EXPECT_EQ(bytes_moved(device.stats()), 0);
  layers.copy_from(Matrix<float>(rows, columns), 1);
  run();
  EXPECT_EQ(bytes_moved(device.stats()), rows * columns * sizeof(float));
  EXPECT_TRUE(holds(result, doubled(doubled(fractions(rows * columns)))));
}

class ImageFormats : public OnFirstSetup {};

template <class T>
void expect_format(Channel channel, const std::vector<T>& stored, std::vector<float> meant) {
  static const Map<float4(Index)> read{R"(
    float4 func(Index i, image2d_t image) {
      const int2 at = (int2)(i, 0);
      switch (get_image_channel_data_type(image)) {
        case CLK_SIGNED_INT8: case CLK_SIGNED_INT16: case CLK_SIGNED_INT32:
          return convert_float4(read_imagei(image, at));
        case CLK_UNSIGNED_INT8: case CLK_UNSIGNED_INT16: case CLK_UNSIGNED_INT32:
          return convert_float4(read_imageui(image, at));
      }
      return read_imagef(image, at);
    })"};
  for (const int channels : {1, 2, 4}) {
    SCOPED_TRACE(testing::Message() << channels << " of type " << static_cast<int>(channel));
    Image2D image(1, 4 / channels, {channel, channels});
    image.upload(stored);
    Vector<float4> seen;
    try {
      seen = read(indices(image.size()), image);
    } catch (const DeviceError& error) {
      // OpenCL promises formats of four channels only, and no signed normalized ones.
      EXPECT_TRUE(channels < 4 || channel == Channel::snorm8 || channel == Channel::snorm16);
      EXPECT_TRUE(mentions(error.what(), {"Map \"func\"", "`image`", "no Image2D of the format"}));
      continue;
    }
    for (int k = 0; k < 4; ++k) EXPECT_NEAR(seen[k / channels][k % channels], meant[k], 1e-6) << k;
    EXPECT_TRUE(holds(image.download<T>(), stored));
  }
}

TEST_F(ImageFormats, EachChannelTypeIsReadAsWhatItStandsFor) {
  expect_format<float>(Channel::f32, {1.5F, -2, 1e9F, 0}, {1.5F, -2, 1e9F, 0});
  expect_format<ushort>(Channel::f16, {0x3c00, 0xc100, 0x3400, 0}, {1, -2.5F, 0.25F, 0});
  expect_format<uchar>(Channel::unorm8, {255, 51, 0, 102}, {1, 0.2F, 0, 0.4F});
  expect_format<ushort>(Channel::unorm16, {65535, 13107, 0, 26214}, {1, 0.2F, 0, 0.4F});
  expect_format<std::int8_t>(Channel::snorm8, {127, -127, 0, 1}, {1, -1, 0, 1 / 127.0F});
  expect_format<short>(Channel::snorm16, {32767, -32767, 0, 4681}, {1, -1, 0, 1 / 7.0F});
  expect_format<uchar>(Channel::u8, {255, 1, 0, 7}, {255, 1, 0, 7});
  expect_format<ushort>(Channel::u16, {65535, 1, 0, 7}, {65535, 1, 0, 7});
  expect_format<uint>(Channel::u32, {1U << 31, 1, 0, 7}, {0x1p31F, 1, 0, 7});
  expect_format<std::int8_t>(Channel::i8, {-128, 127, 0, 7}, {-128, 127, 0, 7});
  expect_format<short>(Channel::i16, {-32768, 300, 0, 7}, {-32768, 300, 0, 7});
  expect_format<int>(Channel::i32, {-(1 << 30), 70000, 0, 7}, {-0x1p30F, 70000, 0, 7});
}

TEST_F(ImageFormats, WritingConvertsToTheFormat) {
  const Image2D from(Matrix<float4>{{{0.2F, 1, 7, -2.5F}, {}}});
  const auto written = [&](ImageFormat format) {
    Image2D image(1, 2, format);
    shift_2d()(indices(1, 2), from, out(image));
    return image;
  };
  EXPECT_TRUE(
      holds(written({Channel::unorm8, 4}).download<uchar>(), {0, 0, 0, 0, 51, 255, 255, 0}));
  EXPECT_TRUE(
      holds(written({Channel::unorm8, 4, true}).download<uchar4>(), {{}, {255, 255, 51, 0}}));
  EXPECT_TRUE(holds(written({Channel::f16, 4}).download<ushort4>(),
                    {{}, {0x3266, 0x3c00, 0x4700, 0xc100}}));
}

TEST_F(ImageFormats, AContainerGivesItsOwnUnlessToldOtherwise) {
  struct Colour {
    uchar red, green, blue, alpha;
  };
  EXPECT_EQ(Image2D(Matrix<short2>(1, 1)).format(), (ImageFormat{Channel::i16, 2}));
  EXPECT_EQ(Image2D(Matrix<ushort>(1, 1), Channel::f16).format(), ImageFormat{Channel::f16});
  const Image2D halves(Matrix<half4>(1, 1, half4{0.5, -2, 0, 1024}));
  EXPECT_EQ(halves.format(), (ImageFormat{Channel::f16, 4}));
  EXPECT_TRUE(holds(read_2d()(indices(1, 1), halves), {{0.5, -2, 0, 1024}}));
  const Image2D colours(Matrix<Colour>(1, 1, Colour{255, 0, 0, 255}), Channel::unorm8);
  EXPECT_TRUE(holds(read_2d()(indices(1, 1), colours), {{1, 0, 0, 1}}));
}

class ImageErrors : public OnFirstSetup {
  void TearDown() override { EXPECT_EQ(context.stats().launches, 0); }
};

TEST_F(ImageErrors, AWrongArgumentIsNamedWithItsParameter) {
  Image2D image(rows, columns);
  const auto grid = indices(rows, columns);
  const auto refused = throws<ArgumentError>;
  EXPECT_TRUE(refused([&] { read_2d()(grid, Image3D(2, 2, 2)); },
                      {"Map \"func\"", "argument 2 is Image3D", "`image`", "read_only image2d_t"}));
  EXPECT_TRUE(refused([&] { read_2d()(grid, Matrix<float>(2, 2)); }, {"Matrix<float>", "`image`"}));
  EXPECT_TRUE(refused([&] { read_2d()(grid, out(image)); }, {"out(Image2D)", "write_only"}));
  EXPECT_TRUE(refused([&] { shift_2d()(grid, image, image); }, {"`to`", "Pass it as out(...)"}));
  EXPECT_TRUE(refused([&] { read_2d()(grid, Image2D()); }, {"`image`", "no pixels"}));
  EXPECT_TRUE(
      refused([&] { Map<int(Index)>("int f(Index i, int n) { return n; }")(indices(1), image); },
              {"is Image2D", "`n`"}));

  const Vector<float2> at(1);
  EXPECT_TRUE(refused([&] { sample_2d()(at, image, 1); }, {"is int", "`sampler` is `sampler_t`"}));
  EXPECT_TRUE(refused([&] { sample_2d()(at, image, Sampler{.border = Sampler::wrap}); },
                      {"`sampler`", "normalized"}));
  EXPECT_TRUE(refused(
      [&] {
        sample_2d()(at, Image2D(2, 2, {Channel::u8, 4}), Sampler{});
      },
      {"`image`", "read_imagef", "4 x u8 needs read_imageui"}));
}

TEST_F(ImageErrors, WhatADeviceLacksIsNamed) {
  const auto refused = throws<DeviceError>;
  EXPECT_TRUE(
      throws<ArgumentError>([&] { read_2d()(indices(1, 1), Image2D(1, 1 << 30, {}, unfilled)); },
                            {"Map \"func\"", "`image`", "at most", "not 1 x 1073741824"}));
  const auto without = [&](const char* feature, Action action, Words words) {
    const Context lesser = first_device(1, {.hidden_extensions = {feature}});
    const Context::Scope use(lesser);
    return refused(action, words);
  };
  EXPECT_TRUE(without("__opencl_c_images", [] { read_2d()(indices(1, 1), Image2D(1, 1)); },
                      {"`image`", "has no images"}));
  Image3D solid(2, 2, 2, {Channel::i32});
  Image2DArray layers(2, 2, 2, {Channel::u8, 4});
  EXPECT_TRUE(without("cl_khr_3d_image_writes",
                      [&] { write_stacks()(indices(2, 2, 2), out(solid), out(layers)); },
                      {"`solid`", "cl_khr_3d_image_writes"}));
}

TEST_F(ImageErrors, OtherImageTypesAreRefusedAtConstruction) {
  EXPECT_TRUE(fails_at_line(2,
                            [] { Map<int(int)>("int func(int v,\nimage1d_t line) { return v; }"); },
                            {"`line`", "image1d_t", "image2d_t"}));
}

TEST_F(ImageErrors, ACopyThatDoesNotFitChangesNothing) {
  const auto refused = throws<ArgumentError>;
  Image2DArray image(Volume<float4>(2, 1, 3, float4{1, 2, 3, 4}));
  Matrix<float4> matrix(2, 3);
  EXPECT_TRUE(refused([&] { image.copy_from(matrix, 0); }, {"Image2DArray", "2 x 3", "1 x 3"}));
  EXPECT_TRUE(refused([&] { image.copy_to(matrix, 2); }, {"no layer 2", "2 layers"}));
  EXPECT_TRUE(refused([&] { image.copy_to(matrix.row_range(0, 2), 0); }, {"1 x 3", "slice"}));
  EXPECT_TRUE(refused([&] { image.copy_from(Matrix<int4>(1, 3), 0); }, {"as float4", "int4"}));
  EXPECT_TRUE(refused([&] { image.upload(std::vector<float>(6)); }, {"24 of float", "has 6"}));
  EXPECT_TRUE(refused([&] { image.download<double>(); }, {"as float4", "double"}));
  EXPECT_TRUE(refused([] { Image2D(1, 1, {Channel::f32, 3}); }, {"1, 2 or 4 channels"}));
  EXPECT_TRUE(refused([] { Image2D(1, 1, {Channel::f32, 4, true}); }, {"BGRA"}));
  EXPECT_TRUE(refused([] { Image2D(Matrix<double>(1, 1)); }, {"no format stores double"}));
  EXPECT_TRUE(holds(image.download<float4>(), std::vector(6, float4{1, 2, 3, 4})));
  EXPECT_TRUE(holds(matrix, std::vector<float4>(6)));
}

}  // namespace
}  // namespace ossicle::test
