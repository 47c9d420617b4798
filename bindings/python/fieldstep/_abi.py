"""fieldstep_c.h in ctypes. Written by bindings/generate.py: do not edit."""

import ctypes as ct
from typing import Any

ABI_VERSION = 2
ALL_GROUPS = 0xFFFFFFFF
OK = 0
INVALID_ARGUMENT = 1
STALE_HANDLE = 2
INVALID_STATE = 3
UNSUPPORTED_ISA = 4
NON_FINITE_STATE = 5
INVALID_FILE = 6
FILE_ACCESS = 7
INVALID_SNAPSHOT = 8
INVALID_SCENE_GRAPH = 9
OUT_OF_RANGE = 10
UNSUPPORTED_CONTACT = 11
STEP_TOO_LONG = 12
OUT_OF_MEMORY = 100
CALLBACK_FAILED = 101
UNSUPPORTED = 102
INTERNAL = 103
FIELD_UNIFORM = 0
FIELD_DRAG = 1
FIELD_WIND = 2
FIELD_RADIAL = 3
FIELD_VORTEX = 4
FIELD_TURBULENCE = 5
FIELD_QUADRATIC_DRAG = 6
FIELD_SPRING = 7
FIELD_MAGNETIC = 8
FIELD_BUOYANCY = 9
FIELD_EXPLOSION = 10
FIELD_GRID = 11
FIELD_GRID_WIND = 12
FIELD_GRID_MAGNETIC = 13
ACTS_AS_FORCE = 0
ACTS_AS_WIND = 1
ACTS_AS_MAGNETIC = 2
VOLUME_SPHERE = 0
VOLUME_BOX = 1
UNITS_FORCE = 1
UNITS_ACCELERATION = 2
SHAPE_SPHERE = 0
SHAPE_BOX = 1
SHAPE_CAPSULE = 2
SHAPE_CYLINDER = 3
SHAPE_CONE = 4
SHAPE_CIRCLE = 5
SHAPE_RECTANGLE = 6
SHAPE_PLANE = 7
SHAPE_CONVEX_HULL = 8
SHAPE_TRIANGLE_MESH = 9
SHAPE_TERRAIN = 10
GRAVITY_POINT = 0
GRAVITY_AXIS = 1
GRAVITY_DIRECTION = 2
GRAVITY_SURFACE = 3
GRAVITY_PATH = 4
FALLOFF_CONSTANT = 0
FALLOFF_LINEAR = 1
FALLOFF_INVERSE_SQUARE = 2
FALLOFF_CURVE = 3
COMBINE_PRIORITY = 0
COMBINE_ADD = 1
SAMPLING_PER_SUBSTEP = 0
SAMPLING_PER_STEP = 1
INTEGRATOR_SEMI_IMPLICIT_EULER = 0
INTEGRATOR_LEAPFROG = 1
AXES_X = 1
AXES_Y = 2
AXES_XY = 3
AXES_Z = 4
AXES_XZ = 5
AXES_YZ = 6
AXES_XYZ = 7
CCD_DISABLED = 0
CCD_SPECULATIVE = 1
CCD_SWEPT = 2
BODY_STATIC = 1
BODY_DYNAMIC = 2
BODY_KINEMATIC_POSITION = 3
BODY_KINEMATIC_VELOCITY = 4
BODY_EXISTS = 1
BODY_IS_RIGID = 2
BODY_IS_SLEEPING = 4
BODY_IS_SOFT = 8
BODY_IS_HELD = 16
JOINT_BALL = 0
JOINT_HINGE = 1
JOINT_DISTANCE = 2
JOINT_FIXED = 3
CONTACT_START = 0
CONTACT_STAY = 1
CONTACT_END = 2
PAIR_LENNARD_JONES = 0
PAIR_GRAVITY = 1
PAIR_COULOMB = 2
PAIR_FLOCK = 3
PAIR_FORMULA = 4
EMITTER_BOX = 0
EMITTER_SPHERE = 1
EMITTER_MESH = 2
DEATH_CONTACT = 0
DEATH_SINK = 1
DEATH_LIFETIME = 2
SOFT_ROPE = 0
SOFT_CLOTH = 1
SOFT_BLOCK = 2
SOFT_MESH = 3
SOFT_FILLED_MESH = 4
SOFT_NETWORK = 5
NAMED_BODIES = 0
NAMED_FIELDS = 1
NAMED_GRAVITY_FIELDS = 2
NAMED_COLLIDERS = 3
NAMED_EMITTERS = 4
NAMED_SOFT_BODIES = 5
NAMED_PAIR_FORCES = 6
NAMED_SINKS = 7
NAMED_JOINTS = 8
BINARY64 = 0
BINARY32 = 1
UINT32 = 2
BINARY64_PER_AXIS = 3
BINARY32_PER_AXIS = 4
ARCADE_UP = 0
ARCADE_UP_RIGHT = 1
ARCADE_RIGHT = 2
ARCADE_DOWN_RIGHT = 3
ARCADE_DOWN = 4
ARCADE_DOWN_LEFT = 5
ARCADE_LEFT = 6
ARCADE_UP_LEFT = 7
ARCADE_GRAVITY = 0
ARCADE_ATMOSPHERE = 1
ARCADE_WIND = 2
ARCADE_SIDE_BELOW = 1
ARCADE_SIDE_ABOVE = 2
ARCADE_SIDE_LEFT = 4
ARCADE_SIDE_RIGHT = 8


class Vec3(ct.Structure):
    _fields_ = (
        ("x", ct.c_double),
        ("y", ct.c_double),
        ("z", ct.c_double),
    )


class Quat(ct.Structure):
    _fields_ = (
        ("x", ct.c_double),
        ("y", ct.c_double),
        ("z", ct.c_double),
        ("w", ct.c_double),
    )


class Pose(ct.Structure):
    _fields_ = (
        ("position", Vec3),
        ("rotation", Quat),
    )


class World(ct.Structure):
    _fields_ = (
        ("id", ct.c_uint64),
    )


class Batch(ct.Structure):
    _fields_ = (
        ("id", ct.c_uint64),
    )


class Stepper(ct.Structure):
    _fields_ = (
        ("id", ct.c_uint64),
    )


class Field(ct.Structure):
    _fields_ = (
        ("id", ct.c_uint64),
    )


class Shape(ct.Structure):
    _fields_ = (
        ("id", ct.c_uint64),
    )


class SoftShape(ct.Structure):
    _fields_ = (
        ("id", ct.c_uint64),
    )


class Snapshot(ct.Structure):
    _fields_ = (
        ("id", ct.c_uint64),
    )


class Executor(ct.Structure):
    _fields_ = (
        ("id", ct.c_uint64),
    )


class Scene(ct.Structure):
    _fields_ = (
        ("id", ct.c_uint64),
    )


