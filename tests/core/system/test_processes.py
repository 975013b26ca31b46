import sys

import psutil
import pytest

from core.system.errors import UserError
from core.system.processes import run_module
from core.system.progress import Cancelled, quietly


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def run(source, progress=quietly):
        (tmp_path / "errand.py").write_text(source, encoding="utf-8")
        return run_module("errand", activity="Running", progress=progress, nice=False)

    return run


def test_what_the_child_prints_is_returned(run):
    assert run("print('茶碗')") == "茶碗"


def test_the_last_words_of_a_failure_are_the_message(run):
    with pytest.raises(UserError, match=r"^No such thing\.$"):
        run("import sys; print('noise', file=sys.stderr); sys.exit('Error: No such thing.')")


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_an_earlier_warning_is_not_blamed_for_a_kill(run):
    with pytest.raises(UserError, match=r"^Running: the process crashed \(Killed"):
        run("import os, warnings; warnings.warn('deprecated'); os.kill(os.getpid(), 9)")


def test_cancelling_ends_the_child(run):
    def cancel(*_):
        raise Cancelled

    before = psutil.Process().children()
    with pytest.raises(Cancelled):
        run("import time; time.sleep(600)", cancel)
    assert set(psutil.Process().children()) <= set(before)
