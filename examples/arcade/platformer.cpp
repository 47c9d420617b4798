// A scripted hero runs through one level: over a block, onto a walker, through a pond and up a
// lift. Six moments of the run are drawn to the BMP file that the argument names.

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>
#include <vector>

#include <fieldstep/arcade/world.h>

#include "renderer.h"

namespace {

using namespace fieldstep::arcade;

// The first row of cells is the map's, in the order of kTileLetters. The cast wears the others.
constexpr std::string_view kArt = R"(
........ gggggggg bbbbbbbb sssssssS ........ ........ ........ ........
........ gGgggGgg bbbbbBbb swsssssS wuuwwuuw ......ww ww...... ........
........ GbGGgbGG bBbbbbbb sssssssS u.u.u.u. .....www www..... ........
........ bbbbGbbb bbbbbbbb SSSSSSSS .u.u.u.u ...wwwww wwww.ww. ........
........ bbBbbbbb bbbbbbbb sssSssss u.u.u.u. ..wwwwww wwwwwwww .....r..
........ bbbbbbBb bbbBbbbb sssSswss .u.u.u.u .wwwwwww wwwwwwww .y..ryr.
........ Bbbbbbbb bbbbbbbB sssSssss uuuuuuuu ..wwwwww wwwwwww. yoy..G..
........ bbbbBbbb bbbbbbbb SSSSSSSS uuuuuuuu ........ ........ .G..gG..

..rrrr.. ..rrrr.. ........ ........ yyyyyyyy yyyyyyyy .y......
.rrrrrrr .rrrrrrr ..pppp.. ..oooo.. ykkyykky ykkyykky .Srrr...
.Bffkf.. .Bffkf.. .pppppp. .oyywyo. SSSSSSSS SSSSSSSS .Srrrrr.
.Bfffff. .Bfffff. pppwkpwk .oyyyyo. .S....S. .S....S. .Srrwrrr
..GGGG.. .fGGGGf. pppwkpwk .oyyyyo. ........ ........ .Srrrrr.
.fGGGGf. ..GGGG.. pppppppp .oyyyyo. ........ ........ .Srrr...
..kkkk.. .kkkkkk. .pppppp. ..oooo.. ........ ........ .S......
..B..B.. BB....BB .kk..kk. ........ ........ ........ .S......

........ ........ ........ ........ ........ ........ .S......
........ ........ ........ ........ ........ ........ .S......
........ ........ ........ ........ ........ ........ .S......
........ ........ ........ ........ ........ ........ .S......
........ ........ ........ ........ ........ ........ .S......
........ ........ ........ ........ ........ ........ .S......
........ ........ ........ ........ ........ ........ .S......
........ ........ ........ ........ ........ ........ SSS.....
)";
constexpr std::string_view kTileLetters = ".=#X~(),";
enum Cell { Turf = 1, Soil, Block, Pond, Stand = 16, Stride, Walker, Coin, Lift, Banner = 22 };

constexpr std::string_view kLevel = R"(
................................
..()...............()...........
...........()...............()..
................................
......()........()......,..,....
.......................=========
.......................#########
.......................#########
.......................#########
..,.X...,...X,......,..#########
==============~~~~~==..#########
################################
)";

constexpr Flags kWall = 1;
constexpr Flags kWater = 2;
constexpr Flags kEnemy = 4;
constexpr Flags kTreasure = 8;
constexpr Flags kPlatform = 16;
constexpr Flags kBackLayer = 32;
constexpr Flags kFrontLayer = 64;

constexpr Bounds kPond{112, 80, 40, 8};
constexpr double kLiftX = 168;
constexpr double kLiftBottom = 80;
constexpr double kLiftTop = 40;
constexpr std::array<Pixel, 6> kCoins{
    {{32, 50}, {88, 52}, {128, 76}, {176, 54}, {200, 30}, {216, 14}}};

/// The script: the hero runs right, and jumps at the first chance after passing each of these.
constexpr std::array kJumpsAtX{18, 60, 144, 204};
constexpr std::array kFramesAtUpdate{20, 90, 154, 220, 275, 330};

/// Halves the speed across, and any fall, of whoever stands in the pond.
struct PondDrag : Force {
  void apply(Subject& subject) const override {
    const Bounds feet{static_cast<int>(subject.pos().x) + 4, static_cast<int>(subject.pos().y) + 7,
                      1, 1};
    if (!feet.overlaps(kPond)) return;
    Velocity& velocity = subject.velocityMut();
    velocity = {velocity.dx / 2, std::min(velocity.dy, velocity.dy / 2)};
  }
};

World makeLevel() {
  World world = World({.seats = 16, .map = {32, 12}, .screen = {128, 96}})
                    .withSolid(kWall | kPlatform)
                    .withForces(Gravity(), PondDrag());
  renderer::layTiles(world, kLevel, kTileLetters);
  for (const int cell : {Turf, Soil, Block}) world.setCellFlags(cell, kWall);
  for (const int cell : {Stand, Stride}) world.setCellFlags(cell, kFrontLayer);
  world.setCellFlags(Pond, kWater);
  world.setCellFlags(Walker, kEnemy | kFrontLayer);
  world.setCellFlags(Coin, kTreasure | kBackLayer);
  world.setCellFlags(Lift, kPlatform | kBackLayer);
  world.setCellFlags(Banner, kBackLayer);
  return world;
}

