#pragma once

#include "rewriter/unit.hpp"

namespace ossicle::rewriter {

/// Definitions, each after those that it calls. The entry is last.
using Functions = std::vector<const clang::FunctionDecl*>;

/// The function called `name`; without a name `func`, else the only one that no other calls.
const clang::FunctionDecl& find_entry(const Unit& unit, const std::string& name);

/// The kernels that the source defines, and the one of them that is called `name`.
std::vector<std::string> kernel_names(const Unit& unit);
const clang::FunctionDecl& find_kernel(const Unit& unit, const std::string& name);

/// The entry and all that it calls. Refuses recursion and functions without a body.
Functions reachable_functions(const Unit& unit, const clang::FunctionDecl& entry);

/// The layout of a type. Refuses one that cannot come from the host.
Type describe(const Unit& unit, clang::QualType type, const Place& place);

/// A type as the user wrote it, without the implied `__private`.
std::string spelling_of(const Unit& unit, clang::QualType type);

/// The prelude's only structs that begin with a pointer are the views, windows and lines.
const clang::RecordDecl* as_view(const Unit& unit, clang::QualType type);

/// Whether it is a pointer, or has one among its elements or members.
bool holds_pointers(clang::QualType type);

/// Fills in the module's entry, result and parameters.
void read_signature(const Unit& unit, const clang::FunctionDecl& entry, Module& module);

/// A declaration of `name` with the type of one of those parameters, for generated code.
std::string declaration_of(const Unit& unit, clang::QualType type, const std::string& name);

/// Refuses an OSSICLE_STRUCT whose layout on the device is not the host's.
void check_layouts(const Unit& unit, const std::vector<const Type*>& visible);

using Loops = std::set<const clang::Stmt*>;

/// All effects but writes to global memory. Loops that will be unrolled do not count as loops.
Effects find_effects(const Unit& unit, const Functions& functions, const Loops& unrolled);

/// For each of the entry's parameters, whether a write may reach what it points to.
///
///   void put(global float* to, float v) { *to = v; }
///   void func(Index i, global float* a, global float* b) { put(b + i, a[i]); }
/// gives {false, false, true}.
std::vector<bool> find_writes(const Unit& unit, const clang::FunctionDecl& entry);

/// Whether a function without side effects gives the same result with its first two arguments
/// swapped. It is run on symbols both ways, and the results are compared.
bool is_commutative(const Unit& unit, const clang::FunctionDecl& entry);

/// Whether the entry is `return a + b;`, with two of its parameters.
bool is_plain_sum(const clang::FunctionDecl& entry);

/// Three values on which a fold's function is not associative, or nothing if it may be meant for
/// values on which it is.
///
///   int func(int a, int b) { return a - b; }
/// gives "func(func(1, 2), 3) is -4, but func(1, func(2, 3)) is 2".
std::string refute_associativity(const Unit& unit, const clang::FunctionDecl& entry);

/// Finds the containers of which the entry only reads the element for its row. Everything else in
/// the new text keeps its line and column.
///
///   float func(float v, IndexPoint p, global const float* total) { return v / total[p.y]; }
/// becomes
///   float func(float v, IndexPoint p, float total              ) { return v / total     ; }
std::optional<RowTables> find_row_tables(const Unit& unit, const Functions& functions,
                                         const Module& module);

/// Whether it is the `at` that reads a window.
bool is_window_read(const Unit& unit, const clang::FunctionDecl& function);

/// Finds how far the entry reads its windows. It also has the functions that read them inlined, and
/// their constant loops unrolled, so that a driver sees constant offsets too.
///
///   for (int k = -2; k <= 0; ++k) sum += at(w, k, 1);
/// makes 3 reads, at most 2 cells to the left and 1 down.
WindowReads find_reads(const Unit& unit, const Functions& functions, Edits& edits, Loops& unrolled);

/// Refuses the few names that the rewritten code needs for itself.
void check_names(const Unit& unit);

/// Marks every symbol at file scope, and each use of one, for the module's prefix.
///
///   float twice(float x) { return 2 * x; }   ... twice(v) ...
/// becomes, with the prefix osc_f0_,
///   float osc_f0_twice(float x) { return 2 * x; }   ... osc_f0_twice(v) ...
void rename_symbols(const Unit& unit, Edits& edits);

/// Append to the lists of a function's declarations, and of a call.
void add_parameter(const Unit& unit, const clang::FunctionDecl& function,
                   const std::string& declaration, Edits& edits);
void add_argument(const clang::CallExpr& call, const std::string& argument, Edits& edits);

/// Passes the work-item's place to the functions that ask for it, and returns whether the entry is
/// one of them. OpenCL 1.2 needs a second launch for a last, smaller group, and in that launch its
/// own functions would count from 0 again.
///
///   int id() { return get_global_id(0); }   ... id() ...
/// becomes
///   int id(osc_item osc_self) { return osc_get_global_id(0, osc_self); }   ... id(osc_self) ...
bool transfer_work_item(const Unit& unit, const Functions& functions, Edits& edits);

/// Lets a hand-written kernel take generated parameters, and notes what it asks of its launch. It
/// stays a kernel, so its attributes and variables and the work-item functions mean what they did.
///
///   kernel void scale(global float* x, float gain) { ...
/// becomes, after the interface mark,
///   kernel void osc_kernel_scale(OSC_PARAMETERS) {
///     global float (*x) = OSC_GIVEN0; float gain = OSC_GIVEN1; ...
void open_kernel(const Unit& unit, const Functions& functions, Edits& edits, Module& module);

/// Leaves nothing undefined: variables start at zero and signed arithmetic wraps. If `checked`, a
/// bad index or divisor and a missing result are reported too. checks/checks.hpp has the steps.
/// Returns definitions that must come before the module's code.
std::string make_safe(const Unit& unit, const Functions& functions, const Loops& unrolled,
                      Entry kind, bool checked, Edits& edits, Module& module);

/// Makes the code portable and short: drops the bodies of functions that are never called, and
/// `inline`, with which C99 emits no definition; restates `#pragma unroll` without macros.
void simplify(const Unit& unit, const Functions& functions, Edits& edits);

/// Marks the members that padding follows, so that a kernel can have a union cover it. NVIDIA's
/// compiler otherwise keeps such a struct in memory, and copies it byte by byte.
///
///   struct { float v; long i; }   becomes   struct { OSC_PADDED float v; OSC_PADDING(...) long i;
///   }
void mark_padding(const Unit& unit, Edits& edits);

/// Writes the edited tokens on their own lines, as the module's code. Macros of the OpenCL header
/// are folded back to their names, since their values are each driver's own.
void print(const Unit& unit, const Edits& edits, Module& module);

}  // namespace ossicle::rewriter
