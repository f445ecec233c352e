#pragma once

#include <memory>
#include <type_traits>
#include <vector>

#include <ossicle/detail/array.hpp>
#include <ossicle/skeleton.hpp>
#include <ossicle/source.hpp>

namespace ossicle {
namespace detail {

/// Merges the devices' copies of a container under `Distribution::copy(combine, identity)`.
class OSSICLE_API Combiner {
 public:
  Combiner(const Type& type, const void* identity);
  Combiner(const Combiner&) = delete;
  Combiner& operator=(const Combiner&) = delete;
  virtual ~Combiner() = default;

  const Type& type() const { return *type_; }
  const std::byte* identity() const { return identity_.data(); }

  /// total[i] = combine(total[i], copy[i])
  virtual void combine(Array& total, const Array& copy) const = 0;

 private:
  const Type* type_;
  std::vector<std::byte> identity_;
};

OSSICLE_API std::shared_ptr<const Combiner> device_combiner(const Source& source, const Type& type,
                                                            const void* identity,
                                                            bool vouched_for = false);

/// Throws ArgumentError if the elements' type cannot hold the identity.
OSSICLE_API void require_exact_identity(const Type& given, const void* identity,
                                        const Type& element);

template <class T, class Combine>
class HostCombiner final : public Combiner {
 public:
  HostCombiner(Combine combine, const T& identity)
      : Combiner(type_of<T>(), &identity), combine_(std::move(combine)) {}

  void combine(Array& total, const Array& copy) const override {
    auto* into = reinterpret_cast<T*>(total.write());
    const auto* from = reinterpret_cast<const T*>(copy.read());
    for (std::size_t i = 0; i < total.shape().size(); ++i) {
      into[i] = static_cast<T>(combine_(into[i], from[i]));
    }
  }

 private:
  Combine combine_;
};

}  // namespace detail

/// What `Distribution::copy(combine, identity)` returns. It becomes a Distribution once the
/// element type is known, so an identity of `0` suits any container of numbers.
template <class Combine, class Identity>
class CombinedCopies {
 public:
  CombinedCopies(Combine combine, Identity identity)
      : combine_(std::move(combine)), identity_(identity) {}

  template <class T>
  Distribution of() const {
    const auto identity = static_cast<T>(identity_);
    if constexpr (std::is_integral_v<T> && std::is_arithmetic_v<Identity>) {
      detail::require_exact_identity(detail::type_of<Identity>(), &identity_, detail::type_of<T>());
    }
    Distribution result = Distribution::copy();
    if constexpr (requires { is_vouched_for(combine_); }) {
      result.combiner_ = detail::device_combiner(combine_.source(), detail::type_of<T>(), &identity,
                                                 is_vouched_for(combine_));
    } else if constexpr (std::is_base_of_v<Skeleton, Combine>) {
      result.combiner_ =
          detail::device_combiner(combine_.source(), detail::type_of<T>(), &identity);
    } else if constexpr (std::is_convertible_v<Combine, Source>) {
      result.combiner_ = detail::device_combiner(combine_, detail::type_of<T>(), &identity);
    } else {
      result.combiner_ = std::make_shared<detail::HostCombiner<T, Combine>>(combine_, identity);
    }
    return result;
  }

  operator Distribution() const { return of<Identity>(); }

 private:
  Combine combine_;
  Identity identity_;
};

}  // namespace ossicle
