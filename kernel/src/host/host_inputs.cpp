#include "kernel/src/host/host_inputs.h"

#include <algorithm>

#include "fields/src/expressions/parser.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {

void HostInputs::reset(const HostRows& rows, double time) {
  const std::span<const HostInput> given = rows.given->attributes;
  if (given.data() == nullptr && !given.empty())
    throw ParameterError("attributes", "is a null pointer");
  if (std::ranges::count(given, kRadiusInput, &HostInput::name) != 0)
    throw ParameterError("attributes", "cannot include the radius, which has members of its own");
  rows_ = &rows;
  time_ = time;
  radii_.clear();
  while (copies_.size() < given.size()) copies_.emplace_back(defaultArenaMemory());
  for (Column<double>& copy : copies_) copy.clear();
}

Attribute HostInputs::radii() const {
  if (!rows_->radius.varies()) return {nullptr, rows_->radius.shared};
  if (radii_.empty()) {
    radii_.resize(rows_->count);
    activeHostKernels().readNumbers(rows_->radius.column, 0, rows_->count, radii_.data());
  }
  return {radii_.data()};
}

Attribute HostInputs::births() const { return find(kAgeInput).value_or(Attribute{}); }

std::optional<Attribute> HostInputs::find(std::string_view name) const {
  const std::span<const HostInput> given = rows_->given->attributes;
  const auto input = std::ranges::find(given, name, &HostInput::name);
  if (input == given.end()) return {};
  Column<double>& copy = copies_[input - given.begin()];
  if (copy.empty()) {
    copy.resize(rows_->count);
    readInput(*rows_, *input, copy.data());
    if (name == kAgeInput)
      std::ranges::transform(copy, copy.begin(), [&](double age) { return time_ - age; });
  }
  return Attribute{copy.data()};
}

std::vector<std::string_view> HostInputs::names() const {
  std::vector<std::string_view> all;
  for (const HostInput& input : rows_->given->attributes) all.push_back(input.name);
  return all;
}

}  // namespace fieldstep::detail
