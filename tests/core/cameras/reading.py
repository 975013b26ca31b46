"""Reading from cameras in tests, with all the patience that a busy machine needs."""

import itertools
import time
from contextlib import closing

import pytest

from core.cameras.capture.stream import frames
from core.system.errors import UserError

PATIENCE_S = 60


def take(camera, count=1, say=lambda message: None):
    with closing(frames(camera, say)) as stream:
        return list(itertools.islice(filter(None, stream), count))


def failure_of(camera):
    with pytest.raises(UserError) as failure:
        take(camera)
    return failure.value


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