class Game {
 public:
  Game() {
    const auto enlist = [&](const MemberBuilder& member) { return member.enlist(world_).value(); };
    lift_ = enlist(Member::builder(kLiftX, kLiftBottom, 16, 4).wearing(Lift).spanning(2, 1).prop());
    walker_ = enlist(Member::builder(56, 72, 8, 8).wearing(Walker).moving(0.5, 0).heeding(0));
    hero_ = enlist(
        Member::builder(4, 72, 6, 8).offset(1, 0).wearing(Stand).confinedTo(world_.mapBounds()));
    for (const Pixel at : kCoins) {
      coins_.push_back(enlist(Member::builder(at.x, at.y, 8, 8).wearing(Coin).prop()));
    }
    enlist(Member::builder(240, 24, 8, 16).wearing(Banner).spanning(1, 2).prop());
  }

  void update() {
    ++updates_;
    steerHero();
    steerWalker();
    moveLift();
    world_.step();
    answerContacts();
    const Pixel at = world_.member(hero_).drawPos();
    if (updates_ % 3 == 0) trail_.push_back({at.x + 4, at.y + 4});
  }

  /// The layers put the hero in front of what has later seats, and the water in front of him.
  renderer::Image render(const renderer::Image& sheet) const {
    const int width = world_.screen().width;
    const int heroX = world_.member(hero_).drawPos().x;
    renderer::Frame frame(world_, sheet,
                          std::clamp(heroX - width / 2, 0, world_.mapBounds().width - width));
    frame.drawMap();
    frame.drawTrail(trail_);
    frame.drawItems(world_.draw(kBackLayer));
    frame.drawItems(world_.draw(kFrontLayer));
    frame.drawMap(kWater);
    return frame.image();
  }

  int updates() const { return updates_; }
  std::size_t coinsTaken() const { return kCoins.size() - coins_.size(); }

 private:
  void tell(const char* event) const { std::printf("update %3d: %s\n", updates_, event); }

  void steerHero() {
    MemberMut hero = world_.memberMut(hero_);
    Velocity velocity{finished_ ? 0.0 : 1.0, hero.velocity().dy};
    if (jumps_ < kJumpsAtX.size() && hero.pos().x >= kJumpsAtX[jumps_] && hero.contacts().below()) {
      velocity.dy = -3.25;
      ++jumps_;
    }
    hero.setVelocity(velocity);
    hero.setSprite(!finished_ && hero.drawPos().x / 4 % 2 == 1 ? Stride : Stand);
    hero.setFlip(finished_, false);
  }

  void steerWalker() {
    std::optional<MemberMut> walker = world_.getMemberMut(walker_);
    if (!walker) return;
    const Contacts met = walker->contacts();
    if (!walker->bounds().overlaps(world_.mapBounds())) {
      walker->retire();
      tell("the walker falls out of the level");
    } else if (met.left() || met.right()) {
      walker->setVelocity({met.left() ? 0.5 : -0.5, walker->velocity().dy});
      walker->setFlip(met.right(), false);
      tell("the walker turns at a wall");
    }
  }

  /// It rises under a rider, whom the step then pushes out of it, and sinks when it has none.
  void moveLift() {
    MemberMut lift = world_.memberMut(lift_);
    const Bounds hero = world_.member(hero_).bounds();
    const bool ridden = hero.x >= kLiftX && hero.x < lift.bounds().right();
    const double y = std::clamp(lift.pos().y + (ridden ? -1 : 0.5), kLiftTop, kLiftBottom);
    if (y == kLiftTop && lift.pos().y != kLiftTop) tell("the lift reaches the top");
    lift.setPos(kLiftX, y);
  }

  void answerContacts() {
    const Member hero = world_.member(hero_);
    const Contacts met = hero.contacts();
    if (met.touches(kTreasure)) takeCoinsIn(hero.bounds());
    if (met.touches(kEnemy)) meetWalker();
    if (met.touches(kWater) && !std::exchange(wet_, true)) tell("the hero reaches the pond");
    if (met.right() && hero.bounds().right() == world_.mapBounds().right()) {
      finished_ = true;
      tell("the level's edge holds the hero");
    }
  }

  /// Contacts name a kind of thing. The rectangles tell which one it was.
  void takeCoinsIn(Bounds reach) {
    for (const MemberId id : coins_) {
      MemberMut coin = world_.memberMut(id);
      if (!coin.bounds().overlaps(reach)) continue;
      coin.retire();
      tell("the hero takes a coin");
    }
    std::erase_if(coins_, [&](MemberId id) { return !world_.getMember(id); });
  }

  void meetWalker() {
    MemberMut hero = world_.memberMut(hero_);
    hero.setHeeds(kAllFlags & ~kEnemy);  // One meeting settles it.
    if (hero.velocity().dy <= 0) return tell("the walker bites the hero");
    hero.setVelocity({hero.velocity().dx, -3});
    MemberMut walker = world_.memberMut(walker_);
    walker.setFlip(walker.flipX(), true);
    walker.setSolid(0);  // Nothing stops it now, so it drops through the floor.
    walker.setVelocity({-0.5, -2});
    tell("the hero lands on the walker");
  }

  World world_ = makeLevel();
  MemberId lift_;
  MemberId walker_;
  MemberId hero_;
  std::vector<MemberId> coins_;
  std::vector<Pixel> trail_;
  std::size_t jumps_ = 0;
  int updates_ = 0;
  bool wet_ = false;
  bool finished_ = false;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    std::fputs("usage: example_platformer [IMAGE.bmp]\n", stderr);
    return 2;
  }
  const renderer::Image sheet = renderer::sheetFromArt(kArt);
  Game game;
  std::vector<renderer::Image> frames;
  for (const int update : kFramesAtUpdate) {
    while (game.updates() < update) game.update();
    frames.push_back(game.render(sheet));
  }
  std::printf("%zu of %zu coins taken\n", game.coinsTaken(), kCoins.size());
  return renderer::writeContactSheet(frames, argc == 2 ? argv[1] : "platformer.bmp") ? 0 : 1;
}
