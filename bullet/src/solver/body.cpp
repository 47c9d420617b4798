#include "bullet/src/solver/body.h"

#include "bullet/src/convert.h"
#include "geometry/src/mesh_data.h"
#include "kernel/src/motion/rigid_step.h"
#include "layouts/src/length.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail::bullet {
namespace {

/// Adds a view of `mesh` to `arrays`. Nothing is copied, so the mesh must outlive them.
btTriangleIndexVertexArray& withMesh(btTriangleIndexVertexArray& arrays, const TriangleMesh& mesh) {
  btIndexedMesh view;
  view.m_numTriangles = static_cast<int>(mesh.triangles().size());
  view.m_triangleIndexBase = reinterpret_cast<const unsigned char*>(mesh.triangles().data());
  view.m_triangleIndexStride = sizeof(Triangle);
  view.m_numVertices = static_cast<int>(mesh.vertices().size());
  view.m_vertexBase = reinterpret_cast<const unsigned char*>(&*mesh.vertices().begin());
  view.m_vertexStride = sizeof(Vec3);
  view.m_vertexType = PHY_DOUBLE;
  arrays.addIndexedMesh(view, PHY_INTEGER);
  return arrays;
}

double radiusOf(const Part& part) {
  if (part.convex) return part.convex->radius();
  const Bounds& bounds = MeshData::of(part.surface->mesh).tree.bounds();
  return (lengthOf(bounds.min + bounds.max) + lengthOf(bounds.max - bounds.min)) / 2;
}

}  // namespace

// The tree is not quantised, since that would limit the number of triangles.
Surface::Surface(const TriangleMesh& own) : mesh(own), tree(&withMesh(arrays, mesh), false) {}

Part::Part(Body& owner, std::uint32_t place, const Collider& collider)
    : body(&owner),
      index(place),
      contact(collider.contact),
      offset(toBullet(checkedPose(collider.offset))),
      frame(offset) {
  if (!meetsAnything(contact)) return;
  if (const auto* mesh = std::get_if<TriangleMesh>(&collider.shape)) {
    surface = std::make_unique<Surface>(*mesh);
  } else if (const auto* terrain = std::get_if<Terrain>(&collider.shape)) {
    surface = std::make_unique<Surface>(terrain->mesh());
  } else {
    convex = std::make_unique<Convex>(collider.shape);
  }
}

double Part::swing(double seconds) const {
  constexpr double kAcross = 2;  // No rotation moves a point further than this many radii.
  const double arm = radius - (convex ? convex->rounding() : 0);
  return std::max(arm, 0.0) * std::min(body->solved.spin.length() * seconds, kAcross);
}

Stance stanceOf(const BodyArena& bodies, BodyHandle body) {
  const std::size_t row = bodies.rowOf(body);
  const std::size_t at = bodies.rigidRowOf(row);
  const RigidArena& rigid = bodies.rigid();
  return {{bodies.positions()[row], rigid.rotation(at)},
          rigid.centers[at],
          bodies.masses()[row],
          rigid.modes[at].type};
}

btVector3 Body::armTo(const btVector3& point) const {
  return point - toBullet(stance.center.position);
}

void Body::place(const Stance& now) {
  stance = now;
  const btTransform frame =
      toBullet(Pose{centerOfMassAt(now.center, -now.localCenter), now.center.rotation});
  for (Part& part : parts) {
    if (!part.collides()) continue;
    part.frame = frame * part.offset;
    if (part.convex && part.convex->isPlane()) continue;
    part.radius = part.offset.getOrigin().distance(toBullet(now.localCenter)) + radiusOf(part);
  }
}

}  // namespace fieldstep::detail::bullet
