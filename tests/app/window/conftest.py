"""Every window test runs in the real theme, and fails if it leaves anything running."""

import pytest
import shiboken6

from app.window.kit.theme import follow_system_theme
from tests.app.window.leaks import left_running, running


@pytest.fixture(scope="session", autouse=True)
def _themed(qapp):
    follow_system_theme(qapp)


@pytest.fixture(autouse=True)
def _nothing_left_behind(qapp):
    before = running()
    yield
    left = left_running(before)
    shown = [widget for widget in qapp.topLevelWidgets() if widget.isVisible()]
    for widget in shown:
        widget.close()
    assert not left, f"still running: {left}"
    assert not shown, f"still shown: {shown}"


@pytest.fixture
def open_window():
    """Returns a `User` at a new window, which is closed afterwards if they leave it open."""
    from tests.app.window.user import User

    users = []
    yield lambda *source: users.append(User(*source)) or users[-1]
    for user in users:
        if shiboken6.isValid(user.window):
            user.quit()
