"""Ideal colour and depth images of a building, drawn by moderngl on EGL with no display."""

import os
from collections.abc import Callable
from functools import cache

import moderngl
import numpy as np
from numpy.typing import NDArray

from device.geometry import Array, Transform, apply, invert
from firmware_bridge.camera import Intrinsics
from firmware_bridge.errors import InputError
from workbench.simulator import textures
from workbench.simulator.building import Building
from workbench.simulator.core import LIFT_DOOR, LIFT_DOOR_STRIPS, STOREY_M
from workbench.simulator.mesh import VERTICES_PER_BOX, box_mesh, light_map
from workbench.simulator.people.painter import Painter
from workbench.simulator.shapes import Rect
from workbench.simulator.storeys import SLAB_BOTTOM_M, boxes_by_storey

NEAR_M, FAR_M = 0.05, 50.0
DEPTH_FAR_M = 8.0

_VERTEX_SHADER = """#version 330
uniform mat4 camera_from_world, clip_from_camera;
in vec3 position, normal, texel; in float glossy, storey;
out vec3 world, seen; out vec2 place; flat out float layer, gloss, shade, level; flat out vec3 facing;
void main() {
    world = position + 0.2 * normal;  // a wall takes the light of the side that it faces
    seen = (camera_from_world * vec4(position, 1)).xyz;
    facing = mat3(camera_from_world) * normal;
    place = texel.xy; layer = texel.z; gloss = glossy; level = storey;
    shade = 0.8 + dot(normal, vec3(0.07, 0.12, 0.15));
    gl_Position = clip_from_camera * vec4(seen, 1);
}"""
_COLOUR_SHADER = """#version 330
uniform sampler2DArray materials, light; uniform vec2 extent; uniform vec3 gain;
in vec3 world; in vec2 place; flat in float layer, shade, level; out vec4 colour;
void main() {
    float lit = shade * texture(light, vec3(world.xy / extent, level)).r;
    colour = vec4(texture(materials, vec3(place, layer)).rgb * gain * lit, 1);
}"""
_DEPTH_SHADER = """#version 330
in vec3 seen; flat in vec3 facing; flat in float gloss; out vec4 surface;
void main() { surface = vec4(seen.z, abs(dot(normalize(seen), facing)) * (1 - 2 * gloss), 0, 1); }"""


@cache
def _context() -> moderngl.Context:
    os.environ.setdefault("LP_NUM_THREADS", "0")  # walks run side by side, so Mesa's own threads only compete
    try:
        context = moderngl.create_context(standalone=True, backend="egl")  # type: ignore[arg-type]
    except Exception as error:  # moderngl raises nothing narrower
        raise InputError(f"OpenGL could not start through EGL ({error}); `make setup` installs Mesa") from error
    context.gc_mode = "auto"
    context.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
    context.front_face = "cw"  # optical axes have y down
    return context


