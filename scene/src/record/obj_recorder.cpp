// Solids and soft bodies as Wavefront OBJ: one file, or a numbered sequence.

#include "fieldstep/error.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/support/text.h"
#include "scene/src/record/frame_recorders.h"
#include "scene/src/record/soft_parts.h"
#include "scene/src/record/solid_parts.h"
#include "scene/src/write_table.h"

namespace fieldstep::detail {
namespace {

/// One word, with nothing that would start a comment or join the next line to it.
std::string objectNameOf(const Group& group, std::uint64_t instance) {
  std::string name = group.name;
  const auto isUnsafe = [](unsigned char c) { return c <= ' ' || c == '#' || c == '\\'; };
  std::replace_if(name.begin(), name.end(), isUnsafe, '_');
  if (group.instances > 1 || name.empty()) appendCount(name += '_', instance);
  return name;
}

void writeObj(FileWriter& file, Rows& rows) {
  const World& world = rows.world();
  file.write("# " + frameStampOf(world) + '\n');
  std::uint64_t firstVertex = 1;
  std::string line;
  const auto writeElement = [&](char kind, std::span<const std::uint32_t> corners) {
    line = kind;
    for (const std::uint32_t corner : corners) appendCount(line += ' ', firstVertex + corner);
    file.write(line += '\n');
  };
  const auto writeSurface = [&](const auto& part) {
    const Row& row = rows.current()[rows.placeOf(part.firstId())];
    file.write("o " + objectNameOf(rows.loaded().groups[row.group], row.instance) + '\n');
    for (std::size_t vertex = 0; vertex < part.vertexCount(); ++vertex) {
      const Vec3 position = part.position(vertex);
      line = 'v';
      for (const double x : {position.x, position.y, position.z}) appendNumber(line += ' ', x);
      file.write(line += '\n');
    }
    for (const Triangle& triangle : part.triangles()) writeElement('f', triangle);
  };
  inStandardFloatMode([&] {
    for (const SolidPart& part : solidPartsOf(rows, RigidBalls::Included)) {
      writeSurface(part);
      firstVertex += part.vertexCount();
    }
  });
  for (const SoftPart& part : softPartsOf(world)) {
    writeSurface(part);
    for (const auto [first, count] : part.strands()) {
      for (std::uint32_t i = first + 1; i < first + count; ++i) writeElement('l', Link{i - 1, i});
    }
    firstVertex += part.vertexCount();
  }
}

}  // namespace

std::unique_ptr<Recorder> makeObjRecorder(const std::filesystem::path& path,
                                          const Schedule& schedule, Rows& rows) {
  if (rows.world().softBodies().empty() && !rows.loaded().hasSolids()) {
    throw Error(ErrorCode::InvalidArgument,
                path.string() +
                    " would hold surfaces, but this scene has no [[soft_body]] and no solids. For "
                    "particles and balls, write .vtp, .csv or .npy");
  }
  if (schedule.every == 0) return std::make_unique<FrameRecorder>(path, schedule, writeObj);
  return std::make_unique<SeriesRecorder>(path, objFootprint, FrameSeries::Numbering::Consecutive,
                                          schedule, writeObj);
}

}  // namespace fieldstep::detail
