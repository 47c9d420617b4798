#include "bench/lists/hand_loops.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include <dlfcn.h>
#include <unistd.h>

#include "fields/src/field_kinds.h"

namespace fieldstep::bench {
namespace {

std::string literal(double number) {
  std::ostringstream text;
  text << std::hexfloat << number;
  return text.str();
}

template <class... Members>
std::string literals(const Members&... members);

std::string literal(Vec3 v) { return '{' + literals(v.x, v.y, v.z) + '}'; }

/// Each is followed by a comma.
template <class... Members>
std::string literals(const Members&... members) {
  return ((literal(members) + ", ") + ...);
}

std::string literal(const FieldParameters& parameters) {
  std::string text =
      "std::variant_alternative_t<" + std::to_string(parameters.index()) + ", FieldParameters>{";
  detail::visitMembers(
      parameters, [&](const auto& member) { text += literals(member); },
      [](const VectorGrid& /*grid*/) {});
  return text + '}';
}

/// The statement that adds `value` to one of the sums, as the field's volume and units want.
std::string addition(const std::string& sum, const ListedField& field, std::string value) {
  if (const std::optional<Volume>& volume = field.volume) {
    value = "within({VolumeShape(" + std::to_string(static_cast<int>(volume->shape)) + "), " +
            literals(volume->center, volume->radius, volume->extents, volume->falloff) + "}, p, " +
            value + ')';
  }
  if (field.units == Units::Acceleration) value += " * mass";
  return "    sums." + sum + " = sums." + sum + " + " + value + ";\n";
}

void writeLoop(std::ostream& out, const FieldListCase& list, const std::string& name) {
  bool hasDrag = false;
  bool isMagnetic = false;
  out << "struct " << name << "Fields {\n"
      << "  static Sums sumsAt(Vec3 p, Vec3 v, double mass) {\n    Sums sums;\n";
  if (list.polynomial != Polynomial::None) out << addition("force", {}, "polynomial(p, v)");
  for (const ListedField& field : list.fields) {
    if (const auto* magnet = std::get_if<MagneticParameters>(&field.parameters)) {
      isMagnetic = true;
      out << addition("magnetic", field, "Vec3" + literal(magnet->field * magnet->charge));
      continue;
    }
    const std::string arguments = '(' + literal(field.parameters) + ", p, v)";
    out << addition("force", field, "valueOf" + arguments);
    const auto isDrag = [](const auto& kind) {
      return requires { hand::rateOf(kind, {}, {}); };
    };
    if (!std::visit(isDrag, field.parameters)) continue;
    hasDrag = true;
    out << addition("dragRate", field, "rateOf" + arguments);
  }
  for (const GravityField& planet : list.planets) {
    out << addition(
        "gravity", {},
        "pullOf(" + literals(planet.position, planet.strength, planet.radius, planet.range) + "p)");
  }
  out << "    return sums;\n  }\n"
      << "  static constexpr bool kOwnMasses = " << list.ownMasses
      << ", kLeapfrog = " << (list.integrator == Integrator::Leapfrog) << ", kHasDrag = " << hasDrag
      << ", kIsMagnetic = " << isMagnetic << ";\n};\n"
      << "extern \"C\" void " << name << "(const Bodies& bodies, int substeps) {\n"
      << "  stepInBlocks<" << name << "Fields>(bodies, substeps);\n}\n";
}

}  // namespace

std::vector<hand::Loop> buildHandLoops(std::span<const FieldListCase> lists) {
  const auto nameOf = [](std::size_t index) { return "list" + std::to_string(index); };
  static int builds = 0;  // The loader takes a name that it has seen for the same library.
  const std::string stem = FIELDSTEP_BENCH_FOLDER "/hand_loops_" + std::to_string(getpid()) + "_" +
                           std::to_string(++builds);
  std::ofstream source(stem + ".cpp");
  source << "#include \"bench/peers/hand_step.h\"\n"
         << "using namespace fieldstep;\nusing namespace bench::hand;\n";
  for (std::size_t i = 0; i < lists.size(); ++i) writeLoop(source, lists[i], nameOf(i));
  source.close();

  const std::string command = FIELDSTEP_BENCH_COMPILE " '" + stem + ".cpp' -o '" + stem + ".so'";
  // NOLINTNEXTLINE(cert-env33-c,concurrency-mt-unsafe): the build wrote this command.
  void* library =
      std::system(command.c_str()) == 0 ? dlopen((stem + ".so").c_str(), RTLD_NOW) : nullptr;
  if (library == nullptr) throw std::runtime_error("the hand loops did not build: " + command);
  std::filesystem::remove(stem + ".so");
  std::filesystem::rename(stem + ".cpp", FIELDSTEP_BENCH_FOLDER "/hand_loops.cpp");

  std::vector<hand::Loop> loops;
  loops.reserve(lists.size());
  for (std::size_t i = 0; i < lists.size(); ++i) {
    loops.push_back(reinterpret_cast<hand::Loop>(dlsym(library, nameOf(i).c_str())));
  }
  return loops;
}

}  // namespace fieldstep::bench
