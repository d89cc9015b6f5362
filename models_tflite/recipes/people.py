"""Rebuild person_finder.tflite and person_joints.tflite from MediaPipe's wheel. See people.md for how to run it."""

import sys
import zipfile
from pathlib import Path
from typing import Any

from ai_edge_litert.tools import flatbuffer_utils

KEPT_OUTPUTS = (0, 1, 4)  # landmarks in the picture, presence, and landmarks in metres: no silhouette or heat map


def pruned(content: bytes) -> bytearray:
    """Without the layers that only the other outputs need, which take half of the time."""
    model: Any = flatbuffer_utils.read_model_from_bytearray(bytearray(content))
    graph = model.subgraphs[0]
    graph.outputs = [graph.outputs[index] for index in KEPT_OUTPUTS]
    needed, kept = {*graph.outputs}, []
    for operator in reversed(graph.operators):
        if operator.outputs[0] in needed:
            needed.update(operator.inputs)
            kept.append(operator)
    graph.operators, model.metadata = kept[::-1], None  # the metadata describes the outputs that are gone
    return flatbuffer_utils.convert_object_to_bytearray(model)


def main(wheel: Path) -> None:
    modules, models = zipfile.Path(wheel, "mediapipe/modules/"), Path(__file__).resolve().parents[1]
    (models / "person_finder.tflite").write_bytes((modules / "pose_detection/pose_detection.tflite").read_bytes())
    landmarks = (modules / "pose_landmark/pose_landmark_full.tflite").read_bytes()
    (models / "person_joints.tflite").write_bytes(pruned(landmarks))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
