import queue
import threading

import pytest

from app.window.state.workers.stage import Stage


@pytest.fixture
def held():
    """A stage that is stuck on the item "first" until the gate opens, and what it has handled."""
    handled, began, gate = [], threading.Event(), threading.Event()

    def handle(item):
        began.set()
        gate.wait()
        handled.append(item)

    stage = Stage("test", handle, handled.append)
    stage.put("first")
    began.wait()
    yield stage, gate, handled
    stage.stop()


def finish(stage, gate):
    gate.set()
    stage.await_none(lambda item: True, timeout_s=60)


def test_the_newest_item_wins(held):
    stage, gate, handled = held
    assert [stage.put(item) for item in "abc"] == [[], ["a"], ["b"]]
    finish(stage, gate)
    assert handled == ["first", "c"]


def test_patient_items_outlast_later_ones_up_to_their_limit(held):
    stage, gate, handled = held
    dropped = [stage.put(item, patience=2) for item in "abc"] + [stage.put("d")]
    finish(stage, gate)
    assert dropped == [[], [], [], ["a"]]
    assert handled == ["first", "b", "c", "d"]


def test_a_lasting_fault_is_reported_once_and_a_new_one_again():
    errors = queue.SimpleQueue()
    stage = Stage("test", lambda item: 1 / item, errors.put)
    for item in (0, 0, 1, 0):
        stage.put(item, patience=9)
    stage.await_none(lambda item: True, timeout_s=60)
    stage.stop()
    assert errors.qsize() == 2