class View(ct.Structure):
    _fields_ = (
        ("id", ct.c_uint64),
    )


class ArcadeBatch(ct.Structure):
    _fields_ = (
        ("id", ct.c_uint64),
    )


class FieldList(ct.Structure):
    _fields_ = (
        ("id", ct.c_uint64),
    )


class GravityList(ct.Structure):
    _fields_ = (
        ("id", ct.c_uint64),
    )


class Body(ct.Structure):
    _fields_ = (
        ("index", ct.c_uint32),
        ("generation", ct.c_uint32),
    )


class FieldEntry(ct.Structure):
    _fields_ = (
        ("index", ct.c_uint32),
        ("generation", ct.c_uint32),
    )


class GravityField(ct.Structure):
    _fields_ = (
        ("index", ct.c_uint32),
        ("generation", ct.c_uint32),
    )


class Emitter(ct.Structure):
    _fields_ = (
        ("index", ct.c_uint32),
        ("generation", ct.c_uint32),
    )


class SoftBody(ct.Structure):
    _fields_ = (
        ("index", ct.c_uint32),
        ("generation", ct.c_uint32),
    )


class PairForce(ct.Structure):
    _fields_ = (
        ("index", ct.c_uint32),
        ("generation", ct.c_uint32),
    )


class Sink(ct.Structure):
    _fields_ = (
        ("index", ct.c_uint32),
        ("generation", ct.c_uint32),
    )


class Joint(ct.Structure):
    _fields_ = (
        ("index", ct.c_uint32),
        ("generation", ct.c_uint32),
    )


DestroyCallback = ct.CFUNCTYPE(None, ct.c_void_p)


WarningCallback = ct.CFUNCTYPE(None, ct.c_void_p, ct.c_char_p)


Task = ct.CFUNCTYPE(None, ct.c_void_p, ct.c_size_t)


class ExecutorDef(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("thread_count", ct.c_uint32),
        ("run", ct.CFUNCTYPE(None, ct.c_void_p, ct.c_size_t, Task, ct.c_void_p)),
        ("user", ct.c_void_p),
        ("destroy", DestroyCallback),
    )


class FieldDef(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("kind", ct.c_int32),
        ("acceleration", Vec3),
        ("coefficient", ct.c_double),
        ("wind", Vec3),
        ("center", Vec3),
        ("strength", ct.c_double),
        ("min_distance", ct.c_double),
        ("axis", Vec3),
        ("seed", ct.c_double),
        ("frequency", ct.c_double),
        ("amplitude", ct.c_double),
        ("scroll", Vec3),
        ("stiffness", ct.c_double),
        ("rest_length", ct.c_double),
        ("field", Vec3),
        ("charge", ct.c_double),
        ("point", Vec3),
        ("normal", Vec3),
        ("depth", ct.c_double),
        ("drag", ct.c_double),
        ("flow", Vec3),
        ("radius", ct.c_double),
        ("time", ct.c_double),
        ("duration", ct.c_double),
        ("scale", ct.c_double),
        ("grid_values", ct.POINTER(ct.c_double)),
        ("grid_counts", ct.c_size_t * 3),
        ("grid_min", Vec3),
        ("grid_max", Vec3),
        ("cell_centered", ct.c_uint32),
        ("reserved", ct.c_uint32),
    )


class CustomFieldDef(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("pure", ct.c_uint32),
        ("may_fail", ct.c_uint32),
        ("sample", ct.CFUNCTYPE(ct.c_int32, ct.c_void_p, ct.POINTER(Vec3), ct.POINTER(Vec3), ct.c_double, ct.POINTER(Vec3))),
        ("sample_all", ct.CFUNCTYPE(ct.c_int32, ct.c_void_p, ct.POINTER(ct.c_double), ct.POINTER(ct.c_double), ct.c_size_t, ct.c_double, ct.POINTER(ct.c_double))),
        ("sample_torque", ct.CFUNCTYPE(ct.c_int32, ct.c_void_p, ct.POINTER(Vec3), ct.POINTER(Vec3), ct.POINTER(Vec3), ct.c_double, ct.POINTER(Vec3))),
        ("user", ct.c_void_p),
        ("destroy", DestroyCallback),
        ("sample_bodies", ct.CFUNCTYPE(ct.c_int32, ct.c_void_p, ct.POINTER(ct.c_double), ct.POINTER(ct.c_double), ct.POINTER(ct.c_uint64), ct.c_size_t, ct.c_double, ct.POINTER(ct.c_double))),
    )


class Constant(ct.Structure):
    _fields_ = (
        ("name", ct.c_char_p),
        ("value", ct.c_double),
    )


class FormulaDef(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("acts_as", ct.c_int32),
        ("value", ct.c_char_p * 3),
        ("coefficient", ct.c_char_p),
        ("charge", ct.c_char_p),
        ("kt", ct.c_char_p),
        ("seed", ct.c_uint64),
        ("constants", ct.POINTER(Constant)),
        ("constant_count", ct.c_size_t),
        ("name", ct.c_char_p),
    )


class Volume(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("shape", ct.c_int32),
        ("center", Vec3),
        ("radius", ct.c_double),
        ("extents", Vec3),
        ("falloff", ct.c_double),
    )


class FieldOptions(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("enabled", ct.c_uint32),
        ("groups", ct.c_uint32),
        ("wakes_sleeping_bodies", ct.c_uint32),
        ("start_time", ct.c_double),
        ("stop_time", ct.c_double),
    )


class ShapeDef(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("kind", ct.c_int32),
        ("radius", ct.c_double),
        ("half_width", ct.c_double),
        ("half_height", ct.c_double),
        ("half_extents", Vec3),
        ("normal", Vec3),
        ("points", ct.POINTER(ct.c_double)),
        ("point_count", ct.c_size_t),
        ("triangles", ct.POINTER(ct.c_uint32)),
        ("triangle_count", ct.c_size_t),
        ("heights", ct.POINTER(ct.c_double)),
        ("columns", ct.c_size_t),
        ("rows", ct.c_size_t),
        ("spacing", ct.c_double),
    )


class ContactProperties(ct.Structure):
    _fields_ = (
        ("collision_groups", ct.c_uint32),
        ("collision_mask", ct.c_uint32),
        ("sensor", ct.c_uint32),
        ("has_static_friction", ct.c_uint32),
        ("friction", ct.c_double),
        ("static_friction", ct.c_double),
        ("restitution", ct.c_double),
    )


class Collider(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("shape", Shape),
        ("offset", Pose),
        ("contact", ContactProperties),
        ("density", ct.c_double),
        ("rolling_friction", ct.c_double),
    )


class MassProperties(ct.Structure):
    _fields_ = (
        ("mass", ct.c_double),
        ("center_of_mass", Vec3),
        ("inertia", Vec3 * 3),
    )


