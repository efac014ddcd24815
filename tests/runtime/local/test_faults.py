import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
FAULTS = [sys.executable, "-m", "tests.runtime.local.faults"]


def succeeds(command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("scenario", ["kills", "kill_then_update", "poison"])
def test_nothing_is_lost_or_counted_twice_through_kill_9(tmp_path, scenario):
    succeeds([*FAULTS, scenario, tmp_path])


def test_nothing_is_lost_or_counted_twice_on_a_full_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=64m none "$0" && exec "$@"', disk]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("a small file system of our own needs Linux's user namespaces")
    succeeds([*mounted, *FAULTS, "full_disk", disk])
