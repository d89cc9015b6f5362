"""Turning Whisper's published weights into two small ONNX graphs, at installation.

The usual exports encode 30 s whatever was said, and decode one sentence a row. These take any length, and a tree.
"""

import json
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from safetensors import SafetensorError
from safetensors.numpy import load_file

from device.voice.tokens import MARKERS, MARKS, PIECE
from device.voice.whisper import DECODER, ENCODER, HEAD_SIZE, HEADS, LAYERS, TOKENS
from firmware_bridge.errors import InputError

Weights = Mapping[str, NDArray[np.float32]]

BLOCK = 128  # weights that share a scale. Activations are scaled likewise, so a score does not depend on its batch
SPACE = "\N{LATIN CAPITAL LETTER G WITH DOT ABOVE}"  # as the tokenizer writes it
ENGLISH_END = 50256  # the multilingual models number it otherwise
RUNTIME = "com.microsoft"
INTEGERS = ("tokens", "positions", "frames", "wanted")


class _Graph:
    def __init__(self, weights: Weights, part: str) -> None:
        self.weights = {name.removeprefix(f"model.{part}."): value for name, value in weights.items()}
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._names = (f"v{number}" for number in count())

    def op(self, kind: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        """An input is the name of a value, or else a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(kind, names, [name := name or next(self._names)], **attributes))
        return name

    def product(self, x: str, weight: NDArray[np.float32]) -> str:
        levels, scales = _quantised(weight.reshape(len(weight), -1, BLOCK))
        shape = {"N": len(weight), "K": weight.shape[1], "bits": 8, "block_size": BLOCK}
        unsigned = levels.view(np.uint8) ^ 128
        return self.op("MatMulNBits", x, unsigned, scales[..., 0], domain=RUNTIME, accuracy_level=4, **shape)

    def linear(self, x: str, layer: str) -> str:
        x, bias = self.product(x, self.weights[f"{layer}.weight"]), self.weights.get(f"{layer}.bias")
        return x if bias is None else self.op("Add", x, bias)

    def looked_up(self, table: NDArray[np.float32], rows: str) -> str:
        levels, scales = _quantised(table)
        found = self.op("Cast", self.op("Gather", levels, rows), to=onnx.TensorProto.FLOAT)
        return self.op("Mul", found, self.op("Gather", scales, rows))

    def normed(self, x: str, layer: str) -> str:
        return self.op("LayerNormalization", x, self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"])

    def heads(self, x: str, layer: str, name: str = "") -> str:
        """By head, row and feature; but keys are by head, feature and row."""
        split = self.op("Reshape", self.linear(x, layer), [-1, HEADS, HEAD_SIZE])
        return self.op("Transpose", split, perm=[1, 2, 0] if layer.endswith("k_proj") else [1, 0, 2], name=name)

    def attention(self, x: str, layer: str, keys: str, values: str, bias: str, turns: int = 1) -> str:
        """The heads take `turns`: for 28 s of sound, all of them at once would need 140 MB."""
        queries = self.op("Mul", self.heads(x, f"{layer}.q_proj"), np.float32(HEAD_SIZE**-0.5))
        parts = []
        for heads in np.split(np.arange(HEADS), turns):
            query, key, value = (
                self.op("Gather", each, heads) if turns > 1 else each for each in (queries, keys, values)
            )
            shares = self.op("Softmax", self.op("Add", self.op("MatMul", query, key), bias))
            parts.append(self.op("MatMul", shares, value))
        mixed = self.op("Transpose", self.op("Concat", *parts, axis=0), perm=[1, 0, 2])
        return self.linear(self.op("Reshape", mixed, [-1, HEADS * HEAD_SIZE]), f"{layer}.out_proj")

    def fed_forward(self, x: str, layer: str) -> str:
        wide = self.op("Gelu", self.linear(self.normed(x, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
        return self.op("Add", x, self.linear(wide, f"{layer}.fc2"))

    def save(self, path: Path, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        kinds = dict.fromkeys(INTEGERS, onnx.TensorProto.INT64)
        ends = (
            [helper.make_tensor_value_info(name, kinds.get(name, onnx.TensorProto.FLOAT), None) for name in names]
            for names in (inputs, outputs)
        )
        graph = helper.make_graph(self._nodes, path.stem, next(ends), next(ends), self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        onnx.save(model, path, save_as_external_data=True, location=f"{path.stem}.weights")

    def _constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), next(self._names)))
        return self._constants[-1].name


def build(weights_file: Path, tokenizer_file: Path, folder: Path) -> None:
    try:
        weights, tokenizer = load_file(weights_file), json.loads(tokenizer_file.read_bytes())
    except (SafetensorError, ValueError) as error:
        raise InputError(f"the files in {weights_file.parent} are damaged; delete them and fetch them again") from error
    numbers = {piece.replace(SPACE, " "): number for piece, number in tokenizer["model"]["vocab"].items()}
    numbers |= {added["content"]: added["id"] for added in tokenizer["added_tokens"]}
    if numbers.get(MARKERS[0]) != ENGLISH_END:
        raise InputError(f"the files in {weights_file.parent} are not English Whisper's; delete them and fetch again")
    pieces = [*MARKERS, *MARKS, *sorted(filter(PIECE.fullmatch, numbers), key=numbers.__getitem__)]
    _build_encoder(weights, folder / ENCODER)
    _build_decoder(weights, [numbers[piece] for piece in pieces], folder / DECODER)
    (folder / TOKENS).write_text("\n".join(pieces))


def _build_encoder(weights: Weights, path: Path) -> None:
    """It ends in the keys and values that each of the decoder's layers attends to."""
    graph, x = _Graph(weights, "encoder"), "bands"
    for stride in (1, 2):
        kernel = (graph.weights[f"conv{stride}.{part}"] for part in ("weight", "bias"))
        x = graph.op("Gelu", graph.op("Conv", x, *kernel, pads=[1, 1], strides=[stride]))
    x = graph.op("Gather", graph.op("Transpose", graph.op("Squeeze", x, [0]), perm=[1, 0]), "frames")
    x = graph.op("Add", x, graph.op("Gather", graph.weights["embed_positions.weight"], "positions"))
    for layer in (f"layers.{number}" for number in range(LAYERS)):
        normed = graph.normed(x, f"{layer}.self_attn_layer_norm")
        keys, values = (graph.heads(normed, f"{layer}.self_attn.{part}_proj") for part in "kv")
        x = graph.op("Add", x, graph.attention(normed, f"{layer}.self_attn", keys, values, "emphasis", HEADS))
        x = graph.fed_forward(x, layer)
    x = graph.normed(x, "layer_norm")
    sound = [
        graph.heads(x, f"model.decoder.layers.{number}.encoder_attn.{part}_proj", f"sound_{part}{number}")
        for number in range(LAYERS)
        for part in "kv"
    ]
    graph.save(path, ["bands", "frames", "positions", "emphasis"], sound)


def _build_decoder(weights: Weights, tokens: Sequence[int], path: Path) -> None:
    """It knows only `tokens`, numbered afresh. Each new one attends to the old and new ones that `mask` allows."""
    graph, outputs = _Graph(weights, "decoder"), list[str]()
    inputs = ["tokens", "positions", "mask", "emphasis", "wanted"]
    table = graph.weights["embed_tokens.weight"][list(tokens)]
    positions = graph.op("Gather", graph.weights["embed_positions.weight"], "positions")
    x = graph.op("Add", graph.looked_up(table, "tokens"), positions)
    for number in range(LAYERS):
        layer, sound = f"layers.{number}", [f"sound_{part}{number}" for part in "kv"]
        normed = graph.normed(x, f"{layer}.self_attn_layer_norm")
        past = [f"past_{part}{number}" for part in "kv"]
        new = [graph.heads(normed, f"{layer}.self_attn.{part}_proj") for part in "kv"]
        keys, values = graph.op("Concat", past[0], new[0], axis=2), graph.op("Concat", past[1], new[1], axis=1)
        x = graph.op("Add", x, graph.attention(normed, f"{layer}.self_attn", keys, values, "mask"))
        normed = graph.normed(x, f"{layer}.encoder_attn_layer_norm")
        x = graph.op("Add", x, graph.attention(normed, f"{layer}.encoder_attn", sound[0], sound[1], "emphasis"))
        x = graph.fed_forward(x, layer)
        inputs, outputs = [*inputs, *sound, *past], [*outputs, keys, values]
    logits = graph.product(graph.normed(graph.op("Gather", x, "wanted"), "layer_norm"), table)
    graph.save(path, inputs, [logits, *outputs])


def _quantised(weight: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.maximum(np.abs(weight).max(-1, keepdims=True) / 127, 1e-12).astype(np.float32)
    return np.round(weight / scales).astype(np.int8), scales
