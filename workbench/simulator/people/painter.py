"""People's solids drawn into the frame buffer that holds the building, in colour or as depth."""

import moderngl
import numpy as np
from numpy.typing import NDArray

RINGS, SECTORS = 6, 8

_VERTEX_SHADER = """#version 330
uniform mat4 camera_from_world, clip_from_camera;
in vec3 ball, middle, a, b, c, paint; in float profile;
out vec3 seen, facing, lit;
void main() {
    float radius = max(length(ball.xy), 1e-4);
    seen = (camera_from_world * vec4(middle + mat3(a, b, c) * vec3(ball.xy * pow(radius, profile - 1), ball.z), 1)).xyz;
    vec3 normal = normalize(mat3(a / dot(a, a), b / dot(b, b), c / dot(c, c)) * ball);
    facing = mat3(camera_from_world) * normal;
    lit = paint * (0.62 + dot(normal, vec3(0.07, 0.12, 0.25)) + 0.25 * abs(dot(facing, normalize(seen))));
    gl_Position = clip_from_camera * vec4(seen, 1);
}"""
_FRAGMENT_SHADER = """#version 330
uniform bool is_depth; uniform vec3 gain;
in vec3 seen, facing, lit; out vec4 value;
void main() {
    value = is_depth ? vec4(seen.z, abs(dot(normalize(seen), normalize(facing))), 0, 1) : vec4(lit.bgr * gain, 1);
}"""


class Painter:
    def __init__(self, gl: moderngl.Context) -> None:
        self._program, self._solids = gl.program(_VERTEX_SHADER, _FRAGMENT_SHADER), gl.buffer(reserve=64, dynamic=True)
        balls, indices = _ball()
        each = (self._solids, "3f 3f 3f 3f 3f 1f/i", "middle", "a", "b", "c", "paint", "profile")
        self._mesh = gl.vertex_array(self._program, [(gl.buffer(balls), "3f", "ball"), each], gl.buffer(indices))

    def draw(self, solids: NDArray[np.float32], building: moderngl.Program) -> None:
        """With the camera and exposure of the program that has just drawn the building."""
        for name in ("camera_from_world", "clip_from_camera", "gain"):
            if name in building:
                self._program[name] = building[name].value  # type: ignore[union-attr]
        self._program["is_depth"] = "gain" not in building
        self._solids.orphan(solids.nbytes)
        self._solids.write(solids)
        self._mesh.render(instances=len(solids))


def _ball() -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    down, around = np.meshgrid(np.linspace(0, np.pi, RINGS + 1), np.linspace(0, 2 * np.pi, SECTORS + 1), indexing="ij")
    points = np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=-1)
    corners = np.arange(down.size).reshape(down.shape)[:-1, :-1].reshape(-1, 1)
    return points.astype(np.float32), (corners + np.array([0, SECTORS + 1, SECTORS + 2, 0, SECTORS + 2, 1])).astype(
        np.int32
    )
