#include "tests/support/reference.h"

namespace fieldstep::test {

Reference::Reference(const SceneRecipe& scene) : settings_(scene.settings) {
  for (const FieldRecipe& recipe : scene.fields) {
    forces_.push_back({recipe.field(), recipe.units, recipe.options});
    double rate = 0;
    if (const auto* drag = std::get_if<DragParameters>(&recipe.parameters))
      rate = drag->coefficient;
    if (const auto* wind = std::get_if<WindParameters>(&recipe.parameters))
      rate = wind->coefficient;
    dragRates_.push_back(
        {recipe.confined(uniformGravityField({rate, 0, 0})), recipe.units, recipe.options});
  }
}

Vec3 Reference::sum(const std::vector<Term>& terms, const BodyDef& body, double time) {
  Vec3 total;
  for (const auto& [field, units, options] : terms) {
    if (!options.enabled || (options.groups & body.groups) == 0) continue;
    if (time < options.startTime || time >= options.stopTime) continue;
    total +=
        field.sample(body.position, body.velocity, time) * (units == Units::Force ? 1 : body.mass);
  }
  return total;
}

void Reference::step(BodyDef& body, std::uint64_t step, Vec3 queued) const {
  const double start = static_cast<double>(step) * settings_.dt;
  const double h = settings_.dt / settings_.substeps;
  const double inverseMass = 1 / body.mass;
  const bool perStep = settings_.fieldSampling == FieldSampling::PerStep;
  const bool leapfrog = settings_.integrator == Integrator::Leapfrog;
  Vec3& p = body.position;
  Vec3& v = body.velocity;

  Vec3 total;
  double rate = 0;
  const auto sampleAt = [&](double time) {
    total = force(body, time) + queued;
    rate = sum(dragRates_, body, time).x;
  };
  const auto acceleration = [&] {
    Vec3 fromFields = total * inverseMass;
    const double interval = perStep ? settings_.dt : h;
    if (settings_.stableDrag) fromFields = fromFields / (1 + interval * rate * inverseMass);
    return fromFields + settings_.gravity * body.gravityScale;
  };

  if (perStep) sampleAt(start);
  for (int k = 0; k < settings_.substeps; ++k) {
    if (!leapfrog) {
      if (!perStep) sampleAt(start + k * h);
      v = (v + acceleration() * h) * (1 / (1 + h * body.linearDamping));
      p = p + v * h;
      continue;
    }
    const double x = h / 2 * body.linearDamping;
    const double retained = 1 / (1 + x * (1 + x / 2));
    v = v * retained;
    p = p + v * (h / 2);
    if (!perStep) sampleAt(start + (k + 0.5) * h);
    Vec3 a = acceleration();
    if (!perStep && !settings_.stableDrag) a = a / (1 + h / 2 * rate * inverseMass);
    v = v + a * h;
    p = p + v * (h / 2);
    v = v * retained;
  }
}

}  // namespace fieldstep::test
