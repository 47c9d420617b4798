#pragma once

#include <optional>

#include "fieldstep/snapshot.h"
#include "tests/hardening/model_list.h"

namespace fieldstep::test {

/// What a World should hold after the calls so far. It takes only motion from the world.
struct WorldModel {
  struct Body {
    BodyHandle handle{};
    std::uint64_t id = 0;
    BodyDef values{};
    std::optional<BodyType> type{};  ///< Of a rigid body.
    double angularDamping = 0;
    std::size_t colliders = 0;
    SoftBodyHandle soft{};
    std::optional<BodyHandle> holder{};  ///< Null for a pin.
    bool wasEmitted = false;
  };
  struct Field {
    FieldHandle handle{};
    std::size_t kind = 0;
    FieldOptions options{};
    std::optional<double> volumeRadius{};
  };
  struct Gravity {
    GravityHandle handle{};
    BodyHandle owner{};
    double strength = 0;
    Vec3 position{};
    bool enabled = true;
  };
  struct Source {
    EmitterHandle handle{};
    double rate = 0;
  };
  struct Soft {
    SoftBodyHandle handle{};
    std::size_t particles = 0;
  };
  struct Tie {
    JointHandle handle{};
    Joint definition{};
  };

  ModelList<Body> bodies;
  ModelList<Field> fields;
  ModelList<Gravity> gravityFields;
  ModelList<Source> emitters;
  ModelList<Soft> softBodies;
  ModelList<Tie> joints;
  WorldSettings settings{.maxSubsteps = 16};  // Extreme values would ask for thousands.
  std::uint64_t nextId = 0;
  std::uint64_t stepCount = 0;

  Body& addBody(BodyHandle handle, const BodyDef& values);
  /// Its gravity fields, joints and attachments go with it.
  void removeBody(BodyHandle handle);
};

class WorldSubject {
 public:
  /// Some seeds begin the world's list with a custom field, which is not in the model.
  explicit WorldSubject(std::uint64_t seed);
  WorldSubject(const WorldSubject&) = delete;
  WorldSubject& operator=(const WorldSubject&) = delete;

  void checkModel() const;
  /// Into a new world.
  void reload();

  void readMotion(WorldModel::Body& body) const;
  /// Also learns what the emitters have made and removed.
  void noteSteps(std::uint64_t steps);

  const bool hasCustomField;
  bool fieldMeddles = false;  ///< Then that field tries to change the world.
  World world;
  WorldModel model;
  Snapshot snapshot;
  WorldModel modelOfSnapshot;

 private:
  World newWorld();
  void checkBodies() const;
  void checkFields() const;
};

}  // namespace fieldstep::test
