#include "bindings/c/src/status.h"

#include <array>
#include <cstdint>
#include <new>
#include <string_view>

#include "layouts/src/support/text.h"

namespace fieldstep::c {
namespace {

static_assert(int{FIELDSTEP_INVALID_ARGUMENT} == int(ErrorCode::InvalidArgument) &&
              int{FIELDSTEP_STEP_TOO_LONG} == int(ErrorCode::StepTooLong));

/// Of a fixed size, so that running out of memory can be reported too.
thread_local std::array<char, 2048> lastError{};

/// The C++ API spells `parameter` in camelCase, and C in snake_case.
void setLastError(std::string_view text, std::string_view parameter = {}) {
  std::size_t length = 0;
  const auto append = [&](char letter) {
    if (length + 1 < lastError.size()) lastError[length++] = letter;
  };
  detail::spellInSnakeCase(parameter, append);
  for (const char letter : text.substr(parameter.size())) append(letter);
  if (length + 1 == lastError.size()) {  // Leaves no UTF-8 sequence cut short.
    while (length > 0 && static_cast<unsigned char>(lastError[length - 1]) >= 0x80) --length;
  }
  lastError[length] = '\0';
}

}  // namespace

fieldstep_status report(const std::exception_ptr& exception) noexcept {
  const auto give = [](fieldstep_status status, const char* text) {
    setLastError(text);
    return status;
  };
  try {
    std::rethrow_exception(exception);
  } catch (const ParameterError& error) {
    setLastError(error.what(), error.name());
    return static_cast<fieldstep_status>(error.code());
  } catch (const Error& error) {
    return give(static_cast<fieldstep_status>(error.code()), error.what());
  } catch (const Failure& failure) {
    return give(failure.status(), failure.what());
  } catch (const std::bad_alloc&) {
    return give(FIELDSTEP_OUT_OF_MEMORY, "out of memory");
  } catch (const std::length_error&) {
    return give(FIELDSTEP_OUT_OF_MEMORY, "out of memory: no array can be that long");
  } catch (const std::exception& error) {
    return give(FIELDSTEP_INTERNAL, error.what());
  } catch (...) {
    return give(FIELDSTEP_INTERNAL, "an exception that is not a std::exception");
  }
}

void checkArray(const char* name, const void* items, std::size_t count, std::size_t itemBytes) {
  if (count > PTRDIFF_MAX / itemBytes) {
    throw ParameterError(name, "cannot have as many as " + std::to_string(count) + " items");
  }
  if (count != 0 && items == nullptr) throw ParameterError(name, "is a null pointer");
}

}  // namespace fieldstep::c

const char* fieldstep_last_error() { return fieldstep::c::lastError.data(); }
