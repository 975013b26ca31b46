# Set-up for Debian and Ubuntu. The README has the pip lines for other systems.
PYTHON ?= python3
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
# Python compiles the few modules that are used. Compiling all of them would double the wait.
PIP_OPTIONS := --quiet --no-compile --editable

# The tests start hundreds of processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

APP_PACKAGES := python3-venv fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 \
	libglib2.0-0 libusb-1.0-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 \
	libxkbcommon0 libxkbcommon-x11-0
# To build the Kinect v1 binding, replay to it, and watch for use of the network.
TEST_PACKAGES := gcc libc6-dev pkg-config python3-dev libfreenect-dev libfreenect-bin strace

# Asks for root only when something is missing.
define apt_install
plan=$$(LC_ALL=C apt-get --simulate --no-upgrade install $(1) 2>/dev/null) \
	&& ! echo "$$plan" | grep -q '^Inst' \
	|| { $(SUDO) apt-get update -q && $(SUDO) apt-get install -y -q --no-upgrade $(1); }
endef

.PHONY: demo test test-all warm lint
demo: .venv/app-installed
	$(BIN)/python main.py --camera demo

test: SELECTION := -m "not slow"
test test-all: .venv/test-installed
	$(MAKE) --jobs=2 --no-print-directory lint warm
	$(BIN)/python -m pytest --numprocesses=2 $(SELECTION)

warm: .venv/test-installed
	$(BIN)/python -m tests.warming

lint: .venv/test-installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/app-installed: pyproject.toml
	$(call apt_install,$(APP_PACKAGES))
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install $(PIP_OPTIONS) .
	touch $@

.venv/test-installed: .venv/app-installed
	$(call apt_install,$(TEST_PACKAGES))
	$(BIN)/python -m pip install $(PIP_OPTIONS) ".[test,kinect1]"
	touch $@
