"""Opening a model in LiteRT."""

import os
import tempfile
from importlib.resources import files

from ai_edge_litert.interpreter import Interpreter


def open_model(model: str | bytes) -> Interpreter:
    """A shipped one by name, or a file's content. On one thread, so that its sums come out the same in every run."""
    if isinstance(model, str):  # mapped, since its weights are read only once, to be packed
        network = Interpreter(model_path=str(files("models_tflite") / f"{model}.tflite"), num_threads=1)
    else:
        network = Interpreter(model_content=model, num_threads=1)
    # LiteRT announces its CPU backend on standard error, and has no setting for that. Its failures are exceptions.
    with tempfile.TemporaryFile() as notice, os.fdopen(os.dup(2)) as stderr:
        os.dup2(notice.fileno(), 2)
        try:
            network.allocate_tensors()
        finally:
            os.dup2(stderr.fileno(), 2)
    return network
