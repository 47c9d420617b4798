#pragma once

// Arguments with which any entry point succeeds, so that a test can spoil one at a time.

#include <array>
#include <cstring>
#include <map>
#include <string_view>
#include <typeindex>

#include "tests/c/twins.h"

namespace fieldstep::test {

/// One argument of any type, with room for what it points to.
struct Argument {
  enum class Role { Value, Id, Handle, Pointer };
  using Bytes = std::array<std::uint64_t, 64>;

  template <class T>
  static Bytes bytesOf(const T& given) {
    static_assert(sizeof(std::array<T, 1>) <= sizeof(Bytes));
    Bytes bytes{};
    std::memcpy(bytes.data(), &given, sizeof(std::array<T, 1>));
    return bytes;
  }

  template <class T>
  T as() const {
    std::array<T, 1> result;
    std::memcpy(&result, value.data(), sizeof result);
    return result[0];
  }

  friend bool operator==(const Argument&, const Argument&) = default;

  Role role = Role::Value;
  Bytes value{};
  Bytes target{};
};

/// A good value of each type, for the entry point `name`. One that it does not have is zero.
class GoodArguments {
 public:
  explicit GoodArguments(std::string_view name);

  template <class T>
  void fill(Argument& argument) const {
    using Target = std::remove_cv_t<std::remove_pointer_t<T>>;
    if constexpr (requires(T id) { id.id; }) argument.role = Argument::Role::Id;
    if constexpr (requires(T handle) { handle.generation; }) argument.role = Argument::Role::Handle;
    argument.value = valueOf(typeid(T));
    if constexpr (std::is_pointer_v<T> && !std::is_function_v<Target>) {
      argument.role = Argument::Role::Pointer;
      if (values_.contains(typeid(T))) return;
      argument.value = Argument::bytesOf(argument.target.data());
      argument.target = valueOf(typeid(Target));
    }
  }

  /// fieldstep_body_attach alone needs two unlike values of one type.
  void amend(std::vector<Argument>& arguments) const {
    if (anchor_ && arguments.size() == 3) arguments[2].value = Argument::bytesOf(anchor_);
  }

  std::uint64_t hash() const { return hashOf(twins_.c) ^ arcadeHash(); }

 private:
  template <class T>
  T keep(const T& value) {
    values_[typeid(T)] = Argument::bytesOf(value);
    return value;
  }

  Argument::Bytes valueOf(std::type_index type) const {
    return values_.contains(type) ? values_.at(type) : Argument::Bytes{};
  }

  void keepStructs();
  void keepObjects();
  void keepBodies(std::string_view name);
  void keepFormula(std::string_view name);
  void keepArcade();
  std::uint64_t arcadeHash() const;

  Twins twins_;
  std::map<std::type_index, Argument::Bytes> values_;
  BodyHandle anchor_;
  fieldstep_arcade_member arcadeMember_{};
  fieldstep_arcade_batch arcadeBatch_{};
  std::string text_;
  std::vector<std::byte> bytes_;
  std::array<double, 6> hostBody_{};
};

}  // namespace fieldstep::test
