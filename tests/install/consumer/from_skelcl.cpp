// A program for SkelCL, in the C++ of 2014.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <iostream>
#include <iterator>
#include <vector>

#include <SkelCL/IndexMatrix.h>
#include <SkelCL/Map.h>
#include <SkelCL/SkelCL.h>

using namespace std;
using namespace skelcl;

#define WIDTH 3
SKELCL_ADD_DEFINE(WIDTH)

// NOLINTBEGIN(modernize-*)
SKELCL_COMMON_DEFINITION(typedef struct {
  unsigned char r;
  unsigned char g;
} Pixel;)

// It has no default constructor and no `==`, so C++20 does not call it an iterator.
class Counter {
 public:
  typedef input_iterator_tag iterator_category;
  typedef int value_type;
  typedef ptrdiff_t difference_type;
  typedef const int* pointer;
  typedef int reference;

  explicit Counter(int value) : _value(value) {}
  int operator*() const { return _value; }
  Counter& operator++() {
    ++_value;
    return *this;
  }
  bool operator!=(const Counter& other) const { return _value != other._value; }

 private:
  int _value;
};

int main() {
  skelcl::init(nDevices(1).deviceType(device_type::ANY));

  Map<Pixel(IndexPoint)> paint(
      "Pixel func(IndexPoint p, __global int* table, int2 shift) {\
         Pixel result = {table[p.y * WIDTH + p.x] + shift.s1, 0};\
         return result;\
       }");

  Vector<int> table(Counter(0), Counter(6));
  table.insert(table.begin(), 1, 0);
  vector<int>::iterator second = ++table.begin();
  table.erase(second);

  int height = 2;
  cl_int2 shift = {{7, 0}};
  IndexMatrix positions({height, WIDTH});
  Matrix<Pixel> image = paint(positions, table, shift);

  Matrix<Pixel>::const_iterator last = --image.end();
  cout << int(image[1][0].r) << " " << int(last->r) << '\n';
  skelcl::terminate();
  return 0;
}
// NOLINTEND(modernize-*)
