"""Steps bodies under force fields, with the same bits on every instruction set and thread count.

    world = fieldstep.World()
    world.fields.add(fieldstep.DragField(0.2), "acceleration")
    world.add_bodies(numpy.zeros((1000, 3)), mass=0.5)
    world.advance(120)
    print(world.positions)

Start from World or load_scene, or from Stepper for bodies in your own arrays. Units are SI, and Y
is up. The module `arcade` has batches of tile worlds, in pixels.
"""

from . import _built_in_fields, _library, arcade
from ._abi import ALL_GROUPS
from ._batch import Batch
from ._bodies import Bodies
from ._body import Body
from ._built_in_fields import *  # noqa: F401, F403
from ._emitter import Births, Deaths, Emitter, Sink
from ._errors import (
    BatchError,
    Error,
    FieldstepWarning,
    FileAccessError,
    InvalidArgumentError,
    InvalidFileError,
    InvalidSnapshotError,
    InvalidStateError,
    InvalidTypeError,
    NonFiniteStateError,
    OutOfMemoryError,
    StaleHandleError,
    StepTooLongError,
    UnsupportedError,
)
from ._field_list import FieldEntry, FieldList
from ._fields import (
    BuiltInField,
    CustomField,
    Field,
    GridField,
    GridMagneticField,
    GridWindField,
    VolumeField,
)
from ._formulas import FormulaField, ThermalField
from ._gravity import GravityField, GravityList
from ._isa import active_isa, set_isa, supported_isas
from ._joint import Joint, JointState
from ._pair_forces import Neighbours, PairForce, PairForceList, PairTotals
from ._records import Ccd, ContactProperties, MassProperties, PeriodicBox, Pose, Settings, Volume
from ._scene import Scene, load_scene
from ._shapes import (
    Box,
    Capsule,
    Circle,
    Collider,
    Cone,
    ConvexHull,
    Cylinder,
    Plane,
    Rectangle,
    Shape,
    Sphere,
    Terrain,
    TriangleMesh,
    mass_properties_of,
)
from ._snapshot import Snapshot
from ._soft import SoftBody, SoftProperties, SoftShape, TearEvent
from ._stepper import HostBodies, Stepper
from ._world import StepFailure, World
from ._world_queries import ContactEvent, ContactSide, Hit

__version__: str = _library.c.version().decode()

__all__ = [
    "ALL_GROUPS",
    "Batch",
    "BatchError",
    "Births",
    "Bodies",
    "Body",
    "Box",
    "BuiltInField",
    "Capsule",
    "Ccd",
    "Circle",
    "Collider",
    "Cone",
    "ContactEvent",
    "ContactProperties",
    "ContactSide",
    "ConvexHull",
    "CustomField",
    "Cylinder",
    "Deaths",
    "Emitter",
    "Error",
    "Field",
    "FieldEntry",
    "FieldList",
    "FieldstepWarning",
    "FileAccessError",
    "FormulaField",
    "GravityField",
    "GravityList",
    "GridField",
    "GridMagneticField",
    "GridWindField",
    "Hit",
    "HostBodies",
    "InvalidArgumentError",
    "InvalidFileError",
    "InvalidSnapshotError",
    "InvalidStateError",
    "InvalidTypeError",
    "Joint",
    "JointState",
    "MassProperties",
    "Neighbours",
    "NonFiniteStateError",
    "OutOfMemoryError",
    "PairForce",
    "PairForceList",
    "PairTotals",
    "PeriodicBox",
    "Plane",
    "Pose",
    "Rectangle",
    "Scene",
    "Settings",
    "Shape",
    "Sink",
    "Snapshot",
    "SoftBody",
    "SoftProperties",
    "SoftShape",
    "Sphere",
    "StaleHandleError",
    "StepTooLongError",
    "StepFailure",
    "Stepper",
    "TearEvent",
    "Terrain",
    "ThermalField",
    "TriangleMesh",
    "UnsupportedError",
    "Volume",
    "VolumeField",
    "World",
    "active_isa",
    "arcade",
    "load_scene",
    "mass_properties_of",
    "set_isa",
    "supported_isas",
]
__all__ += _built_in_fields.__all__

# Tracebacks and pickles then use the public names, which later releases keep.
for _name in __all__:
    if callable(globals()[_name]):
        globals()[_name].__module__ = __name__
