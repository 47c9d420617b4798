#include "tests/support/vectors.h"

#include <algorithm>
#include <array>

#include "fieldstep/arcade.h"
#include "tests/arcade/all_pairs.h"

namespace fieldstep::arcade {
namespace {

using test::Json;

double real(const Json& value) {
  return value.is_string() ? std::stod(value.get<std::string>()) : value.get<double>();
}

Bounds boundsOf(const Json& rect) { return {rect.at(0), rect.at(1), rect.at(2), rect.at(3)}; }

template <class T>
std::optional<T> unlessNull(const Json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

Direction directionOf(const Json& name) {
  const std::array<std::string, 8> names{"up",   "up_right",  "right", "down_right",
                                         "down", "down_left", "left",  "up_left"};
  const auto* found = std::find(names.begin(), names.end(), name.get<std::string>());
  REQUIRE(found != names.end());
  return static_cast<Direction>(found - names.begin());
}

MemberBuilder builderOf(const Json& given) {
  const Json& pos = given.at("pos");
  const Json& size = given.at("size");
  MemberBuilder builder = Member::builder(real(pos.at(0)), real(pos.at(1)), size.at(0), size.at(1));
  for (const auto& item : given.items()) {
    const std::string& key = item.key();
    const Json& value = item.value();
    if (value.is_null()) continue;
    if (key == "velocity") builder.moving(real(value.at(0)), real(value.at(1)));
    if (key == "offset") builder.offset(value.at(0), value.at(1));
    if (key == "cell") builder.wearing(value);
    if (key == "solid") builder.stoppedBy(value);
    if (key == "heeds") builder.heeding(value);
    if (key == "confines") builder.confinedTo(boundsOf(value));
    if (key == "mass") builder.weighing(real(value));
    if (key == "prop") builder.prop(value);
  }
  return builder;
}

class Replay {
 public:
  explicit Replay(const Json& scene)
      : scene_(scene),
        world_(WorldSettings{.seats = scene.at("seats"), .mapless = scene.value("mapless", false)}),
        tolerance_(scene.at("exact").get<bool>() ? 0 : real(scene.at("tolerance"))) {
    world_.declareSolid(scene.at("solid"));
    int cell = 0;
    for (const Json& flags : scene.at("flags")) world_.setCellFlags(cell++, flags);
    if (scene.contains("map")) paint(scene["map"]);
    for (const Json& force : scene.at("forces")) addForce(force);
    for (const Json& member : scene.at("members")) {
      ids_.push_back(member.value("late", false) ? kNobody : enlist(member));
    }
  }

  /// Runs one update, and says what differs from the record, if anything does.
  std::string run(const Json& update) {
    for (const Json& input : update.value("in", Json::array())) take(input);
    std::vector<MemberState> states(world_.settings().seats);
    test::AllPairsWorld plain(world_);
    plain.step();
    plain.readStates(states);
    world_.step();

    const Json& out = update.at("out");
    if (out.size() != ids_.size()) return "the record has another number of members";
    for (std::size_t index = 0; index < ids_.size(); ++index) {
      Json got;
      Json gotPlainly;
      if (const auto member = world_.getMember(ids_[index])) {
        const std::uint32_t seat = member->id().seat;
        got =
            rowOf(seat, {member->pos(), member->velocity(), member->drawPos(), member->contacts()});
        gotPlainly = rowOf(seat, states[seat]);
      }
      const std::string wanted =
          " for member " + std::to_string(index) + ", not " + out[index].dump();
      if (!matches(got, out[index])) return got.dump() + wanted;
      if (!matches(gotPlainly, out[index])) return "all pairs gave " + gotPlainly.dump() + wanted;
    }
    Json winds = Json::array();
    for (std::size_t index = 0; index < world_.forceCount(); ++index) {
      if (kindOf(index) == "wind") winds.push_back(world_.force<Wind>(index).speed());
    }
    return matches(winds, update.value("wind", Json::array())) ? "" : "winds " + winds.dump();
  }

 private:
  static Json rowOf(std::uint32_t seat, const MemberState& state) {
    return {seat,
            state.pos.x,
            state.pos.y,
            state.velocity.dx,
            state.velocity.dy,
            state.drawPos.x,
            state.drawPos.y,
            state.contacts.sides,
            state.contacts.touched};
  }

  bool matches(const Json& got, const Json& wanted) const {
    if (got.type() != wanted.type() || got.size() != wanted.size()) return false;
    for (std::size_t i = 0; i < got.size(); ++i) {
      const double bound = got[i].is_number_float() ? tolerance_ : 0;
      if (!(std::abs(real(got[i]) - real(wanted[i])) <= bound)) return false;
    }
    return true;
  }

  std::string kindOf(std::size_t force) const { return scene_.at("forces").at(force).at("kind"); }

  MemberId enlist(const Json& member) { return builderOf(member).enlist(world_).value_or(kNobody); }

  void paint(const Json& patch) {
    int row = patch.at("y");
    for (const Json& line : patch.at("rows")) {
      int column = patch.at("x");
      for (const char digit : line.get<std::string>()) {
        world_.setTile(column++, row, digit == '.' ? 0 : std::stoi({&digit, 1}, nullptr, 16));
      }
      ++row;
    }
  }

  void addForce(const Json& given) {
    const std::size_t index = world_.forceCount();
    if (kindOf(index) == "gravity") {
      world_.addForce(Gravity());
    } else if (kindOf(index) == "atmosphere") {
      world_.addForce(Atmosphere());
    } else {
      const Wind wind(real(given.at("speed")));
      const Json gusts = given.value("gusts", Json());
      world_.addForce(gusts.is_null() ? wind : wind.withGusts(real(gusts[0]), real(gusts[1])));
    }
    for (const char* key : {"strength", "terminal", "density", "exposure", "direction"}) {
      if (given.contains(key)) editForce(key, index, given[key]);
    }
  }

  bool editForce(const std::string& verb, std::size_t index, const Json& value) {
    if (verb == "gust") {
      world_.forceMut<Wind>(index).update(real(value));
    } else if (verb == "strength") {
      world_.forceMut<Gravity>(index).setStrength(real(value));
    } else if (verb == "terminal") {
      world_.forceMut<Gravity>(index).setTerminalVelocity(real(value));
    } else if (verb == "density") {
      world_.forceMut<Atmosphere>(index).setDensity(real(value));
    } else if (verb == "exposure") {
      world_.forceMut<Wind>(index).setExposure(real(value));
    } else if (verb == "base_speed") {
      world_.forceMut<Wind>(index).setBaseSpeed(real(value));
    } else if (verb == "direction" && kindOf(index) == "wind") {
      world_.forceMut<Wind>(index).setDirection(directionOf(value));
    } else if (verb == "direction") {
      world_.forceMut<Gravity>(index).setDirection(directionOf(value));
    } else {
      return false;
    }
    return true;
  }

  static void editMember(const std::string& verb, MemberMut member, const Json& in) {
    if (verb == "retire") {
      member.retire();
    } else if (verb == "velocity") {
      member.setVelocity({real(in.at(2)), real(in.at(3))});
    } else if (verb == "dx") {
      member.setVelocity({real(in.at(2)), member.velocity().dy});
    } else if (verb == "dy") {
      member.setVelocity({member.velocity().dx, real(in.at(2))});
    } else if (verb == "pos") {
      member.setPos(real(in.at(2)), real(in.at(3)));
    } else if (verb == "size") {
      member.setSize(in.at(2), in.at(3));
    } else if (verb == "offset") {
      member.setOffset(in.at(2), in.at(3));
    } else if (verb == "heeds") {
      member.setHeeds(in.at(2));
    } else if (verb == "mass") {
      member.setMass(real(in.at(2)));
    } else if (verb == "cell") {
      member.setSprite(unlessNull<int>(in.at(2)));
    } else if (verb == "solid") {
      member.setSolid(unlessNull<Flags>(in.at(2)));
    } else {
      REQUIRE(verb == "confines");
      member.setConfines(in.at(2).is_null() ? std::nullopt : std::optional(boundsOf(in[2])));
    }
  }

  void take(const Json& in) {
    const std::string verb = in.at(0);
    const std::size_t index = in.at(1);
    if (verb == "enlist") {
      ids_.at(index) = enlist(scene_.at("members").at(index));
    } else if (verb == "world_solid") {
      world_.declareSolid(in.at(1));
    } else if (verb == "tile") {
      world_.setTile(in.at(1), in.at(2), in.at(3));
    } else if (verb == "flags") {
      world_.setCellFlags(in.at(1), in.at(2));
    } else if (!editForce(verb, index, in.back())) {
      editMember(verb, world_.memberMut(ids_.at(index)), in);
    }
  }

  const Json& scene_;
  World world_;
  double tolerance_;
  std::vector<MemberId> ids_;
};

}  // namespace

TEST_CASE("every recorded arcade scene replays on every ISA, and with all pairs") {
  const Json scenes = test::readVectors("arcade.json");
  REQUIRE_FALSE(scenes.empty());
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    for (const Json& scene : scenes) {
      Replay replay(scene);
      std::string fault;
      std::size_t done = 0;
      const Json& updates = scene.at("updates");
      while (done < updates.size() && fault.empty()) fault = replay.run(updates[done++]);
      INFO(isaName(isa) << ", " << scene.at("name") << ", update " << done << ": " << fault);
      CHECK(fault.empty());
    }
  }
}

}  // namespace fieldstep::arcade
