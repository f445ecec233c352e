// Random valid functions give the same values in a skeleton as in a plain kernel.

#include <ossicle/interop.hpp>
#include <ossicle/program.hpp>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <map>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

/// Writes a source whose entry is `uint func(uint, uint)`. Its variables, members, labels, tags and
/// functions share a few names, so they hide each other, and the names that kernels like to use.
class Writer {
 public:
  explicit Writer(std::uint64_t seed) : random_(seed) {}

  std::string source() {
    std::string text = "#define JOIN(a, b) a##b\n#define CALL(f, a, b) f(a, b)\n";
    for (int k = 0; k < 12; ++k) text += declaration() + '\n';
    return text + function("func");
  }

 private:
  enum class Is : std::uint8_t { variable, constant, table, function, record, type };
  struct Symbol {
    Is kind;
    /// For a record: its members.
    std::string first = {}, second = {};
  };
  using Scope = std::map<std::string, Symbol>;

  template <std::size_t N>
  std::string one_of(const char* const (&words)[N]) {
    return words[random_.below(N)];
  }

  std::string word() {
    return one_of({"n",     "i",      "T",    "in",    "out",   "load",  "x",    "v",
                   "get",   "set",    "at",   "count", "first", "map",   "tile", "position",
                   "Index", "philox", "u0_x", "item",  "pack",  "result"});
  }

  /// One that the innermost scope lacks.
  std::string new_name() {
    for (std::string name = word();; name += '_') {
      if (!scopes_.back().contains(name)) return name;
    }
  }

  /// A visible symbol of this kind, or an empty name.
  std::pair<std::string, Symbol> visible(Is kind) {
    Scope all;
    for (const Scope& scope : scopes_) {
      for (const auto& [name, symbol] : scope) all.insert_or_assign(name, symbol);
    }
    std::erase_if(all, [&](const auto& named) {
      return named.second.kind != kind || named.first == hidden_;
    });
    if (all.empty()) return {"", {kind}};
    return *std::next(all.begin(), static_cast<std::ptrdiff_t>(random_.below(all.size())));
  }

  std::string literal() { return std::to_string(random_.below(1000)) + 'u'; }

  std::string type() {
    const std::string name = visible(Is::type).first;
    return name.empty() ? one_of({"uint", "unsigned", "unsigned int"}) : name;
  }

  /// The name as the preprocessor may put it together.
  std::string spelt(const std::string& name) {
    if (name.size() < 2 || random_.below(5) > 0) return name;
    return random_.below(2) == 0 ? "JOIN(" + name.substr(0, 1) + ", " + name.substr(1) + ')'
                                 : name.substr(0, 1) + "\\\n" + name.substr(1);
  }

  std::string expression(int depth) {
    const std::size_t choice = random_.below(depth > 0 ? 11 : 3);
    if (choice < 3) {
      const std::string name = visible(choice < 2 ? Is::variable : Is::constant).first;
      return name.empty() ? literal() : "(uint)" + spelt(name);
    }
    const std::string a = expression(depth - 1), b = expression(depth - 1);
    if (const std::string name = visible(Is::function).first; choice == 3 && !name.empty()) {
      return (random_.below(2) == 0 ? spelt(name) + '(' : "CALL(" + name + ", ") + a + ", " + b +
             ')';
    }
    if (const std::string name = visible(Is::table).first; choice == 4 && !name.empty()) {
      return spelt(name) + "[(" + a + " + " + b + ") % 3]";
    }
    if (const auto [name, members] = visible(Is::record); choice == 5 && !name.empty()) {
      return "((" + name + "){." + members.second + " = " + a + ", ." + members.first + " = " + b +
             "})." + members.second;
    }
    if (choice == 6) return one_of({"rotate(", "max(", "mul_hi("}) + a + ", " + b + ')';
    if (choice == 7) return "((uint2)(" + a + ", " + b + ").yx + (uint)sizeof(\"x */ n\")).x";
    if (choice == 8) return '(' + a + " & 2 ? " + b + " : - -" + literal() + ')';
    return '(' + a + one_of({" + ", " - ", " * ", " ^ ", " + +", " /* func */ ^ "}) + b + ')';
  }

  std::string variable() {
    const std::string declared = type();
    hidden_ = new_name();
    const std::string value = expression(2);
    const std::string name = std::exchange(hidden_, "");
    scopes_.back()[name] = {Is::variable};
    return declared + ' ' + name + " = " + value + ";\n";
  }

  std::string block(int depth) {
    scopes_.emplace_back();
    const std::string body = statements(depth - 1);
    scopes_.pop_back();
    return "{\n" + body + "}\n";
  }

