#include <chrono>
#include <limits>
#include <thread>

#include "bindings/c/src/objects.h"
#include "fieldstep/custom_field.h"

using namespace fieldstep;
using namespace fieldstep::c;

namespace {

/// An interpreter that is shutting down ends any thread that calls into it, by pthread_exit. That
/// unwinding can be neither stopped nor let out of an entry point, so the thread waits here for the
/// process to end.
template <class Callback, class... Arguments>
std::int32_t callHost(Callback callback, Arguments... arguments) {
  try {
    return callback(arguments...);
  } catch (...) {
    if (std::current_exception()) throw;
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

class CallbackField final : public CustomField {
 public:
  explicit CallbackField(const fieldstep_custom_field_def& def) : def_(def) {
    if (def.sample == nullptr && def.sample_all == nullptr && def.sample_bodies == nullptr) {
      throw ParameterError("def",
                           "needs sample, sample_all or sample_bodies, but all are null pointers");
    }
  }

  void adoptUserData() { userData_.adopt(def_.user, def_.destroy); }

  Vec3 sample(Vec3 position, Vec3 velocity, double time) const override {
    if (def_.sample == nullptr) {
      Vec3 sum{-0.0, -0.0, -0.0};  // Adding to -0 keeps the bits of every value.
      sampleAll(&position.x, &velocity.x, 1, time, &sum.x);
      return sum;
    }
    const fieldstep_vec3 p = toC(position);
    const fieldstep_vec3 v = toC(velocity);
    fieldstep_vec3 value{};
    const std::int32_t result = callHost(def_.sample, def_.user, &p, &v, time, &value);
    return succeeded("sample", result) ? toCpp(value) : kFailed;
  }

  void sampleAll(const double* positions, const double* velocities, std::size_t count, double time,
                 double* out) const override {
    if (def_.sample_all == nullptr) {
      detail::addSamples([this](Vec3 p, Vec3 v, double t) { return sample(p, v, t); },
                         {positions, count}, {velocities, count}, time, {out, count});
    } else if (!succeeded("sample_all", callHost(def_.sample_all, def_.user, positions, velocities,
                                                 count, time, out))) {
      std::fill_n(out, 3 * count, kFailed.x);
    }
  }

  void sampleBodies(const FieldBodies& bodies, double time, double* out) const override {
    const std::int32_t result = callHost(def_.sample_bodies, def_.user, bodies.positions,
                                         bodies.velocities, bodies.ids, bodies.count, time, out);
    if (!succeeded("sample_bodies", result)) std::fill_n(out, 3 * bodies.count, kFailed.x);
  }

  Vec3 sampleTorque(Vec3 position, Vec3 velocity, Vec3 angularVelocity,
                    double time) const override {
    if (def_.sample_torque == nullptr) return {};
    const fieldstep_vec3 p = toC(position);
    const fieldstep_vec3 v = toC(velocity);
    const fieldstep_vec3 spin = toC(angularVelocity);
    fieldstep_vec3 torque{};
    const std::int32_t result =
        callHost(def_.sample_torque, def_.user, &p, &v, &spin, time, &torque);
    return succeeded("sample_torque", result) ? toCpp(torque) : kFailed;
  }

  bool readsIds() const override { return def_.sample_bodies != nullptr; }
  bool isPure() const override { return def_.pure != 0; }
  bool mayThrow() const override { return def_.may_fail != 0; }

 private:
  static constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  static constexpr Vec3 kFailed{kNan, kNan, kNan};

  /// Throws instead of returning false, if the field may.
  bool succeeded(const char* callback, std::int32_t result) const {
    if (result == 0 || !mayThrow()) return result == 0;
    throw Failure(FIELDSTEP_CALLBACK_FAILED, std::string("a custom field's ") + callback +
                                                 " returned " + std::to_string(result));
  }

  fieldstep_custom_field_def def_;
  UserData userData_;
};

}  // namespace

fieldstep_status fieldstep_custom_field_def_init(fieldstep_custom_field_def* def, size_t size) {
  return initStruct("def", def, size);
}

fieldstep_status fieldstep_field_create_custom(const fieldstep_custom_field_def* def,
                                               fieldstep_field* field) {
  return guard([&] {
    fieldstep_field& id = required("field", field);
    const auto custom = std::make_shared<CallbackField>(readStruct("def", def));
    publishNew(id, custom);
    custom->adoptUserData();
  });
}