class GravityDef(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("shape", ct.c_int32),
        ("falloff", ct.c_int32),
        ("combine", ct.c_int32),
        ("groups", ct.c_uint32),
        ("enabled", ct.c_uint32),
        ("owner", Body),
        ("pose", Pose),
        ("strength", ct.c_double),
        ("radius", ct.c_double),
        ("range", ct.c_double),
        ("half_extents", Vec3),
        ("direction", Vec3),
        ("length", ct.c_double),
        ("priority", ct.c_double),
        ("curve", ct.POINTER(ct.c_double)),
        ("curve_count", ct.c_size_t),
        ("points", ct.POINTER(ct.c_double)),
        ("point_count", ct.c_size_t),
        ("colliders", ct.POINTER(Collider)),
        ("collider_count", ct.c_size_t),
    )


class PeriodicBox(ct.Structure):
    _fields_ = (
        ("min", Vec3),
        ("max", Vec3),
        ("axes", ct.c_int32),
        ("reserved", ct.c_int32),
    )


class Settings(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("substeps", ct.c_int32),
        ("field_sampling", ct.c_int32),
        ("integrator", ct.c_int32),
        ("stable_drag", ct.c_uint32),
        ("sleep_enabled", ct.c_uint32),
        ("contact_iterations", ct.c_int32),
        ("dt", ct.c_double),
        ("gravity", Vec3),
        ("sleep_linear_threshold", ct.c_double),
        ("sleep_angular_threshold", ct.c_double),
        ("sleep_time_threshold", ct.c_double),
        ("max_separation_speed", ct.c_double),
        ("max_substeps", ct.c_int32),
        ("has_periodic", ct.c_uint32),
        ("periodic", PeriodicBox),
    )


class Allocator(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("allocate", ct.CFUNCTYPE(ct.c_void_p, ct.c_void_p, ct.c_size_t, ct.c_size_t)),
        ("deallocate", ct.CFUNCTYPE(None, ct.c_void_p, ct.c_void_p, ct.c_size_t, ct.c_size_t)),
        ("user", ct.c_void_p),
        ("destroy", DestroyCallback),
    )


class Ccd(ct.Structure):
    _fields_ = (
        ("mode", ct.c_int32),
        ("prediction_distance", ct.c_double),
    )


class BodyDef(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("groups", ct.c_uint32),
        ("position", Vec3),
        ("velocity", Vec3),
        ("mass", ct.c_double),
        ("linear_damping", ct.c_double),
        ("gravity_scale", ct.c_double),
        ("radius", ct.c_double),
        ("contact", ContactProperties),
        ("ccd", Ccd),
        ("rolling_friction", ct.c_double),
    )


class AttributeArray(ct.Structure):
    _fields_ = (
        ("name", ct.c_char_p),
        ("values", ct.POINTER(ct.c_double)),
    )


class BodyArrays(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("count", ct.c_size_t),
        ("positions", ct.POINTER(ct.c_double)),
        ("velocities", ct.POINTER(ct.c_double)),
        ("masses", ct.POINTER(ct.c_double)),
        ("linear_dampings", ct.POINTER(ct.c_double)),
        ("gravity_scales", ct.POINTER(ct.c_double)),
        ("groups", ct.POINTER(ct.c_uint32)),
        ("radii", ct.POINTER(ct.c_double)),
        ("attributes", ct.POINTER(AttributeArray)),
        ("attribute_count", ct.c_size_t),
    )


class RigidDef(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("type", ct.c_int32),
        ("groups", ct.c_uint32),
        ("pose", Pose),
        ("velocity", Vec3),
        ("angular_velocity", Vec3),
        ("mass_properties", MassProperties),
        ("linear_damping", ct.c_double),
        ("angular_damping", ct.c_double),
        ("gravity_scale", ct.c_double),
        ("ccd", Ccd),
    )


class Arenas(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("count", ct.c_size_t),
        ("positions", ct.POINTER(ct.c_double)),
        ("velocities", ct.POINTER(ct.c_double)),
    )


class JointDef(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("kind", ct.c_int32),
        ("a", Body),
        ("b", Body),
        ("collide_connected", ct.c_uint32),
        ("has_anchor", ct.c_uint32),
        ("has_anchor_a", ct.c_uint32),
        ("has_min_angle", ct.c_uint32),
        ("has_max_angle", ct.c_uint32),
        ("has_cone_angle", ct.c_uint32),
        ("has_min_length", ct.c_uint32),
        ("has_max_length", ct.c_uint32),
        ("anchor", Vec3),
        ("anchor_a", Vec3),
        ("axis", Vec3),
        ("min_angle", ct.c_double),
        ("max_angle", ct.c_double),
        ("cone_angle", ct.c_double),
        ("min_length", ct.c_double),
        ("max_length", ct.c_double),
        ("motor_speed", ct.c_double),
        ("max_motor_torque", ct.c_double),
    )


class JointState(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("point_a", Vec3),
        ("point_b", Vec3),
        ("axis", Vec3),
        ("angle", ct.c_double),
        ("swing", ct.c_double),
        ("force", Vec3),
        ("torque", Vec3),
    )


class ContactSide(ct.Structure):
    _fields_ = (
        ("body", Body),
        ("body_id", ct.c_uint64),
        ("collider", ct.c_uint64),
    )


class ContactEvent(ct.Structure):
    _fields_ = (
        ("phase", ct.c_int32),
        ("sensor", ct.c_uint32),
        ("first", ContactSide),
        ("second", ContactSide),
        ("point", Vec3),
        ("normal", Vec3),
        ("impulse", ct.c_double),
    )


class QueryFilter(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("collision_groups", ct.c_uint32),
        ("collision_mask", ct.c_uint32),
        ("sensors", ct.c_uint32),
        ("ignored", Body),
    )


class Ray(ct.Structure):
    _fields_ = (
        ("origin", Vec3),
        ("direction", Vec3),
        ("max_distance", ct.c_double),
    )


class Hit(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("found", ct.c_uint32),
        ("body", Body),
        ("collider", ct.c_uint64),
        ("distance", ct.c_double),
        ("point", Vec3),
        ("normal", Vec3),
    )


class PairForceDef(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("kind", ct.c_int32),
        ("groups", ct.c_uint32),
        ("other_groups", ct.c_uint32),
        ("enabled", ct.c_uint32),
        ("shifted", ct.c_uint32),
        ("epsilon", ct.c_double),
        ("sigma", ct.c_double),
        ("cutoff", ct.c_double),
        ("has_constant", ct.c_uint32),
        ("constant", ct.c_double),
        ("softening", ct.c_double),
        ("opening_angle", ct.c_double),
        ("separation", ct.c_double),
        ("alignment", ct.c_double),
        ("cohesion", ct.c_double),
        ("force", ct.c_char_p),
        ("constants", ct.POINTER(Constant)),
        ("constant_count", ct.c_size_t),
        ("seed", ct.c_uint64),
    )


