#pragma once

#include "ir/binding.hpp"
#include "ir/group.hpp"
#include "ranks/together.hpp"

// What a skeleton does with a call: inside `together` and with the Lock, it binds the arguments,
// makes a Node of the result, and submits that.
namespace ossicle::graph {

/// Checks the arguments of a call with `input_count` inputs, and chooses where it runs. Throws
/// ArgumentError or DeviceError, and changes no container. On a cluster, it fetches what this rank
/// lacks of them.
Call bind(const std::shared_ptr<const Function>& function, Arguments outputs, Arguments arguments,
          std::size_t input_count, std::size_t work_group_size, const Form& form = {});

/// The first half of `bind`, which does not communicate.
Call check_call(const std::shared_ptr<const Function>& function, Arguments outputs,
                Arguments arguments, std::size_t input_count, std::size_t work_group_size = 0,
                const Form& form = {});

/// Makes the node's results the contents of `outputs`. It runs when they are needed, or at once if
/// the program could tell the difference.
void submit(const std::shared_ptr<Node>& node, Arguments outputs);

/// Makes a node of the role `update` the producer of the stored value that it changes.
void submit_update(const std::shared_ptr<Node>& node, Value& target);

/// Gives a slice its Value. Throws ArgumentError if it no longer fits, or cannot be written.
void attach(const detail::Array& slice, std::size_t devices, bool writing);

/// Throws the exception that is being handled, unless the call is one that ranks make without
/// communicating. The program then goes on in step, and the call's results are lost.
void postpone_failure(const Call& call, Arguments outputs);

}  // namespace ossicle::graph
