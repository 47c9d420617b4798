/* The C interface of fieldstep: C99, and valid C++. Link libfieldstep_c.
 *
 * Results have the bits that the C++ API gives. Units are SI. Every number must be finite unless
 * its comment says otherwise. A flag is a uint32_t: 0 for false, and anything else for true.
 *
 * Errors. A call returns FIELDSTEP_OK, or else a status and leaves a message for
 * fieldstep_last_error. A refused call has changed nothing, not even its outputs; the calls that
 * step, or that run a callback over arrays, say what they leave. A pointer must not be null unless
 * its comment allows that, or it is an array with a count of 0.
 *
 * Objects. Each is named by an id, which is passed by value and ended by one `destroy`. An id that
 * is zero, destroyed or of another kind gets FIELDSTEP_STALE_HANDLE. Whatever uses an object keeps
 * what it needs of it, so objects may be destroyed in any order, from any thread, and inside a
 * callback. Calls copy what they keep of structs and arrays.
 *
 * Handles. Bodies and other things inside an object are named by handles, which mean something
 * only to the object that issued them. They get FIELDSTEP_STALE_HANDLE once the thing is removed.
 *
 * Threads. Different objects may be used on different threads, and many threads may read one at
 * once. A call that changes an object needs it alone: if two calls collide, the later one gets
 * FIELDSTEP_INVALID_STATE. A batch needs its worlds alone too. A callback must return, and not
 * throw or longjmp. It must not use the object that is calling it, except to destroy it; but a
 * custom field that is not pure may read the world.
 *
 * Structs that start with `struct_size` gain members at their end in later releases. Prepare each
 * one, input or output, with its `init` function, which sets the size and the defaults:
 *
 *     fieldstep_body_def def;
 *     fieldstep_body_def_init(&def, sizeof def);
 *
 * Members that an older caller lacks take their defaults. Members that an older library lacks must
 * be zero, or the call gets FIELDSTEP_UNSUPPORTED. The other structs never change.
 *
 * Lists. A call that ends in `items, capacity, count` writes the first `capacity` items, and sets
 * `count` to how many there are in all. Ask with a capacity of 0 to learn the count.
 *
 * An array of vectors is x0 y0 z0 x1 y1 z1 ..., and its count is that of the vectors. */

#ifndef FIELDSTEP_C_H
#define FIELDSTEP_C_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__) && !defined(_WIN32)
#define FIELDSTEP_API __attribute__((visibility("default")))
#else
#define FIELDSTEP_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Status and version ---------------------------------------------------------------------- */

/* Rises when a release adds to this header. A library serves every caller up to its own number. */
#define FIELDSTEP_ABI_VERSION 2

typedef int32_t fieldstep_status;
enum {
  FIELDSTEP_OK = 0,
  FIELDSTEP_INVALID_ARGUMENT = 1,     /* A value breaks a rule, or a pointer is null. */
  FIELDSTEP_STALE_HANDLE = 2,         /* An id or a handle names nothing. */
  FIELDSTEP_INVALID_STATE = 3,        /* The call is not allowed at this moment. */
  FIELDSTEP_UNSUPPORTED_ISA = 4,      /* The instruction set is unknown, or this CPU lacks it. */
  FIELDSTEP_NON_FINITE_STATE = 5,     /* A position or velocity overflowed or became NaN. */
  FIELDSTEP_INVALID_FILE = 6,         /* A file's contents are malformed. */
  FIELDSTEP_FILE_ACCESS = 7,          /* A file cannot be read or written. */
  FIELDSTEP_INVALID_SNAPSHOT = 8,     /* Empty, damaged, too new, or not for this world. */
  FIELDSTEP_INVALID_SCENE_GRAPH = 9,  /* Only the C++ objects give this. */
  FIELDSTEP_OUT_OF_RANGE = 10,        /* A result does not fit the form that was asked for. */
  FIELDSTEP_UNSUPPORTED_CONTACT = 11, /* Two colliders could meet, but cannot be collided. */
  FIELDSTEP_STEP_TOO_LONG = 12,       /* A body needs more substeps than any step may take. */
  FIELDSTEP_OUT_OF_MEMORY = 100,
  FIELDSTEP_CALLBACK_FAILED = 101, /* A custom field returned something other than 0. */
  FIELDSTEP_UNSUPPORTED = 102,     /* This build or release lacks what was asked for. */
  FIELDSTEP_INTERNAL = 103         /* A fault in the library. */
};

/* Why this thread's last failed call failed; at first "". It lasts until the next one fails. */
FIELDSTEP_API const char* fieldstep_last_error(void);
/* The library's FIELDSTEP_ABI_VERSION. */
FIELDSTEP_API uint32_t fieldstep_abi_version(void);
/* "major.minor.patch" */
FIELDSTEP_API const char* fieldstep_version(void);

/* ---- Values, ids and handles ----------------------------------------------------------------- */

/* Two sets of groups match when they share a bit. */
#define FIELDSTEP_ALL_GROUPS 0xFFFFFFFFu

/* clang-format off */
typedef struct fieldstep_vec3 { double x, y, z; } fieldstep_vec3;
/* {0, 0, 0, 1} turns nothing. Calls normalise the rotations that they are given. */
typedef struct fieldstep_quat { double x, y, z, w; } fieldstep_quat;
typedef struct fieldstep_pose { fieldstep_vec3 position; fieldstep_quat rotation; } fieldstep_pose;

typedef struct fieldstep_world { uint64_t id; } fieldstep_world;
typedef struct fieldstep_batch { uint64_t id; } fieldstep_batch;
typedef struct fieldstep_stepper { uint64_t id; } fieldstep_stepper;
typedef struct fieldstep_field { uint64_t id; } fieldstep_field;
typedef struct fieldstep_shape { uint64_t id; } fieldstep_shape;
typedef struct fieldstep_soft_shape { uint64_t id; } fieldstep_soft_shape;
typedef struct fieldstep_snapshot { uint64_t id; } fieldstep_snapshot;
typedef struct fieldstep_executor { uint64_t id; } fieldstep_executor;
typedef struct fieldstep_scene { uint64_t id; } fieldstep_scene;
typedef struct fieldstep_view { uint64_t id; } fieldstep_view;
typedef struct fieldstep_arcade_batch { uint64_t id; } fieldstep_arcade_batch;
/* These two are parts of a world or a stepper, and end with its id. */
typedef struct fieldstep_field_list { uint64_t id; } fieldstep_field_list;
typedef struct fieldstep_gravity_list { uint64_t id; } fieldstep_gravity_list;

/* A handle whose generation is 0 is null. */
typedef struct fieldstep_body { uint32_t index, generation; } fieldstep_body;
typedef struct fieldstep_field_entry { uint32_t index, generation; } fieldstep_field_entry;
typedef struct fieldstep_gravity_field { uint32_t index, generation; } fieldstep_gravity_field;
typedef struct fieldstep_emitter { uint32_t index, generation; } fieldstep_emitter;
typedef struct fieldstep_soft_body { uint32_t index, generation; } fieldstep_soft_body;
typedef struct fieldstep_pair_force { uint32_t index, generation; } fieldstep_pair_force;
typedef struct fieldstep_sink { uint32_t index, generation; } fieldstep_sink;
typedef struct fieldstep_joint { uint32_t index, generation; } fieldstep_joint;
/* clang-format on */

/* Frees a callback's `user` pointer. It is called once, when nothing needs the callback any more,
 * on the thread that let go last. It is not called if the call that was given it fails. */
typedef void (*fieldstep_destroy_callback)(void* user);

/* ---- The process ----------------------------------------------------------------------------- */

/* Instruction sets are "scalar", "sse2", "avx2", "avx512" and "neon". The choice changes speed,
 * never a result. The names that these calls give last for good. */
FIELDSTEP_API fieldstep_status fieldstep_get_isa(const char** name);
FIELDSTEP_API fieldstep_status fieldstep_set_isa(const char* name);
/* What this CPU can run, narrowest first. */
FIELDSTEP_API fieldstep_status fieldstep_supported_isas(const char** names, size_t capacity,
                                                        size_t* count);

/* Gets warnings one at a time, possibly on a worker thread. */
typedef void (*fieldstep_warning_callback)(void* user, const char* message);
/* A null `sink` means standard error. Once this returns, no other thread is in the old sink. */
FIELDSTEP_API fieldstep_status fieldstep_set_warning_sink(fieldstep_warning_callback sink,
                                                          void* user);

/* ---- Executors: where parallel work runs. No result depends on them. ------------------------- */

typedef void (*fieldstep_task)(void* context, size_t index);

typedef struct fieldstep_executor_def {
  uint32_t struct_size;
  uint32_t thread_count; /* 1 to 256, the caller's included. With 1, the default, `run` is idle. */
  /* Calls `task(context, i)` once for each i below `count`, in any order and on any threads, and
   * returns when all are done. Tasks never call it, but objects that share the executor may do so
   * at once. If it is null, the library uses threads of its own, or in a build without oneTBB the
   * calling thread. */
  void (*run)(void* user, size_t count, fieldstep_task task, void* context);
  void* user;
  fieldstep_destroy_callback destroy; /* May be null. */
} fieldstep_executor_def;
FIELDSTEP_API fieldstep_status fieldstep_executor_def_init(fieldstep_executor_def* def,
                                                           size_t size);

/* Worlds, batches and steppers start on a shared executor with a thread for each core. */
FIELDSTEP_API fieldstep_status fieldstep_executor_create(const fieldstep_executor_def* def,
                                                         fieldstep_executor* executor);
FIELDSTEP_API fieldstep_status fieldstep_executor_destroy(fieldstep_executor executor);

/* ---- Force fields: immutable. docs/fields.md has the arithmetic. ----------------------------- */

/* Each kind reads only the members of fieldstep_field_def that are named beside it. */
enum {
  FIELDSTEP_FIELD_UNIFORM = 0,        /* acceleration */
  FIELDSTEP_FIELD_DRAG = 1,           /* coefficient */
  FIELDSTEP_FIELD_WIND = 2,           /* wind, coefficient */
  FIELDSTEP_FIELD_RADIAL = 3,         /* center, strength, min_distance */
  FIELDSTEP_FIELD_VORTEX = 4,         /* center, axis, strength, min_distance */
  FIELDSTEP_FIELD_TURBULENCE = 5,     /* seed, frequency, amplitude, scroll */
  FIELDSTEP_FIELD_QUADRATIC_DRAG = 6, /* coefficient, wind */
  FIELDSTEP_FIELD_SPRING = 7,         /* center, stiffness, rest_length */
  FIELDSTEP_FIELD_MAGNETIC = 8,       /* field, charge */
  FIELDSTEP_FIELD_BUOYANCY = 9,       /* point, normal, strength, depth, drag, flow */
  FIELDSTEP_FIELD_EXPLOSION = 10,     /* center, strength, radius, time, duration */
  FIELDSTEP_FIELD_GRID = 11,          /* grid_*, scale */
  FIELDSTEP_FIELD_GRID_WIND = 12,     /* grid_*, coefficient, scale */
  FIELDSTEP_FIELD_GRID_MAGNETIC = 13  /* grid_*, charge, scale */
};

/* In this and the later structs, a default is 0 unless it is given in brackets. */
typedef struct fieldstep_field_def {
  uint32_t struct_size;
  int32_t kind;                /* FIELDSTEP_FIELD_* */
  fieldstep_vec3 acceleration; /* [0, -9.81, 0] */
  double coefficient;
  fieldstep_vec3 wind; /* m/s */
  fieldstep_vec3 center;
  double strength;
  double min_distance;   /* m, > 0. The magnitude stops growing inside it. [0.01] */
  fieldstep_vec3 axis;   /* Of any length but zero. [0, 1, 0] */
  double seed;           /* Truncated, and reduced modulo 2^32. */
  double frequency;      /* Lattice cells per metre, > 0 [1] */
  double amplitude;      /* [1] */
  fieldstep_vec3 scroll; /* m/s at which the pattern drifts */
  double stiffness;
  double rest_length;    /* m, >= 0 */
  fieldstep_vec3 field;  /* T */
  double charge;         /* [1] */
  fieldstep_vec3 point;  /* On the water's surface. */
  fieldstep_vec3 normal; /* Out of the water, of any length but zero. [0, 1, 0] */
  double depth;          /* m, >= 0, at which a body is fully under [1] */
  double drag;
  fieldstep_vec3 flow; /* m/s */
  double radius;       /* m, > 0 [1] */
  double time;         /* s */
  double duration;     /* s, > 0 [0.1] */
  double scale;        /* [1] */
  /* Vectors on the nodes of a regular grid, from corner to corner. X varies fastest, and then Y. */
  const double* grid_values;
  size_t grid_counts[3];
  fieldstep_vec3 grid_min;
  fieldstep_vec3 grid_max;
  uint32_t cell_centered; /* A flag: the vectors are in the middles of cells, and not on nodes. */
  uint32_t reserved;
} fieldstep_field_def;
FIELDSTEP_API fieldstep_status fieldstep_field_def_init(fieldstep_field_def* def, size_t size);

