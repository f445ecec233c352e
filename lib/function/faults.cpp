#include "function/faults.hpp"

#include <ossicle/error.hpp>

#include "support/text.hpp"

namespace ossicle::graph {
namespace {

using rewriter::Fault;
using runtime::FaultLog;

std::string what_happened(const FaultLog::Record& record, const std::string& subject) {
  const std::string name = text('`', subject, '`');
  const auto outside = [&](const char* index, const char* unit) {
    const std::string size = count_of(static_cast<std::size_t>(record.size), unit);
    return text(
        index, ' ', record.index, " is outside ",
        subject.empty() ? "the " + size + " that there are" : text(name, ", which has ", size));
  };
  switch (const auto kind = static_cast<Fault>(record.kind)) {
    case Fault::index:
      if (record.size >= 0) return outside("index", "element");
      return text("index ", record.index, " of ", subject.empty() ? "a pointer" : name,
                  " is outside all containers of the call");
    case Fault::column:
      return outside("column", "column");
    case Fault::row:
      return outside("row", "row");
    case Fault::plane:
      return outside("plane", "plane");
    case Fault::dx:
    case Fault::dy:
    case Fault::dz:
      return text("the offset ",
                  kind == Fault::dx   ? "dx"
                  : kind == Fault::dy ? "dy"
                                      : "dz",
                  " = ", record.index, " is beyond the reach of ", record.size);
    case Fault::division:
      return "an integer is divided by zero";
    case Fault::no_result:
      return name + " has reached its end without returning a value";
    case Fault::unfit:
      break;
  }
  return text("a value of ", subject.empty() ? "the snippet" : name,
              " does not fit the elements that it is stored in. Store a smaller one, or let the "
              "binding saturate");
}

class Sites final : public FaultLog::Explainer {
 public:
  Sites(std::string function, std::vector<rewriter::Site> sites)
      : function_(std::move(function)), sites_(std::move(sites)) {}

  std::exception_ptr explain(const FaultLog::Record& record) const override {
    const auto& [place, subject] = sites_.at(record.site - 1);
    const bool is_own = place.file == "<ossicle>";
    const std::string where =
        is_own ? "" : text(place.file, ':', place.line, ':', place.column, ": ");
    return std::make_exception_ptr(IndexError(
        text(where, function_, ": ", what_happened(record, subject)), is_own ? 0 : place.line,
        is_own ? 0 : place.column, record.index, std::max<std::int64_t>(record.size, 0)));
  }

 private:
  std::string function_;
  std::vector<rewriter::Site> sites_;
};

}  // namespace

std::shared_ptr<const FaultLog::Explainer> explainer_for(std::string function,
                                                         rewriter::Checks checks) {
  return std::make_shared<Sites>(std::move(function), std::move(checks.sites));
}

}  // namespace ossicle::graph
