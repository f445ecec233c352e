#pragma once

#include <chrono>

#include "search.hpp"

namespace ossicle::command::tune {

/// Shares a time budget among searches, and shows a bar on standard error if that is a terminal.
class Progress : public Observer {
 public:
  /// `work` is the sum of what the searches pass to `begin`.
  Progress(double seconds, std::size_t work, bool verbose);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() override;

  /// Gives the next search its share of the time that is left.
  void begin(std::size_t work);
  /// Writes a line to standard output, above the bar.
  void print(const std::string& line);

  bool proceed(const std::string& subject, double done) override;
  void measured(const Values& values, const std::string& verdict) override;
  void failed(const Values& values, const std::string& fault) override;

 private:
  double elapsed() const;
  void clear();

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double seconds_;
  double all_work_;
  bool verbose_;
  bool has_terminal_;
  double work_before_ = 0;
  double work_ = 0;
  double began_ = 0;
  double deadline_ = 0;
  std::string bar_;
};

}  // namespace ossicle::command::tune
