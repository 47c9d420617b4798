#include "fieldstep/body_table.h"
#include "scene/src/record/recorder.h"

namespace fieldstep::detail {
namespace {

class TableRecorder final : public Recorder {
 public:
  TableRecorder(std::filesystem::path path, const Schedule& schedule)
      : Recorder(schedule), path_(std::move(path)) {}

  void record(Rows& rows) override { scene_ = &rows.loaded().scene; }
  void finish() override { writeBodyTable(scene_->world, path_, scene_->colliders); }

 private:
  std::filesystem::path path_;
  const Scene* scene_ = nullptr;
};

}  // namespace

std::unique_ptr<Recorder> makeTableRecorder(const std::filesystem::path& path,
                                            const Schedule& schedule, Rows& /*rows*/) {
  return std::make_unique<TableRecorder>(path, schedule);
}

}  // namespace fieldstep::detail
