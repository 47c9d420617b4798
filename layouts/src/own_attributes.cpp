// The part of BodyArena that holds what only formulas and outputs read.

#include "layouts/src/body_arena.h"
#include "layouts/src/support/text.h"

namespace fieldstep::detail {

void BodyArena::setBirth(std::size_t row, double time) {
  admit(births_, time);
  births_.set(row, time);
}

std::span<double> BodyArena::editBirths() {
  births_.separate(size(), capacity_);
  return births_.rows();
}

void BodyArena::shiftBirths(double seconds) noexcept {
  if (!births_.varies()) births_.fill(births_.shared() + seconds);
  for (double& birth : births_.rows()) birth += seconds;
}

std::span<Vec3> BodyArena::editCrossings() {
  crossings_.separate(size(), capacity_);
  return crossings_.rows();
}

std::optional<std::size_t> BodyArena::findAttribute(std::string_view name) const {
  const std::span<const std::string> names = attributeNames();
  const auto found = std::ranges::find(names, name);
  return found != names.end() ? std::optional<std::size_t>(found - names.begin()) : std::nullopt;
}

void BodyArena::makeAttributeColumns(std::size_t count) {
  while (ownAttributes_.size() < count) ownAttributes_.emplace_back(0, memory());
}

void BodyArena::admitOwnAttributes(std::span<const AttributeArray> attributes) {
  constexpr std::size_t kMostAttributes = 256;
  std::shared_ptr<const std::vector<std::string>> names = attributeNames_;
  for (const auto& [name, values] : attributes) {
    if (const auto bad = std::ranges::find_if_not(values, [](double one) { return isFinite(one); });
        bad != values.end()) {
      throw ParameterError("attributes",
                           "must be finite, but " + quote(name) + " is " + toText(*bad));
    }
    const std::size_t count = names ? names->size() : 0;
    const std::size_t index = names ? std::ranges::find(*names, name) - names->begin() : 0;
    if (index == kMostAttributes)
      throw ParameterError(
          "attributes", "must be no more than " + std::to_string(kMostAttributes) + " in a world");
    if (index == count) {
      auto longer = names ? *names : std::vector<std::string>();
      longer.emplace_back(name);
      names = std::make_shared<const std::vector<std::string>>(std::move(longer));
    }
    makeAttributeColumns(index + 1);
    ownAttributes_[index].separate(size(), capacity_);
  }
  attributeNames_ = std::move(names);
}

}  // namespace fieldstep::detail
