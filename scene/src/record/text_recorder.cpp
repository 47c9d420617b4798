#include "scene/src/record/text_recorder.h"

namespace fieldstep::detail {

void TextRecorder::record(Rows& rows) {
  forEachLine(rows, [&](std::string& line) { file().write(line += '\n'); });
}

void TextRecorder::keepOlderLines(OlderOutput& older, Rows& rows) {
  joinOlderOutput();
  std::string line;
  std::uint64_t step = 0;
  const auto readNext = [&] { return readOlderLine(older, line, step); };
  bool hasLine = readNext();
  if (!hasLine) return;
  for (; hasLine && step < schedule().first; hasLine = readNext()) file().write(line += '\n');
  if (hasLine && step == schedule().first) {
    forEachLine(rows, [&](const std::string& present) {
      if (!hasLine || !agree(line, present)) refuseAnotherRun(path_, schedule());
      hasLine = readNext();
    });
  }
  while (hasLine) hasLine = readNext();
  older.checkJoin(step, schedule());
}

}  // namespace fieldstep::detail
