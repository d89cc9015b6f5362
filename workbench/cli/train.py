"""`handrail train`: fine-tune the whole pose network on one site."""

import argparse
import os
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from firmware_bridge.errors import InputError

if TYPE_CHECKING:
    from firmware_bridge.readings import CameraFrame

EPOCHS, MOST_EPOCHS = 40, 1000


def add_to(commands: Any) -> None:
    parser = commands.add_parser("train", help="fine-tune the whole pose network on a site (optional; needs PyTorch)")
    parser.add_argument("site", type=Path, metavar="SITE", help="a folder made by `handrail site build`")
    parser.add_argument("walks", nargs="+", type=Path, metavar="WALK", help="its survey: a sequence, or an .mcap log")
    parser.add_argument("--epochs", type=int, default=EPOCHS, help="passes over the frames (default: %(default)s)")
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="default: one for each core")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from tqdm import tqdm

    from calibration.finetune.examples import located_examples
    from device.locate.tuned import FILE_NAME, tuned_file
    from device.site import description
    from device.site.store import load_site
    from firmware_bridge.files import replace_file

    if not (1 <= options.epochs <= MOST_EPOCHS and options.threads >= 1):
        raise InputError(f"give 1 to {MOST_EPOCHS} --epochs, and 1 or more --threads")
    if (visual := load_site(options.site).visual) is None:
        raise InputError(f"{options.site} has rooms and no map, so there are no poses to learn; give a mapped site")
    if not find_spec("litert_torch"):
        raise InputError('training needs PyTorch and its converter; use `make train`, or `pip install ".[train]"`')
    target = options.site / description.read_description(options.site / description.FILE_NAME).survey / FILE_NAME
    walks = [_frames(path) for path in options.walks]
    examples = located_examples(visual, (tqdm(w, "Locating", unit="frame", disable=None, leave=False) for w in walks))
    print(f"{len(examples)} frames fit the site.", file=sys.stderr)

    import torch

    from calibration.finetune.fit import fine_tune

    torch.set_num_threads(options.threads)
    tuned, scale_m, scale_rad = fine_tune(examples, options.epochs)
    replace_file(target, tuned_file(tuned))
    print(
        f"Wrote {target}: {len(tuned.site_from_anchors)} anchors, with learnt error scales of {scale_m:.2f} m and "
        f"{scale_rad:.2f} rad. Train again after the site is rebuilt.",
        file=sys.stderr,
    )


def _frames(path: Path) -> Iterator["CameraFrame"]:
    from calibration.sequence import read_sequence
    from device.log.reader import read_log
    from firmware_bridge.readings import CameraFrame

    if path.is_file():
        return (item for item in read_log(path) if isinstance(item, CameraFrame))
    return (shot.frame() for shot in read_sequence(path))