class Renderer:
    def __init__(self, building: Building, photographs: list[textures.Picture]) -> None:
        self._gl = gl = _context()
        by_storey = boxes_by_storey(building)
        boxes = [box for storey in by_storey for box in storey]
        self._storeys = np.repeat(np.arange(len(by_storey)), [len(storey) for storey in by_storey])
        self._well = building.layout.stairwell.grown(0.3) if building.core else Rect(0, 0, 0, 0)
        self._is_in_well = np.array([box.bounds.overlaps(self._well) for box in boxes])
        self._door_strips = np.flatnonzero([box.material == LIFT_DOOR for box in boxes]).reshape(-1, LIFT_DOOR_STRIPS)
        self.lift_open_share = 0.0
        self.people: Callable[[Transform], NDArray[np.float32]] | None = None
        self._painter = Painter(gl)
        layers = {material: layer for layer, material in enumerate(dict.fromkeys(box.material for box in boxes))}
        mesh = np.column_stack([box_mesh(boxes, layers), np.float32(self._storeys.repeat(VERTICES_PER_BOX))])
        corners = mesh[:, :3].reshape(len(boxes), VERTICES_PER_BOX, 3)
        low, high = (np.array(end(corners, axis=1).T, float, order="C") for end in (np.min, np.max))
        self._middles, self._halves = (low + high) / 2, (high - low) / 2  # a row for each axis
        self._is_ceiling = np.array([box.material.finish == "ceiling" for box in boxes])
        self._indices, vertices = gl.buffer(reserve=4 * len(mesh), dynamic=True), gl.buffer(mesh)
        self._colour_pass = self._pass(_COLOUR_SHADER, vertices)
        self._depth_pass = self._pass(_DEPTH_SHADER, vertices)

        pictures = np.stack([textures.texture(material, building.seed, photographs) for material in layers])
        self._materials = gl.texture_array((textures.SIZE, textures.SIZE, len(layers)), 3, pictures.tobytes())
        self._materials.build_mipmaps()
        self._materials.filter = (moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR)
        light = np.stack([light_map(storey) for storey in building.storeys])
        self._light = gl.texture_array(light.shape[::-1], 1, light.tobytes())
        self._light.repeat_x = self._light.repeat_y = False
        self._colour_pass.program["light"] = 1
        self._colour_pass.program["extent"] = (building.layout.outline.x1, building.layout.outline.y1)
        self._tint = np.array(building.light_tint)
        self._targets: dict[tuple[int, int, str], moderngl.Framebuffer] = {}

    def colour(self, world_from_camera: Transform, camera: Intrinsics, exposure: float) -> NDArray[np.uint8]:
        """Blue, green, red and a spare channel."""
        self._materials.use(0)
        self._light.use(1)
        self._colour_pass.program["gain"] = tuple(self._tint * exposure)
        return self._draw(self._colour_pass, world_from_camera, camera, FAR_M, 4, np.uint8)

    def surfaces(self, world_from_camera: Transform, camera: Intrinsics) -> NDArray[np.float32]:
        """For each pixel: depth (0 for nothing), and the cosine of incidence, made negative on glossy floor."""
        return self._draw(self._depth_pass, world_from_camera, camera, DEPTH_FAR_M, 2, np.float32)

    def _pass(self, fragment_shader: str, vertices: moderngl.Buffer) -> moderngl.VertexArray:
        program = self._gl.program(_VERTEX_SHADER, fragment_shader)
        attributes = {"position": 3, "normal": 3, "texel": 3, "glossy": 1, "storey": 1}
        used = [name for name in attributes if name in program]
        layout = " ".join(f"{size}f" if name in used else f"{size}x4" for name, size in attributes.items())
        return self._gl.vertex_array(program, [(vertices, layout, *used)], self._indices)

    def _draw(
        self, stage: moderngl.VertexArray, pose: Transform, camera: Intrinsics, far_m: float, channels: int, dtype: type
    ) -> NDArray:
        size, format_ = (camera.width, camera.height), f"f{np.dtype(dtype).itemsize}"
        if (*size, format_) not in self._targets:
            self._targets[*size, format_] = self._gl.simple_framebuffer(size, channels, dtype=format_)
        target, camera_from_world = self._targets[*size, format_], invert(pose)
        target.use()
        target.clear()
        stage.program["camera_from_world"] = tuple(camera_from_world.T.ravel())
        stage.program["clip_from_camera"] = tuple(_projection(camera, far_m).T.ravel())
        indices = self._visible(pose, camera, far_m)[:, None] * VERTICES_PER_BOX + np.arange(VERTICES_PER_BOX)
        self._indices.write(indices.astype(np.int32))
        stage.render(vertices=indices.size)
        if self.people and len(solids := self.people(pose)):
            self._painter.draw(solids, stage.program)
        pixels: NDArray = np.empty((camera.height, camera.width, channels), dtype)
        target.read_into(pixels, components=channels, dtype=format_)
        return pixels

    def _visible(self, world_from_camera: Transform, camera: Intrinsics, far_m: float) -> NDArray[np.intp]:
        """The boxes that reach into the view, nearest first and ceilings last, so that few hidden pixels are shaded."""
        eye = world_from_camera[:3, 3]
        across, down = camera.width / camera.fx * 0.55, camera.height / camera.fy * 0.55
        sides = np.array([[1, 0, across], [-1, 0, across], [0, 1, down], [0, -1, down]])
        inward = apply(world_from_camera, sides) - eye
        reach = inward @ (apart := self._middles - eye[:, None]) + np.abs(inward) @ self._halves
        distance = np.sqrt(np.square(np.maximum(np.abs(apart) - self._halves, 0)).sum(axis=0))
        shown = np.flatnonzero((reach.min(axis=0) > 0) & (distance < far_m) & self._unhidden(eye))
        return shown[np.lexsort((distance[shown], self._is_ceiling[shown]))]

    def _unhidden(self, eye: Array) -> NDArray[np.bool_]:
        """Other floors show only through the stairwell."""
        apart = np.abs(self._storeys - (eye[2] - SLAB_BOTTOM_M) // STOREY_M)
        unhidden = (apart == 0) | ((apart == 1) & (self._is_in_well | self._well.contains(*eye[:2])))
        unhidden[self._door_strips[:, : round(self.lift_open_share * LIFT_DOOR_STRIPS)]] = False
        return unhidden


def _projection(camera: Intrinsics, far_m: float) -> Transform:
    """Row 0 of the image is row 0 of the frame buffer, and whole pixel coordinates are pixel centres."""
    span = far_m - NEAR_M
    return np.array(
        [
            [2 * camera.fx / camera.width, 0, (2 * camera.cx + 1) / camera.width - 1, 0],
            [0, 2 * camera.fy / camera.height, (2 * camera.cy + 1) / camera.height - 1, 0],
            [0, 0, (far_m + NEAR_M) / span, -2 * far_m * NEAR_M / span],
            [0, 0, 1, 0],
        ]
    )
