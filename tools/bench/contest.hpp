#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "check.hpp"
#include "peers/peer.hpp"

namespace bench {

struct Contender {
  std::string name;
  std::function<Trial()> set_up;
  /// Replaces the contest's check, for a yardstick that computes something else.
  Check check = {};
};

/// One row at one size: Ossicle and its peers on the same work.
struct Contest {
  std::size_t elements = 0;
  /// What one operation must read and write, each array counted once; 0 where that says nothing.
  std::size_t bytes = 0;
  /// How many operations one run does. Times are reported for one.
  std::size_t operations = 1;
  Check check = {};
  Trial ours = {};
  std::vector<Contender> peers = {};

  /// Enters every peer that offers this work.
  template <class... Parameters, class... Arguments>
  Contest& against(const Peers& all, Trial (Peer::*work)(Data&, Parameters...), Data& data,
                   Arguments... arguments) {
    for (const auto& [name, peer] : all.list) {
      peers.push_back({name, std::bind_front(work, peer, std::ref(data), arguments...)});
    }
    return *this;
  }

  Contest& against(std::string name, std::function<Trial()> set_up) {
    peers.push_back({std::move(name), std::move(set_up)});
    return *this;
  }
};

}  // namespace bench
