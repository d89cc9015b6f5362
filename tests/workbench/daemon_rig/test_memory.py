import mmap
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from device.daemon.memory import let_go_of_files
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


def test_letting_go_of_files_loses_no_page_that_was_changed(tmp_path):
    (path := tmp_path / "weights").write_bytes(b"\1" * 20_000_000)
    with path.open("rb") as file:
        read, changed = (mmap.mmap(file.fileno(), 0, access=way) for way in (mmap.ACCESS_READ, mmap.ACCESS_COPY))
    changed[0], _ = 7, read.find(b"\0")
    before = held([os.getpid()])
    let_go_of_files()
    assert before.all_mb - held([os.getpid()]).all_mb > 15
    assert (read[0], changed[0]) == (1, 7)
