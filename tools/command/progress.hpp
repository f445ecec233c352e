#pragma once

namespace ossicle::command {

/// While it lives, a terminal on standard error shows how far a call in chunks has come.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

 private:
  bool is_shown_ = false;
};

}  // namespace ossicle::command
