"""Scene files. docs/scenes.md has the format."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _abi
from ._bodies import Bodies
from ._body import Body
from ._emitter import Emitter, Sink
from ._field_list import FieldEntry
from ._gravity import GravityField
from ._joint import Joint
from ._library import Owned, c, create, listed, listed_names, output
from ._pair_forces import PairForce
from ._soft import SoftBody
from ._values import c_string, wrong_type
from ._world import World


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    """A scene file, ready to step. The dictionaries hold the tables that have a `name`."""

    world: World
    steps: int
    """How long the file asks to run."""
    colliders: Bodies
    """What all the [[collider]] tables made."""
    emitters: list[Emitter]
    named_bodies: dict[str, Bodies]
    named_fields: dict[str, FieldEntry]
    named_gravity_fields: dict[str, GravityField]
    named_colliders: dict[str, Body]
    named_emitters: dict[str, Emitter]
    named_soft_bodies: dict[str, list[SoftBody]]
    """One soft body, or the members of a crowd in order."""
    named_pair_forces: dict[str, PairForce]
    named_sinks: dict[str, Sink]
    named_joints: dict[str, Joint]


def load_scene(path: str | os.PathLike[str]) -> Scene:
    """Raises FileAccessError, or InvalidFileError with the file, line and key."""
    if not isinstance(path, (str, os.PathLike)):
        raise wrong_type("path", "a str or a Path", path)
    owned = Owned(_abi.World, c.world_destroy)
    scene = create(
        c.scene_load, c.scene_destroy, c_string(os.fsencode(path), "path"), None, owned.id
    )
    world = World.__new__(World)
    world._adopt(owned)
    core = world._core

    def keys(function: Any, *name: bytes) -> Any:
        return listed(function, np.uint64, scene.id, *name)

    def named(kind: int, find: Any) -> dict[str, Any]:
        return {name.decode(): find(name) for name in listed_names(c.scene_names, scene.id, kind)}

    def single(kind: int, function: Any, handle: Any, within: Any) -> dict[str, Any]:
        return named(kind, lambda name: handle(within, output(function, scene.id, name)))

    return Scene(
        world=world,
        steps=output(c.scene_steps, scene.id),
        colliders=Bodies(core, keys(c.scene_colliders)),
        emitters=Emitter._all(core, keys(c.scene_emitters)),
        named_bodies=named(
            _abi.NAMED_BODIES, lambda name: Bodies(core, keys(c.scene_find_bodies, name))
        ),
        named_fields=single(_abi.NAMED_FIELDS, c.scene_find_field, FieldEntry, world.fields._core),
        named_gravity_fields=single(
            _abi.NAMED_GRAVITY_FIELDS,
            c.scene_find_gravity_field,
            GravityField,
            world.gravity_fields._core,
        ),
        named_colliders=single(_abi.NAMED_COLLIDERS, c.scene_find_collider, Body, core),
        named_emitters=single(_abi.NAMED_EMITTERS, c.scene_find_emitter, Emitter, core),
        named_pair_forces=single(_abi.NAMED_PAIR_FORCES, c.scene_find_pair_force, PairForce, core),
        named_sinks=single(_abi.NAMED_SINKS, c.scene_find_sink, Sink, core),
        named_joints=single(_abi.NAMED_JOINTS, c.scene_find_joint, Joint, core),
        named_soft_bodies=named(
            _abi.NAMED_SOFT_BODIES,
            lambda name: SoftBody._all(core, keys(c.scene_find_soft_bodies, name)),
        ),
    )