class EmitterDef(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("seed", ct.c_uint64),
        ("rate", ct.c_double),
        ("lifetime", ct.c_double),
        ("position_spread", Vec3),
        ("velocity_spread", Vec3),
        ("shape", ct.c_int32),
        ("dies_on_contact", ct.c_uint32),
        ("mesh", Shape),
        ("cone_angle", ct.c_double),
        ("outward_speed", ct.c_double),
        ("burst", ct.c_uint64),
        ("start_time", ct.c_double),
        ("stop_time", ct.c_double),
        ("max_lifetime", ct.c_double),
        ("owner", Body),
        ("inherited_velocity", ct.c_double),
    )


class BirthEvent(ct.Structure):
    _fields_ = (
        ("body", Body),
        ("body_id", ct.c_uint64),
        ("emitter", Emitter),
        ("time", ct.c_double),
        ("position", Vec3),
        ("velocity", Vec3),
    )


class DeathEvent(ct.Structure):
    _fields_ = (
        ("body", Body),
        ("body_id", ct.c_uint64),
        ("emitter", Emitter),
        ("cause", ct.c_int32),
        ("reserved", ct.c_uint32),
        ("position", Vec3),
        ("velocity", Vec3),
    )


class SoftShapeDef(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("form", ct.c_int32),
        ("iterations", ct.c_int32),
        ("has_shear_compliance", ct.c_uint32),
        ("layers", ct.c_size_t),
        ("rows", ct.c_size_t),
        ("columns", ct.c_size_t),
        ("spacing", ct.c_double),
        ("mesh", Shape),
        ("compliance", ct.c_double),
        ("shear_compliance", ct.c_double),
        ("bend_compliance", ct.c_double),
        ("volume_compliance", ct.c_double),
        ("pressure", ct.c_double),
        ("drag", ct.c_double),
        ("lift", ct.c_double),
        ("air_density", ct.c_double),
        ("youngs_modulus", ct.c_double),
        ("poissons_ratio", ct.c_double),
        ("density", ct.c_double),
        ("thickness", ct.c_double),
        ("damping", ct.c_double),
        ("tear_strain", ct.c_double),
        ("points", ct.POINTER(ct.c_double)),
        ("point_count", ct.c_size_t),
        ("links", ct.POINTER(ct.c_uint32)),
        ("link_count", ct.c_size_t),
        ("triangles", ct.POINTER(ct.c_uint32)),
        ("triangle_count", ct.c_size_t),
        ("tetrahedra", ct.POINTER(ct.c_uint32)),
        ("tetrahedron_count", ct.c_size_t),
    )


class SoftTopology(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("points", ct.POINTER(ct.c_double)),
        ("point_count", ct.c_size_t),
        ("links", ct.POINTER(ct.c_uint32)),
        ("link_count", ct.c_size_t),
        ("triangles", ct.POINTER(ct.c_uint32)),
        ("triangle_count", ct.c_size_t),
        ("tetrahedra", ct.POINTER(ct.c_uint32)),
        ("tetrahedron_count", ct.c_size_t),
        ("surface_triangles", ct.POINTER(ct.c_uint32)),
        ("surface_triangle_count", ct.c_size_t),
    )


class SoftBodyDef(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("groups", ct.c_uint32),
        ("has_radius", ct.c_uint32),
        ("self_collision", ct.c_uint32),
        ("tethers", ct.c_uint32),
        ("pose", Pose),
        ("velocity", Vec3),
        ("angular_velocity", Vec3),
        ("particle_mass", ct.c_double),
        ("linear_damping", ct.c_double),
        ("gravity_scale", ct.c_double),
        ("radius", ct.c_double),
        ("contact", ContactProperties),
        ("ccd", Ccd),
        ("rolling_friction", ct.c_double),
    )


class TearEvent(ct.Structure):
    _fields_ = (
        ("body", SoftBody),
        ("link", ct.c_uint32),
        ("a", Body),
        ("b", Body),
    )


class AxisArrays(ct.Structure):
    _fields_ = (
        ("x", ct.c_void_p),
        ("y", ct.c_void_p),
        ("z", ct.c_void_p),
    )


class Array(ct.Structure):
    _fields_ = (
        ("data", ct.c_void_p),
        ("stride", ct.c_size_t),
        ("type", ct.c_int32),
    )


class HostInput(ct.Structure):
    _fields_ = (
        ("name", ct.c_char_p),
        ("values", Array),
    )


class HostBodies(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("groups", ct.c_uint32),
        ("count", ct.c_size_t),
        ("positions", Array),
        ("velocities", Array),
        ("indices", ct.POINTER(ct.c_uint32)),
        ("index_count", ct.c_size_t),
        ("forces", Array),
        ("masses", Array),
        ("linear_dampings", Array),
        ("gravity_scales", Array),
        ("group_masks", Array),
        ("mass", ct.c_double),
        ("linear_damping", ct.c_double),
        ("gravity_scale", ct.c_double),
        ("attributes", ct.POINTER(HostInput)),
        ("attribute_count", ct.c_size_t),
        ("render_positions", Array),
        ("radii", Array),
        ("radius", ct.c_double),
        ("colliders", World),
        ("contact", ContactProperties),
        ("impulses", Array),
    )


class ArcadeForce(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("kind", ct.c_int32),
        ("strength", ct.c_double),
        ("terminal_velocity", ct.c_double),
        ("direction", ct.c_int32),
        ("blows_from", ct.c_int32),
        ("density", ct.c_double),
        ("speed", ct.c_double),
        ("exposure", ct.c_double),
        ("has_gusts", ct.c_uint32),
        ("gusts", ct.c_double * 2),
    )


class ArcadeMember(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("prop", ct.c_uint32),
        ("position", ct.c_double * 2),
        ("velocity", ct.c_double * 2),
        ("mass", ct.c_double),
        ("size", ct.c_int32 * 2),
        ("offset", ct.c_int32 * 2),
        ("has_cell", ct.c_uint32),
        ("cell", ct.c_int32),
        ("has_solid", ct.c_uint32),
        ("solid", ct.c_uint32),
        ("heeds", ct.c_uint32),
        ("has_confines", ct.c_uint32),
        ("confines", ct.c_int32 * 4),
    )


class ArcadeDef(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("solid", ct.c_uint32),
        ("tile_size", ct.c_int32 * 2),
        ("map_size", ct.c_int32 * 2),
        ("tiles", ct.POINTER(ct.c_uint8)),
        ("cell_flags", ct.POINTER(ct.c_uint8)),
        ("cell_flag_count", ct.c_size_t),
        ("forces", ct.POINTER(ArcadeForce)),
        ("force_count", ct.c_size_t),
        ("members", ct.POINTER(ArcadeMember)),
        ("member_count", ct.c_size_t),
        ("seed", ct.c_uint64),
    )


