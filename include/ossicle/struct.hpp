#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>

#include <ossicle/detail/type.hpp>

namespace ossicle::detail {

template <class T, class M>
Member describe_member(const char* name, M T::*member) {
  union Unbuilt {
    char bytes[sizeof(T)];
    T object;
  };
  const Unbuilt probe{};
  const char* place = reinterpret_cast<const char*>(&(probe.object.*member));
  return {name, static_cast<std::size_t>(place - probe.bytes), type_of<M>()};
}

template <class T, template <class...> class List, class... Descriptors>
Type describe_struct(List<Descriptors...> /*members*/) {
  static_assert(std::is_trivially_copyable_v<T>, "OSSICLE_STRUCT needs a trivially copyable type");
  Type type = opaque_type(typeid(T), sizeof(T), alignof(T));
  type.kind = Type::Kind::record;
  type.members = {describe_member<T>(Descriptors::name, Descriptors::pointer)...};
  return type;
}

template <class T>
Type describe_struct() {
  return describe_struct<T>(boost::describe::describe_members<T, boost::describe::mod_public>{});
}

}  // namespace ossicle::detail

/// Defines a struct on the devices under its C++ name, and has its layout checked member by
/// member. Write it after the struct, in the same namespace, and list every member in order;
/// leaving one out does not compile.
///
///   struct Body { float3 position; float mass; };
///   OSSICLE_STRUCT(Body, position, mass)
#define OSSICLE_STRUCT(Name, ...)                                                                \
  BOOST_DESCRIBE_STRUCT(Name, (), (__VA_ARGS__))                                                 \
  [[maybe_unused]] inline void ossicle_list_every_member(const Name& ossicle_object) {           \
    [[maybe_unused]] const auto& [__VA_ARGS__] = ossicle_object;                                 \
  }                                                                                              \
  [[maybe_unused]] inline ::ossicle::detail::Type ossicle_describe(::std::type_identity<Name>) { \
    return ::ossicle::detail::describe_struct<Name>();                                           \
  }