  std::string statement(int depth) {
    const std::size_t choice = random_.below(depth > 0 ? 8 : 3);
    const std::string target = visible(Is::variable).first;
    if (choice == 0 || target.empty()) return variable();
    if (choice == 1) return constant();
    const std::string value = expression(2);
    std::string change = target + " = " + target + " * 33u + " + value + ";\n";
    if (choice == 2) return change;
    if (choice == 3) return "*&" + change;
    const std::string body = block(depth);
    const std::string own = std::to_string(++own_names_);
    if (choice == 4) return "if (" + value + " & 1) " + body + "else " + change;
    if (choice == 5) {
      return "#pragma unroll\nfor (int k" + own + " = 0; k" + own + " < 2; ++k" + own + ") " + body;
    }
    if (choice == 6)
      return "switch (" + value + " % 3) { case 0: " + change + "case 1: " + body + "}\n";
    const std::string label = word() + own;
    return "if (" + value + " & 4) goto " + label + ";\n" + body + label + ":;\n";
  }

  std::string statements(int depth) {
    std::string text;
    for (int k = 0; k < 3; ++k) text += statement(depth);
    return text;
  }

  std::string function(const std::string& name) {
    scopes_.back().erase(name);
    const std::string result = type();
    std::string text = result + ' ' + name + '(';
    scopes_.emplace_back();
    for (const char* end : {", ", ")"}) {
      const std::string parameter = new_name();
      text += type() + ' ' + parameter + end;
      scopes_.back()[parameter] = {Is::variable};
    }
    if (random_.below(3) == 0) text += ";\n" + text;
    text += " {\n" + statements(2);
    text += "return " + expression(3);
    for (const auto& [local, symbol] : scopes_.back()) {
      if (symbol.kind == Is::variable) text += " * 31u + " + local;
    }
    scopes_.pop_back();
    scopes_.back()[name] = {Is::function};
    return text + ";\n}\n";
  }

  std::string constant() {
    const std::string name = new_name();
    scopes_.back()[name] = {Is::constant};
    return "enum { " + name + " = " + std::to_string(random_.below(99)) + " };\n";
  }

  std::string declaration() {
    const std::size_t choice = random_.below(8);
    if (choice == 0) return constant();
    const std::string name = new_name();
    if (choice > 3) return function(name);
    const std::string old = type();
    Symbol& symbol = scopes_.back()[name];
    if (choice == 1) {
      symbol = {Is::type};
      return "typedef " + old + ' ' + name + ';';
    }
    if (choice == 2) {
      symbol = {Is::table};
      return "__constant uint " + name + "[] = {" + literal() + ", " + literal() + ", 7};";
    }
    symbol = {Is::record, word(), word()};
    if (symbol.first == symbol.second) symbol.second += '_';
    return "typedef struct " + name + " { uint " + symbol.first + ", " + symbol.second + "; } " +
           name + ';';
  }

  Random random_;
  std::vector<Scope> scopes_{1};
  /// The variable whose first value is being written.
  std::string hidden_;
  int own_names_ = 0;
};

constexpr std::uint32_t extra = 77;
constexpr const char* plain_kernel =
    "\nkernel void plain(global uint* data) { data += get_global_id(0); *data = func(*data, 77); }";

/// With no part of Ossicle between the text and the driver.
std::vector<std::uint32_t> run_plainly(const std::string& source, std::vector<std::uint32_t> data) {
  const interop::Handles handles;
  const std::string whole = source + plain_kernel;
  const char* text = whole.c_str();
  const std::size_t count = data.size();
  cl_device_id device = handles.device();
  cl_program program = clCreateProgramWithSource(handles.context(), 1, &text, nullptr, nullptr);
  EXPECT_EQ(clBuildProgram(program, 1, &device, "-cl-std=CL1.2 -w", nullptr, nullptr), CL_SUCCESS);
  cl_kernel kernel = clCreateKernel(program, "plain", nullptr);
  cl_mem buffer =
      clCreateBuffer(handles.context(), CL_MEM_COPY_HOST_PTR, 4 * count, data.data(), nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&buffer));
  clEnqueueNDRangeKernel(handles.queue(), kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr);
  EXPECT_EQ(clEnqueueReadBuffer(handles.queue(), buffer, CL_TRUE, 0, 4 * count, data.data(), 0,
                                nullptr, nullptr),
            CL_SUCCESS);
  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  return data;
}

class SourceRewriting : public OnFirstSetup {};

// `--gtest_shuffle --gtest_repeat=N` draws further ones.
TEST_F(SourceRewriting, KeepsTheMeaningOfRandomFunctions) {
  using Function = Map<std::uint32_t(std::uint32_t)>;
  const std::uint64_t seed =
      testing::GTEST_FLAG(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  const std::string first = Writer(2 * seed).source(), second = Writer(2 * seed + 1).source();
  SCOPED_TRACE(first + "\n// and then\n" + second);
  const auto data = tabulate<std::uint32_t>(64, [](std::size_t i) { return i * 0x9e3779b9; });
  const std::vector<std::uint32_t> once = run_plainly(first, data);

  Vector<std::uint32_t> x(data);
  EXPECT_TRUE(holds(Function{second}(Function{first}(x, extra), extra), run_plainly(second, once)));
  Program{Source(first + plain_kernel)}.kernel("plain")(x.size(), out(x));
  EXPECT_TRUE(holds(x, once));
}

}  // namespace
}  // namespace ossicle::test
