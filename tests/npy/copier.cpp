// For npy_test.py: copier TYPE RANK INPUT OUTPUT [FLAG]...
//
// Reads INPUT into a container, prints its extents on one line and then its bytes, and writes it to
// OUTPUT. The type `header` only prints what NpyFile knows.

#include <sys/resource.h>

#include <csignal>
#include <iostream>
#include <map>
#include <set>

#include <ossicle/half.hpp>
#include <ossicle/npy.hpp>
#include <ossicle/struct.hpp>

using namespace ossicle;

namespace {

struct Tag {
  bool alive;
  std::int16_t codes[2][3];
};
OSSICLE_STRUCT(Tag, alive, codes)

struct Body {
  float3 position;
  double mass;
  Tag tags[2];
};
OSSICLE_STRUCT(Body, position, mass, tags)

struct Accents {
  std::int32_t größe;
};
OSSICLE_STRUCT(Accents, größe)

struct Unlisted {
  int value;
};

struct Job {
  int rank;
  std::string input;
  std::string output;
  NpyReadOptions reading;
  NpyWriteOptions writing;
};

template <class C>
void copy(const Job& job) {
  const auto container = read_npy<C>(job.input, job.reading);
  const detail::Array& array = array_of(container);
  const detail::Shape& shape = array.shape();
  std::cout << shape.planes << ' ' << shape.rows << ' ' << shape.columns << '\n';
  std::cout.write(reinterpret_cast<const char*>(array.read()),
                  static_cast<std::streamsize>(shape.size() * array.type().size));
  std::cout.flush();
  write_npy(job.output, container, job.writing);
}

template <class T>
void copy_as(const Job& job) {
  constexpr void (*by_rank[])(const Job&) = {copy<Scalar<T>>, copy<Vector<T>>, copy<Matrix<T>>,
                                             copy<Volume<T>>};
  by_rank[job.rank](job);
}

void print_header(const Job& job) {
  const NpyFile file(job.input);
  std::cout << file.dtype() << (file.fortran_order() ? " F" : " C");
  for (const std::size_t extent : file.shape()) std::cout << ' ' << extent;
}

void write_views(const Job& job) {
  const auto whole = read_npy<Matrix<float>>(job.input);
  write_npy(job.output + ".slice", whole.row_range(1, 2));
  write_npy(job.output + ".pitched",
            Matrix<float>::borrow(whole.data(), whole.rows(), 2, whole.columns()));
}

void limit(int resource, rlim_t most) {
  const rlimit both{most, most};
  setrlimit(resource, &both);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const Job&)> types{{"bool", copy_as<bool>},
                                                          {"int8", copy_as<std::int8_t>},
                                                          {"uint8", copy_as<std::uint8_t>},
                                                          {"int16", copy_as<std::int16_t>},
                                                          {"uint16", copy_as<ushort>},
                                                          {"int32", copy_as<int>},
                                                          {"uint32", copy_as<unsigned>},
                                                          {"int64", copy_as<std::int64_t>},
                                                          {"uint64", copy_as<std::uint64_t>},
                                                          {"float16", copy_as<Half>},
                                                          {"float32", copy_as<float>},
                                                          {"float64", copy_as<double>},
                                                          {"float2", copy_as<float2>},
                                                          {"double2", copy_as<double2>},
                                                          {"short3", copy_as<short3>},
                                                          {"Body", copy_as<Body>},
                                                          {"Accents", copy<Vector<Accents>>},
                                                          {"Unlisted", copy<Vector<Unlisted>>},
                                                          {"header", print_header},
                                                          {"views", write_views}};
  const std::set<std::string> flags(argv + 5, argv + argc);
  Job job{argv[2][0] - '0', argv[3], argv[4], {.convert = flags.contains("convert")}, {}};
  job.writing.byte_order = flags.contains(">") ? std::endian::big : std::endian::little;
  job.writing.fortran_order = flags.contains("F");
  for (int version = 1; version <= 4; ++version) {
    if (flags.contains(std::to_string(version))) job.writing.version = version;
  }
  if (flags.contains("little-memory")) limit(RLIMIT_DATA, rlim_t{64} << 20);
  if (flags.contains("little-disk")) limit(RLIMIT_FSIZE, 1000);
  std::signal(SIGXFSZ, flags.contains("killed") ? SIG_DFL : SIG_IGN);
  limit(RLIMIT_CORE, 0);
  try {
    types.at(argv[1])(job);
  } catch (const ArgumentError& error) {
    std::cerr << error.what();
    return 1;
  }
}