/* A host's own field. It needs `sample` or `sample_all`; given both, they must agree bit for bit.
 * Each callback returns 0 for success, and runs in the standard floating-point mode. */
typedef struct fieldstep_custom_field_def {
  uint32_t struct_size;
  /* Promises that a value depends on the arguments alone, and that calls may come from many threads
   * at once, for any run of bodies, and more than once. Such a field runs inside the fused step.
   * Any other is called once per sampling for all the bodies, on the thread that steps them. */
  uint32_t pure;
  /* Lets a callback stop a call with FIELDSTEP_CALLBACK_FAILED, and leave the bodies at a whole
   * step. Stepping then pays for a copy of their state. Without it, a failure counts as NaN. */
  uint32_t may_fail;
  int32_t (*sample)(void* user, const fieldstep_vec3* position, const fieldstep_vec3* velocity,
                    double time, fieldstep_vec3* value);
  /* Adds each body's value onto `values`. */
  int32_t (*sample_all)(void* user, const double* positions, const double* velocities, size_t count,
                        double time, double* values);
  /* N m on a rigid body, whatever the field's units. May be null. */
  int32_t (*sample_torque)(void* user, const fieldstep_vec3* position,
                           const fieldstep_vec3* velocity, const fieldstep_vec3* spin, double time,
                           fieldstep_vec3* torque);
  void* user;
  fieldstep_destroy_callback destroy; /* May be null. */
  /* In place of the first two, for a field with data of its own for each body. Sleepers, and bodies
   * outside its volumes or groups, are left out of a call, so `ids` tell which are in it. They are
   * as fieldstep_world_get_ids gives them, or a stepper's rows. */
  int32_t (*sample_bodies)(void* user, const double* positions, const double* velocities,
                           const uint64_t* ids, size_t count, double time, double* values);
} fieldstep_custom_field_def;

enum {
  FIELDSTEP_ACTS_AS_FORCE = 0,   /* The field is the value itself. */
  FIELDSTEP_ACTS_AS_WIND = 1,    /* coefficient * (value - velocity) */
  FIELDSTEP_ACTS_AS_MAGNETIC = 2 /* velocity x (charge * value) */
};

typedef struct fieldstep_constant {
  const char* name;
  double value;
} fieldstep_constant;

/* A field of your own, which is stepped, hashed and stored as a built-in one is. docs/formulas.md
 * has the language of its texts. A null text takes its default. A thermal field is a wind of 0 with
 * a `kt`. */
typedef struct fieldstep_formula_def {
  uint32_t struct_size;
  int32_t acts_as;         /* FIELDSTEP_ACTS_AS_* */
  const char* value[3];    /* For x, y and z ["0"] */
  const char* coefficient; /* Of a wind ["0"] */
  const char* charge;      /* In a magnetic field ["1"] */
  const char* kt;          /* J, of a wind, which then gives thermal noise too ["0"] */
  uint64_t seed;           /* Of that noise. */
  const fieldstep_constant* constants;
  size_t constant_count;
  const char* name; /* For messages. */
} fieldstep_formula_def;
FIELDSTEP_API fieldstep_status fieldstep_formula_def_init(fieldstep_formula_def* def, size_t size);
FIELDSTEP_API fieldstep_status fieldstep_custom_field_def_init(fieldstep_custom_field_def* def,
                                                               size_t size);

enum { FIELDSTEP_VOLUME_SPHERE = 0, FIELDSTEP_VOLUME_BOX = 1 };

/* A region that confines a field. On its boundary and outside, the field is zero. */
typedef struct fieldstep_volume {
  uint32_t struct_size;
  int32_t shape; /* FIELDSTEP_VOLUME_* */
  fieldstep_vec3 center;
  double radius;          /* m, > 0 for a sphere */
  fieldstep_vec3 extents; /* Half sizes in m, each > 0 for a box */
  double falloff;         /* m, >= 0. The field fades in smoothly over this depth. */
} fieldstep_volume;
FIELDSTEP_API fieldstep_status fieldstep_volume_init(fieldstep_volume* volume, size_t size);

FIELDSTEP_API fieldstep_status fieldstep_field_create(const fieldstep_field_def* def,
                                                      fieldstep_field* field);
FIELDSTEP_API fieldstep_status fieldstep_field_create_custom(const fieldstep_custom_field_def* def,
                                                             fieldstep_field* field);
FIELDSTEP_API fieldstep_status fieldstep_field_create_formula(const fieldstep_formula_def* def,
                                                              fieldstep_field* field);
/* `inner`, confined to `volume`. Volumes nest. */
FIELDSTEP_API fieldstep_status fieldstep_field_create_in_volume(fieldstep_field inner,
                                                                const fieldstep_volume* volume,
                                                                fieldstep_field* field);
FIELDSTEP_API fieldstep_status fieldstep_field_destroy(fieldstep_field field);

/* These two do not check the numbers. */
FIELDSTEP_API fieldstep_status fieldstep_field_sample(fieldstep_field field,
                                                      fieldstep_vec3 position,
                                                      fieldstep_vec3 velocity, double time,
                                                      fieldstep_vec3* value);
/* Adds each body's value onto `values`, which must not overlap the others. If a callback fails,
 * some may have been added. */
FIELDSTEP_API fieldstep_status fieldstep_field_sample_all(fieldstep_field field,
                                                          const double* positions,
                                                          const double* velocities, size_t count,
                                                          double time, double* values);

/* ---- Field lists: fields in the order in which each body sums them --------------------------- */

/* What a field's value means. */
enum {
  FIELDSTEP_UNITS_FORCE = 1,       /* Newtons. */
  FIELDSTEP_UNITS_ACCELERATION = 2 /* m/s^2; multiplied by each body's mass. */
};

/* When an entry acts, and on which bodies. */
typedef struct fieldstep_field_options {
  uint32_t struct_size;
  uint32_t enabled;               /* [1] */
  uint32_t groups;                /* [all] */
  uint32_t wakes_sleeping_bodies; /* Fixed once the entry is added. */
  double start_time;              /* It counts while start_time <= t < stop_time. [-infinity] */
  double stop_time;               /* [infinity] */
} fieldstep_field_options;
FIELDSTEP_API fieldstep_status fieldstep_field_options_init(fieldstep_field_options* options,
                                                            size_t size);

/* Appends an entry, with its own copy of the field's parameters. `options` and `entry` may be
 * null. */
FIELDSTEP_API fieldstep_status fieldstep_field_list_add(fieldstep_field_list list,
                                                        fieldstep_field field, int32_t units,
                                                        const fieldstep_field_options* options,
                                                        fieldstep_field_entry* entry);
FIELDSTEP_API fieldstep_status fieldstep_field_list_remove(fieldstep_field_list list,
                                                           fieldstep_field_entry entry);
FIELDSTEP_API fieldstep_status fieldstep_field_list_entries(fieldstep_field_list list,
                                                            fieldstep_field_entry* entries,
                                                            size_t capacity, size_t* count);
FIELDSTEP_API fieldstep_status fieldstep_field_list_get_units(fieldstep_field_list list,
                                                              fieldstep_field_entry entry,
                                                              int32_t* units);
/* The setters keep the entry's place in the order. */
FIELDSTEP_API fieldstep_status fieldstep_field_list_get_options(fieldstep_field_list list,
                                                                fieldstep_field_entry entry,
                                                                fieldstep_field_options* options);
FIELDSTEP_API fieldstep_status fieldstep_field_list_set_options(
    fieldstep_field_list list, fieldstep_field_entry entry, const fieldstep_field_options* options);
FIELDSTEP_API fieldstep_status fieldstep_field_list_set_enabled(fieldstep_field_list list,
                                                                fieldstep_field_entry entry,
                                                                uint32_t enabled);
/* For built-in fields. Getting leaves `grid_values` null, and setting it so keeps the entry's whole
 * grid. The entry keeps its volumes, and may change its kind. */
FIELDSTEP_API fieldstep_status fieldstep_field_list_get_parameters(fieldstep_field_list list,
                                                                   fieldstep_field_entry entry,
                                                                   fieldstep_field_def* def);
FIELDSTEP_API fieldstep_status fieldstep_field_list_set_parameters(fieldstep_field_list list,
                                                                   fieldstep_field_entry entry,
                                                                   const fieldstep_field_def* def);
/* For a field in a volume. Level 0 is the innermost. */
FIELDSTEP_API fieldstep_status fieldstep_field_list_get_volume(fieldstep_field_list list,
                                                               fieldstep_field_entry entry,
                                                               size_t level,
                                                               fieldstep_volume* volume);
FIELDSTEP_API fieldstep_status fieldstep_field_list_set_volume(fieldstep_field_list list,
                                                               fieldstep_field_entry entry,
                                                               size_t level,
                                                               const fieldstep_volume* volume);

FIELDSTEP_API fieldstep_status fieldstep_field_list_is_formula(fieldstep_field_list list,
                                                               fieldstep_field_entry entry,
                                                               uint32_t* flag);
/* The rest are for formulas only. Their texts last until the formula is set or removed, or a
 * snapshot is restored. Getting one gives it no constants, since they are listed apart. */
FIELDSTEP_API fieldstep_status fieldstep_field_list_get_formula(fieldstep_field_list list,
                                                                fieldstep_field_entry entry,
                                                                fieldstep_formula_def* def);
FIELDSTEP_API fieldstep_status fieldstep_field_list_set_formula(fieldstep_field_list list,
                                                                fieldstep_field_entry entry,
                                                                const fieldstep_formula_def* def);
FIELDSTEP_API fieldstep_status fieldstep_field_list_constants(fieldstep_field_list list,
                                                              fieldstep_field_entry entry,
                                                              fieldstep_constant* constants,
                                                              size_t capacity, size_t* count);
/* It parses nothing anew. */
FIELDSTEP_API fieldstep_status fieldstep_field_list_set_constant(fieldstep_field_list list,
                                                                 fieldstep_field_entry entry,
                                                                 const char* name, double value);

/* ---- Shapes and colliders -------------------------------------------------------------------- */

/* Each kind reads only the members of fieldstep_shape_def that are named beside it. Simple shapes
 * are centred on their origin, and those with an axis stand along Y. */
enum {
  FIELDSTEP_SHAPE_SPHERE = 0,        /* radius */
  FIELDSTEP_SHAPE_BOX = 1,           /* half_extents */
  FIELDSTEP_SHAPE_CAPSULE = 2,       /* radius, half_height (>= 0, without the caps) */
  FIELDSTEP_SHAPE_CYLINDER = 3,      /* radius, half_height */
  FIELDSTEP_SHAPE_CONE = 4,          /* radius, half_height; its tip is up */
  FIELDSTEP_SHAPE_CIRCLE = 5,        /* radius */
  FIELDSTEP_SHAPE_RECTANGLE = 6,     /* half_width, half_height */
  FIELDSTEP_SHAPE_PLANE = 7,         /* normal */
  FIELDSTEP_SHAPE_CONVEX_HULL = 8,   /* points */
  FIELDSTEP_SHAPE_TRIANGLE_MESH = 9, /* points, triangles */
  FIELDSTEP_SHAPE_TERRAIN = 10       /* heights, columns, rows, spacing */
};

/* Sizes are in metres, and > 0. */
typedef struct fieldstep_shape_def {
  uint32_t struct_size;
  int32_t kind; /* FIELDSTEP_SHAPE_* */
  double radius;
  double half_width;
  double half_height;
  fieldstep_vec3 half_extents;
  fieldstep_vec3 normal; /* Outward, of any length but zero. [0, 1, 0] */
  const double* points;
  size_t point_count;
  const uint32_t* triangles; /* Three indices each, anticlockwise as seen from the front. */
  size_t triangle_count;
  /* Sample `row * columns + column` stands at (column * spacing, height, row * spacing). */
  const double* heights;
  size_t columns; /* >= 2 */
  size_t rows;    /* >= 2 */
  double spacing; /* [1] */
} fieldstep_shape_def;
FIELDSTEP_API fieldstep_status fieldstep_shape_def_init(fieldstep_shape_def* def, size_t size);

/* A shape is immutable, and any number of colliders may share it. */
FIELDSTEP_API fieldstep_status fieldstep_shape_create(const fieldstep_shape_def* def,
                                                      fieldstep_shape* shape);
FIELDSTEP_API fieldstep_status fieldstep_shape_destroy(fieldstep_shape shape);

/* How a particle or a collider meets others. Two meet if each one's mask matches the other's
 * groups. They take the geometric mean of their frictions, and the greater restitution. */
