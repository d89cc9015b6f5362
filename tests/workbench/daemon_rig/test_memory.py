import subprocess
import sys
from contextlib import ExitStack

import pytest

from workbench.daemon_rig.memory import held

READER = """
import mmap, sys
with open(sys.argv[1], "rb") as file:
    pages = mmap.mmap(file.fileno(), int(sys.argv[2]), prot=mmap.PROT_READ)
    print(sum(pages[at] for at in range(0, len(pages), mmap.PAGESIZE)), flush=True)
    input()
"""


def test_a_shared_file_counts_once_and_in_full_whoever_else_maps_it(tmp_path):
    (path := tmp_path / "library").write_bytes(bytes(40_000_000))
    with ExitStack() as stack:

        def reader(size):
            command = [sys.executable, "-SI", "-c", READER, path, str(size)]
            child = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            stack.callback(child.kill)
            child.stdout.readline()
            return child.pid

        idle, ours, _stranger = [reader(1), reader(1)], [reader(40_000_000), reader(40_000_000)], reader(40_000_000)
        assert held(ours).all_mb - held(idle).all_mb == pytest.approx(40, abs=4)
        assert held(ours).heap_mb == pytest.approx(held(idle).heap_mb, abs=1)
