#pragma once

#include <deque>
#include <span>
#include <string>

#include <ossicle/detail/signature.hpp>
#include <ossicle/source.hpp>

#include "function/macros.hpp"
#include "runtime/fault_log.hpp"
#include "support/digest.hpp"

namespace ossicle::graph {

using rewriter::Module;
using rewriter::Parameter;

/// All that a kernel's text takes from a function. Equal ones are one object, which lives for good,
/// so its address can stand for it.
struct Code {
  Module module;
  /// The options for the driver.
  std::string options;
  /// The parameters before the extras.
  std::size_t inputs = 0;
  std::size_t results = 0;
  bool tuple = false;
  /// For messages.
  std::string description;

  bool is_pure() const { return !module.effects.side_effects && !module.effects.work_items; }
};

/// A user's function, checked against the C++ signature of its skeleton.
class Function {
 public:
  /// The function as one kind of device sees it.
  struct Variant {
    rewriter::Macros macros;
    Module module;
    /// Stands for the module and the build options in a kernel's key.
    Digest digest;
    /// Null if the module has no checks.
    std::shared_ptr<const runtime::FaultLog::Explainer> explainer = nullptr;
    mutable const Code* code = nullptr;
  };

  /// Throws SourceError. Touches no device.
  Function(const char* skeleton, const Source& source, detail::Signature signature);
  /// The hand-written kernel that is the source's entry. All its parameters are extras. `files` are
  /// what the source includes.
  Function(Source source, rewriter::Files files, MacroTable table);
  /// Stands in for an operation without a user's function, such as "transpose". It takes no extras.
  explicit Function(const char* operation);

  const Source& source() const { return source_; }
  const detail::Signature& signature() const { return signature_; }
  /// Such as `Zip "saxpy"`.
  const std::string& description() const { return description_; }
  /// Stands for the skeleton and the source's text. Defines and options do not count.
  std::uint64_t identity() const { return identity_; }
  /// The options for the driver.
  const std::string& options() const { return options_; }
  bool has_options_of(const Function& other) const {
    return options_digest_ == other.options_digest_;
  }

  /// The parameters, with the facts that hold for every variant so far.
  const Module& common() const { return common_; }
  std::span<const Parameter> extra_parameters() const {
    return std::span(common_.parameters).subspan(signature_.inputs.size());
  }
  bool is_pure() const { return !common_.effects.side_effects && !common_.effects.work_items; }

  /// Parses the source again if it tests macros that differ on this device. Needs the Lock.
  const Variant& on(const runtime::Device& device) const;
  const Code& code_on(const runtime::Device& device) const;

  /// The same function with the elements of its `row_tables`, of these types, as further inputs; or
  /// null if there is none. Needs the Lock.
  std::shared_ptr<const Function> with_rows_as_inputs(std::span<const Type* const> types) const;

 private:
  Function(const Function& other, Source source, detail::Signature signature);

  void parse_first();
  const Variant& variant_for(const runtime::Device& device) const;
  const Variant& add_variant(const rewriter::Macros& device) const;
  void check_signature(const Module& module) const;
  void merge(const Module& module) const;

  const char* skeleton_;
  Source source_;
  detail::Signature signature_;
  mutable std::string description_;
  std::string options_;
  Digest options_digest_;
  std::uint64_t identity_ = 0;
  rewriter::Entry kind_ = rewriter::Entry::function;
  MacroTable table_;
  mutable rewriter::Files files_;
  mutable std::deque<Variant> variants_;
  /// The variant of each device so far. The weak pointer keeps its address from being used again.
  struct Seen {
    const runtime::Device* device;
    std::weak_ptr<const runtime::Device> life;
    const Variant* variant;
  };
  mutable std::vector<Seen> seen_;
  mutable Module common_;
  mutable std::optional<std::shared_ptr<const Function>> with_rows_;
};

/// Throws ArgumentError with the function's description before the message.
[[noreturn]] void refuse(const Function& function, const std::string& message);

/// Like `mismatch`, but also tells apart two OSSICLE_STRUCTs of one layout, and lets a function
/// take the bytes of a `Vector<bool>` as `uchar`.
std::optional<std::string> mismatch(const Type& host, const rewriter::Declared& declared);

/// ": reason", or nothing for an empty one.
std::string because(const std::string& reason);

}  // namespace ossicle::graph