typedef struct fieldstep_contact_properties {
  uint32_t collision_groups;    /* [all] */
  uint32_t collision_mask;      /* [all] */
  uint32_t sensor;              /* Emits events, and stops nothing. */
  uint32_t has_static_friction; /* Without it, that is `friction`. */
  double friction;              /* >= 0 [0.5] */
  double static_friction;       /* >= friction */
  double restitution;           /* From 0 to 1. */
} fieldstep_contact_properties;

/* One part of a body's shape. In an array, each has the same `struct_size`. */
typedef struct fieldstep_collider {
  uint32_t struct_size;
  fieldstep_shape shape;
  fieldstep_pose offset; /* In the body's frame. [no rotation] */
  fieldstep_contact_properties contact;
  double density;          /* kg/m^3, >= 0, for fieldstep_compute_mass_properties [1] */
  double rolling_friction; /* >= 0. It belongs with `contact`. */
} fieldstep_collider;
FIELDSTEP_API fieldstep_status fieldstep_collider_init(fieldstep_collider* collider, size_t size);

typedef struct fieldstep_mass_properties {
  double mass;                   /* kg, >= 0. With 0 a body takes no force or gravity. [1] */
  fieldstep_vec3 center_of_mass; /* In the body's frame. */
  /* kg m^2 about the centre of mass, by columns; symmetric and positive semi-definite. */
  fieldstep_vec3 inertia[3];
} fieldstep_mass_properties;

/* The colliders as one solid in 2 or 3 `dimensions`. If `mass` is not null, their densities are
 * scaled to reach it. */
FIELDSTEP_API fieldstep_status fieldstep_compute_mass_properties(
    const fieldstep_collider* colliders, size_t count, int32_t dimensions, const double* mass,
    fieldstep_mass_properties* properties);

/* ---- Gravity lists. docs/gravity.md has the rules. ------------------------------------------- */

/* What a field pulls toward. */
enum {
  FIELDSTEP_GRAVITY_POINT = 0,     /* Its position. */
  FIELDSTEP_GRAVITY_AXIS = 1,      /* Its Y axis, or a segment of that. */
  FIELDSTEP_GRAVITY_DIRECTION = 2, /* Nothing: it pulls along `direction`, inside a box. */
  FIELDSTEP_GRAVITY_SURFACE = 3,   /* The nearest point of its colliders. */
  FIELDSTEP_GRAVITY_PATH = 4       /* The nearest point of the line through `points`. */
};
/* How the pull changes past `radius`. */
enum {
  FIELDSTEP_FALLOFF_CONSTANT = 0,
  FIELDSTEP_FALLOFF_LINEAR = 1,         /* To nothing at `range`. */
  FIELDSTEP_FALLOFF_INVERSE_SQUARE = 2, /* (radius / distance)^2 */
  FIELDSTEP_FALLOFF_CURVE = 3           /* By `curve` alone, at every distance. */
};
enum {
  FIELDSTEP_COMBINE_PRIORITY = 0, /* The highest that reach a place replace the world's gravity. */
  FIELDSTEP_COMBINE_ADD = 1       /* On top of whatever acts there. */
};

typedef struct fieldstep_gravity_def {
  uint32_t struct_size;
  int32_t shape;        /* FIELDSTEP_GRAVITY_* */
  int32_t falloff;      /* FIELDSTEP_FALLOFF_* */
  int32_t combine;      /* FIELDSTEP_COMBINE_* */
  uint32_t groups;      /* [all] */
  uint32_t enabled;     /* [1] */
  fieldstep_body owner; /* In a world: a body that carries the field, and does not feel it. */
  fieldstep_pose pose;  /* Within the owner's frame, or else the world's. [no rotation] */
  double strength;      /* m/s^2 at `radius`. A negative one pushes away. [9.81] */
  double radius;        /* m, >= 0 [1] */
  double range;         /* m, >= 0. It reaches this far, or with 0 everywhere. */
  fieldstep_vec3 half_extents; /* m, >= 0. A 0 leaves that axis unbounded. */
  fieldstep_vec3 direction;    /* Of any length but zero. [0, -1, 0] */
  double length;               /* m, >= 0, of an axis. With 0 it is the whole line. */
  double priority;
  const double* curve; /* Pairs of a distance and a scale, with rising distances. */
  size_t curve_count;  /* Of pairs. */
  const double* points;
  size_t point_count;
  const fieldstep_collider* colliders; /* In the owner's frame. */
  size_t collider_count;
} fieldstep_gravity_def;
FIELDSTEP_API fieldstep_status fieldstep_gravity_def_init(fieldstep_gravity_def* def, size_t size);

/* `field` may be null. */
FIELDSTEP_API fieldstep_status fieldstep_gravity_list_add(fieldstep_gravity_list list,
                                                          const fieldstep_gravity_def* def,
                                                          fieldstep_gravity_field* field);
FIELDSTEP_API fieldstep_status fieldstep_gravity_list_remove(fieldstep_gravity_list list,
                                                             fieldstep_gravity_field field);
FIELDSTEP_API fieldstep_status fieldstep_gravity_list_fields(fieldstep_gravity_list list,
                                                             fieldstep_gravity_field* fields,
                                                             size_t capacity, size_t* count);
/* Getting gives each array its count and a null pointer. Setting one so keeps the field's own. */
FIELDSTEP_API fieldstep_status fieldstep_gravity_list_get(fieldstep_gravity_list list,
                                                          fieldstep_gravity_field field,
                                                          fieldstep_gravity_def* def);
FIELDSTEP_API fieldstep_status fieldstep_gravity_list_set(fieldstep_gravity_list list,
                                                          fieldstep_gravity_field field,
                                                          const fieldstep_gravity_def* def);
FIELDSTEP_API fieldstep_status fieldstep_gravity_list_set_enabled(fieldstep_gravity_list list,
                                                                  fieldstep_gravity_field field,
                                                                  uint32_t enabled);
FIELDSTEP_API fieldstep_status fieldstep_gravity_list_set_pose(fieldstep_gravity_list list,
                                                               fieldstep_gravity_field field,
                                                               const fieldstep_pose* pose);

/* ---- Worlds. docs/stepping.md has the arithmetic. -------------------------------------------- */

enum { FIELDSTEP_SAMPLING_PER_SUBSTEP = 0, FIELDSTEP_SAMPLING_PER_STEP = 1 };
enum { FIELDSTEP_INTEGRATOR_SEMI_IMPLICIT_EULER = 0, FIELDSTEP_INTEGRATOR_LEAPFROG = 1 };

/* The sum of 1 for x, 2 for y and 4 for z. */
enum {
  FIELDSTEP_AXES_X = 1,
  FIELDSTEP_AXES_Y = 2,
  FIELDSTEP_AXES_XY = 3,
  FIELDSTEP_AXES_Z = 4,
  FIELDSTEP_AXES_XZ = 5,
  FIELDSTEP_AXES_YZ = 6,
  FIELDSTEP_AXES_XYZ = 7
};

/* Space that wraps round: a body that leaves through one face comes in through the opposite one. */
typedef struct fieldstep_periodic_box {
  fieldstep_vec3 min;
  fieldstep_vec3 max; /* Above `min` along those axes. */
  int32_t axes;       /* FIELDSTEP_AXES_* [XYZ] */
  int32_t reserved;   /* 0 */
} fieldstep_periodic_box;

typedef struct fieldstep_settings {
  uint32_t struct_size;
  int32_t substeps;               /* >= 1: the least. A step takes more if it needs them. [4] */
  int32_t field_sampling;         /* FIELDSTEP_SAMPLING_* */
  int32_t integrator;             /* FIELDSTEP_INTEGRATOR_* */
  uint32_t stable_drag;           /* Takes mild drag implicitly too, as stiff drag always is. */
  uint32_t sleep_enabled;         /* [1] */
  int32_t contact_iterations;     /* >= 1, in each substep [3] */
  double dt;                      /* Seconds per step, > 0 [1/60] */
  fieldstep_vec3 gravity;         /* m/s^2 [0, -9.81, 0] */
  double sleep_linear_threshold;  /* m/s, >= 0 [0.01] */
  double sleep_angular_threshold; /* rad/s, >= 0 [0.01] */
  double sleep_time_threshold;    /* s, >= 0 [0.5] */
  double max_separation_speed;    /* m/s, >= 0, at which overlaps are undone [3] */
  int32_t max_substeps; /* >= substeps. With 0, needing over 65536 is FIELDSTEP_STEP_TOO_LONG. */
  uint32_t has_periodic;
  fieldstep_periodic_box periodic;
} fieldstep_settings;
FIELDSTEP_API fieldstep_status fieldstep_settings_init(fieldstep_settings* settings, size_t size);

/* Serves a world's per-body arenas. It is used until the world and its retained views are gone,
 * from any thread that steps or ends them, and must not call the library. */
typedef struct fieldstep_allocator {
  uint32_t struct_size;
  /* `alignment` is a power of two. Returning null gives FIELDSTEP_OUT_OF_MEMORY. */
  void* (*allocate)(void* user, size_t bytes, size_t alignment);
  void (*deallocate)(void* user, void* block, size_t bytes, size_t alignment);
  void* user;
  fieldstep_destroy_callback destroy; /* May be null. */
} fieldstep_allocator;
FIELDSTEP_API fieldstep_status fieldstep_allocator_init(fieldstep_allocator* allocator,
                                                        size_t size);

/* `allocator` may be null. */
FIELDSTEP_API fieldstep_status fieldstep_world_create(const fieldstep_settings* settings,
                                                      const fieldstep_allocator* allocator,
                                                      fieldstep_world* world);
FIELDSTEP_API fieldstep_status fieldstep_world_destroy(fieldstep_world world);
FIELDSTEP_API fieldstep_status fieldstep_world_get_settings(fieldstep_world world,
                                                            fieldstep_settings* settings);
FIELDSTEP_API fieldstep_status fieldstep_world_set_settings(fieldstep_world world,
                                                            const fieldstep_settings* settings);
FIELDSTEP_API fieldstep_status fieldstep_world_set_executor(fieldstep_world world,
                                                            fieldstep_executor executor);
FIELDSTEP_API fieldstep_status fieldstep_world_field_list(fieldstep_world world,
                                                          fieldstep_field_list* list);
FIELDSTEP_API fieldstep_status fieldstep_world_gravity_list(fieldstep_world world,
                                                            fieldstep_gravity_list* list);
/* m/s^2 on a body in `groups` at each point. `gravities` must not overlap `points`. */
FIELDSTEP_API fieldstep_status fieldstep_world_gravity_at(fieldstep_world world,
                                                          const double* points, size_t count,
                                                          uint32_t groups, double* gravities);

/* Takes `steps` steps, with the bits of as many single ones, and usually much faster.
 *
 * If a body turns non-finite, every body still takes every step. The call then gets
 * FIELDSTEP_NON_FINITE_STATE, as do later ones until that body is mended or removed, or a snapshot
 * restored. If a callback fails, the world is left at a whole step, which its step count gives. */
FIELDSTEP_API fieldstep_status fieldstep_world_advance(fieldstep_world world, uint64_t steps);
/* For an interpreter, which sees to Ctrl-C only between calls. If the process has a handler for
 * SIGINT, that signal also ends this call within about a second, at a whole step. `taken` is how
 * many steps it took. Only one call at a time listens, and none does on Windows. */
FIELDSTEP_API fieldstep_status fieldstep_world_advance_until_sigint(fieldstep_world world,
                                                                    uint64_t steps,
                                                                    uint64_t* taken);
FIELDSTEP_API fieldstep_status fieldstep_world_step_count(fieldstep_world world, uint64_t* steps);
/* How many substeps the last step took, or 0 before the first and after a restore. */
FIELDSTEP_API fieldstep_status fieldstep_world_substeps_taken(fieldstep_world world,
                                                              int32_t* count);
/* The deepest that a body lies in another, over the smaller diameter or least width. */
FIELDSTEP_API fieldstep_status fieldstep_world_worst_overlap(fieldstep_world world, double* share);
/* Seconds, at the start of the next step. */
FIELDSTEP_API fieldstep_status fieldstep_world_get_time(fieldstep_world world, double* time);
FIELDSTEP_API fieldstep_status fieldstep_world_set_time(fieldstep_world world, double time);
/* Of every value that the next step depends on. Equal on every platform, ISA and thread count. */
FIELDSTEP_API fieldstep_status fieldstep_world_state_hash(fieldstep_world world, uint64_t* hash);
/* The first body to turn non-finite, and the step in which it did; or else a null body and 0. */
FIELDSTEP_API fieldstep_status fieldstep_world_failure(fieldstep_world world, fieldstep_body* body,
                                                       uint64_t* step);

/* ---- Adding and removing bodies -------------------------------------------------------------- */

enum { FIELDSTEP_CCD_DISABLED = 0, FIELDSTEP_CCD_SPECULATIVE = 1, FIELDSTEP_CCD_SWEPT = 2 };

