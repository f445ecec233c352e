// Counts words with Filter, Sort, Scan and Reduce::by_key. A word is known by where it starts.

#include <cstdio>

#include <ossicle/ossicle.hpp>

#include "common/command_line.hpp"
#include "common/text.hpp"

using namespace ossicle;

// The text begins and ends with a space, so these never leave it.
const std::string words = R"(
  typedef __global const uchar* Text;
  int letter(Text text, long i) {
    return text[i] == ' ' || (text[i] >= '\t' && text[i] <= '\r') ? -1 : text[i];
  }
  int compare(Text text, long a, long b) {
    while (letter(text, a) >= 0 && text[a] == text[b]) ++a, ++b;
    return letter(text, a) - letter(text, b);
  })";

const Filter<Index> word_starts{words + R"(
  bool func(Index i, Text text) { return letter(text, i) >= 0 && letter(text, i - 1) < 0; })"};
const Sort<Index> alphabetical{words + R"(
  bool func(Index a, Index b, Text text) { return compare(text, a, b) < 0; })"};
const Map<Index(Index)> is_new{words + R"(
  long func(Index k, __global const long* sorted, Text text) {
    return k > 0 && compare(text, sorted[k - 1], sorted[k]) != 0;
  })"};
const Scan<Index(Index)> running_sum{"long func(long a, long b) { return a + b; }"};

// An entry is a word's start and its count.
const Map<long2(Index)> once{"long2 func(long start) { return (long2)(start, 1); }"};
const Reduce<long2(long2)> merge{
    "long2 func(long2 a, long2 b) { return (long2)(a.x, a.y + b.y); }"};
const Sort<long2> most_frequent{"bool func(long2 a, long2 b) { return a.y > b.y; }"};

void sample(int argc, char** argv) {
  std::string path;
  std::size_t top = 20;
  samples::parse(argc, argv,
                 "Lists a text's most frequent words. A word is whatever lies between ASCII white\n"
                 "space, so case and punctuation count. Ties are in the order of their bytes.",
                 {{"FILE", path, "a text file"}, {"--top", top, "words to list, or 0 for all", 0}});

  const std::string padded = ' ' + samples::read_text(path) + ' ';
  const Vector<uchar> text(padded.begin(), padded.end());

  const Vector<Index> sorted = alphabetical(word_starts(indices(text.size()), text), text);
  const Vector<Index> numbers = running_sum.inclusive(is_new(indices(sorted.size()), sorted, text));
  const Vector<long2> entries = most_frequent(std::get<1>(merge.by_key(numbers, once(sorted))));

  std::printf("%zu words, %zu different\n", sorted.size(), entries.size());
  for (std::size_t k = 0; k < entries.size() && (top == 0 || k < top); ++k) {
    const auto start = static_cast<std::size_t>(entries[k].x);
    std::printf("%7lld ", static_cast<long long>(entries[k].y));
    std::fwrite(&padded[start], 1, padded.find_first_of(" \t\n\v\f\r", start) - start, stdout);
    std::printf("\n");
  }
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }
