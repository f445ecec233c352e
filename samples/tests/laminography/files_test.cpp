#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "common/files.hpp"
#include "laminography/tiff_output.hpp"
#include "support.hpp"

namespace laminography::test {
namespace {

using ossicle::test::files_in;
using ossicle::test::read_file;
using ossicle::test::write_file;
using std::to_string;

class Files : public Program {
 protected:
  // The slab begins within a strip or tile, and sees the last row.
  Stack slab_of(const std::string& input) {
    return run("--tilt 80 --z-region 3,18,5 --input " + input);
  }

  void write_series(const std::string& prefix, int digits, const std::string& suffix) const {
    for (int n = 0; n < stack.pages; ++n) {
      std::string number = to_string(n + 1);
      number.insert(0, std::max<long>(digits - std::ssize(number), 0), '0');
      write(prefix + number.append(suffix), stack.page(n));
    }
  }

  const Stack stack = random_stack(12, 37, 21);
};

TEST_F(Files, EveryFormGivesTheSameVolume) {
  struct Type {
    int format, bits;
    double least;  // tells signed from unsigned
  };
  for (const auto [format, bits, least] :
       {Type{SAMPLEFORMAT_UINT, 8, 150}, Type{SAMPLEFORMAT_INT, 8, -60},
        Type{SAMPLEFORMAT_UINT, 16, 32700}, Type{SAMPLEFORMAT_INT, 16, -60},
        Type{SAMPLEFORMAT_UINT, 32, 2147483600}, Type{SAMPLEFORMAT_INT, 32, -60},
        Type{SAMPLEFORMAT_IEEEFP, 32, -60.25}, Type{SAMPLEFORMAT_IEEEFP, 64, -60.25}}) {
    const Stack values = random_stack(2, 37, 21, least);
    write("in.tif", values);
    const std::string input = "in.tif --filter none";
    const Stack expected = slab_of(input);
    const int predictor = format == SAMPLEFORMAT_IEEEFP ? PREDICTOR_NONE : PREDICTOR_HORIZONTAL;
    for (const char* mode : {"wl", "wb", "wl8", "wb8"}) {
      for (Form form :
           {Form{}, Form{.strip_rows = 5}, Form{.tiled = true},
            Form{.compression = COMPRESSION_LZW, .predictor = predictor, .strip_rows = 7},
            Form{.compression = COMPRESSION_ADOBE_DEFLATE, .tiled = true},
            Form{.compression = COMPRESSION_PACKBITS}}) {
        form.format = format;
        form.bits = bits;
        form.mode = mode;
        write("in.tif", values, form);
        EXPECT_TRUE(agree(slab_of(input), expected))
            << format << ", " << bits << " bits, " << mode << ", compression " << form.compression;
      }
    }
  }
}

TEST_F(Files, AFolderGoesByNumbers) {
  write("in.tif", stack);
  const Stack expected = slab_of("in.tif");
  write_series("plain/p", 1, ".tif");
  write_series("padded/Scan2_", 4, ".TIFF");
  folder.write("padded/notes.txt", "60 degrees");
  folder.write("padded/._Scan2_0001.TIFF", "a Mac's");
  for (const char* input : {"plain", "padded/", "plain/p*.tif"})
    EXPECT_TRUE(agree(slab_of(input), expected)) << input;

  write("plain/flat.tif", stack.page(0));
  EXPECT_TRUE(refuses("--input plain", "are not one numbered series"));
  run("--input plain --flat plain/flat.tif");
  EXPECT_TRUE(printed("12 projections"));

  write_series("", 1, ".tif");
  std::filesystem::remove("in.tif");
  EXPECT_TRUE(agree(slab_of("."), expected)) << "volume.tif is no projection";
}

TEST_F(Files, AMissingFileIsRefusedUnlessVouchedFor) {
  write_series("scan/p_", 3, "_cam1.tif");
  std::filesystem::remove("scan/p_007_cam1.tif");
  EXPECT_TRUE(refuses("--input scan", "jump from scan/p_006_cam1.tif to scan/p_008_cam1.tif"));
  run("--input scan --uneven");
  EXPECT_TRUE(printed("11 projections"));
}

TEST_F(Files, ThumbnailsAreLeftOut) {
  write("clean.tif", stack);
  write("more.tif", stack);
  write("more.tif", Stack(1, 4, 4), {.mode = "a", .thumbnail = true});
  EXPECT_TRUE(agree(slab_of("more.tif"), slab_of("clean.tif")));
}

TEST_F(Files, PagesAreTurnedUpright) {
  write("in.tif", stack);
  const Stack expected = slab_of("in.tif");
  for (int orientation = 2; orientation <= 8; ++orientation) {
    const int bottom = stack.rows - 1, right = stack.columns - 1;
    Stack stored = orientation < 5 ? stack : Stack(stack.pages, stack.columns, stack.rows);
    for (int page = 0; page < stored.pages; ++page) {
      for (int r = 0; r < stored.rows; ++r) {
        for (int c = 0; c < stored.columns; ++c) {
          const std::pair<int, int> seen[] = {
              {r, right - c}, {bottom - r, right - c}, {bottom - r, c}, {c, r},
              {c, right - r}, {bottom - c, right - r}, {bottom - c, r}};
          stored(page, r, c) =
              stack(page, seen[orientation - 2].first, seen[orientation - 2].second);
        }
      }
    }
    write("in.tif", stored, {.strip_rows = 5, .orientation = orientation});
    EXPECT_TRUE(agree(slab_of("in.tif"), expected)) << orientation;
  }
}

TEST_F(Files, MinIsWhiteIsInverted) {
  write("in.tif", stack);
  const Stack expected = slab_of("in.tif");
  for (const int bits : {8, 16, 32}) {
    Stack stored = stack;
    for (double& value : stored.values) value = static_cast<double>((1LL << bits) - 1) - value;
    write("in.tif", stored, {.format = SAMPLEFORMAT_UINT, .bits = bits, .zero_is_white = true});
    EXPECT_TRUE(agree(slab_of("in.tif"), expected)) << bits;
  }
  write("in.tif", stack, {.zero_is_white = true});
  EXPECT_TRUE(refuses("--input in.tif", "page 1 is marked MinIsWhite"));
}

TEST_F(Files, PagesWithTwoAxesAreRefused) {
  for (const auto& [words, message] : std::vector<std::pair<const char*, const char*>>{
           {"ImageJ=1.53\nimages=12\nchannels=2\nslices=6\n", "alternate between 2 channels"},
           {"ImageJ=1.53\nimages=12\nslices=4\nframes=3\n", "more than one axis"},
           {R"(<OME><Pixels SizeC="3" SizeT="1" SizeZ="4"/></OME>)", "between 3 channels"},
           {R"({"shape": [6, 2, 37, 21]})", "more than one axis"}}) {
    write("in.tif", stack, {.description = words});
    EXPECT_TRUE(refuses("--input in.tif", message));
  }
  for (const char* words : {"ImageJ=1.53\nimages=12\nslices=12\n", R"({"shape": [12, 1, 37, 21]})",
                            "ImageJ=1.11a\nimages=12\nchannels=12\n"}) {
    write("in.tif", stack, {.description = words});
    run("--input in.tif");
    EXPECT_TRUE(printed("12 projections")) << words;
  }
}

TEST_F(Files, SwappedFlatAndDarkAreRefused) {
  write("in.tif", random_stack(12, 37, 21, 500));
  write("flat.tif", random_stack(1, 37, 21, 1000));
  write("dark.tif", random_stack(2, 37, 21));
  EXPECT_TRUE(
      refuses("--input in.tif --flat dark.tif --dark flat.tif", "--flat and --dark swapped?"));
}

TEST_F(Files, AFileCutOffAnywhereIsNamed) {
  for (const Form& form :
       {Form{}, Form{.mode = "wb8", .compression = COMPRESSION_LZW, .strip_rows = 2}}) {
    write("whole.tif", random_stack(2, 3, 2), form);
    const std::string bytes = read_file("whole.tif");
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      write_file("cut.tif", bytes.substr(0, size));
      ASSERT_TRUE(refuses("--input cut.tif", "cannot read cut.tif: "))
          << size << " of " << bytes.size();
    }
  }
  // Here the directory comes first, as many cameras write it.
  TIFF* tiff = TIFFOpen("cut.tif", "w");
  for (const ttag_t tag : {TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH, TIFFTAG_BITSPERSAMPLE})
    TIFFSetField(tiff, tag, 8);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  TIFFCheckpointDirectory(tiff);
  TIFFWriteRawStrip(tiff, 0, std::string(64, 'x').data(), 64);
  TIFFClose(tiff);
  run("--input cut.tif");
  std::filesystem::resize_file("cut.tif", std::filesystem::file_size("cut.tif") - 1);
  EXPECT_TRUE(refuses("--input cut.tif", "cannot read cut.tif: the file is cut off in page 1"));
}

TEST_F(Files, AnUnfitPageIsNamed) {
  write("in.tif", stack);
  write("small.tif", Stack(1, 37, 20));
  EXPECT_TRUE(refuses("--input in.tif --flat small.tif",
                      "small.tif is 20 x 37 pixels, but the projections are 21 x 37"));
  write("in.tif", Stack(1, 21, 37), {.mode = "a"});
  EXPECT_TRUE(refuses("--input in.tif",
                      "in.tif: page 13 is 37 x 21 pixels, but page 1 of in.tif is 21 x 37"));
  write_series("scan/", 1, ".tif");
  write("scan/10.tif", Stack(1, 36, 21));
  EXPECT_TRUE(refuses("--input scan", "scan/10.tif: page 1 is 21 x 36 pixels"));
  write("in.tif", stack, {.format = SAMPLEFORMAT_UINT, .bits = 8, .channels = 3});
  EXPECT_TRUE(refuses("--input in.tif", "in.tif: page 1 is not greyscale"));
  write("in.tif", stack, {.format = SAMPLEFORMAT_INT, .bits = 64});
  EXPECT_TRUE(refuses("--input in.tif", "in.tif: page 1 holds neither integers"));
  for (const char* words :
       {"ImageJ=1.53\nimages=900\n", R"({"shape": [90, 37, 21], "truncated": true})"}) {
    write("in.tif", stack.page(0), {.description = words});
    run("--input in.tif");
    std::filesystem::resize_file("in.tif", 30000);
    EXPECT_TRUE(refuses("--input in.tif", "in.tif: the file is cut off in picture 10 of "));
  }
  EXPECT_TRUE(refuses("--input none.tif", "cannot read none.tif: No such file"));
  EXPECT_TRUE(refuses("--input none*.tif", "no file matches none*.tif"));
  EXPECT_TRUE(refuses("--input " + folder.folder("empty"), "holds no .tif or .tiff file"));
}

TEST_F(Files, AFailedRunLeavesTheOldOutput) {
  write("in.tif", stack, {.compression = COMPRESSION_ADOBE_DEFLATE});
  run("--input in.tif");
  const std::string volume = read_file("volume.tif"), preview = read_file("volume.png");
  const std::vector<std::string> files = files_in(".");

  // The disk is full after a few planes.
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{volume.size() / 2, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const testing::AssertionResult refused =
      refuses("--input in.tif", "cannot write volume.tif: File too large");
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(refused);

  // Damage that shows only when the page is decoded.
  const std::string damaged = read_file("in.tif").replace(8, 20, 20, '\xff');
  write_file("in.tif", damaged);
  EXPECT_TRUE(refuses("--input in.tif", "in.tif: page 1 is cut off or damaged"));

  // The preview fails last, when the phantom and the volume are whole.
  EXPECT_TRUE(refuses("--phantom --detector 16,8 --save-phantom in.tif --preview /dev/full",
                      "cannot write /dev/full: No space left"));
  EXPECT_TRUE(read_file("in.tif") == damaged);

  const auto interrupted = [] {
    TiffOutput output("volume.tif", 2, 1, 1);
    output.append(std::vector{1.0f}, "z 0");
    std::raise(SIGTERM);
  };
  EXPECT_EXIT(interrupted(), testing::KilledBySignal(SIGTERM), "");

  EXPECT_TRUE(read_file("volume.tif") == volume);
  EXPECT_TRUE(read_file("volume.png") == preview);
  EXPECT_EQ(files_in("."), files);
}

TEST_F(Files, OutputsHarmNoOtherFile) {
  write_series("scan/", 1, ".tif");
  write("flat.tif", stack);
  std::filesystem::create_symlink("flat.tif", "link");
  EXPECT_TRUE(
      refuses("--input scan --output scan/12.tif", "will not overwrite the input scan/12.tif"));
  EXPECT_TRUE(
      refuses("--input scan --flat flat.tif --preview link", "will not overwrite the input"));
  EXPECT_TRUE(
      refuses("--input scan --output a --preview ./a", "two results would be written to ./a"));
  EXPECT_TRUE(refuses("--input scan --output a.npy", "a TIFF file, but its name says .npy"));
  EXPECT_TRUE(refuses("--input scan --output scan", "cannot write scan: Is a directory"));
  EXPECT_TRUE(
      refuses("--input scan --preview none/a.png", "cannot write none/a.png: No such file"));
  EXPECT_FALSE(std::filesystem::exists("volume.tif"));
}

TEST_F(Files, OutputIsBigTiffWhenItNeedsToBe) {
  // Pages of two strips. The last count passes 4 GiB.
  const Stack page = random_stack(1, 1025, 1024);
  for (const std::size_t pages : {1000, 1024}) {
    samples::all_or_nothing([&] {
      TiffOutput output("out.tif", pages, 1025, 1024);
      output.append(std::vector<float>(page.values.begin(), page.values.end()), "z 0");
    });
    EXPECT_EQ(read_file("out.tif")[2], pages == 1000 ? TIFF_VERSION_CLASSIC : TIFF_VERSION_BIG);
    EXPECT_TRUE(read("out.tif").values == page.values);
  }
}

TEST_F(Files, MistakesOnTheCommandLineAreExplained) {
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"--input in.tif", "either --input or --phantom"},
           {"--phantom=yes", "--phantom takes no value"},
           {"--axis 64", "--axis needs 2 values between commas, not '64'"},
           {"--axis 64,x", "each a number, not '64,x'"},
           {"--axis 1e30,0", "--axis must lie within a million"},
           {"--tilt 0", "--tilt must lie between 0 and 180"},
           {"--overall-angle 0", "must not be 0"},
           {"--overall-angle 180 --angle-range 0,180", "give only one of"},
           {"--angle-range 5,5", "all angles are 5"},
           {"--angles 0,60,120 --projections 4", "has 3 angles, but there are 4 projections"},
           {"--rings 33", "at most 32"},
           {"--filter shepp", "one of ram-lak, hamming, butterworth, none, not 'shepp'"},
           {"--cutoff 0.3", "are for --filter butterworth"},
           {"--burst 129", "at most 128"},
           {"--dark in.tif", "--dark needs --flat"},
           {"--sweep axis", "needs --range"},
           {"--range 60,70", "--range needs --sweep"},
           {"--sweep tilt --range -5,5", "--range must lie between 0 and 180"},
           {"--sweep roll --range 0,1 --z-region 0,1", "give --slice"},
           {"--x-region 5,1", "never gets from FIRST to LAST"},
           {"--x-region 1,5,0", "a STEP other than 0"},
           {"--z-region 5", "needs FIRST,LAST"}}) {
    EXPECT_TRUE(refuses("--phantom " + arguments, message)) << arguments;
  }
}

}  // namespace
}  // namespace laminography::test