/* How far along its path a dynamic body looks for other dynamic bodies. */
typedef struct fieldstep_ccd {
  int32_t mode;               /* FIELDSTEP_CCD_* */
  double prediction_distance; /* m, > 0 [1] */
} fieldstep_ccd;

/* A particle, which does not rotate. */
typedef struct fieldstep_body_def {
  uint32_t struct_size;
  uint32_t groups; /* A field acts on it if the field's groups match. [all] */
  fieldstep_vec3 position;
  fieldstep_vec3 velocity;
  double mass;           /* kg, > 0 [1] */
  double linear_damping; /* 1/s, >= 0 */
  double gravity_scale;  /* [1] */
  double radius;         /* m, >= 0. With 0 it meets nothing, and never sleeps. */
  fieldstep_contact_properties contact;
  fieldstep_ccd ccd;
  double rolling_friction; /* >= 0. It belongs with `contact`. */
} fieldstep_body_def;
FIELDSTEP_API fieldstep_status fieldstep_body_def_init(fieldstep_body_def* def, size_t size);

/* A number of your own for each body, which formulas read by its name. */
typedef struct fieldstep_attribute_array {
  const char* name;
  const double* values;
} fieldstep_attribute_array;

/* Many particles. Each array has `count` items; all but `positions` may be null. */
typedef struct fieldstep_body_arrays {
  uint32_t struct_size;
  size_t count;
  const double* positions;
  const double* velocities;
  const double* masses;
  const double* linear_dampings;
  const double* gravity_scales;
  const uint32_t* groups;
  const double* radii;
  const fieldstep_attribute_array* attributes;
  size_t attribute_count;
} fieldstep_body_arrays;
FIELDSTEP_API fieldstep_status fieldstep_body_arrays_init(fieldstep_body_arrays* arrays,
                                                          size_t size);

enum {
  FIELDSTEP_BODY_STATIC = 1,             /* Never moves. */
  FIELDSTEP_BODY_DYNAMIC = 2,            /* Moved by gravity, fields and loads. */
  FIELDSTEP_BODY_KINEMATIC_POSITION = 3, /* Goes to the pose that it is given for each step. */
  FIELDSTEP_BODY_KINEMATIC_VELOCITY = 4  /* Keeps the velocities that it is given. */
};

/* A body that rotates, and may sleep. */
typedef struct fieldstep_rigid_def {
  uint32_t struct_size;
  int32_t type;                    /* FIELDSTEP_BODY_* [dynamic] */
  uint32_t groups;                 /* [all] */
  fieldstep_pose pose;             /* Of the body's frame. [no rotation] */
  fieldstep_vec3 velocity;         /* Of the centre of mass. */
  fieldstep_vec3 angular_velocity; /* rad/s, about the world's axes */
  fieldstep_mass_properties mass_properties;
  double linear_damping;  /* 1/s, >= 0 */
  double angular_damping; /* 1/s, >= 0 */
  double gravity_scale;   /* [1] */
  fieldstep_ccd ccd;
} fieldstep_rigid_def;
FIELDSTEP_API fieldstep_status fieldstep_rigid_def_init(fieldstep_rigid_def* def, size_t size);

/* Makes room for `count` bodies in all. */
FIELDSTEP_API fieldstep_status fieldstep_world_reserve(fieldstep_world world, size_t count);
/* In these three, `body` or `bodies` may be null. */
FIELDSTEP_API fieldstep_status fieldstep_world_add_body(fieldstep_world world,
                                                        const fieldstep_body_def* def,
                                                        fieldstep_body* body);
/* `shared` fills in for the null arrays, and may be null itself. */
FIELDSTEP_API fieldstep_status fieldstep_world_add_bodies(fieldstep_world world,
                                                          const fieldstep_body_arrays* arrays,
                                                          const fieldstep_body_def* shared,
                                                          fieldstep_body* bodies);
/* The colliders leave the mass alone. A dynamic solid whose inertia is zero takes that of its
 * colliders, scaled to its mass, and their centre too if its own is zero. A lone sphere does not,
 * and needs fieldstep_compute_mass_properties to roll. */
FIELDSTEP_API fieldstep_status fieldstep_world_add_rigid_body(fieldstep_world world,
                                                              const fieldstep_rigid_def* def,
                                                              const fieldstep_collider* colliders,
                                                              size_t count, fieldstep_body* body);
FIELDSTEP_API fieldstep_status fieldstep_world_remove_bodies(fieldstep_world world,
                                                             const fieldstep_body* bodies,
                                                             size_t count);
/* In registration order. */
FIELDSTEP_API fieldstep_status fieldstep_world_bodies(fieldstep_world world, fieldstep_body* bodies,
                                                      size_t capacity, size_t* count);

/* ---- Many bodies at once --------------------------------------------------------------------- */

/* Each array has one item for each of `bodies`. A rigid body's position is that of its centre of
 * mass. Writing a position or a velocity wakes a sleeper. */
FIELDSTEP_API fieldstep_status fieldstep_world_get_positions(fieldstep_world world,
                                                             const fieldstep_body* bodies,
                                                             size_t count, double* positions);
FIELDSTEP_API fieldstep_status fieldstep_world_set_positions(fieldstep_world world,
                                                             const fieldstep_body* bodies,
                                                             size_t count, const double* positions);
FIELDSTEP_API fieldstep_status fieldstep_world_get_velocities(fieldstep_world world,
                                                              const fieldstep_body* bodies,
                                                              size_t count, double* velocities);
FIELDSTEP_API fieldstep_status fieldstep_world_set_velocities(fieldstep_world world,
                                                              const fieldstep_body* bodies,
                                                              size_t count,
                                                              const double* velocities);
/* Four numbers each, as in a fieldstep_quat. A particle is not turned, and has no spin. */
FIELDSTEP_API fieldstep_status fieldstep_world_get_rotations(fieldstep_world world,
                                                             const fieldstep_body* bodies,
                                                             size_t count, double* rotations);
FIELDSTEP_API fieldstep_status fieldstep_world_get_angular_velocities(fieldstep_world world,
                                                                      const fieldstep_body* bodies,
                                                                      size_t count, double* spins);
/* An id is a place in registration order: they count from 0, and are never reused. */
FIELDSTEP_API fieldstep_status fieldstep_world_get_ids(fieldstep_world world,
                                                       const fieldstep_body* bodies, size_t count,
                                                       uint64_t* ids);
/* Where each is in the world's arenas. */
FIELDSTEP_API fieldstep_status fieldstep_world_get_rows(fieldstep_world world,
                                                        const fieldstep_body* bodies, size_t count,
                                                        size_t* rows);
/* Where each would be if periodic space had not wrapped it since its position was last set. */
FIELDSTEP_API fieldstep_status fieldstep_world_get_unwrapped_positions(fieldstep_world world,
                                                                       const fieldstep_body* bodies,
                                                                       size_t count,
                                                                       double* positions);
/* Seconds since each was added. */
FIELDSTEP_API fieldstep_status fieldstep_world_get_ages(fieldstep_world world,
                                                        const fieldstep_body* bodies, size_t count,
                                                        double* ages);
/* Every body has each of its world's attributes, as 0 until it is set. */
FIELDSTEP_API fieldstep_status fieldstep_world_get_attributes(fieldstep_world world,
                                                              const fieldstep_body* bodies,
                                                              size_t count, const char* name,
                                                              double* values);
FIELDSTEP_API fieldstep_status fieldstep_world_set_attributes(fieldstep_world world,
                                                              const fieldstep_body* bodies,
                                                              size_t count, const char* name,
                                                              const double* values);
/* In the order in which they were first given. They last until the world next changes. */
FIELDSTEP_API fieldstep_status fieldstep_world_attribute_names(fieldstep_world world,
                                                               const char** names, size_t capacity,
                                                               size_t* count);

/* ---- Views of state -------------------------------------------------------------------------- */

/* A world's own arrays, without a copy, to be read while no call is changing it. Awake dynamic
 * bodies come first. Rows move when bodies are added or removed, change type, sleep or wake. */
typedef struct fieldstep_arenas {
  uint32_t struct_size;
  size_t count;
  const double* positions;
  const double* velocities;
} fieldstep_arenas;
FIELDSTEP_API fieldstep_status fieldstep_arenas_init(fieldstep_arenas* arenas, size_t size);

/* The pointers last until bodies are added (as by an emitter), removed, reserved or restored. */
FIELDSTEP_API fieldstep_status fieldstep_world_arenas(fieldstep_world world,
                                                      fieldstep_arenas* arenas);
/* The same, but the memory stays readable until the view is released, whatever becomes of the
 * world. If the world moves to larger arenas, these keep the values that they had then. */
FIELDSTEP_API fieldstep_status fieldstep_world_retain_view(fieldstep_world world,
                                                           fieldstep_arenas* arenas,
                                                           fieldstep_view* view);
FIELDSTEP_API fieldstep_status fieldstep_view_release(fieldstep_view view);
/* The body in each row, and its id. */
FIELDSTEP_API fieldstep_status fieldstep_world_bodies_by_row(fieldstep_world world,
                                                             fieldstep_body* bodies,
                                                             size_t capacity, size_t* count);
FIELDSTEP_API fieldstep_status fieldstep_world_ids_by_row(fieldstep_world world, uint64_t* ids,
                                                          size_t capacity, size_t* count);

/* ---- One body of any kind -------------------------------------------------------------------- */

enum {
  FIELDSTEP_BODY_EXISTS = 1,
  FIELDSTEP_BODY_IS_RIGID = 2,
  FIELDSTEP_BODY_IS_SLEEPING = 4,
  FIELDSTEP_BODY_IS_SOFT = 8, /* A particle of a soft body. */
  FIELDSTEP_BODY_IS_HELD = 16 /* One that is pinned or attached. */
};
/* A sum of those. A stale handle is no error here, and has none. */
FIELDSTEP_API fieldstep_status fieldstep_body_flags(fieldstep_world world, fieldstep_body body,
                                                    uint32_t* flags);
/* Its present state and attributes. */
FIELDSTEP_API fieldstep_status fieldstep_body_get(fieldstep_world world, fieldstep_body body,
                                                  fieldstep_body_def* def);
/* J, in gravity and in the fields that have a potential and no volume. */
FIELDSTEP_API fieldstep_status fieldstep_body_potential_energy(fieldstep_world world,
                                                               fieldstep_body body, double* energy);
FIELDSTEP_API fieldstep_status fieldstep_body_set_position(fieldstep_world world,
                                                           fieldstep_body body,
                                                           fieldstep_vec3 position);
FIELDSTEP_API fieldstep_status fieldstep_body_set_velocity(fieldstep_world world,
                                                           fieldstep_body body,
                                                           fieldstep_vec3 velocity);
FIELDSTEP_API fieldstep_status fieldstep_body_set_mass(fieldstep_world world, fieldstep_body body,
                                                       double mass);
FIELDSTEP_API fieldstep_status fieldstep_body_set_linear_damping(fieldstep_world world,
                                                                 fieldstep_body body,
                                                                 double damping);
FIELDSTEP_API fieldstep_status fieldstep_body_set_gravity_scale(fieldstep_world world,
                                                                fieldstep_body body, double scale);
FIELDSTEP_API fieldstep_status fieldstep_body_set_groups(fieldstep_world world, fieldstep_body body,
                                                         uint32_t groups);
FIELDSTEP_API fieldstep_status fieldstep_body_set_ccd(fieldstep_world world, fieldstep_body body,
                                                      const fieldstep_ccd* ccd);
/* These three take a particle. */
FIELDSTEP_API fieldstep_status fieldstep_body_set_radius(fieldstep_world world, fieldstep_body body,
                                                         double radius);
FIELDSTEP_API fieldstep_status fieldstep_body_set_contact_properties(
    fieldstep_world world, fieldstep_body body, const fieldstep_contact_properties* contact);
/* Spinning against each other, two feel a torque of up to the geometric mean of their rolling
 * frictions, times the smaller radius and the force between them. */
FIELDSTEP_API fieldstep_status fieldstep_body_set_rolling_friction(fieldstep_world world,
                                                                   fieldstep_body body,
                                                                   double friction);
/* Both act only on a dynamic rigid body or a particle that collides. Sleeping stops it. */
FIELDSTEP_API fieldstep_status fieldstep_body_wake(fieldstep_world world, fieldstep_body body);
FIELDSTEP_API fieldstep_status fieldstep_body_sleep(fieldstep_world world, fieldstep_body body);
/* Loads are in world space. They move only a dynamic body, and wake it unless they are zero.
 * Forces and torques add up, and act through the next step only; impulses act at once. */
FIELDSTEP_API fieldstep_status fieldstep_body_apply_force(fieldstep_world world,
                                                          fieldstep_body body,
                                                          fieldstep_vec3 force);
FIELDSTEP_API fieldstep_status fieldstep_body_apply_impulse(fieldstep_world world,
                                                            fieldstep_body body,
                                                            fieldstep_vec3 impulse);

/* ---- One rigid body. These refuse a particle. ------------------------------------------------ */

FIELDSTEP_API fieldstep_status fieldstep_body_get_rigid(fieldstep_world world, fieldstep_body body,
                                                        fieldstep_rigid_def* def);
FIELDSTEP_API fieldstep_status fieldstep_body_set_type(fieldstep_world world, fieldstep_body body,
                                                       int32_t type);
FIELDSTEP_API fieldstep_status fieldstep_body_set_pose(fieldstep_world world, fieldstep_body body,
                                                       const fieldstep_pose* pose);
FIELDSTEP_API fieldstep_status fieldstep_body_set_angular_velocity(fieldstep_world world,
                                                                   fieldstep_body body,
                                                                   fieldstep_vec3 spin);
FIELDSTEP_API fieldstep_status fieldstep_body_set_angular_damping(fieldstep_world world,
                                                                  fieldstep_body body,
                                                                  double damping);
FIELDSTEP_API fieldstep_status fieldstep_body_set_mass_properties(
    fieldstep_world world, fieldstep_body body, const fieldstep_mass_properties* properties);
/* Where the next step takes a FIELDSTEP_BODY_KINEMATIC_POSITION body. */
FIELDSTEP_API fieldstep_status fieldstep_body_set_kinematic_target(fieldstep_world world,
                                                                   fieldstep_body body,
                                                                   const fieldstep_pose* target);
/* Replaces them all. If `properties` is not null, those change in the same call. */
FIELDSTEP_API fieldstep_status fieldstep_body_set_colliders(
    fieldstep_world world, fieldstep_body body, const fieldstep_collider* colliders, size_t count,
    const fieldstep_mass_properties* properties);
FIELDSTEP_API fieldstep_status fieldstep_body_apply_torque(fieldstep_world world,
                                                           fieldstep_body body,
                                                           fieldstep_vec3 torque);
FIELDSTEP_API fieldstep_status fieldstep_body_apply_angular_impulse(fieldstep_world world,
                                                                    fieldstep_body body,
                                                                    fieldstep_vec3 impulse);
FIELDSTEP_API fieldstep_status fieldstep_body_apply_force_at_point(fieldstep_world world,
                                                                   fieldstep_body body,
                                                                   fieldstep_vec3 force,
                                                                   fieldstep_vec3 point);
FIELDSTEP_API fieldstep_status fieldstep_body_apply_impulse_at_point(fieldstep_world world,
                                                                     fieldstep_body body,
                                                                     fieldstep_vec3 impulse,
                                                                     fieldstep_vec3 point);

/* ---- Joints. docs/joints.md has the rules. --------------------------------------------------- */

/* What is not named beside a kind must be left at its default. */
enum {
  FIELDSTEP_JOINT_BALL = 0,     /* anchor, axis, min_angle, max_angle, cone_angle */
  FIELDSTEP_JOINT_HINGE = 1,    /* anchor, axis, min_angle, max_angle, and the motor */
  FIELDSTEP_JOINT_DISTANCE = 2, /* anchor, anchor_a, min_length, max_length */
  FIELDSTEP_JOINT_FIXED = 3     /* anchor */
};

/* Holds two rigid bodies together, or one to the world. Points and axes are the world's, as the
 * bodies stand when it is added. A member that has a `has_` flag counts only if that is set. */
typedef struct fieldstep_joint_def {
  uint32_t struct_size;
  int32_t kind; /* FIELDSTEP_JOINT_* */
  fieldstep_body a;
  fieldstep_body b;           /* Null for the world. */
  uint32_t collide_connected; /* Whether the two still collide with each other. */
  uint32_t has_anchor;
  uint32_t has_anchor_a;
  uint32_t has_min_angle;
  uint32_t has_max_angle;
  uint32_t has_cone_angle;
  uint32_t has_min_length;
  uint32_t has_max_length;
  /* The point in common, or else a's centre of mass. Of a distance joint it is the end on b, or
   * else b's centre of mass. */
  fieldstep_vec3 anchor;
  fieldstep_vec3 anchor_a; /* A distance joint's end on a, or else its centre of mass. */
  fieldstep_vec3 axis;     /* To turn or twist about, of any length but zero. [0, 0, 1] */
  double min_angle; /* rad, of a against b: 0 at the start, and counted through whole turns */
  double max_angle;
  double cone_angle; /* rad, from 0 to pi: how far the axis may swing */
  double min_length; /* m, >= 0. Each is otherwise the distance at the start, or the other. */
  double max_length;
  double motor_speed;      /* rad/s at which a hinge turns a against b */
  double max_motor_torque; /* N m, >= 0. With a speed of 0 the motor is a brake. */
} fieldstep_joint_def;
FIELDSTEP_API fieldstep_status fieldstep_joint_def_init(fieldstep_joint_def* def, size_t size);

/* How a joint stands, and what it bore on average in the last step in which it was awake. */
typedef struct fieldstep_joint_state {
  uint32_t struct_size;
  fieldstep_vec3 point_a; /* Where it holds a. */
  fieldstep_vec3 point_b; /* Where it holds b. */
  fieldstep_vec3 axis;    /* Of length 1, as a carries it. */
  double angle;           /* rad, about the axis */
  double swing;           /* rad, between the axes as a and b carry them */
  fieldstep_vec3 force;   /* N on a, at point_a. Body b takes the opposite. */
  fieldstep_vec3 torque;  /* N m on a, from limits, the motor and locked axes */
} fieldstep_joint_state;
FIELDSTEP_API fieldstep_status fieldstep_joint_state_init(fieldstep_joint_state* state,
                                                          size_t size);

/* Adding, changing or removing a joint wakes its bodies, and removing a body removes its joints.
 * `joint` may be null. */
FIELDSTEP_API fieldstep_status fieldstep_world_add_joint(fieldstep_world world,
                                                         const fieldstep_joint_def* def,
                                                         fieldstep_joint* joint);
FIELDSTEP_API fieldstep_status fieldstep_world_remove_joint(fieldstep_world world,
                                                            fieldstep_joint joint);
/* A stale handle is no error here. */
FIELDSTEP_API fieldstep_status fieldstep_world_has_joint(fieldstep_world world,
                                                         fieldstep_joint joint, uint32_t* flag);
/* In registration order. */
FIELDSTEP_API fieldstep_status fieldstep_world_joints(fieldstep_world world,
                                                      fieldstep_joint* joints, size_t capacity,
                                                      size_t* count);
/* As it was given: its anchors and axis do not follow the bodies. */
FIELDSTEP_API fieldstep_status fieldstep_joint_get(fieldstep_world world, fieldstep_joint joint,
                                                   fieldstep_joint_def* def);
/* Only its limits, its motor and collide_connected may change. */
FIELDSTEP_API fieldstep_status fieldstep_joint_set(fieldstep_world world, fieldstep_joint joint,
                                                   const fieldstep_joint_def* def);
FIELDSTEP_API fieldstep_status fieldstep_joint_get_state(fieldstep_world world,
                                                         fieldstep_joint joint,
                                                         fieldstep_joint_state* state);

/* ---- Contact events and queries -------------------------------------------------------------- */

enum { FIELDSTEP_CONTACT_START = 0, FIELDSTEP_CONTACT_STAY = 1, FIELDSTEP_CONTACT_END = 2 };

typedef struct fieldstep_contact_side {
  fieldstep_body body; /* Stale in the end that follows the body's removal. */
  uint64_t body_id;
  uint64_t collider; /* Its index in the body's list; 0 for a particle. */
} fieldstep_contact_side;

/* What one step did to one pair of colliders. It may gain members at its end. */
typedef struct fieldstep_contact_event {
  int32_t phase;                /* FIELDSTEP_CONTACT_* */
  uint32_t sensor;              /* Whether either is one. */
  fieldstep_contact_side first; /* The one with the lower id. */
  fieldstep_contact_side second;
  fieldstep_vec3 point;  /* This and the next two are zero in an end. */
  fieldstep_vec3 normal; /* Of length 1, from the first toward the second. */
  double impulse;        /* N s along the normal, over the step */
} fieldstep_contact_event;

/* Those of the last step, in order of ids. `size` is sizeof(fieldstep_contact_event). */
FIELDSTEP_API fieldstep_status fieldstep_world_contact_events(fieldstep_world world, size_t size,
                                                              fieldstep_contact_event* events,
                                                              size_t capacity, size_t* count);

/* A query finds what a collider with these groups and this mask would meet. */
typedef struct fieldstep_query_filter {
  uint32_t struct_size;
  uint32_t collision_groups; /* [all] */
  uint32_t collision_mask;   /* [all] */
  uint32_t sensors;          /* Whether it finds them too. */
  fieldstep_body ignored;
} fieldstep_query_filter;
FIELDSTEP_API fieldstep_status fieldstep_query_filter_init(fieldstep_query_filter* filter,
                                                           size_t size);

typedef struct fieldstep_ray {
  fieldstep_vec3 origin;
  fieldstep_vec3 direction; /* Of any length but zero. */
  double max_distance;      /* m, >= 0, and may be infinite */
} fieldstep_ray;

/* The first thing in the way. */
typedef struct fieldstep_hit {
  uint32_t struct_size;
  uint32_t found; /* If not, the rest is zero. */
  fieldstep_body body;
  uint64_t collider;     /* Its index in the body's list; 0 for a particle. */
  double distance;       /* m along the ray; 0 if the cast starts in an overlap */
  fieldstep_vec3 point;  /* On the collider's surface. */
  fieldstep_vec3 normal; /* Of length 1, out of the collider. */
} fieldstep_hit;
FIELDSTEP_API fieldstep_status fieldstep_hit_init(fieldstep_hit* hit, size_t size);

/* In these three, `filter` may be null. */
FIELDSTEP_API fieldstep_status fieldstep_world_cast_ray(fieldstep_world world,
                                                        const fieldstep_ray* ray,
                                                        const fieldstep_query_filter* filter,
                                                        fieldstep_hit* hit);
FIELDSTEP_API fieldstep_status fieldstep_world_cast_sphere(fieldstep_world world,
                                                           const fieldstep_ray* ray, double radius,
                                                           const fieldstep_query_filter* filter,
                                                           fieldstep_hit* hit);
/* Those with a collider, or a radius, that touches the sphere, in registration order. */
FIELDSTEP_API fieldstep_status fieldstep_world_bodies_within(fieldstep_world world,
                                                             fieldstep_vec3 center, double radius,
                                                             const fieldstep_query_filter* filter,
                                                             fieldstep_body* bodies,
                                                             size_t capacity, size_t* count);

/* ---- Pair forces: forces between dynamic bodies. docs/pair-forces.md has their laws. --------- */

/* What is not named beside a kind must be left at its default. */
enum {
  FIELDSTEP_PAIR_LENNARD_JONES = 0, /* epsilon, sigma, cutoff, shifted */
  FIELDSTEP_PAIR_GRAVITY = 1,       /* constant, softening, opening_angle */
  FIELDSTEP_PAIR_COULOMB = 2,       /* The same, on the attribute "charge" */
  FIELDSTEP_PAIR_FLOCK = 3,         /* cutoff, separation, alignment, cohesion */
  FIELDSTEP_PAIR_FORMULA = 4        /* cutoff, force, constants, seed */
};

/* It acts between a body in any of `groups` and a body in any of `other_groups`, both ways. */
typedef struct fieldstep_pair_force_def {
  uint32_t struct_size;
  int32_t kind;          /* FIELDSTEP_PAIR_* */
  uint32_t groups;       /* [all] */
  uint32_t other_groups; /* 0 stands for `groups`. */
  uint32_t enabled;      /* [1] */
  uint32_t shifted;      /* Whether the energy counts from its value at the cutoff. */
  double epsilon;        /* J, >= 0 [1] */
  double sigma;          /* m, > 0 [1] */
  double cutoff;         /* m, > 0. For Lennard-Jones, 0 stands for 2.5 sigma. */
  uint32_t has_constant; /* If not, it is the constant of nature. */
  double constant;
  double softening;     /* m, >= 0 */
  double opening_angle; /* From 0, for direct sums at any count, to 1 [0.5] */
  double separation;    /* m/s^2, >= 0 */
  double alignment;     /* 1/s, >= 0 */
  double cohesion;      /* 1/s^2, >= 0 */
  const char* force;    /* N, as a formula of the distance r and more. Positive repels. */
  const fieldstep_constant* constants;
  size_t constant_count;
  uint64_t seed; /* Of the formula's noise. */
} fieldstep_pair_force_def;
FIELDSTEP_API fieldstep_status fieldstep_pair_force_def_init(fieldstep_pair_force_def* def,
                                                             size_t size);

/* `force` may be null. */
FIELDSTEP_API fieldstep_status fieldstep_world_add_pair_force(fieldstep_world world,
                                                              const fieldstep_pair_force_def* def,
                                                              fieldstep_pair_force* force);
FIELDSTEP_API fieldstep_status fieldstep_world_remove_pair_force(fieldstep_world world,
                                                                 fieldstep_pair_force force);
/* In registration order. */
FIELDSTEP_API fieldstep_status fieldstep_world_pair_forces(fieldstep_world world,
                                                           fieldstep_pair_force* forces,
                                                           size_t capacity, size_t* count);
/* The first of these leaves out the constants, which the second gives. Their texts last until the
 * force is set or removed, or a snapshot restored. */
FIELDSTEP_API fieldstep_status fieldstep_pair_force_get(fieldstep_world world,
                                                        fieldstep_pair_force force,
                                                        fieldstep_pair_force_def* def);
FIELDSTEP_API fieldstep_status fieldstep_pair_force_constants(fieldstep_world world,
                                                              fieldstep_pair_force force,
                                                              fieldstep_constant* constants,
                                                              size_t capacity, size_t* count);
/* It keeps its place in the order. */
FIELDSTEP_API fieldstep_status fieldstep_pair_force_set(fieldstep_world world,
                                                        fieldstep_pair_force force,
                                                        const fieldstep_pair_force_def* def);

/* The newtons that they now give each row. */
FIELDSTEP_API fieldstep_status fieldstep_world_net_pair_forces(fieldstep_world world,
                                                               double* forces, size_t capacity,
                                                               size_t* count);
/* In joules, over all pairs: their energy, and their repulsion times their distance. */
FIELDSTEP_API fieldstep_status fieldstep_world_pair_totals(fieldstep_world world, double* energy,
                                                           double* virial);
/* The rows that are nearer than `cutoff` to each row, among the dynamic bodies in any of `groups`.
 * Row i's are rows[starts[i]] up to rows[starts[i + 1]], in registration order. It writes the
 * first `room` of the starts, which are one more than the bodies. */
FIELDSTEP_API fieldstep_status fieldstep_world_neighbours(fieldstep_world world, double cutoff,
                                                          uint32_t groups, uint64_t* starts,
                                                          size_t room, uint32_t* rows,
                                                          size_t capacity, size_t* count);

/* ---- Emitters and sinks. docs/effects.md has the rules. -------------------------------------- */

/* Where particles start: in a box or an ellipsoid whose half sizes are the position_spread, or on a
 * mesh. */
enum { FIELDSTEP_EMITTER_BOX = 0, FIELDSTEP_EMITTER_SPHERE = 1, FIELDSTEP_EMITTER_MESH = 2 };

typedef struct fieldstep_emitter_def {
  uint32_t struct_size;
  uint64_t seed;   /* Decides the scatter. */
  double rate;     /* Particles per second, >= 0 */
  double lifetime; /* s, > 0 [infinity] */
  /* Each particle differs from the given one by a uniform amount within these. They are >= 0. */
  fieldstep_vec3 position_spread;
  fieldstep_vec3 velocity_spread;
  int32_t shape;            /* FIELDSTEP_EMITTER_* */
  uint32_t dies_on_contact; /* A flag. It needs a radius. */
  /* A FIELDSTEP_SHAPE_TRIANGLE_MESH. It is read back as zero, and to set zero keeps it. */
  fieldstep_shape mesh;
  double cone_angle;         /* rad about the particle's velocity, from 0 to pi */
  double outward_speed;      /* m/s along a mesh's normal, or away from the centre */
  uint64_t burst;            /* How many to make at once. The step that does so sets it to 0. */
  double start_time;         /* s [-infinity] */
  double stop_time;          /* s [infinity] */
  double max_lifetime;       /* s. Unless it is 0, lifetimes range from `lifetime` to this. */
  fieldstep_body owner;      /* Optional. Places and velocities are then in its frame. */
  double inherited_velocity; /* The share of the owner's that a particle takes [1] */
} fieldstep_emitter_def;
FIELDSTEP_API fieldstep_status fieldstep_emitter_def_init(fieldstep_emitter_def* def, size_t size);

/* `emitter` may be null. */
FIELDSTEP_API fieldstep_status fieldstep_world_add_emitter(fieldstep_world world,
                                                           const fieldstep_emitter_def* def,
                                                           const fieldstep_body_def* particle,
                                                           fieldstep_emitter* emitter);
/* Its particles stay, for good. To let them run out, set its rate to 0 instead. */
FIELDSTEP_API fieldstep_status fieldstep_world_remove_emitter(fieldstep_world world,
                                                              fieldstep_emitter emitter);
FIELDSTEP_API fieldstep_status fieldstep_emitter_get(fieldstep_world world,
                                                     fieldstep_emitter emitter,
                                                     fieldstep_emitter_def* def,
                                                     fieldstep_body_def* particle);
FIELDSTEP_API fieldstep_status fieldstep_emitter_set(fieldstep_world world,
                                                     fieldstep_emitter emitter,
                                                     const fieldstep_emitter_def* def,
                                                     const fieldstep_body_def* particle);
/* What it gives the particles that it makes from now on. */
FIELDSTEP_API fieldstep_status fieldstep_emitter_get_attribute(fieldstep_world world,
                                                               fieldstep_emitter emitter,
                                                               const char* name, double* value);
FIELDSTEP_API fieldstep_status fieldstep_emitter_set_attribute(fieldstep_world world,
                                                               fieldstep_emitter emitter,
                                                               const char* name, double value);

/* A sink removes the dynamic bodies in any of `groups` whose centres enter its volume, which has no
 * falloff. `sink` may be null. */
FIELDSTEP_API fieldstep_status fieldstep_world_add_sink(fieldstep_world world,
                                                        const fieldstep_volume* volume,
                                                        uint32_t groups, fieldstep_sink* sink);
FIELDSTEP_API fieldstep_status fieldstep_world_remove_sink(fieldstep_world world,
                                                           fieldstep_sink sink);
FIELDSTEP_API fieldstep_status fieldstep_sink_get(fieldstep_world world, fieldstep_sink sink,
                                                  fieldstep_volume* volume, uint32_t* groups);
FIELDSTEP_API fieldstep_status fieldstep_sink_set(fieldstep_world world, fieldstep_sink sink,
                                                  const fieldstep_volume* volume, uint32_t groups);

typedef struct fieldstep_birth_event {
  fieldstep_body body; /* Stale if it has died in the same step. */
  uint64_t body_id;
  fieldstep_emitter emitter;
  double time; /* s. The position and velocity are those of that moment. */
  fieldstep_vec3 position;
  fieldstep_vec3 velocity;
} fieldstep_birth_event;

enum { FIELDSTEP_DEATH_CONTACT = 0, FIELDSTEP_DEATH_SINK = 1, FIELDSTEP_DEATH_LIFETIME = 2 };

typedef struct fieldstep_death_event {
  fieldstep_body body; /* It is stale. */
  uint64_t body_id;
  fieldstep_emitter emitter; /* Zero unless one made it. */
  int32_t cause;             /* FIELDSTEP_DEATH_* */
  uint32_t reserved;
  fieldstep_vec3 position; /* At the end of the step, or where it touched a collider. */
  fieldstep_vec3 velocity;
} fieldstep_death_event;

/* Those of the last step, by id. */
FIELDSTEP_API fieldstep_status fieldstep_world_birth_events(fieldstep_world world,
                                                            fieldstep_birth_event* events,
                                                            size_t capacity, size_t* count);
FIELDSTEP_API fieldstep_status fieldstep_world_death_events(fieldstep_world world,
                                                            fieldstep_death_event* events,
                                                            size_t capacity, size_t* count);
/* Seconds, for each row. `count` is that of the bodies. A lifetime is the age at which an emitter
 * will remove a body, or else infinity. */
FIELDSTEP_API fieldstep_status fieldstep_world_ages_by_row(fieldstep_world world, double* ages,
                                                           size_t count);
FIELDSTEP_API fieldstep_status fieldstep_world_lifetimes_by_row(fieldstep_world world,
                                                                double* lifetimes, size_t count);

/* ---- Soft bodies. docs/soft-bodies.md has the rules. ----------------------------------------- */

/* Each form reads the members named beside it. A particle's index is
 * (layer * rows + row) * columns + column, and it rests at (column, layer, row) * spacing. */
enum {
  FIELDSTEP_SOFT_ROPE = 0,  /* columns, spacing */
  FIELDSTEP_SOFT_CLOTH = 1, /* rows, columns, spacing */
  FIELDSTEP_SOFT_BLOCK = 2, /* layers, rows, columns, spacing */
  FIELDSTEP_SOFT_MESH = 3,  /* mesh: a particle for each distinct point that its triangles use */
  FIELDSTEP_SOFT_FILLED_MESH = 4, /* mesh, spacing: a closed mesh, filled with tetrahedra */
  FIELDSTEP_SOFT_NETWORK = 5      /* points, links, triangles, tetrahedra */
};

/* A compliance is the inverse of a stiffness. It is >= 0; infinity leaves those links out. */
typedef struct fieldstep_soft_shape_def {
  uint32_t struct_size;
  int32_t form;                  /* FIELDSTEP_SOFT_* */
  int32_t iterations;            /* >= 1: the least cycles in a substep [1] */
  uint32_t has_shear_compliance; /* Without it, that is `compliance`. */
  size_t layers;                 /* >= 2 [2] */
  size_t rows;                   /* >= 2 [2] */
  size_t columns;                /* >= 2 [2] */
  double spacing;                /* m, > 0 [0.1] */
  fieldstep_shape mesh;          /* A FIELDSTEP_SHAPE_TRIANGLE_MESH. */
  double compliance;             /* m/N, between neighbours */
  double shear_compliance;       /* m/N, across the cells */
  double bend_compliance;        /* m/N [infinity] */
  double volume_compliance;      /* m^3/Pa */
  double pressure;               /* Of a closed mesh: the multiple of its volume that it seeks. */
  double drag;                   /* >= 0. How the triangles catch the air. */
  double lift;                   /* >= 0 */
  double air_density;            /* kg/m^3 [1.2] */
  double youngs_modulus;         /* Pa. Unless 0, it replaces the compliances, but a pressure's. */
  double poissons_ratio;         /* From 0 to 0.5 [0.3] */
  double density;                /* kg/m^3. Unless 0, it replaces the particle mass. */
  double thickness;              /* m: of a rope, cloth or mesh that has a modulus or a density */
  double damping;                /* About the damping ratio of its slowest vibration [0.05] */
  double tear_strain;            /* > 0. Links of rope and cloth break beyond it. [infinity] */
  const double* points;          /* A network's particles, which the lists below index. */
  size_t point_count;
  const uint32_t* links; /* Two indices each. The edges of the next two are links too. */
  size_t link_count;
  const uint32_t* triangles; /* Three each. Without any, the tetrahedra's outer faces. */
  size_t triangle_count;
  const uint32_t* tetrahedra; /* Four each. */
  size_t tetrahedron_count;
} fieldstep_soft_shape_def;
FIELDSTEP_API fieldstep_status fieldstep_soft_shape_def_init(fieldstep_soft_shape_def* def,
                                                             size_t size);

/* A soft shape's own arrays, which last until its id is destroyed. The lists index `points`. */
typedef struct fieldstep_soft_topology {
  uint32_t struct_size;
  const double* points; /* Where the particles rest. */
  size_t point_count;
  const uint32_t* links; /* Two indices each. */
  size_t link_count;
  const uint32_t* triangles; /* Three each: the particles' surface. */
  size_t triangle_count;
  const uint32_t* tetrahedra; /* Four each. */
  size_t tetrahedron_count;
  const uint32_t* surface_triangles; /* To draw. These index fieldstep_soft_body_surface. */
  size_t surface_triangle_count;
} fieldstep_soft_topology;
FIELDSTEP_API fieldstep_status fieldstep_soft_topology_init(fieldstep_soft_topology* topology,
                                                            size_t size);

/* A soft shape is immutable. Bodies that share one are solved side by side. */
FIELDSTEP_API fieldstep_status fieldstep_soft_shape_create(const fieldstep_soft_shape_def* def,
                                                           fieldstep_soft_shape* shape);
FIELDSTEP_API fieldstep_status fieldstep_soft_shape_destroy(fieldstep_soft_shape shape);
FIELDSTEP_API fieldstep_status fieldstep_soft_shape_topology(fieldstep_soft_shape shape,
                                                             fieldstep_soft_topology* topology);
/* The particle of a mesh's vertex, or -1 if no triangle uses that point. */
FIELDSTEP_API fieldstep_status fieldstep_soft_shape_particle_of_vertex(fieldstep_soft_shape shape,
                                                                       size_t vertex,
                                                                       int64_t* particle);

