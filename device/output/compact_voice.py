"""A copy of a Piper voice with its weights at half precision. Each is widened only while it is in use."""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from firmware_bridge.files import replace_file

LEAST_SIZE = 1000  # smaller tensors are biases and constants, which keep their precision


def write_compact(model: Path, compact: Path) -> None:
    voice, widenings = onnx.load(model), []
    for tensor in voice.graph.initializer:
        weights = numpy_helper.to_array(tensor)
        if weights.dtype == np.float32 and weights.size >= LEAST_SIZE and abs(weights).max() < np.finfo(np.float16).max:
            widenings.append(
                helper.make_node("Cast", [f"{tensor.name}.half"], [tensor.name], to=onnx.TensorProto.FLOAT)
            )
            tensor.CopyFrom(numpy_helper.from_array(weights.astype(np.float16), f"{tensor.name}.half"))
    # ONNX Runtime runs the first nodes in the list last, which is just before they are needed.
    nodes = [*widenings, *voice.graph.node]
    voice.graph.ClearField("node")
    voice.graph.node.extend(nodes)
    replace_file(compact, voice.SerializeToString())
