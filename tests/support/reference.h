#pragma once

// docs/stepping.md as a plain loop over one body, with none of the kernel's tiles or shortcuts.
// Of the library it uses only ForceField::sample, which the recorded vectors check.

#include "tests/support/random_scene.h"

namespace fieldstep::test {

class Reference {
 public:
  /// What a sampling stands for: `length` seconds, from `lead` before it.
  struct Span {
    double lead;
    double length;
  };

  explicit Reference(const SceneRecipe& scene);

  Vec3 force(const BodyDef& body, double time) const { return sum(forces_, body, time, {}); }

  /// Takes step number `step`, with `queued` newtons added to the fields.
  void step(BodyDef& body, std::uint64_t step, Vec3 queued = {}) const;

 private:
  struct Term {
    ForceField field;
    Units units;
    FieldOptions options;
  };

  static Vec3 sum(const std::vector<Term>& terms, const BodyDef& body, double time, Span span);

  WorldSettings settings_;
  std::vector<Term> forces_;
  std::vector<Term> dragRates_;
};

}  // namespace fieldstep::test
