import subprocess
import sys

from core.system.processes import child_environment

ENCODE = """
import sys
import numpy as np
from core.depth.encodings import ENCODINGS
from core.frame import Intrinsics

assert "numba" not in sys.modules
ENCODINGS["metric_normals"].encode(np.full((8, 8), 900, np.uint16), Intrinsics(570, 570, 4, 4))
"""


def test_kernels_load_on_first_use_and_are_kept_in_the_users_cache(tmp_path):
    environment = child_environment() | {"FUSIONSIGHT_CACHE": str(tmp_path)}
    environment.pop("NUMBA_CACHE_DIR", None)
    subprocess.run([sys.executable, "-c", ENCODE], env=environment, check=True)
    assert list(tmp_path.glob("kernels/*/metric_normals.*.nbc"))
