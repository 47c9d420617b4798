// Every entry point of the header, with each of its ids, handles and pointers spoilt in turn.

#include <utility>

#include "tests/c/good_arguments.h"

using namespace fieldstep;
using namespace fieldstep::test;

namespace {

using Arguments = std::vector<Argument>;

struct EntryPoint {
  std::string name;
  std::function<Arguments(const GoodArguments&)> arguments;
  std::function<fieldstep_status(const Arguments&)> call;
};

template <class... Parameter, std::size_t... Index>
EntryPoint entryPointOf(const char* name, fieldstep_status (*function)(Parameter...),
                        std::index_sequence<Index...> /*indices*/) {
  return {name,
          [](const GoodArguments& good) {
            Arguments arguments(sizeof...(Parameter));
            (good.fill<Parameter>(arguments[Index]), ...);
            good.amend(arguments);
            return arguments;
          },
          [function](const Arguments& arguments) {
            return function(arguments[Index].as<Parameter>()...);
          }};
}

template <class Result, class... Parameter>
void addEntryPoint(std::vector<EntryPoint>& all, const char* name,
                   Result (*function)(Parameter...)) {
#if !defined(FIELDSTEP_WITH_SCENE)
  if (std::string_view(name).starts_with("scene_")) return;
#endif
  if constexpr (std::is_same_v<Result, fieldstep_status>) {
    all.push_back(entryPointOf(name, function, std::index_sequence_for<Parameter...>()));
  }
}

std::vector<EntryPoint> entryPoints() {
  std::vector<EntryPoint> all;
#define ENTRY_POINT(name) addEntryPoint(all, #name, fieldstep_##name);
#include "entry_points.inc"
#undef ENTRY_POINT
  return all;
}

/// By the place of the parameter: the pointers that the header lets be null, and the two handles.
bool mayBeNull(const std::string& name, std::size_t place) {
  static const std::multimap<std::string, std::size_t> kOptional{
      {"body_flags", 1},          {"body_set_colliders", 4},   {"compute_mass_properties", 3},
      {"field_list_add", 3},      {"field_list_add", 4},       {"gravity_list_add", 2},
      {"scene_load", 1},          {"scene_load", 3},           {"set_warning_sink", 1},
      {"world_add_bodies", 2},    {"world_add_bodies", 3},     {"world_add_body", 2},
      {"world_add_emitter", 3},   {"world_add_sink", 3},       {"world_add_rigid_body", 4},
      {"world_add_soft_body", 3}, {"world_bodies_within", 3},  {"world_cast_ray", 2},
      {"world_cast_sphere", 3},   {"world_add_pair_force", 2}, {"world_create", 1},
      {"arcade_batch_reset", 3},  {"world_add_joint", 2},      {"world_has_joint", 1}};
  const auto [first, last] = kOptional.equal_range(name);
  return std::any_of(first, last, [&](const auto& entry) { return entry.second == place; });
}

/// The call must fail with `status`, and change neither its outputs nor the world.
std::string refusedWith(const EntryPoint& entry, const GoodArguments& good, std::size_t place,
                        std::uint64_t value, fieldstep_status status) {
  Arguments arguments = entry.arguments(good);
  arguments[place].value = {value};
  const Arguments before = arguments;
  const std::uint64_t hash = good.hash();
  std::string message = refused(entry.call(arguments), status);
  REQUIRE((arguments == before && good.hash() == hash));
  return message;
}

void spoil(const EntryPoint& entry, const GoodArguments& good, std::size_t place,
           const Argument& argument) {
  if (mayBeNull(entry.name, place)) {
    const GoodArguments fresh(entry.name);
    Arguments arguments = entry.arguments(fresh);
    arguments[place].value = {};
    ok(entry.call(arguments));
  } else if (argument.role == Argument::Role::Pointer) {
    REQUIRE(refusedWith(entry, good, place, 0, FIELDSTEP_INVALID_ARGUMENT) ==
            Containing{"is a null pointer"});
  } else if (argument.role == Argument::Role::Handle) {
    for (const std::uint64_t handle : {std::uint64_t{0}, ~std::uint64_t{0}}) {
      refusedWith(entry, good, place, handle, FIELDSTEP_STALE_HANDLE);
    }
  } else if (argument.role == Argument::Role::Id) {
    const auto stale = [&](std::uint64_t id) {
      return refusedWith(entry, good, place, id, FIELDSTEP_STALE_HANDLE);
    };
    REQUIRE(stale(0) == Containing{"id is null"});
    REQUIRE(stale(~std::uint64_t{0}) == Containing{"names nothing"});
    const std::uint64_t other =
        entry.name.starts_with("shape_") ? fieldInC({}).id : shapeInC(Sphere{1}).id;
    REQUIRE(stale(other) == Containing{"is of another kind"});
  }
}

}  // namespace

TEST_CASE("every entry point refuses each null pointer, bad id and stale handle") {
  const std::vector<EntryPoint> all = entryPoints();
  REQUIRE(all.size() > 150);
  for (const EntryPoint& entry : all) {
    const GoodArguments good(entry.name);
    const Arguments arguments = entry.arguments(good);
    for (std::size_t place = 0; place < arguments.size(); ++place) {
      INFO(entry.name << ", parameter " << place);
      spoil(entry, good, place, arguments[place]);
    }
    INFO(entry.name);
    ok(entry.call(arguments));
  }
}

TEST_CASE("every entry point refuses a destroyed id, even once its place is in use again") {
  const std::vector<EntryPoint> all = entryPoints();
  std::vector<std::pair<const EntryPoint*, Arguments>> earlier;
  for (const EntryPoint& entry : all) {
    const GoodArguments good(entry.name);
    earlier.emplace_back(&entry, entry.arguments(good));
    for (const EntryPoint& ending : all) {
      if (!ending.name.ends_with("_destroy") && ending.name != "view_release") continue;
      if (ending.name == "scene_destroy" && !entry.name.starts_with("scene_")) continue;
      ok(ending.call(ending.arguments(good)));
    }
  }
  for (const auto& [entry, arguments] : earlier) {
    const GoodArguments good(entry->name);
    for (std::size_t place = 0; place < arguments.size(); ++place) {
      if (arguments[place].role != Argument::Role::Id) continue;
      INFO(entry->name << ", parameter " << place);
      REQUIRE(refusedWith(*entry, good, place, arguments[place].value[0], FIELDSTEP_STALE_HANDLE) ==
              Containing{"it was destroyed"});
    }
  }
}
