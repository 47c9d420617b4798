#include "kernel/src/step/substeps.h"

#include <charconv>
#include <cmath>
#include <utility>

#include "layouts/src/checks.h"
#include "layouts/src/support/warn.h"

namespace fieldstep::detail {
namespace {

std::string inTwoDigits(double value) {
  char text[32];
  return {text, std::to_chars(text, std::end(text), value, std::chars_format::general, 2).ptr};
}

std::string countAsText(double count) {
  return count < 1e9 ? std::to_string(static_cast<int>(count)) : inTwoDigits(count);
}

double greatestNeed(const Stiffness& stiffness, double dt, double lightestMass) {
  const double inverseMass = inverseOrZero(lightestMass);
  return std::max({std::sqrt(stiffness.spring.of(inverseMass)), stiffness.gyration.of(inverseMass),
                   stiffness.blastPace(inverseMass)}) *
         (dt / kMostPhase);
}

}  // namespace

double mostSubstepsFor(const Stiffness& stiffness, const WorldSettings& settings,
                       double lightestMass) {
  return std::clamp<double>(greatestNeed(stiffness, settings.dt, lightestMass), settings.substeps,
                            mostSubstepsOf(settings));
}

bool mayNeedSubsteps(const Stiffness& stiffness, const WorldSettings& settings,
                     double lightestMass) {
  return (stiffness.oscillates() || !stiffness.blast.isZero()) &&
         greatestNeed(stiffness, settings.dt, lightestMass) > settings.substeps;
}

void FieldNeeds::see(std::uint64_t id, double inverseMass, double damping, std::uint32_t groups) {
  if (inverseMass == 0) return;
  if (std::exchange(groups_, groups) != groups) stiffness_ = {entries_, groups, time_, time_ + dt_};
  const double perPace = dt_ / kMostPhase;
  greatest_.include({stiffness_.springPace(inverseMass, damping) * perPace, id,
                     "to follow its swing on a stiff field"});
  greatest_.include(
      {stiffness_.blastPace(inverseMass) * perPace, id, "to follow its way out of an explosion"});
  greatest_.include({stiffness_.gyration.of(inverseMass) * perPace, id,
                     "to follow its circles in a magnetic field"});
}

WorldSettings FieldNeeds::settingsToMeet(const WorldSettings& settings, const char* noun,
                                         bool& warned) const {
  WorldSettings chosen = detail::settingsToMeet(greatest_, settings, noun, warned);
  if (greatest_.count > settings.substeps) chosen.fieldSampling = FieldSampling::PerSubstep;
  return chosen;
}

void checkReach(const SubstepNeed& need, const WorldSettings& settings, const char* noun,
                bool& warned) {
  const int most = mostSubstepsOf(settings);
  if (need.count > most && (settings.maxSubsteps == 0 || !std::exchange(warned, true))) {
    constexpr double kRoundingRoom = 0.9;
    const std::string message =
        noun + std::to_string(need.id) + " needs " + countAsText(std::ceil(need.count)) +
        " substeps " + need.cause + ", but a step may take only " + std::to_string(most) +
        ". A dt of " + inTwoDigits(settings.dt * (most / need.count) * kRoundingRoom) +
        " s or less would do";
    if (settings.maxSubsteps == 0) throw Error(ErrorCode::StepTooLong, message);
    warn(message);
  }
}

WorldSettings settingsToMeet(const SubstepNeed& need, WorldSettings settings, const char* noun,
                             bool& warned) {
  checkReach(need, settings, noun, warned);
  if (need.count > settings.substeps)
    settings.substeps =
        static_cast<int>(std::min<double>(std::ceil(need.count), mostSubstepsOf(settings)));
  return settings;
}

}  // namespace fieldstep::detail
