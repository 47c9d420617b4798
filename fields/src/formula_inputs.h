#pragma once

// Where formulas find what they read of bodies, besides their motion and their mass.

#include <optional>
#include <string_view>
#include <vector>

#include "fields/src/field_op.h"
#include "fieldstep/body.h"

namespace fieldstep::detail {

class BodyArena;

/// As it is, of bodies that have no radius and no attributes, and were born at time 0.
class FormulaInputs {
 public:
  virtual ~FormulaInputs() = default;

  /// Throws ParameterError if the bodies have no such attribute.
  Attribute columnFor(const CompiledFormula& formula, std::size_t input) const;

 private:
  virtual Attribute radii() const { return {}; }
  virtual Attribute births() const { return {}; }
  virtual std::optional<Attribute> find(std::string_view /*name*/) const { return {}; }
  virtual std::vector<std::string_view> names() const { return {}; }
};

class ArenaInputs final : public FormulaInputs {
 public:
  explicit ArenaInputs(const BodyArena& bodies) : bodies_(bodies) {}

 private:
  Attribute radii() const override;
  Attribute births() const override;
  std::optional<Attribute> find(std::string_view name) const override;
  std::vector<std::string_view> names() const override;

  const BodyArena& bodies_;
};

class ArrayInputs final : public FormulaInputs {
 public:
  ArrayInputs(Attribute radii, std::span<const AttributeArray> attributes)
      : radii_(radii), attributes_(attributes) {}

 private:
  Attribute radii() const override { return radii_; }
  std::optional<Attribute> find(std::string_view name) const override;
  std::vector<std::string_view> names() const override;

  Attribute radii_;
  std::span<const AttributeArray> attributes_;
};

/// A call whose inputs are those of one row.
class SingleCall {
 public:
  SingleCall(const FormulaCall& unbound, const FormulaInputs& inputs, std::size_t row);
  SingleCall(const SingleCall&) = delete;
  SingleCall& operator=(const SingleCall&) = delete;

  FormulaCall call;

 private:
  static constexpr std::size_t kFewInputs = 8;

  Attribute few_[kFewInputs];
  std::vector<Attribute> many_;
};

}  // namespace fieldstep::detail