/* What a fieldstep_body_def also has goes to each particle. */
typedef struct fieldstep_soft_body_def {
  uint32_t struct_size;
  uint32_t groups;     /* [all] */
  uint32_t has_radius; /* Without it, that is half of the mean distance between neighbours. */
  uint32_t self_collision;
  uint32_t tethers;    /* Keeps each particle within its resting distance of the nearest pin. */
  fieldstep_pose pose; /* Of the shape's frame. [no rotation] */
  fieldstep_vec3 velocity;
  fieldstep_vec3 angular_velocity; /* rad/s, about the mean of its particles */
  double particle_mass;            /* kg, > 0 [1] */
  double linear_damping;
  double gravity_scale; /* [1] */
  double radius;
  fieldstep_contact_properties contact;
  fieldstep_ccd ccd;
  double rolling_friction; /* >= 0. It belongs with `contact`. */
} fieldstep_soft_body_def;
FIELDSTEP_API fieldstep_status fieldstep_soft_body_def_init(fieldstep_soft_body_def* def,
                                                            size_t size);

/* `body` may be null. */
FIELDSTEP_API fieldstep_status fieldstep_world_add_soft_body(fieldstep_world world,
                                                             fieldstep_soft_shape shape,
                                                             const fieldstep_soft_body_def* def,
                                                             fieldstep_soft_body* body);
FIELDSTEP_API fieldstep_status fieldstep_world_remove_soft_body(fieldstep_world world,
                                                                fieldstep_soft_body body);
/* In registration order. */
FIELDSTEP_API fieldstep_status fieldstep_world_soft_bodies(fieldstep_world world,
                                                           fieldstep_soft_body* bodies,
                                                           size_t capacity, size_t* count);
/* Makes a new id for the body's shape, which the caller destroys. */
FIELDSTEP_API fieldstep_status fieldstep_soft_body_create_shape(fieldstep_world world,
                                                                fieldstep_soft_body body,
                                                                fieldstep_soft_shape* shape);
/* In the order of the shape's points. They are bodies, but cannot be removed one by one. */
FIELDSTEP_API fieldstep_status fieldstep_soft_body_particles(fieldstep_world world,
                                                             fieldstep_soft_body body,
                                                             fieldstep_body* particles,
                                                             size_t capacity, size_t* count);
/* The vertices to draw, where they are now: a filled mesh's own, and otherwise the particles. */
FIELDSTEP_API fieldstep_status fieldstep_soft_body_surface(fieldstep_world world,
                                                           fieldstep_soft_body body,
                                                           fieldstep_vec3* vertices,
                                                           size_t capacity, size_t* count);
/* Indices in its shape's links, in ascending order. */
FIELDSTEP_API fieldstep_status fieldstep_soft_body_torn_links(fieldstep_world world,
                                                              fieldstep_soft_body body,
                                                              uint32_t* links, size_t capacity,
                                                              size_t* count);

/* A link that broke. */
typedef struct fieldstep_tear_event {
  fieldstep_soft_body body;
  uint32_t link;    /* Its index in the shape's links. */
  fieldstep_body a; /* Its two particles. */
  fieldstep_body b;
} fieldstep_tear_event;

/* Those of the last step, by body and link. */
FIELDSTEP_API fieldstep_status fieldstep_world_tear_events(fieldstep_world world,
                                                           fieldstep_tear_event* events,
                                                           size_t capacity, size_t* count);
/* The greatest |length / rest - 1| among all links but those that are torn or against bending. */
FIELDSTEP_API fieldstep_status fieldstep_world_worst_strain(fieldstep_world world, double* strain);
/* J that all soft bodies hold in their strain. */
FIELDSTEP_API fieldstep_status fieldstep_world_elastic_energy(fieldstep_world world,
                                                              double* energy);
/* Rotates its particles and its pins about the world's origin, with their velocities, and then
 * shifts them. Bodies that it is attached to stay where they are. */
FIELDSTEP_API fieldstep_status fieldstep_soft_body_teleport(fieldstep_world world,
                                                            fieldstep_soft_body body,
                                                            const fieldstep_pose* move);
/* These three take a particle of a soft body, and replace whatever held it. A pin takes it to
 * `point + velocity * dt` in the next step, and on at that velocity. */
FIELDSTEP_API fieldstep_status fieldstep_body_pin(fieldstep_world world, fieldstep_body particle,
                                                  fieldstep_vec3 point, fieldstep_vec3 velocity);
/* Holds it at the point of `body` where it is now, until either is removed. If that body is
 * made to jump, the soft body goes too. */
FIELDSTEP_API fieldstep_status fieldstep_body_attach(fieldstep_world world, fieldstep_body particle,
                                                     fieldstep_body body);
FIELDSTEP_API fieldstep_status fieldstep_body_release(fieldstep_world world,
                                                      fieldstep_body particle);

/* ---- Snapshots ------------------------------------------------------------------------------- */

/* It is empty until a world is saved in it. Reuse one, and saving stops allocating. */
FIELDSTEP_API fieldstep_status fieldstep_snapshot_create(fieldstep_snapshot* snapshot);
FIELDSTEP_API fieldstep_status fieldstep_snapshot_create_from_bytes(const void* bytes, size_t count,
                                                                    fieldstep_snapshot* snapshot);
FIELDSTEP_API fieldstep_status fieldstep_snapshot_destroy(fieldstep_snapshot snapshot);
/* Versioned, checksummed bytes that this and later releases read, on any platform. */
FIELDSTEP_API fieldstep_status fieldstep_snapshot_to_bytes(fieldstep_snapshot snapshot, void* bytes,
                                                           size_t capacity, size_t* count);
/* Copies all that the next step depends on, but not the code of custom fields. */
FIELDSTEP_API fieldstep_status fieldstep_world_save_snapshot(fieldstep_world world,
                                                             fieldstep_snapshot snapshot);
/* Overwrites the bodies, fields, settings and time. Handles from before the save are valid again;
 * drop later ones. The world must still have the snapshot's custom fields, under their handles. */
FIELDSTEP_API fieldstep_status fieldstep_world_restore_snapshot(fieldstep_world world,
                                                                fieldstep_snapshot snapshot);

/* ---- Scene files. docs/scenes.md has the format. --------------------------------------------- */

/* Makes a world, and a scene that knows its names; each is destroyed on its own. `allocator` and
 * `scene` may be null. A build without the scene readers gives FIELDSTEP_UNSUPPORTED. */
FIELDSTEP_API fieldstep_status fieldstep_scene_load(const char* path,
                                                    const fieldstep_allocator* allocator,
                                                    fieldstep_world* world, fieldstep_scene* scene);
FIELDSTEP_API fieldstep_status fieldstep_scene_destroy(fieldstep_scene scene);
/* How long the file asks to run. */
FIELDSTEP_API fieldstep_status fieldstep_scene_steps(fieldstep_scene scene, uint64_t* steps);
/* The bodies that all the [[collider]] tables made, and the emitters, named or not. */
FIELDSTEP_API fieldstep_status fieldstep_scene_colliders(fieldstep_scene scene,
                                                         fieldstep_body* bodies, size_t capacity,
                                                         size_t* count);
FIELDSTEP_API fieldstep_status fieldstep_scene_emitters(fieldstep_scene scene,
                                                        fieldstep_emitter* emitters,
                                                        size_t capacity, size_t* count);

enum {
  FIELDSTEP_NAMED_BODIES = 0,
  FIELDSTEP_NAMED_FIELDS = 1,
  FIELDSTEP_NAMED_GRAVITY_FIELDS = 2,
  FIELDSTEP_NAMED_COLLIDERS = 3,
  FIELDSTEP_NAMED_EMITTERS = 4,
  FIELDSTEP_NAMED_SOFT_BODIES = 5,
  FIELDSTEP_NAMED_PAIR_FORCES = 6,
  FIELDSTEP_NAMED_SINKS = 7,
  FIELDSTEP_NAMED_JOINTS = 8
};
/* The names of one of those kinds, sorted. They last until the scene is destroyed. */
FIELDSTEP_API fieldstep_status fieldstep_scene_names(fieldstep_scene scene, int32_t kind,
                                                     const char** names, size_t capacity,
                                                     size_t* count);
/* An unknown name gets FIELDSTEP_INVALID_ARGUMENT. */
FIELDSTEP_API fieldstep_status fieldstep_scene_find_bodies(fieldstep_scene scene, const char* name,
                                                           fieldstep_body* bodies, size_t capacity,
                                                           size_t* count);
FIELDSTEP_API fieldstep_status fieldstep_scene_find_field(fieldstep_scene scene, const char* name,
                                                          fieldstep_field_entry* entry);
FIELDSTEP_API fieldstep_status fieldstep_scene_find_gravity_field(fieldstep_scene scene,
                                                                  const char* name,
                                                                  fieldstep_gravity_field* field);
FIELDSTEP_API fieldstep_status fieldstep_scene_find_collider(fieldstep_scene scene,
                                                             const char* name,
                                                             fieldstep_body* body);
FIELDSTEP_API fieldstep_status fieldstep_scene_find_emitter(fieldstep_scene scene, const char* name,
                                                            fieldstep_emitter* emitter);
FIELDSTEP_API fieldstep_status fieldstep_scene_find_pair_force(fieldstep_scene scene,
                                                               const char* name,
                                                               fieldstep_pair_force* force);
FIELDSTEP_API fieldstep_status fieldstep_scene_find_sink(fieldstep_scene scene, const char* name,
                                                         fieldstep_sink* sink);
FIELDSTEP_API fieldstep_status fieldstep_scene_find_joint(fieldstep_scene scene, const char* name,
                                                          fieldstep_joint* joint);
FIELDSTEP_API fieldstep_status fieldstep_scene_find_soft_bodies(fieldstep_scene scene,
                                                                const char* name,
                                                                fieldstep_soft_body* bodies,
                                                                size_t capacity, size_t* count);

/* ---- Batches: worlds that step side by side, each to the bits that it would reach alone ------ */

FIELDSTEP_API fieldstep_status fieldstep_batch_create(fieldstep_batch* batch);
/* Its worlds live on under their ids. */
FIELDSTEP_API fieldstep_status fieldstep_batch_destroy(fieldstep_batch batch);
/* The world takes the next index, and keeps working under its id. It stays in the batch for as long
 * as that lasts, even if its id is destroyed, and cannot join another meanwhile. */
FIELDSTEP_API fieldstep_status fieldstep_batch_add(fieldstep_batch batch, fieldstep_world world);
FIELDSTEP_API fieldstep_status fieldstep_batch_size(fieldstep_batch batch, size_t* count);
/* Used in place of the worlds' own executors. */
FIELDSTEP_API fieldstep_status fieldstep_batch_set_executor(fieldstep_batch batch,
                                                            fieldstep_executor executor);
/* fieldstep_world_advance on every world. One that fails does not stop the others; the call then
 * has the status of the first in index order. */
FIELDSTEP_API fieldstep_status fieldstep_batch_advance(fieldstep_batch batch, uint64_t steps);
/* As fieldstep_world_advance_until_sigint. `taken` has room for a number for each world. */
FIELDSTEP_API fieldstep_status fieldstep_batch_advance_until_sigint(fieldstep_batch batch,
                                                                    uint64_t steps,
                                                                    uint64_t* taken);
/* What the last advance did to one world. `message` is "" with FIELDSTEP_OK, and lasts until the
 * batch is next advanced, or destroyed. */
FIELDSTEP_API fieldstep_status fieldstep_batch_world_status(fieldstep_batch batch, size_t index,
                                                            fieldstep_status* status,
                                                            const char** message);

/* ---- Steppers: fields, gravity and a clock, for bodies that stay in a host's own arrays ------ */

enum {
  FIELDSTEP_BINARY64 = 0,
  FIELDSTEP_BINARY32 = 1,
  FIELDSTEP_UINT32 = 2,
  /* Vectors with one array for each axis. `data` then points to a fieldstep_axis_arrays. */
  FIELDSTEP_BINARY64_PER_AXIS = 3,
  FIELDSTEP_BINARY32_PER_AXIS = 4
};

/* The first body's number in each of three arrays, which have the same stride. */
typedef struct fieldstep_axis_arrays {
  void* x;
  void* y;
  void* z;
} fieldstep_axis_arrays;

/* One attribute of a host's bodies, where it lies: a number for each, or a vector, whose x, y and z
 * lie side by side unless the type is per axis. The numbers need no alignment, and are written only
 * by a call that says so. */
typedef struct fieldstep_array {
  void* data;    /* The first body's. If it is null, the array is absent. */
  size_t stride; /* Bytes from one body's to the next. With 0 they are packed. */
  int32_t type;  /* FIELDSTEP_BINARY64, or another of those above. */
} fieldstep_array;

