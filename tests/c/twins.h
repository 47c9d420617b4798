#pragma once

// C structs made from C++ ones, member by member and without the library's help, so that the same
// calls can go through both interfaces.

#include <bit>
#include <string>
#include <vector>

#include "fieldstep/fieldstep_c.h"
#include "tests/support/random_scene.h"
#include "tests/support/support.h"

namespace fieldstep::test {

/// The test fails unless `status` is FIELDSTEP_OK.
void ok(fieldstep_status status);
/// The last error. The test fails unless `status` is `expected`.
std::string refused(fieldstep_status status,
                    fieldstep_status expected = FIELDSTEP_INVALID_ARGUMENT);

template <class Struct>
Struct prepared(fieldstep_status (*init)(Struct*, std::size_t)) {
  Struct made;
  ok(init(&made, sizeof made));
  return made;
}

/// What `function` writes through its last parameter.
template <class Result, class Function, class... Arguments>
Result resultOf(Function function, Arguments... arguments) {
  Result result{};
  if constexpr (requires { result.struct_size; }) result.struct_size = sizeof result;
  ok(function(arguments..., &result));
  return result;
}

/// All that `function` lists, as the C++ type that has the layout of `Item`.
template <class Item, class As = Item, class Function, class... Arguments>
std::vector<As> listOf(Function function, Arguments... arguments) {
  std::vector<As> items(resultOf<std::size_t>(function, arguments..., nullptr, 0));
  resultOf<std::size_t>(function, arguments..., reinterpret_cast<Item*>(items.data()),
                        items.size());
  return items;
}

/// Lets a temporary be passed by pointer, until the end of its statement.
template <class T>
const T* at(const T& value) {
  return &value;
}

inline fieldstep_vec3 inC(Vec3 v) { return {v.x, v.y, v.z}; }
inline Vec3 inCpp(fieldstep_vec3 v) { return {v.x, v.y, v.z}; }
inline fieldstep_body inC(BodyHandle body) { return {body.index, body.generation}; }
inline BodyHandle inCpp(fieldstep_body body) { return {body.index, body.generation}; }
fieldstep_pose inC(const Pose& pose);
fieldstep_ccd inC(const Ccd& ccd);
fieldstep_contact_properties inC(const ContactProperties& contact);
fieldstep_mass_properties inC(const MassProperties& properties);
fieldstep_settings inC(const WorldSettings& settings);
fieldstep_body_def inC(const BodyDef& body);
fieldstep_rigid_def inC(const RigidDef& body);
fieldstep_volume inC(const Volume& volume);
fieldstep_field_options inC(const FieldOptions& options);
/// It points into the parameters' grid.
fieldstep_field_def inC(const FieldParameters& parameters);

// The objects that these make last as long as the test's process.
fieldstep_shape shapeInC(const Shape& shape);
std::vector<fieldstep_collider> collidersInC(std::span<const Collider> colliders);
fieldstep_field fieldInC(const FieldRecipe& recipe);
fieldstep_gravity_field addInC(fieldstep_gravity_list list, const GravityField& field);
fieldstep_field_entry addInC(fieldstep_field_list list, const FieldRecipe& recipe);

std::uint64_t hashOf(fieldstep_world world);
std::vector<Vec3> vectorsAt(const double* numbers, std::size_t count);

/// A world in each interface. The same calls issue the same handles in both.
struct Twins {
  explicit Twins(const WorldSettings& settings = {},
                 const fieldstep_allocator* allocator = nullptr);
  explicit Twins(const SceneRecipe& scene);
  ~Twins() { fieldstep_world_destroy(c); }
  Twins(const Twins&) = delete;
  Twins& operator=(const Twins&) = delete;

  BodyHandle add(const BodyDef& body);
  BodyHandle add(const RigidDef& body, std::span<const Collider> colliders = {});
  FieldHandle add(const FieldRecipe& recipe);
  /// Those of a world that has removed none, and its gravity fields.
  void addBodiesOf(const World& source);
  /// Steps both, and requires equal states before and after.
  void advance(std::uint64_t steps);
  void requireEqual() const;

  World cpp;
  fieldstep_world c{};
  fieldstep_field_list fields{};
  fieldstep_gravity_list gravity{};
};

}  // namespace fieldstep::test
