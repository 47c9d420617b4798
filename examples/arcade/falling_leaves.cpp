// A tree drops sixteen leaves into gravity, air and a gusty wind. Three moments of their fall are
// drawn, with trails, to the BMP file that the argument names.

#include <cstdio>
#include <vector>

#include <fieldstep/arcade/world.h>

#include "renderer.h"

namespace {

using namespace fieldstep::arcade;

// Sky, turf, trunk, roots, the crown's middle and its four corners, two halves of a cloud, a tuft
// and three leaves.
constexpr std::string_view kArt = R"(
........ gggggggg .bbBbbB. .bbBbbB. oooyoooo .....ooo ooo..... rooooroo oooroooo ........ ........ ........ .rr..... .yy..... .oo.....
........ gGgggGgg .bbBbbB. .bbBbbB. oyyoooro ...ooyyo oyooo... .roooooo ooooooor ......ww ww...... ........ rrrr.... yyyo.... ooor....
........ GbGGgbGG .bbbbbB. .bbbbbB. oooooooo ..oyyooo ooooyo.. .rooyooo oyooror. .....www www..... ........ .rrr.... .yoo.... .orr....
........ bbbbGbbb .bBbbbB. .bBbbbB. ooroooyo .ooooooo oroooro. ..rooooo ooooorr. ...wwwww wwww.ww. ........ ...B.... ...B.... ...B....
........ bbBbbbbb .bBbbBB. .bBbbBB. orrooooo .oyoooro ooooooo. .rrroroo rooorr.. ..wwwwww wwwwwwww ........ ........ ........ ........
........ bbbbbbBb .bbbbBB. .bbbbBB. oooooyyo oooooooo oyyoooor ...rrroo oorrrr.. .wwwwwww wwwwwwww ...g.... ........ ........ ........
........ Bbbbbbbb .bbBbbB. bbbBbbBB oyoooooo ooyyoooo oooooroo ....rrrr rrr.r... ..wwwwww wwwwwww. .g.g.G.. ........ ........ ........
........ bbbbBbbb .bbBbbB. bbBBbBBB oooorooo oooooroo ooroooor ......r. r....... ........ ........ .GgGgG.. ........ ........ ........
)";
constexpr std::string_view kTileLetters = ".=|A#/7LJ(),";
constexpr int kTurfCell = 1;
constexpr int kFirstLeafCell = 12;
constexpr int kLeafKinds = 3;

constexpr std::string_view kPark = R"(
................
./#7........()..
/###7...........
#####...()......
L###J...........
..|...........()
..|.............
..|.............
..|.............
..|.............
,.A..,.......,.,
================
)";

constexpr Flags kGround = 1;
constexpr int kLeaves = 16;
constexpr double kLeafMass = 0.3;
constexpr int kUpdatesPerLeaf = 6;
constexpr int kUpdatesPerFrame = 40;
constexpr int kUpdates = 150;

struct Leaf {
  MemberId id;
  std::vector<Pixel> trail{};
};

World makePark() {
  World world = World({.seats = kLeaves, .map = {16, 12}, .screen = {128, 96}})
                    .withSolid(kGround)
                    .withForces(Gravity(), Atmosphere(), Wind(1.5).withGusts(0, 4).withSeed(3));
  renderer::layTiles(world, kPark, kTileLetters);
  world.setCellFlags(kTurfCell, kGround);
  return world;
}

/// The numbers only scatter the leaves along the underside of the crown.
Leaf dropLeaf(World& world, int number) {
  return {Member::builder(4 + number * 13 % 34, 30 + number * 5 % 7, 4, 4)
              .wearing(kFirstLeafCell + number % kLeafKinds)
              .weighing(kLeafMass)
              .confinedTo(world.screen())
              .enlist(world)
              .value()};
}

/// A step has no friction, so a leaf that lands gives its seat to a prop, which no wind moves.
void layToRest(World& world, Leaf& leaf) {
  MemberMut fallen = world.memberMut(leaf.id);
  MemberBuilder litter = Member::builder(fallen.pos().x, fallen.pos().y, 4, 4);
  litter.wearing(fallen.sprite().value()).flipped(fallen.flipX(), false).prop();
  fallen.retire();
  leaf = {litter.enlist(world).value()};
}

void flutter(World& world, Leaf& leaf, int update) {
  MemberMut member = world.memberMut(leaf.id);
  const Pixel at = member.drawPos();
  member.setFlip(at.y / 6 % 2 == 1, false);
  if (update % 4 == 0) leaf.trail.push_back({at.x + 2, at.y + 2});
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    std::fputs("usage: example_falling_leaves [IMAGE.bmp]\n", stderr);
    return 2;
  }
  const renderer::Image sheet = renderer::sheetFromArt(kArt);
  World world = makePark();
  std::vector<Leaf> leaves;
  std::vector<renderer::Image> frames;
  int dropped = 0;
  int landed = 0;

  for (int update = 1; update <= kUpdates; ++update) {
    if (dropped < kLeaves && update % kUpdatesPerLeaf == 1) {
      leaves.push_back(dropLeaf(world, dropped++));
    }
    world.updateWinds();
    world.step();
    for (Leaf& leaf : leaves) {
      const Member member = world.member(leaf.id);
      if (member.contacts().below()) {
        layToRest(world, leaf);
        ++landed;
      } else if (!member.isProp()) {
        flutter(world, leaf, update);
      }
    }

    if (update % kUpdatesPerFrame != 0) continue;
    renderer::Frame frame(world, sheet);
    for (const Leaf& leaf : leaves) frame.drawTrail(leaf.trail);
    frame.drawMap();
    frame.drawItems(world.draw());
    frames.push_back(frame.image());
    std::printf("update %3d: wind %.2f, %d falling, %d on the ground\n", update,
                world.force<Wind>(2).speed(), dropped - landed, landed);
  }
  std::printf("%d of %d leaves have landed\n", landed, kLeaves);
  return renderer::writeContactSheet(frames, argc == 2 ? argv[1] : "falling_leaves.bmp") ? 0 : 1;
}
