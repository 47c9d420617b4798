#include "bullet/src/solver/pairs.h"

#include "bullet/src/convert.h"
#include "geometry/src/triangle_tree.h"
#include "layouts/src/ball.h"

namespace fieldstep::detail::bullet {
namespace {

constexpr double kSlopShare = 0.001;  // Of the smaller part's size.
constexpr double kMostSlop = 0.001;   // m
/// How far a part's box in the tree is enlarged, in margins and in substeps of motion.
constexpr double kLeeway = 4;

bool mayMeet(const Part& one, const Part& other) {
  if (one.body == other.body || !canMeet(one.collider.contact, other.collider.contact))
    return false;
  if (one.body->isDynamic() || other.body->isDynamic()) return true;
  return (one.collider.contact.sensor || other.collider.contact.sensor) &&
         (one.isSolid() || other.isSolid()) &&
         (one.body->isKinematic() || other.body->isKinematic());
}

Part* partOf(Body& body, std::uint32_t index) {
  if (body.isLost || index >= body.parts.size() || !body.parts[index].collides()) return nullptr;
  return &body.parts[index];
}

btDbvtVolume sweptVolumeOf(const Part& part, double seconds) {
  if (part.isPlane()) return btDbvtVolume::FromCR({0, 0, 0}, 1e150);
  const Bounds bounds =
      part.isSolid() ? widened(part.placed().bounds(), part.swing(seconds) + marginOf(part.size()))
                     : placed(part.triangles->bounds(), part.query.pose, part.swing(seconds));
  btDbvtVolume volume = btDbvtVolume::FromMM(toBullet(bounds.min), toBullet(bounds.max));
  volume.SignedExpand(part.body->solved.velocity * seconds);
  return volume;
}

ContactEvent eventOf(const Pair& pair) {
  ContactEvent event{ContactPhase::End,
                     {pair.first->handle, pair.first->id, pair.firstCollider},
                     {pair.second->handle, pair.second->id, pair.secondCollider},
                     pair.wasSensed};
  if (!pair.meeting) return event;
  const Meeting& meeting = *pair.meeting;
  event.phase = pair.hadMet ? ContactPhase::Stay : ContactPhase::Start;
  event.sensor = meeting.isSensed;
  event.point = fromBullet(meeting.point);
  event.impulse = meeting.pressed.length();
  // The sum turns -0 into 0.
  event.normal =
      fromBullet(event.impulse > 0 ? meeting.pressed / event.impulse : meeting.normal) + Vec3{};
  return event;
}

}  // namespace

void Pair::findParts() {
  a = partOf(*first, firstCollider);
  b = partOf(*second, secondCollider);
  if (a == nullptr || b == nullptr || !mayMeet(*a, *b)) {
    a = b = nullptr;
  } else if (!a->isSolid() || (second->isDynamic() && !first->isDynamic())) {
    std::swap(a, b);
  }
}

double Pair::slop() const {
  return std::min(std::min(a->size(), b->size()) * kSlopShare, kMostSlop);
}

void Pair::noteMeeting(const btVector3& onA, const btVector3& onB, const btVector3& normal,
                       double impulse) {
  Meeting& sum = meeting ? *meeting : meeting.emplace();
  const bool aIsFirst = a->body == first.get();
  const btVector3 towardSecond = aIsFirst ? -normal : normal;
  sum.isSensed = isSensor();
  sum.pressed += towardSecond * impulse;
  if (impulse < sum.hardest) return;
  sum.hardest = impulse;
  sum.normal = towardSecond;
  sum.point = aIsFirst && first->isDynamic() == second->isDynamic() ? onA : onB;
}

void Pairs::remove(Body& body) noexcept {
  for (Part& part : body.parts) {
    if (part.leaf != nullptr) tree_.remove(std::exchange(part.leaf, nullptr));
  }
}

void Pairs::add(Part& one, Part& other) {
  if (!mayMeet(one, other)) return;
  const bool inOrder = one.body->id < other.body->id;
  Part& first = inOrder ? one : other;
  Part& second = inOrder ? other : one;
  const Key key{first.body->id, second.body->id, first.index, second.index};
  if (std::ranges::binary_search(pairs_, key, {}, &Entry::key)) return;
  added_.push_back({key, std::make_unique<Pair>(Pair{first.body->shared_from_this(),
                                                     second.body->shared_from_this(), first.index,
                                                     second.index})});
}

void Pairs::fileAdded() {
  std::ranges::sort(added_, {}, &Entry::key);
  const auto isSame = [](const Entry& a, const Entry& b) { return a.key == b.key; };
  added_.erase(std::unique(added_.begin(), added_.end(), isSame), added_.end());
  // Merges from the back, which needs no third list.
  std::size_t old = pairs_.size();
  pairs_.resize(old + added_.size());
  while (!added_.empty()) {
    Entry& last = pairs_[old + added_.size() - 1];
    if (old > 0 && pairs_[old - 1].key > added_.back().key) {
      last = std::move(pairs_[--old]);
    } else {
      last = std::move(added_.back());
      added_.pop_back();
    }
  }
}

void Pairs::addAround(Body& body, double seconds) {
  struct Finder final : btDbvt::ICollide {
    Finder(Pairs& all, Part& own) : pairs(all), part(own) {}
    using btDbvt::ICollide::Process;
    void Process(const btDbvtNode* leaf) override {
      pairs.add(part, *static_cast<Part*>(leaf->data));
    }

    Pairs& pairs;
    Part& part;
  };
  for (Part& part : body.parts) {
    if (!part.collides() || body.isLost) continue;
    btDbvtVolume volume = sweptVolumeOf(part, seconds);
    if (part.leaf != nullptr && !body.isDisturbed && part.leaf->volume.Contain(volume)) continue;
    volume.Expand(btVector3(1, 1, 1) * (part.isSolid() ? marginOf(part.size()) * kLeeway : 0));
    volume.SignedExpand(body.solved.velocity * (seconds * kLeeway));
    if (part.leaf == nullptr) {
      part.leaf = tree_.insert(volume, &part);
    } else {
      tree_.update(part.leaf, volume);
    }
    Finder finder(*this, part);
    tree_.collideTVNoStackAlloc(tree_.m_root, volume, stack_, finder);
  }
}

void Pairs::beginStep() {
  tree_.optimizeIncremental(1);
  forEach([](Pair& pair) {
    pair.isLinked = pair.wasLinked;
    pair.mayHaveChanged = false;
    pair.meeting.reset();
  });
}

void Pairs::endStep(std::vector<ContactEvent>& events) {
  events.clear();
  forEach([&](Pair& pair) {
    pair.wasLinked = pair.isLinked;
    if (!pair.mayHaveChanged) return;
    if (pair.meeting || pair.hadMet) events.push_back(eventOf(pair));
    pair.hadMet = pair.meeting.has_value();
    pair.wasSensed = pair.meeting && pair.meeting->isSensed;
  });
  std::erase_if(pairs_, [](const Entry& entry) {
    const Pair& pair = *entry.pair;
    return !pair.hadMet &&
           (pair.a == nullptr || !Intersect(pair.a->leaf->volume, pair.b->leaf->volume));
  });
}

}  // namespace fieldstep::detail::bullet
