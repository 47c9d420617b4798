#include "cli/src/replay/solid_models.h"

#include "cli/src/console.h"
#include "cli/src/replay/budget.h"
#include "cli/src/replay/scenery.h"
#include "layouts/src/length.h"

namespace fieldstep::cli {

SolidModels::SolidModels() : models_(kSolidShapeBytes) {}

SolidModels::Look SolidModels::add(const detail::Group& group) {
  Look look;
  Json parts = Json::array();
  for (const Collider& part : group.solid) {
    const Bounds bounds = detail::placed(extentOf(part.shape), part.offset, 0);
    look.radius =
        std::max(look.radius, detail::lengthOf(middleOf(bounds)) + diagonalOf(bounds) / 2);
    parts.push_back(describeShape(part.shape, part.offset, kMostHullVertices));
    anyCoarser_ |= parts.back().erase("coarser") != 0;
  }
  if (!indices_.contains(parts) && models_.add(parts)) indices_.emplace(parts, indices_.size());
  if (const auto found = indices_.find(parts); found != indices_.end()) {
    look.model = found->second;
  } else {
    shownAsBalls_ += group.instances;
  }
  return look;
}

std::size_t SolidModels::bytes() const { return kSolidShapeBytes - models_.bytesLeft(); }

void SolidModels::describe(Json& page, Omissions& omissions) const {
  page["models"] = models_.items();
  if (shownAsBalls_ != 0) omissions.add(withCommas(shownAsBalls_) + " of its solids as balls");
  if (anyCoarser_) omissions.add("hulls with fewer corners");
}

}  // namespace fieldstep::cli