class ArcadeState(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_uint32),
        ("world_count", ct.c_size_t),
        ("seat_count", ct.c_size_t),
        ("positions", ct.POINTER(ct.c_double)),
        ("velocities", ct.POINTER(ct.c_double)),
        ("pixels", ct.POINTER(ct.c_int32)),
        ("sides", ct.POINTER(ct.c_uint8)),
        ("touched", ct.POINTER(ct.c_uint8)),
    )


# Each function's result, and then its parameters.
FUNCTIONS: dict[str, list[Any]] = {
    "last_error": [ct.c_char_p],
    "abi_version": [ct.c_uint32],
    "version": [ct.c_char_p],
    "get_isa": [ct.c_int32, ct.POINTER(ct.c_char_p)],
    "set_isa": [ct.c_int32, ct.c_char_p],
    "supported_isas": [ct.c_int32, ct.POINTER(ct.c_char_p), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "set_warning_sink": [ct.c_int32, WarningCallback, ct.c_void_p],
    "executor_def_init": [ct.c_int32, ct.POINTER(ExecutorDef), ct.c_size_t],
    "executor_create": [ct.c_int32, ct.POINTER(ExecutorDef), ct.POINTER(Executor)],
    "executor_destroy": [ct.c_int32, Executor],
    "field_def_init": [ct.c_int32, ct.POINTER(FieldDef), ct.c_size_t],
    "formula_def_init": [ct.c_int32, ct.POINTER(FormulaDef), ct.c_size_t],
    "custom_field_def_init": [ct.c_int32, ct.POINTER(CustomFieldDef), ct.c_size_t],
    "volume_init": [ct.c_int32, ct.POINTER(Volume), ct.c_size_t],
    "field_create": [ct.c_int32, ct.POINTER(FieldDef), ct.POINTER(Field)],
    "field_create_custom": [ct.c_int32, ct.POINTER(CustomFieldDef), ct.POINTER(Field)],
    "field_create_formula": [ct.c_int32, ct.POINTER(FormulaDef), ct.POINTER(Field)],
    "field_create_in_volume": [ct.c_int32, Field, ct.POINTER(Volume), ct.POINTER(Field)],
    "field_destroy": [ct.c_int32, Field],
    "field_sample": [ct.c_int32, Field, Vec3, Vec3, ct.c_double, ct.POINTER(Vec3)],
    "field_sample_all": [ct.c_int32, Field, ct.POINTER(ct.c_double), ct.POINTER(ct.c_double), ct.c_size_t, ct.c_double, ct.POINTER(ct.c_double)],
    "field_options_init": [ct.c_int32, ct.POINTER(FieldOptions), ct.c_size_t],
    "field_list_add": [ct.c_int32, FieldList, Field, ct.c_int32, ct.POINTER(FieldOptions), ct.POINTER(FieldEntry)],
    "field_list_remove": [ct.c_int32, FieldList, FieldEntry],
    "field_list_entries": [ct.c_int32, FieldList, ct.POINTER(FieldEntry), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "field_list_get_units": [ct.c_int32, FieldList, FieldEntry, ct.POINTER(ct.c_int32)],
    "field_list_get_options": [ct.c_int32, FieldList, FieldEntry, ct.POINTER(FieldOptions)],
    "field_list_set_options": [ct.c_int32, FieldList, FieldEntry, ct.POINTER(FieldOptions)],
    "field_list_set_enabled": [ct.c_int32, FieldList, FieldEntry, ct.c_uint32],
    "field_list_get_parameters": [ct.c_int32, FieldList, FieldEntry, ct.POINTER(FieldDef)],
    "field_list_set_parameters": [ct.c_int32, FieldList, FieldEntry, ct.POINTER(FieldDef)],
    "field_list_get_volume": [ct.c_int32, FieldList, FieldEntry, ct.c_size_t, ct.POINTER(Volume)],
    "field_list_set_volume": [ct.c_int32, FieldList, FieldEntry, ct.c_size_t, ct.POINTER(Volume)],
    "field_list_is_formula": [ct.c_int32, FieldList, FieldEntry, ct.POINTER(ct.c_uint32)],
    "field_list_get_formula": [ct.c_int32, FieldList, FieldEntry, ct.POINTER(FormulaDef)],
    "field_list_set_formula": [ct.c_int32, FieldList, FieldEntry, ct.POINTER(FormulaDef)],
    "field_list_constants": [ct.c_int32, FieldList, FieldEntry, ct.POINTER(Constant), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "field_list_set_constant": [ct.c_int32, FieldList, FieldEntry, ct.c_char_p, ct.c_double],
    "shape_def_init": [ct.c_int32, ct.POINTER(ShapeDef), ct.c_size_t],
    "shape_create": [ct.c_int32, ct.POINTER(ShapeDef), ct.POINTER(Shape)],
    "shape_destroy": [ct.c_int32, Shape],
    "collider_init": [ct.c_int32, ct.POINTER(Collider), ct.c_size_t],
    "compute_mass_properties": [ct.c_int32, ct.POINTER(Collider), ct.c_size_t, ct.c_int32, ct.POINTER(ct.c_double), ct.POINTER(MassProperties)],
    "gravity_def_init": [ct.c_int32, ct.POINTER(GravityDef), ct.c_size_t],
    "gravity_list_add": [ct.c_int32, GravityList, ct.POINTER(GravityDef), ct.POINTER(GravityField)],
    "gravity_list_remove": [ct.c_int32, GravityList, GravityField],
    "gravity_list_fields": [ct.c_int32, GravityList, ct.POINTER(GravityField), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "gravity_list_get": [ct.c_int32, GravityList, GravityField, ct.POINTER(GravityDef)],
    "gravity_list_set": [ct.c_int32, GravityList, GravityField, ct.POINTER(GravityDef)],
    "gravity_list_set_enabled": [ct.c_int32, GravityList, GravityField, ct.c_uint32],
    "gravity_list_set_pose": [ct.c_int32, GravityList, GravityField, ct.POINTER(Pose)],
    "settings_init": [ct.c_int32, ct.POINTER(Settings), ct.c_size_t],
    "allocator_init": [ct.c_int32, ct.POINTER(Allocator), ct.c_size_t],
    "world_create": [ct.c_int32, ct.POINTER(Settings), ct.POINTER(Allocator), ct.POINTER(World)],
    "world_destroy": [ct.c_int32, World],
    "world_get_settings": [ct.c_int32, World, ct.POINTER(Settings)],
    "world_set_settings": [ct.c_int32, World, ct.POINTER(Settings)],
    "world_set_executor": [ct.c_int32, World, Executor],
    "world_field_list": [ct.c_int32, World, ct.POINTER(FieldList)],
    "world_gravity_list": [ct.c_int32, World, ct.POINTER(GravityList)],
    "world_gravity_at": [ct.c_int32, World, ct.POINTER(ct.c_double), ct.c_size_t, ct.c_uint32, ct.POINTER(ct.c_double)],
    "world_advance": [ct.c_int32, World, ct.c_uint64],
    "world_advance_until_sigint": [ct.c_int32, World, ct.c_uint64, ct.POINTER(ct.c_uint64)],
    "world_step_count": [ct.c_int32, World, ct.POINTER(ct.c_uint64)],
    "world_substeps_taken": [ct.c_int32, World, ct.POINTER(ct.c_int32)],
    "world_worst_overlap": [ct.c_int32, World, ct.POINTER(ct.c_double)],
    "world_get_time": [ct.c_int32, World, ct.POINTER(ct.c_double)],
    "world_set_time": [ct.c_int32, World, ct.c_double],
    "world_state_hash": [ct.c_int32, World, ct.POINTER(ct.c_uint64)],
    "world_failure": [ct.c_int32, World, ct.POINTER(Body), ct.POINTER(ct.c_uint64)],
    "body_def_init": [ct.c_int32, ct.POINTER(BodyDef), ct.c_size_t],
    "body_arrays_init": [ct.c_int32, ct.POINTER(BodyArrays), ct.c_size_t],
    "rigid_def_init": [ct.c_int32, ct.POINTER(RigidDef), ct.c_size_t],
    "world_reserve": [ct.c_int32, World, ct.c_size_t],
    "world_add_body": [ct.c_int32, World, ct.POINTER(BodyDef), ct.POINTER(Body)],
    "world_add_bodies": [ct.c_int32, World, ct.POINTER(BodyArrays), ct.POINTER(BodyDef), ct.POINTER(Body)],
    "world_add_rigid_body": [ct.c_int32, World, ct.POINTER(RigidDef), ct.POINTER(Collider), ct.c_size_t, ct.POINTER(Body)],
    "world_remove_bodies": [ct.c_int32, World, ct.POINTER(Body), ct.c_size_t],
    "world_bodies": [ct.c_int32, World, ct.POINTER(Body), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "world_get_positions": [ct.c_int32, World, ct.POINTER(Body), ct.c_size_t, ct.POINTER(ct.c_double)],
    "world_set_positions": [ct.c_int32, World, ct.POINTER(Body), ct.c_size_t, ct.POINTER(ct.c_double)],
    "world_get_velocities": [ct.c_int32, World, ct.POINTER(Body), ct.c_size_t, ct.POINTER(ct.c_double)],
    "world_set_velocities": [ct.c_int32, World, ct.POINTER(Body), ct.c_size_t, ct.POINTER(ct.c_double)],
    "world_get_rotations": [ct.c_int32, World, ct.POINTER(Body), ct.c_size_t, ct.POINTER(ct.c_double)],
    "world_get_angular_velocities": [ct.c_int32, World, ct.POINTER(Body), ct.c_size_t, ct.POINTER(ct.c_double)],
    "world_get_ids": [ct.c_int32, World, ct.POINTER(Body), ct.c_size_t, ct.POINTER(ct.c_uint64)],
    "world_get_rows": [ct.c_int32, World, ct.POINTER(Body), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "world_get_unwrapped_positions": [ct.c_int32, World, ct.POINTER(Body), ct.c_size_t, ct.POINTER(ct.c_double)],
    "world_get_ages": [ct.c_int32, World, ct.POINTER(Body), ct.c_size_t, ct.POINTER(ct.c_double)],
    "world_get_attributes": [ct.c_int32, World, ct.POINTER(Body), ct.c_size_t, ct.c_char_p, ct.POINTER(ct.c_double)],
    "world_set_attributes": [ct.c_int32, World, ct.POINTER(Body), ct.c_size_t, ct.c_char_p, ct.POINTER(ct.c_double)],
    "world_attribute_names": [ct.c_int32, World, ct.POINTER(ct.c_char_p), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "arenas_init": [ct.c_int32, ct.POINTER(Arenas), ct.c_size_t],
    "world_arenas": [ct.c_int32, World, ct.POINTER(Arenas)],
    "world_retain_view": [ct.c_int32, World, ct.POINTER(Arenas), ct.POINTER(View)],
    "view_release": [ct.c_int32, View],
    "world_bodies_by_row": [ct.c_int32, World, ct.POINTER(Body), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "world_ids_by_row": [ct.c_int32, World, ct.POINTER(ct.c_uint64), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "body_flags": [ct.c_int32, World, Body, ct.POINTER(ct.c_uint32)],
    "body_get": [ct.c_int32, World, Body, ct.POINTER(BodyDef)],
    "body_potential_energy": [ct.c_int32, World, Body, ct.POINTER(ct.c_double)],
    "body_set_position": [ct.c_int32, World, Body, Vec3],
    "body_set_velocity": [ct.c_int32, World, Body, Vec3],
    "body_set_mass": [ct.c_int32, World, Body, ct.c_double],
    "body_set_linear_damping": [ct.c_int32, World, Body, ct.c_double],
    "body_set_gravity_scale": [ct.c_int32, World, Body, ct.c_double],
    "body_set_groups": [ct.c_int32, World, Body, ct.c_uint32],
    "body_set_ccd": [ct.c_int32, World, Body, ct.POINTER(Ccd)],
    "body_set_radius": [ct.c_int32, World, Body, ct.c_double],
    "body_set_contact_properties": [ct.c_int32, World, Body, ct.POINTER(ContactProperties)],
    "body_set_rolling_friction": [ct.c_int32, World, Body, ct.c_double],
    "body_wake": [ct.c_int32, World, Body],
    "body_sleep": [ct.c_int32, World, Body],
    "body_apply_force": [ct.c_int32, World, Body, Vec3],
    "body_apply_impulse": [ct.c_int32, World, Body, Vec3],
    "body_get_rigid": [ct.c_int32, World, Body, ct.POINTER(RigidDef)],
    "body_set_type": [ct.c_int32, World, Body, ct.c_int32],
    "body_set_pose": [ct.c_int32, World, Body, ct.POINTER(Pose)],
    "body_set_angular_velocity": [ct.c_int32, World, Body, Vec3],
    "body_set_angular_damping": [ct.c_int32, World, Body, ct.c_double],
    "body_set_mass_properties": [ct.c_int32, World, Body, ct.POINTER(MassProperties)],
    "body_set_kinematic_target": [ct.c_int32, World, Body, ct.POINTER(Pose)],
    "body_set_colliders": [ct.c_int32, World, Body, ct.POINTER(Collider), ct.c_size_t, ct.POINTER(MassProperties)],
    "body_apply_torque": [ct.c_int32, World, Body, Vec3],
    "body_apply_angular_impulse": [ct.c_int32, World, Body, Vec3],
    "body_apply_force_at_point": [ct.c_int32, World, Body, Vec3, Vec3],
    "body_apply_impulse_at_point": [ct.c_int32, World, Body, Vec3, Vec3],
    "joint_def_init": [ct.c_int32, ct.POINTER(JointDef), ct.c_size_t],
    "joint_state_init": [ct.c_int32, ct.POINTER(JointState), ct.c_size_t],
    "world_add_joint": [ct.c_int32, World, ct.POINTER(JointDef), ct.POINTER(Joint)],
    "world_remove_joint": [ct.c_int32, World, Joint],
    "world_has_joint": [ct.c_int32, World, Joint, ct.POINTER(ct.c_uint32)],
    "world_joints": [ct.c_int32, World, ct.POINTER(Joint), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "joint_get": [ct.c_int32, World, Joint, ct.POINTER(JointDef)],
    "joint_set": [ct.c_int32, World, Joint, ct.POINTER(JointDef)],
    "joint_get_state": [ct.c_int32, World, Joint, ct.POINTER(JointState)],
    "world_contact_events": [ct.c_int32, World, ct.c_size_t, ct.POINTER(ContactEvent), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "query_filter_init": [ct.c_int32, ct.POINTER(QueryFilter), ct.c_size_t],
    "hit_init": [ct.c_int32, ct.POINTER(Hit), ct.c_size_t],
    "world_cast_ray": [ct.c_int32, World, ct.POINTER(Ray), ct.POINTER(QueryFilter), ct.POINTER(Hit)],
    "world_cast_sphere": [ct.c_int32, World, ct.POINTER(Ray), ct.c_double, ct.POINTER(QueryFilter), ct.POINTER(Hit)],
    "world_bodies_within": [ct.c_int32, World, Vec3, ct.c_double, ct.POINTER(QueryFilter), ct.POINTER(Body), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "pair_force_def_init": [ct.c_int32, ct.POINTER(PairForceDef), ct.c_size_t],
    "world_add_pair_force": [ct.c_int32, World, ct.POINTER(PairForceDef), ct.POINTER(PairForce)],
    "world_remove_pair_force": [ct.c_int32, World, PairForce],
    "world_pair_forces": [ct.c_int32, World, ct.POINTER(PairForce), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "pair_force_get": [ct.c_int32, World, PairForce, ct.POINTER(PairForceDef)],
    "pair_force_constants": [ct.c_int32, World, PairForce, ct.POINTER(Constant), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "pair_force_set": [ct.c_int32, World, PairForce, ct.POINTER(PairForceDef)],
    "world_net_pair_forces": [ct.c_int32, World, ct.POINTER(ct.c_double), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "world_pair_totals": [ct.c_int32, World, ct.POINTER(ct.c_double), ct.POINTER(ct.c_double)],
    "world_neighbours": [ct.c_int32, World, ct.c_double, ct.c_uint32, ct.POINTER(ct.c_uint64), ct.c_size_t, ct.POINTER(ct.c_uint32), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "emitter_def_init": [ct.c_int32, ct.POINTER(EmitterDef), ct.c_size_t],
    "world_add_emitter": [ct.c_int32, World, ct.POINTER(EmitterDef), ct.POINTER(BodyDef), ct.POINTER(Emitter)],
    "world_remove_emitter": [ct.c_int32, World, Emitter],
    "emitter_get": [ct.c_int32, World, Emitter, ct.POINTER(EmitterDef), ct.POINTER(BodyDef)],
    "emitter_set": [ct.c_int32, World, Emitter, ct.POINTER(EmitterDef), ct.POINTER(BodyDef)],
    "emitter_get_attribute": [ct.c_int32, World, Emitter, ct.c_char_p, ct.POINTER(ct.c_double)],
    "emitter_set_attribute": [ct.c_int32, World, Emitter, ct.c_char_p, ct.c_double],
    "world_add_sink": [ct.c_int32, World, ct.POINTER(Volume), ct.c_uint32, ct.POINTER(Sink)],
    "world_remove_sink": [ct.c_int32, World, Sink],
    "sink_get": [ct.c_int32, World, Sink, ct.POINTER(Volume), ct.POINTER(ct.c_uint32)],
    "sink_set": [ct.c_int32, World, Sink, ct.POINTER(Volume), ct.c_uint32],
    "world_birth_events": [ct.c_int32, World, ct.POINTER(BirthEvent), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "world_death_events": [ct.c_int32, World, ct.POINTER(DeathEvent), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "world_ages_by_row": [ct.c_int32, World, ct.POINTER(ct.c_double), ct.c_size_t],
    "world_lifetimes_by_row": [ct.c_int32, World, ct.POINTER(ct.c_double), ct.c_size_t],
    "soft_shape_def_init": [ct.c_int32, ct.POINTER(SoftShapeDef), ct.c_size_t],
    "soft_topology_init": [ct.c_int32, ct.POINTER(SoftTopology), ct.c_size_t],
    "soft_shape_create": [ct.c_int32, ct.POINTER(SoftShapeDef), ct.POINTER(SoftShape)],
    "soft_shape_destroy": [ct.c_int32, SoftShape],
    "soft_shape_topology": [ct.c_int32, SoftShape, ct.POINTER(SoftTopology)],
    "soft_shape_particle_of_vertex": [ct.c_int32, SoftShape, ct.c_size_t, ct.POINTER(ct.c_int64)],
    "soft_body_def_init": [ct.c_int32, ct.POINTER(SoftBodyDef), ct.c_size_t],
    "world_add_soft_body": [ct.c_int32, World, SoftShape, ct.POINTER(SoftBodyDef), ct.POINTER(SoftBody)],
    "world_remove_soft_body": [ct.c_int32, World, SoftBody],
    "world_soft_bodies": [ct.c_int32, World, ct.POINTER(SoftBody), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "soft_body_create_shape": [ct.c_int32, World, SoftBody, ct.POINTER(SoftShape)],
    "soft_body_particles": [ct.c_int32, World, SoftBody, ct.POINTER(Body), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "soft_body_surface": [ct.c_int32, World, SoftBody, ct.POINTER(Vec3), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "soft_body_torn_links": [ct.c_int32, World, SoftBody, ct.POINTER(ct.c_uint32), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "world_tear_events": [ct.c_int32, World, ct.POINTER(TearEvent), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "world_worst_strain": [ct.c_int32, World, ct.POINTER(ct.c_double)],
    "world_elastic_energy": [ct.c_int32, World, ct.POINTER(ct.c_double)],
    "soft_body_teleport": [ct.c_int32, World, SoftBody, ct.POINTER(Pose)],
    "body_pin": [ct.c_int32, World, Body, Vec3, Vec3],
    "body_attach": [ct.c_int32, World, Body, Body],
    "body_release": [ct.c_int32, World, Body],
    "snapshot_create": [ct.c_int32, ct.POINTER(Snapshot)],
    "snapshot_create_from_bytes": [ct.c_int32, ct.c_void_p, ct.c_size_t, ct.POINTER(Snapshot)],
    "snapshot_destroy": [ct.c_int32, Snapshot],
    "snapshot_to_bytes": [ct.c_int32, Snapshot, ct.c_void_p, ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "world_save_snapshot": [ct.c_int32, World, Snapshot],
    "world_restore_snapshot": [ct.c_int32, World, Snapshot],
    "scene_load": [ct.c_int32, ct.c_char_p, ct.POINTER(Allocator), ct.POINTER(World), ct.POINTER(Scene)],
    "scene_destroy": [ct.c_int32, Scene],
    "scene_steps": [ct.c_int32, Scene, ct.POINTER(ct.c_uint64)],
    "scene_colliders": [ct.c_int32, Scene, ct.POINTER(Body), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "scene_emitters": [ct.c_int32, Scene, ct.POINTER(Emitter), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "scene_names": [ct.c_int32, Scene, ct.c_int32, ct.POINTER(ct.c_char_p), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "scene_find_bodies": [ct.c_int32, Scene, ct.c_char_p, ct.POINTER(Body), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "scene_find_field": [ct.c_int32, Scene, ct.c_char_p, ct.POINTER(FieldEntry)],
    "scene_find_gravity_field": [ct.c_int32, Scene, ct.c_char_p, ct.POINTER(GravityField)],
    "scene_find_collider": [ct.c_int32, Scene, ct.c_char_p, ct.POINTER(Body)],
    "scene_find_emitter": [ct.c_int32, Scene, ct.c_char_p, ct.POINTER(Emitter)],
    "scene_find_pair_force": [ct.c_int32, Scene, ct.c_char_p, ct.POINTER(PairForce)],
    "scene_find_sink": [ct.c_int32, Scene, ct.c_char_p, ct.POINTER(Sink)],
    "scene_find_joint": [ct.c_int32, Scene, ct.c_char_p, ct.POINTER(Joint)],
    "scene_find_soft_bodies": [ct.c_int32, Scene, ct.c_char_p, ct.POINTER(SoftBody), ct.c_size_t, ct.POINTER(ct.c_size_t)],
    "batch_create": [ct.c_int32, ct.POINTER(Batch)],
    "batch_destroy": [ct.c_int32, Batch],
    "batch_add": [ct.c_int32, Batch, World],
    "batch_size": [ct.c_int32, Batch, ct.POINTER(ct.c_size_t)],
    "batch_set_executor": [ct.c_int32, Batch, Executor],
    "batch_advance": [ct.c_int32, Batch, ct.c_uint64],
    "batch_advance_until_sigint": [ct.c_int32, Batch, ct.c_uint64, ct.POINTER(ct.c_uint64)],
    "batch_world_status": [ct.c_int32, Batch, ct.c_size_t, ct.POINTER(ct.c_int32), ct.POINTER(ct.c_char_p)],
    "world_copy_positions": [ct.c_int32, World, ct.POINTER(Array), ct.c_size_t],
    "host_bodies_init": [ct.c_int32, ct.POINTER(HostBodies), ct.c_size_t],
    "stepper_create": [ct.c_int32, ct.POINTER(Settings), ct.POINTER(Stepper)],
    "stepper_create_from_world": [ct.c_int32, World, ct.POINTER(Stepper)],
    "stepper_destroy": [ct.c_int32, Stepper],
    "stepper_get_settings": [ct.c_int32, Stepper, ct.POINTER(Settings)],
    "stepper_set_settings": [ct.c_int32, Stepper, ct.POINTER(Settings)],
    "stepper_set_executor": [ct.c_int32, Stepper, Executor],
    "stepper_get_time": [ct.c_int32, Stepper, ct.POINTER(ct.c_double)],
    "stepper_set_time": [ct.c_int32, Stepper, ct.c_double],
    "stepper_substeps_taken": [ct.c_int32, Stepper, ct.POINTER(ct.c_int32)],
    "stepper_field_list": [ct.c_int32, Stepper, ct.POINTER(FieldList)],
    "stepper_gravity_list": [ct.c_int32, Stepper, ct.POINTER(GravityList)],
    "stepper_sum_forces": [ct.c_int32, Stepper, ct.POINTER(HostBodies), ct.c_double, ct.POINTER(Array)],
    "stepper_gravity_at": [ct.c_int32, Stepper, ct.POINTER(HostBodies), ct.POINTER(Array)],
    "stepper_advance": [ct.c_int32, Stepper, ct.POINTER(HostBodies), ct.c_uint64],
    "stepper_advance_until_sigint": [ct.c_int32, Stepper, ct.POINTER(HostBodies), ct.c_uint64, ct.POINTER(ct.c_uint64)],
    "arcade_force_init": [ct.c_int32, ct.POINTER(ArcadeForce), ct.c_size_t],
    "arcade_member_init": [ct.c_int32, ct.POINTER(ArcadeMember), ct.c_size_t],
    "arcade_def_init": [ct.c_int32, ct.POINTER(ArcadeDef), ct.c_size_t],
    "arcade_state_init": [ct.c_int32, ct.POINTER(ArcadeState), ct.c_size_t],
    "arcade_batch_create": [ct.c_int32, ct.POINTER(ArcadeDef), ct.c_size_t, ct.POINTER(ArcadeBatch)],
    "arcade_batch_destroy": [ct.c_int32, ArcadeBatch],
    "arcade_batch_set_executor": [ct.c_int32, ArcadeBatch, Executor],
    "arcade_batch_state": [ct.c_int32, ArcadeBatch, ct.POINTER(ArcadeState)],
    "arcade_batch_advance": [ct.c_int32, ArcadeBatch, ct.POINTER(ct.c_double), ct.c_size_t, ct.c_uint64],
    "arcade_batch_place": [ct.c_int32, ArcadeBatch, ct.POINTER(ct.c_uint32), ct.c_size_t, ct.POINTER(ct.c_double)],
    "arcade_batch_reset": [ct.c_int32, ArcadeBatch, ct.POINTER(ct.c_uint32), ct.c_size_t, ct.POINTER(ct.c_uint64)],
    "arcade_batch_state_hashes": [ct.c_int32, ArcadeBatch, ct.POINTER(ct.c_uint64), ct.c_size_t, ct.POINTER(ct.c_size_t)],
}
