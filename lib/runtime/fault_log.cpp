#include "runtime/fault_log.hpp"

#include <map>
#include <utility>

#include <ossicle/error.hpp>

#include "runtime/hardware.hpp"

namespace ossicle::runtime {
namespace {

constexpr std::size_t page_records = 512;
constexpr std::size_t page_bytes = page_records * sizeof(FaultLog::Record);
constexpr std::size_t least_spare_bytes = 1024;

std::uint64_t verdicts_made = 0;

std::map<const Queue*, FaultLog>& all_logs() {
  static auto* const logs = new std::map<const Queue*, FaultLog>;
  return *logs;
}

bool is_reported(const Verdict& verdict) {
  return verdict.reported || (verdict.stands_for_it && is_reported(*verdict.stands_for_it));
}

}  // namespace

struct FaultLog::Page {
  std::unique_ptr<Memory> memory;
  cl::Buffer buffer;
  std::size_t spare_bytes;
  /// Pinned, since NVIDIA's driver is slow to end any other read that does not block.
  cl::Buffer pinned;
  Record* answers = nullptr;

  std::size_t used = 0;
  /// The records before `asked` are on the host once `sent` has passed.
  std::size_t asked = 0;
  Fence sent = {};
  bool has_failures = false;
  std::deque<Watch> watches = {};
};

FaultLog& FaultLog::of(const Device& device) {
  return all_logs().try_emplace(&device.queue(), device.queue()).first->second;
}

FaultLog::FaultLog(Queue& queue) : queue_(queue) {}

FaultLog::~FaultLog() {
  std::ranges::move(pages_, std::back_inserter(idle_));
  for (const auto& page : idle_)
    queue_.commands().enqueueUnmapMemObject(page->pinned, page->answers);
}

void FaultLog::close(Queue& queue) {
  const auto found = all_logs().find(&queue);
  if (found == all_logs().end()) return;
  FaultLog& log = found->second;
  try {
    log.ask().wait();
    log.read_answers();
  } catch (const Error&) {
    for (const auto& page : log.pages_) {
      for (const Watch& watch : page->watches) {
        watch.verdict->log = nullptr;
        watch.verdict->failure = std::current_exception();
      }
    }
  }
  all_logs().erase(found);
  Doubts::thin_bundles();
}

void FaultLog::open_page(Device& device, std::size_t spare_bytes) {
  if (!pages_.empty()) {
    ask();
    read_all_answers();
  }
  const auto fitting = std::ranges::find_if(
      idle_, [&](const auto& page) { return page->spare_bytes >= spare_bytes; });
  if (fitting != idle_.end()) {
    Page& page = **fitting;
    if (page.has_failures) {
      check(queue_.commands().enqueueFillBuffer(page.buffer, cl_uint{0}, page.spare_bytes,
                                                page_bytes),
            "clear a buffer");
    }
    page.used = page.asked = 0;
    page.has_failures = false;
    pages_.push_back(std::move(*fitting));
    idle_.erase(fitting);
    return;
  }

  spare_bytes = round_up(std::max(spare_bytes, least_spare_bytes), least_spare_bytes);
  std::vector<std::byte> zeros(2 * spare_bytes + page_bytes);
  const cl::Context& context = device.hardware().context();
  cl_int status = CL_SUCCESS;
  const cl::Buffer buffer(context, CL_MEM_COPY_HOST_PTR, zeros.size(), zeros.data(), &status);
  check(status, "create a buffer");
  const cl::Buffer pinned(context, CL_MEM_ALLOC_HOST_PTR, page_bytes, nullptr, &status);
  check(status, "allocate pinned memory");
  // The queue is in order, so the mapping is there before the first answers.
  void* answers = queue_.commands().enqueueMapBuffer(pinned, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE,
                                                     0, page_bytes, nullptr, nullptr, &status);
  check(status, "map pinned memory");
  pages_.push_back(
      std::make_unique<Page>(Page{Memory::around(buffer(), device, zeros.size(), nullptr), buffer,
                                  spare_bytes, pinned, static_cast<Record*>(answers)}));
}

FaultLog::Place FaultLog::reserve(Device& device, std::size_t records, std::size_t spare_bytes) {
  if (pages_.empty() || pages_.back()->used + records > page_records ||
      pages_.back()->spare_bytes < spare_bytes) {
    open_page(device, std::max(spare_bytes, pages_.empty() ? 0 : pages_.back()->spare_bytes));
  }
  Page& page = *pages_.back();
  reserved_ = std::exchange(page.used, page.used + records);
  return {{page.memory.get(), &device, {}},
          page.spare_bytes + reserved_ * sizeof(Record),
          page.spare_bytes + page_bytes};
}

Doubts FaultLog::watch(const Device& device, std::size_t record,
                       std::shared_ptr<const Explainer> explainer) {
  auto verdict = std::make_shared<Verdict>(Verdict{verdicts_made++, this});
  pages_.back()->watches.push_back(
      {verdict, reserved_ + record, std::move(explainer), device.stats()});
  return Doubts(std::move(verdict));
}

Fence FaultLog::ask() {
  if (pages_.empty()) return {};
  Page& page = *pages_.back();
  if (page.asked < page.used) {
    check(queue_.commands().enqueueReadBuffer(
              page.buffer, CL_FALSE, page.spare_bytes + page.asked * sizeof(Record),
              (page.used - page.asked) * sizeof(Record), page.answers + page.asked),
          "fetch the results of checks");
    page.asked = page.used;
    page.sent = queue_.submitted();
  }
  return page.sent;
}

bool FaultLog::read_answers() {
  bool any = false;
  while (!pages_.empty() && pages_.front()->sent.passed()) {
    Page& page = *pages_.front();
    for (; !page.watches.empty() && page.watches.front().record < page.asked;
         page.watches.pop_front()) {
      Watch& watch = page.watches.front();
      Verdict& verdict = *watch.verdict;
      verdict.log = nullptr;
      any = true;
      const Record& record = page.answers[watch.record];
      if (record.site == 0) continue;
      page.has_failures = true;
      verdict.failure = watch.explainer->explain(record);
      // A program that catches its errors need never call `finish`.
      if (failed_.size() == failed_.capacity()) {
        std::erase_if(failed_, [](const Watch& old) {
          return old.context.expired() || is_reported(*old.verdict);
        });
      }
      failed_.push_back({watch.verdict, 0, nullptr, watch.context});
    }
    if (pages_.size() == 1) break;
    idle_.push_back(std::move(pages_.front()));
    pages_.pop_front();
  }
  return any;
}

void FaultLog::read_all_answers() {
  bool any = false;
  for (auto& [queue, log] : all_logs()) any |= log.read_answers();
  if (any) Doubts::thin_bundles();
}

std::uint64_t FaultLog::next_number() { return verdicts_made; }

void FaultLog::excuse_since(std::uint64_t number) {
  const auto excuse = [&](const Watch& watch) {
    watch.verdict->reported |= watch.verdict->number >= number;
  };
  for (auto& [queue, log] : all_logs()) {
    std::ranges::for_each(log.failed_, excuse);
    for (const auto& page : log.pages_) std::ranges::for_each(page->watches, excuse);
  }
}

Fences FaultLog::ask_all(const DeviceSet* devices) {
  Fences fences;
  for (auto& [queue, log] : all_logs()) {
    bool is_due = devices == nullptr;
    for (std::size_t d = 0; !is_due && d < devices->size(); ++d)
      is_due = &(*devices)[d].queue() == queue;
    if (is_due) fences.push_back(log.ask());
  }
  return fences;
}

void FaultLog::throw_unreported(const DeviceSet& devices) {
  read_all_answers();
  std::vector<std::shared_ptr<Verdict>> found;
  for (auto& [queue, log] : all_logs()) {
    std::erase_if(log.failed_, [&](const Watch& watch) {
      if (watch.context.lock().get() != &devices.stats()) return watch.context.expired();
      if (!is_reported(*watch.verdict)) found.push_back(watch.verdict);
      return true;
    });
  }
  if (!found.empty())
    std::rethrow_exception(std::ranges::min(found, {}, &Verdict::number)->failure);
}

}  // namespace ossicle::runtime
