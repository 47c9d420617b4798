#include "kernel/src/state/pair_force_list.h"

#include "fields/src/field_plan.h"
#include "kernel/src/state/periodic_space.h"
#include "layouts/src/bytes.h"
#include "layouts/src/checks.h"
#include "layouts/src/support/text.h"

namespace fieldstep::detail {
namespace {

constexpr double kUsualCutoff = 2.5;  // In sigmas.
/// m. Between these, a length's cube and its inverse are finite.
constexpr double kLeastRange = 1e-90;
constexpr double kGreatestRange = 1e90;

std::string kindOf(const PairForce& force) {
  return quote(kPairKindNames[static_cast<std::size_t>(force.kind)]);
}

void checkPairForce(const PairForce& force) {
  checkEnum("kind", force.kind, PairKind::Formula,
            "LennardJones, Gravity, Coulomb, Flock or Formula");
  const PairForce defaults;
  forEachPairParameter(force.kind, [&](const char* name, auto member, bool isUsed, Need) {
    if (!isUsed && force.*member != defaults.*member)
      throw ParameterError(name, "is not for a pair force of the kind " + kindOf(force));
  });
  requireNonNegative("epsilon", force.epsilon);
  checkRange("sigma", force.sigma);
  if (force.cutoff != 0 || force.kind == PairKind::Flock || force.kind == PairKind::Formula)
    checkRange("cutoff", force.cutoff);
  requireFinite("constant", force.constant.value_or(0));
  requireNonNegative("softening", force.softening);
  if (force.softening != 0) checkRange("softening", force.softening);
  if (!(force.openingAngle >= 0 && force.openingAngle <= 1))
    refuse("openingAngle", "from 0 to 1", force.openingAngle);
  requireNonNegative("separation", force.separation);
  requireNonNegative("alignment", force.alignment);
  requireNonNegative("cohesion", force.cohesion);
  if (force.kind == PairKind::Formula && force.force.empty())
    throw ParameterError("force", "is missing: give a formula of the distance r");
  checkConstants(force.constants);
}

/// `stream` is a ByteWriter or a ByteReader.
template <class Stream, class Force>
void streamPairForce(Stream& stream, Force& force) {
  stream(force.kind, force.groups, force.otherGroups, force.enabled);
  forEachPairParameter(force.kind,
                       [&]<class Value>(const char*, Value PairForce::*member, bool isUsed, Need) {
                         if (!isUsed) return;
                         if constexpr (std::is_arithmetic_v<Value>) {
                           stream(force.*member);
                         } else if constexpr (std::is_same_v<Value, std::string>) {
                           stream.text(force.*member);
                         } else if constexpr (std::is_same_v<Value, FormulaConstants>) {
                           stream.named(force.*member);
                         } else {
                           stream.optional(force.*member);
                         }
                       });
}

}  // namespace

void checkRange(const char* key, double length) {
  requirePositive(key, length);
  if (length < kLeastRange || length > kGreatestRange) refuse(key, "from 1e-90 to 1e90", length);
}

void checkCutoffFits(const char* key, double cutoff, const PeriodicBox& box) {
  const double period = PeriodicSpace::of(box).leastPeriod;
  if (2 * cutoff <= period) return;
  throw ParameterError(key, "would let a body meet two images of another: the periodic box is " +
                                toText(period) + " m across, and must be twice the cutoff of " +
                                toText(cutoff) + " m");
}

PairLaw::PairLaw(PairForce given, const PairLaw* before) : definition(std::move(given)) {
  checkPairForce(definition);
  const bool hasUsualCutoff = definition.kind == PairKind::LennardJones && definition.cutoff == 0;
  cutoff = hasUsualCutoff ? kUsualCutoff * definition.sigma : definition.cutoff;
  otherGroups = definition.otherGroups != 0 ? definition.otherGroups : definition.groups;
  if (definition.kind != PairKind::Formula) return;
  for (const auto& constant : definition.constants) constants.push_back(constant.second);
  const bool isCompiled = before != nullptr && before->formula &&
                          before->formula->isOf(definition.force, definition.constants);
  formula = isCompiled ? before->formula
                       : std::make_shared<PairFormula>(definition.force, definition.constants);
}

void PairLaw::checkWraps(const PeriodicBox& box, const char* kindKey, const char* cutoffKey) const {
  if (!PeriodicSpace::isIn(box) || !definition.enabled) return;
  if (isLongRange(definition.kind)) {
    throw ParameterError(kindKey, "would put the pair force " + kindOf(definition) +
                                      " in periodic space, where a long-range force cannot wrap. "
                                      "A formula with a cutoff can");
  }
  checkCutoffFits(cutoffKey, cutoff, box);
}

std::span<const std::string> PairLaw::numbers() const {
  static const std::string kMass(kMassInput);
  static const std::string kCharge(kChargeAttribute);
  if (formula) return formula->numbers;
  if (definition.kind == PairKind::LennardJones) return {};
  return {definition.kind == PairKind::Coulomb ? &kCharge : &kMass, 1};
}

void PairLaw::checkBodies(const BodyArena& bodies) const {
  for (std::size_t at = 0; definition.enabled && at < numbers().size(); ++at) columnOf(at, bodies);
}

Attribute PairLaw::columnOf(std::size_t number, const BodyArena& bodies) const {
  const std::string& name = numbers()[number];
  if (name == kMassInput) return attributeOf(bodies.masses());
  if (name == kRadiusInput) return attributeOf(bodies.radii());
  if (const auto index = bodies.findAttribute(name)) return attributeOf(bodies.attribute(*index));
  if (formula) formula->refuseNumber(number, bodies.attributeNames());
  throw ParameterError("kind", "is 'coulomb', but the bodies have no attribute 'charge'");
}

std::string PairLaw::description() const {
  return formula ? "the formula " + quote(formula->text) : "of the kind " + kindOf(definition);
}

std::uint32_t PairForceList::activeGroups() const {
  std::uint32_t groups = 0;
  for (const Entry& entry : inOrder) {
    const PairForce& force = entry.law->definition;
    if (force.enabled && force.groups != 0) groups |= force.groups | force.otherGroups;
  }
  return groups;
}

void PairForceList::checkWraps(const PeriodicBox& box) const {
  for (const Entry& entry : inOrder) entry.law->checkWraps(box, "periodic", "periodic");
}

void PairForceList::checkBodies(const BodyArena& bodies) const {
  for (const Entry& entry : inOrder) entry.law->checkBodies(bodies);
}

void PairForceList::reserveToCopy(const PairForceList& other) {
  inOrder.reserve(other.inOrder.size());
  slots.reserveToCopy(other.slots);
}

void writePairForce(ByteWriter& out, const PairForce& force) { streamPairForce(out, force); }

void PairForceList::write(ByteWriter& out) const {
  out(static_cast<std::uint32_t>(inOrder.size()));
  for (const Entry& entry : inOrder) {
    out(entry.slot);
    writePairForce(out, entry.law->definition);
  }
  slots.write(out);
}

void PairForceList::read(ByteReader& in) {
  std::vector<std::uint32_t> slotOfEntry;
  for (auto left = in.read<std::uint32_t>(); left > 0; --left) {
    slotOfEntry.push_back(in.read<std::uint32_t>());
    PairForce force;
    streamPairForce(in, force);
    inOrder.push_back({std::make_shared<PairLaw>(std::move(force)), slotOfEntry.back()});
  }
  slots.read(in, slotOfEntry);
}

}  // namespace fieldstep::detail
