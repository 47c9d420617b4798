#pragma once

// How failures cross the boundary, and the checks that every pointer gets.

#include <algorithm>
#include <cstddef>
#include <exception>
#include <span>
#include <stdexcept>
#include <string>

#include "fieldstep/fieldstep_c.h"
#include "layouts/src/checks.h"

namespace fieldstep::c {

using detail::ParameterError;

/// A failure that the C++ API has no ErrorCode for.
class Failure : public std::runtime_error {
 public:
  Failure(fieldstep_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  fieldstep_status status() const { return status_; }

 private:
  fieldstep_status status_;
};

/// Gives the status of an exception, and makes its text this thread's last error.
fieldstep_status report(const std::exception_ptr& exception) noexcept;

/// The body of every entry point that can fail.
template <class Work>
fieldstep_status guard(Work work) noexcept {
  try {
    work();
    return FIELDSTEP_OK;
  } catch (...) {
    return report(std::current_exception());
  }
}

/// Refuses a null pointer to any items, and more of them than could fit in memory.
void checkArray(const char* name, const void* items, std::size_t count, std::size_t itemBytes);

template <class T>
T& required(const char* name, T* pointer) {
  if (pointer == nullptr) throw ParameterError(name, "is a null pointer");
  return *pointer;
}

inline std::string_view textOf(const char* name, const char* text) { return &required(name, text); }

template <class T>
std::span<T> arrayOf(const char* name, T* items, std::size_t count) {
  checkArray(name, items, count, sizeof(T));
  return {items, count};
}

/// The `items, capacity, count` that a call ends in.
template <class T>
class ListOutput {
 public:
  ListOutput(const char* name, T* items, std::size_t capacity, std::size_t* count)
      : items_(arrayOf(name, items, capacity)), count_(required("count", count)) {}

  template <class ItemAt>
  void fill(std::size_t count, ItemAt itemAt) const {
    for (std::size_t i = 0; i < std::min(count, items_.size()); ++i) items_[i] = itemAt(i);
    count_ = count;
  }

 private:
  std::span<T> items_;
  std::size_t& count_;
};

}  // namespace fieldstep::c
