#include "kernel/src/soft/mesh_shells.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "kernel/src/soft/welding.h"

namespace fieldstep::detail {
namespace {

constexpr std::uint32_t kNoSheet = 0xFFFFFFFF;

/// Triangles, joined into sheets across each edge that just two of them share.
class Sheets {
 public:
  struct Member {
    std::uint32_t sheet = kNoSheet;  ///< The index of its first triangle. None for a repeat.
    int winding = 1;                 ///< -1 if it is wound against that triangle.
  };

  explicit Sheets(const std::vector<Triangle>& triangles)
      : members(triangles.size()), isOpen(triangles.size()), joins_(triangles.size()) {
    std::vector<Triangle> keys = triangles;
    for (Triangle& key : keys) std::sort(key.begin(), key.end());
    originals = firstEqualsOf(keys);
    listSides(triangles);
    forEachEdge([&](std::span<const Side> sides) {
      if (sides.size() != 2) return;
      const int winding = -sides[0].direction * sides[1].direction;
      joins_[sides[0].triangle][sides[0].corner] = {sides[1].triangle, winding};
      joins_[sides[1].triangle][sides[1].corner] = {sides[0].triangle, winding};
    });
    for (std::uint32_t first = 0; first < triangles.size(); ++first) {
      if (originals[first] == first && members[first].sheet == kNoSheet) spreadFrom(first);
    }
    // A closed sheet runs along each of its edges as often one way as the other.
    forEachEdge([&](std::span<const Side> sides) {
      std::map<std::uint32_t, int> sums;
      for (const Side& side : sides)
        sums[members[side.triangle].sheet] += side.direction * members[side.triangle].winding;
      for (const auto& [sheet, sum] : sums) {
        if (sum != 0) isOpen[sheet] = true;
      }
    });
  }

  std::vector<std::uint32_t> originals;  ///< By triangle: the first with the same corners.
  std::vector<Member> members;           ///< By triangle.
  std::vector<bool> isOpen;              ///< By sheet.

 private:
  struct Side {
    std::uint64_t edge;
    std::uint32_t triangle;
    std::uint8_t corner;
    std::int8_t direction;
  };

  struct Join {
    std::uint32_t triangle = 0;
    int winding = 0;  ///< 0 if there is none.
  };

  void listSides(const std::vector<Triangle>& triangles) {
    for (std::uint32_t index = 0; index < triangles.size(); ++index) {
      if (originals[index] != index) continue;
      for (std::uint8_t corner = 0; corner < 3; ++corner) {
        const std::uint64_t from = triangles[index][corner];
        const std::uint64_t to = triangles[index][(corner + 1) % 3];
        sides_.push_back(from < to ? Side{from << 32 | to, index, corner, 1}
                                   : Side{to << 32 | from, index, corner, -1});
      }
    }
    std::sort(sides_.begin(), sides_.end(), [](const Side& a, const Side& b) {
      return std::tie(a.edge, a.triangle) < std::tie(b.edge, b.triangle);
    });
  }

  template <class Visit>
  void forEachEdge(Visit visit) const {
    for (std::size_t first = 0, end = 0; first < sides_.size(); first = end) {
      while (end < sides_.size() && sides_[end].edge == sides_[first].edge) ++end;
      visit(std::span(sides_).subspan(first, end - first));
    }
  }

  void spreadFrom(std::uint32_t first) {
    members[first].sheet = first;
    for (std::vector<std::uint32_t> pending{first}; !pending.empty();) {
      const std::uint32_t triangle = pending.back();
      pending.pop_back();
      for (const Join& join : joins_[triangle]) {
        if (join.winding == 0 || members[join.triangle].sheet != kNoSheet) continue;
        members[join.triangle] = {first, members[triangle].winding * join.winding};
        pending.push_back(join.triangle);
      }
    }
  }

  std::vector<Side> sides_;
  std::vector<std::array<Join, 3>> joins_;
};

}  // namespace

bool spansArea(Vec3 a, Vec3 b, Vec3 c) {
  const Vec3 area = cross(b - a, c - a);
  return dot(area, area) > 1e-18 * dot(b - a, b - a) * dot(c - a, c - a);
}

MeshShells meshShellsOf(std::span<const Vec3> vertices, std::span<const Triangle> triangles) {
  const std::vector<Triangle> welded = WeldedMesh(vertices, triangles).triangles;
  const Sheets sheets(welded);

  MeshShells shells{.facings = {1}};
  std::vector<double> volumes{0};
  std::vector<std::uint32_t> shellOfSheet(welded.size(), MeshShells::kLoose);
  for (std::uint32_t index = 0; index < welded.size(); ++index) {
    auto [a, b, c] = welded[index];
    if (!spansArea(vertices[a], vertices[b], vertices[c])) continue;
    const auto [sheet, winding] = sheets.members[sheets.originals[index]];
    std::uint32_t& shell = shellOfSheet[sheet];
    if (!sheets.isOpen[sheet]) {
      if (sheets.originals[index] != index) continue;
      if (shell == MeshShells::kLoose) {
        shell = static_cast<std::uint32_t>(volumes.size());
        volumes.push_back(0);
        shells.facings.push_back(1);
      }
      if (winding < 0) {
        std::swap(b, c);
        shells.facings[shell] = 0;
      }
    }
    volumes[shell] += dot(vertices[a], cross(vertices[b], vertices[c]));
    shells.triangles.push_back({a, b, c});
    shells.shellOfTriangle.push_back(shell);
  }
  for (std::size_t shell = 0; shell < volumes.size(); ++shell) {
    if (volumes[shell] < 0) shells.facings[shell] *= -1;
  }
  return shells;
}

}  // namespace fieldstep::detail
