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

namespace {

double shareOf(const FieldOptions& options, double time, const Reference::Span& span) {
  const double lasts = options.stopTime - options.startTime;
  if (span.length == 0 || !(lasts <= 100 * span.length))
    return time >= options.startTime && time < options.stopTime ? 1 : 0;
  const double from = time - span.lead;
  const double share =
      (std::min(from + span.length, options.stopTime) - std::max(from, options.startTime)) /
      span.length;
  return share < 1e-6 ? 0 : share > 1 - 1e-6 ? 1 : share;
}

}  // namespace

Vec3 Reference::sum(const std::vector<Term>& terms, const BodyDef& body, double time, Span span) {
  Vec3 total;
  for (const auto& [field, units, options] : terms) {
    const double share = shareOf(options, time, span);
    if (!options.enabled || (options.groups & body.groups) == 0 || share == 0) continue;
    const bool isWithin = time >= options.startTime && time < options.stopTime;
    const double at = isWithin ? time : options.startTime;
    const double scale = units == Units::Force ? 1 : body.mass;
    total += field.sample(body.position, body.velocity, at) * share * scale;
  }
  return total;
}

void Reference::step(BodyDef& body, std::uint64_t step, Vec3 queued) const {
  const double start = static_cast<double>(step) * settings_.dt;
  const double h = settings_.dt / settings_.substeps;
  const double inverseMass = 1 / body.mass;
  const double damping = body.linearDamping;
  const bool perStep = settings_.fieldSampling == FieldSampling::PerStep;
  const bool leapfrog = settings_.integrator == Integrator::Leapfrog;
  const Span span = perStep ? Span{0, settings_.dt} : Span{leapfrog ? h / 2 : 0, h};
  const Vec3 gravity = settings_.gravity * body.gravityScale;
  Vec3& p = body.position;
  Vec3& v = body.velocity;

  Vec3 total;
  Vec3 drive;
  double rate = 0;
  bool isStiff = false;
  const auto sampleAt = [&](double time) {
    total = sum(forces_, body, time, span) + queued;
    rate = sum(dragRates_, body, time, span).x;
    const double drag = rate * inverseMass;
    const double mild = settings_.stableDrag ? 0 : leapfrog && !perStep ? 1 : 0.25;
    const bool addsDamping = leapfrog || (perStep && settings_.substeps > 1);
    isStiff = (drag > 0 && (drag + (addsDamping ? damping : 0)) * span.length > mild) ||
              (leapfrog && damping > 0.25 / h);
    const Vec3 dragged = v * std::max(drag, 0.0);
    drive = total * inverseMass + dragged;
    for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
      if (std::abs(drive.*axis) < std::abs(dragged.*axis) * 0x1p-48) drive.*axis = 0;
    }
  };
  const auto stepImplicitly = [&] {
    const double divisor = 1 + h * (std::max(rate * inverseMass, 0.0) + damping);
    v = (v + (drive + gravity) * h) * (1 / divisor) + Vec3{};
    p = p + v * h;
  };

  if (perStep) sampleAt(start);
  for (int k = 0; k < settings_.substeps; ++k) {
    if (!leapfrog) {
      if (!perStep) sampleAt(start + k * h);
      if (isStiff) {
        stepImplicitly();
        continue;
      }
      v = (v + (total * inverseMass + gravity) * h) * (1 / (1 + h * damping));
      p = p + v * h;
      continue;
    }
    const double x = h / 2 * damping;
    const double retained = 1 / (1 + x * (1 + x / 2));
    v = v * retained;
    p = p + v * (h / 2);
    if (!perStep) sampleAt(start + (k + 0.5) * h);
    if (isStiff) {
      p = p - v * (h / 2);
      v = v * (1 / retained);
      stepImplicitly();
      continue;
    }
    Vec3 a = total * inverseMass + gravity;
    if (!perStep) a = a / (1 + h / 2 * rate * inverseMass);
    v = v + a * h;
    p = p + v * (h / 2);
    v = v * retained;
  }
}

}  // namespace fieldstep::test