/* Writes a world's positions, row by row as its arenas have them, to an array of any layout, such
 * as a renderer's binary32 vertices. `capacity` is its number of rows, at least the body count. */
FIELDSTEP_API fieldstep_status fieldstep_world_copy_positions(fieldstep_world world,
                                                              const fieldstep_array* positions,
                                                              size_t capacity);

#define FIELDSTEP_ALL_ROWS ((size_t)-1)

/* Numbers that formulas read by name: an attribute's, or the bodies' "age". */
typedef struct fieldstep_host_input {
  const char* name;
  fieldstep_array values;
} fieldstep_host_input;

/* Borrowed for the length of one call. */
typedef struct fieldstep_host_bodies {
  uint32_t struct_size;
  uint32_t groups; /* [all] */
  size_t count;    /* Of rows in each array. */
  fieldstep_array positions;
  fieldstep_array velocities; /* Only a step needs them. Without them, bodies are at rest. */
  const uint32_t* indices;    /* The rows to work on, each at most once and in any order. */
  size_t index_count;         /* [FIELDSTEP_ALL_ROWS, for which `indices` is null] */
  fieldstep_array forces;     /* N: the host's own, which are added after the fields'. */
  /* Where one of these four is absent, all bodies take the single value. */
  fieldstep_array masses;
  fieldstep_array linear_dampings;
  fieldstep_array gravity_scales;
  fieldstep_array group_masks; /* Of FIELDSTEP_UINT32. */
  double mass;                 /* kg, >= 0. With 0 a body takes no force and no gravity. [1] */
  double linear_damping;       /* 1/s, >= 0 */
  double gravity_scale;        /* [1] */
  /* Without one named "age", an age is the time. Ages are those as the call begins. */
  const fieldstep_host_input* attributes;
  size_t attribute_count;
  /* Optional, and binary32, such as a member of a renderer's vertices. A call that takes a step
   * also writes the new positions here, in the same rows. */
  fieldstep_array render_positions;
  fieldstep_array radii;
  double radius; /* m, >= 0, where `radii` is absent. With 0 a body meets no collider. */
  /* Optional. A step bounces the bodies off this world's static and kinematic colliders, which it
   * only reads. Those move as they will in that world's next step. */
  fieldstep_world colliders;
  fieldstep_contact_properties contact; /* Of all the bodies. */
  /* Optional vectors, which a step writes: N s, along the normals of what a body touched in the
   * call's last step. */
  fieldstep_array impulses;
} fieldstep_host_bodies;
FIELDSTEP_API fieldstep_status fieldstep_host_bodies_init(fieldstep_host_bodies* bodies,
                                                          size_t size);

/* The settings for sleep play no part. */
FIELDSTEP_API fieldstep_status fieldstep_stepper_create(const fieldstep_settings* settings,
                                                        fieldstep_stepper* stepper);
/* Copies the world's settings, time, fields and gravity fields, whose handles work here too. */
FIELDSTEP_API fieldstep_status fieldstep_stepper_create_from_world(fieldstep_world world,
                                                                   fieldstep_stepper* stepper);
FIELDSTEP_API fieldstep_status fieldstep_stepper_destroy(fieldstep_stepper stepper);
FIELDSTEP_API fieldstep_status fieldstep_stepper_get_settings(fieldstep_stepper stepper,
                                                              fieldstep_settings* settings);
FIELDSTEP_API fieldstep_status fieldstep_stepper_set_settings(fieldstep_stepper stepper,
                                                              const fieldstep_settings* settings);
FIELDSTEP_API fieldstep_status fieldstep_stepper_set_executor(fieldstep_stepper stepper,
                                                              fieldstep_executor executor);
FIELDSTEP_API fieldstep_status fieldstep_stepper_get_time(fieldstep_stepper stepper, double* time);
FIELDSTEP_API fieldstep_status fieldstep_stepper_set_time(fieldstep_stepper stepper, double time);
FIELDSTEP_API fieldstep_status fieldstep_stepper_substeps_taken(fieldstep_stepper stepper,
                                                                int32_t* count);
FIELDSTEP_API fieldstep_status fieldstep_stepper_field_list(fieldstep_stepper stepper,
                                                            fieldstep_field_list* list);
FIELDSTEP_API fieldstep_status fieldstep_stepper_gravity_list(fieldstep_stepper stepper,
                                                              fieldstep_gravity_list* list);

/* The next three need the stepper alone, and write only the rows that `bodies` picks. What they
 * write must share no byte with another array. */

/* Writes each body's total in newtons. If `forces` is the very array `bodies->forces`, the fields
 * are thereby added to it. If a callback fails, some may have been written. */
FIELDSTEP_API fieldstep_status fieldstep_stepper_sum_forces(fieldstep_stepper stepper,
                                                            const fieldstep_host_bodies* bodies,
                                                            double time,
                                                            const fieldstep_array* forces);
/* Writes the gravity at each body in m/s^2. Its gravity scale plays no part. */
FIELDSTEP_API fieldstep_status fieldstep_stepper_gravity_at(fieldstep_stepper stepper,
                                                            const fieldstep_host_bodies* bodies,
                                                            const fieldstep_array* gravities);
/* Takes the positions, the velocities and the clock through `steps` steps. Binary64 bodies get the
 * bits of free particles in a world; binary32 ones are rounded after each step.
 *
 * If a body is or turns non-finite, every body still takes every step, and the call gets
 * FIELDSTEP_NON_FINITE_STATE. If a callback fails, the bodies are left at a whole step, which the
 * stepper's time gives. */
FIELDSTEP_API fieldstep_status fieldstep_stepper_advance(fieldstep_stepper stepper,
                                                         const fieldstep_host_bodies* bodies,
                                                         uint64_t steps);
/* As fieldstep_world_advance_until_sigint. */
FIELDSTEP_API fieldstep_status fieldstep_stepper_advance_until_sigint(
    fieldstep_stepper stepper, const fieldstep_host_bodies* bodies, uint64_t steps,
    uint64_t* taken);

/* ---- Arcade batches: copies of one tile world. docs/arcade.md has the rules. ----------------- */

/* Here lengths are in pixels, time is in steps, and y grows downward. A vector is x and y. A set of
 * flags is 0 to 255, and so is a cell. Arrays go world by world, and within one seat by seat. */

enum {
  FIELDSTEP_ARCADE_UP = 0,
  FIELDSTEP_ARCADE_UP_RIGHT = 1,
  FIELDSTEP_ARCADE_RIGHT = 2,
  FIELDSTEP_ARCADE_DOWN_RIGHT = 3,
  FIELDSTEP_ARCADE_DOWN = 4,
  FIELDSTEP_ARCADE_DOWN_LEFT = 5,
  FIELDSTEP_ARCADE_LEFT = 6,
  FIELDSTEP_ARCADE_UP_LEFT = 7
};

/* Each kind reads only the members of fieldstep_arcade_force that are named beside it. */
enum {
  FIELDSTEP_ARCADE_GRAVITY = 0,    /* strength, terminal_velocity, direction */
  FIELDSTEP_ARCADE_ATMOSPHERE = 1, /* density */
  FIELDSTEP_ARCADE_WIND = 2        /* speed, exposure, blows_from, has_gusts, gusts */
};

typedef struct fieldstep_arcade_force {
  uint32_t struct_size;
  int32_t kind;
  double strength;          /* [0.25] */
  double terminal_velocity; /* [4] */
  int32_t direction;        /* [FIELDSTEP_ARCADE_DOWN] */
  int32_t blows_from;       /* [FIELDSTEP_ARCADE_LEFT] */
  double density;           /* 0 to 1 [0.0625] */
  double speed;
  double exposure; /* 0 to 1 [0.05] */
  uint32_t has_gusts;
  double gusts[2]; /* The speeds between which the wind wanders, in either order. */
} fieldstep_arcade_force;
FIELDSTEP_API fieldstep_status fieldstep_arcade_force_init(fieldstep_arcade_force* force,
                                                           size_t size);

typedef struct fieldstep_arcade_member {
  uint32_t struct_size;
  uint32_t prop; /* Others meet it, but no step changes it. */
  double position[2];
  double velocity[2];
  double mass; /* > 0 [1] */
  int32_t size[2];
  int32_t offset[2]; /* From its pixel to the top left of its rectangle. */
  uint32_t has_cell;
  int32_t cell; /* Others meet the flags of this cell in it. */
  uint32_t has_solid;
  uint32_t solid; /* The flags that stop it, in place of the world's. */
  uint32_t heeds; /* The flags that it is told of, besides its solid ones. [255] */
  uint32_t has_confines;
  int32_t confines[4]; /* x, y, width and height of a rectangle that it cannot leave. */
} fieldstep_arcade_member;
FIELDSTEP_API fieldstep_status fieldstep_arcade_member_init(fieldstep_arcade_member* member,
                                                            size_t size);

/* The stride of `forces` and of `members` is their first item's `struct_size`. */
typedef struct fieldstep_arcade_def {
  uint32_t struct_size;
  uint32_t solid;            /* The flags that stop a member. */
  int32_t tile_size[2];      /* [8, 8] */
  int32_t map_size[2];       /* Columns and rows. */
  const uint8_t* tiles;      /* The cell of each tile, row by row. */
  const uint8_t* cell_flags; /* Of the first cells. The others have none. */
  size_t cell_flag_count;
  const fieldstep_arcade_force* forces; /* In the order in which they act. */
  size_t force_count;
  const fieldstep_arcade_member* members; /* One for each seat, and at least one. */
  size_t member_count;
  /* World i has the seed `seed + i`. A wind that is force f takes its world's, plus f * 2^32. */
  uint64_t seed;
} fieldstep_arcade_def;
FIELDSTEP_API fieldstep_status fieldstep_arcade_def_init(fieldstep_arcade_def* def, size_t size);

/* Where a member was stopped, pushed or held. */
enum {
  FIELDSTEP_ARCADE_SIDE_BELOW = 1,
  FIELDSTEP_ARCADE_SIDE_ABOVE = 2,
  FIELDSTEP_ARCADE_SIDE_LEFT = 4,
  FIELDSTEP_ARCADE_SIDE_RIGHT = 8
};

/* Each array has an item for each member of each world. */
typedef struct fieldstep_arcade_state {
  uint32_t struct_size;
  size_t world_count;
  size_t seat_count;
  const double* positions; /* These three hold vectors. */
  const double* velocities;
  const int32_t* pixels;
  const uint8_t* sides;   /* Of the last step: a sum of FIELDSTEP_ARCADE_SIDE_* */
  const uint8_t* touched; /* The flags that it met in the last step. */
} fieldstep_arcade_state;
FIELDSTEP_API fieldstep_status fieldstep_arcade_state_init(fieldstep_arcade_state* state,
                                                           size_t size);

/* `count`, of worlds, is 1 to 2^24. */
FIELDSTEP_API fieldstep_status fieldstep_arcade_batch_create(const fieldstep_arcade_def* def,
                                                             size_t count,
                                                             fieldstep_arcade_batch* batch);
FIELDSTEP_API fieldstep_status fieldstep_arcade_batch_destroy(fieldstep_arcade_batch batch);
FIELDSTEP_API fieldstep_status fieldstep_arcade_batch_set_executor(fieldstep_arcade_batch batch,
                                                                   fieldstep_executor executor);
/* The pointers last until the batch is destroyed, and each call that changes it shows in them. */
FIELDSTEP_API fieldstep_status fieldstep_arcade_batch_state(fieldstep_arcade_batch batch,
                                                            fieldstep_arcade_state* state);
/* Gives every member its velocity, unless `count` is 0, and then takes `steps` steps, which may be
 * none. Gusts move on before each. If memory runs out, each world is left at a whole step. */
FIELDSTEP_API fieldstep_status fieldstep_arcade_batch_advance(fieldstep_arcade_batch batch,
                                                              const double* velocities,
                                                              size_t count, uint64_t steps);

/* The next two take the indices of `count` worlds, each at most once and in any order. */

/* `positions` has a vector for each seat of each of them. Velocities and contacts stay. */
FIELDSTEP_API fieldstep_status fieldstep_arcade_batch_place(fieldstep_arcade_batch batch,
                                                            const uint32_t* worlds, size_t count,
                                                            const double* positions);
/* Makes them as they were created, but with a seed each from `seeds`, unless that is null. */
FIELDSTEP_API fieldstep_status fieldstep_arcade_batch_reset(fieldstep_arcade_batch batch,
                                                            const uint32_t* worlds, size_t count,
                                                            const uint64_t* seeds);
/* One for each world: that of a C++ world with the default screen. It needs the batch alone. */
FIELDSTEP_API fieldstep_status fieldstep_arcade_batch_state_hashes(fieldstep_arcade_batch batch,
                                                                   uint64_t* hashes,
                                                                   size_t capacity, size_t* count);

#ifdef __cplusplus
}
#endif

#endif
