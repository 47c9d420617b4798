#include "tests/support/vectors.h"

#include <map>

namespace fieldstep::test {
namespace {

/// The cases that share a field and a time.
struct Batch {
  ForceField field;
  double time;
  std::vector<std::string> notes;
  std::vector<Vec3> positions;
  std::vector<Vec3> velocities;
  std::vector<Vec3> expected;
};

std::map<std::string, Batch> readBatches() {
  const Json vectors = readVectors("fields.json");
  std::map<std::string, ForceField> fields;
  for (const Json& definition : vectors.at("fields")) {
    fields.emplace(definition.at("id"), fieldOf(definition));
  }
  std::map<std::string, Batch> batches;
  for (const Json& item : vectors.at("cases")) {
    const std::string id = item.at("field");
    const std::string key = id + " at " + item.at("t").get<std::string>();
    Batch& batch =
        batches.try_emplace(key, Batch{fields.at(id), numberOf(item["t"])}).first->second;
    batch.notes.push_back(id + ": " + item.value("note", ""));
    batch.positions.push_back(vectorOf(item.at("p")));
    batch.velocities.push_back(vectorOf(item.at("v")));
    batch.expected.push_back(vectorOf(item.at("out")));
  }
  REQUIRE_FALSE(batches.empty());
  return batches;
}

/// `count` bodies that go round the batch's cases from `first`, `step` at a time.
void checkSampleAll(const Batch& batch, std::size_t first, std::size_t step, std::size_t count,
                    Vec3 previous) {
  const auto caseOf = [&](std::size_t body) { return (first + body * step) % batch.notes.size(); };
  std::vector<Vec3> positions(count);
  std::vector<Vec3> velocities(count);
  for (std::size_t body = 0; body < count; ++body) {
    positions[body] = batch.positions[caseOf(body)];
    velocities[body] = batch.velocities[caseOf(body)];
  }
  std::vector<Vec3> out(count, previous);
  batch.field.sampleAll(&positions[0].x, &velocities[0].x, count, batch.time, &out[0].x);
  for (std::size_t body = 0; body < count; ++body) {
    INFO(batch.notes[caseOf(body)] << ", body " << body << " of " << count);
    REQUIRE(out[body] == Bits{previous + batch.expected[caseOf(body)]});
  }
}

}  // namespace

TEST_CASE("sample and sampleAll match every recorded case on every ISA") {
  const auto batches = readBatches();
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    INFO(isaName(isa));
    for (const auto& [key, batch] : batches) {
      for (std::size_t i = 0; i < batch.notes.size(); ++i) {
        INFO(batch.notes[i]);
        CHECK(batch.field.sample(batch.positions[i], batch.velocities[i], batch.time) ==
              Bits{batch.expected[i]});
        // Alone in every lane, and then beside the others. Adding onto -0 keeps a zero's sign.
        checkSampleAll(batch, i, 0, 9, {-0.0, -0.0, -0.0});
        checkSampleAll(batch, i, 1, 19, {-0.0, 0.0, 0.1});
      }
    }
  }
}

TEST_CASE("a list's sum matches every recorded case on every ISA") {
  const auto batches = readBatches();
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    for (const auto& [key, batch] : batches) {
      if (!std::isfinite(batch.time)) continue;
      FieldList list;
      list.add(batch.field, Units::Force);
      std::vector<Vec3> forces(batch.notes.size());
      list.sumForces({batch.positions, batch.velocities}, batch.time, forces);
      for (std::size_t i = 0; i < forces.size(); ++i) {
        INFO(isaName(isa) << ", " << batch.notes[i]);
        CHECK(forces[i] == Bits{Vec3{} + batch.expected[i]});
      }
    }
  }
}

TEST_CASE("every recorded invalid definition is refused") {
  const Json vectors = readVectors("fields.json");
  for (const Json& definition : vectors.value("invalid", Json::array())) {
    INFO(definition.dump());
    CHECK(refusal([&] { fieldOf(definition); }) == Containing{" must be "});
  }
}

}  // namespace fieldstep::test
