PYTHON ?= python3
EXTRAS ?= sim aeroduo
# For `make colcon`: the wrappers' message packages to build, for a rehearsal without the wrappers.
INTERFACES ?=
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --no-compile
CLIENT := .venv/airsim-client
TIMM := .venv/timm
# An editable install copies these, so a change to one of them installs again.
COPIED := pyproject.toml pins.txt $(shell find packaging interfaces launch config src/vln_msgs -type f ! -name '*.pyc') \
	$(wildcard src/*/package.xml)

# Only what is imported gets compiled. Without that cache, each node would take seconds to start.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all lint colcon bench-gpu

demo: .venv/.installed
	$(BIN)/vln demo

test: CHOSEN := -m 'not long'
test test-all: .venv/.installed $(CLIENT) $(TIMM)
	VLN_AIRSIM_CLIENT=$(abspath $(CLIENT)) VLN_TIMM=$(abspath $(TIMM)) \
		$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder $(CHOSEN)

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# From the bare source, with whatever Python has the libraries. It needs no ROS.
bench-gpu:
	for name in policy pilot train; do \
		PYTHONPATH=$$(printf '%s:' src/*/) $(PYTHON) -m vln_tools.cli bench $$name-gpu || exit; \
	done

# The libraries download while the messages compile. Then pip adds whatever the pins left to it.
# The pip that comes with Python takes eight times as long to resolve the ROS wheels.
.venv/.installed: $(COPIED)
	test -d .venv || $(PYTHON) -m venv .venv
	touch .venv/COLCON_IGNORE
	$(INSTALL) --upgrade --constraint pins.txt pip
	$(INSTALL) --no-deps --requirement pins.txt & \
		$(INSTALL) --no-deps --editable .; built=$$?; wait $$! && exit $$built
	$(INSTALL) --constraint pins.txt 'aerial-vln[dev]'
	touch $@

# The official client, for the tests. It needs an old msgpack, so it gets a folder of its own.
$(CLIENT): | .venv/.installed
	$(BIN)/pip install --quiet --no-deps --upgrade --target $@.part msgpack-rpc-python==0.4.1 \
		msgpack-python==0.5.6 tornado==4.5.3 backports.ssl-match-hostname==3.7.0.1 \
		setuptools==75.8.0 wheel==0.45.1
	PYTHONPATH=$(abspath $@.part) $(BIN)/pip install --quiet --no-deps --upgrade --target $@.part \
		--no-build-isolation airsim==1.8.1
	mv $@.part $@

# MiniVLA's own timm, for the tests. Its models need none of what it would bring along.
$(TIMM): | .venv/.installed
	$(BIN)/pip install --quiet --no-deps --upgrade --target $@.part timm==0.9.10
	mv $@.part $@

# On a sourced ROS 2. Building with the venv's Python makes the nodes start in it.
colcon:
	@test -n "$$AMENT_PREFIX_PATH" || { echo "source your ROS 2 setup.bash first" >&2; exit 2; }
	$(PYTHON) -m venv --system-site-packages .venv-system
	touch .venv-system/COLCON_IGNORE
	.venv-system/bin/pip install --quiet colcon-common-extensions tomli
	.venv-system/bin/python packaging/system_requirements.py $(EXTRAS) > .venv-system/requirements.txt
	.venv-system/bin/pip install --quiet --requirement .venv-system/requirements.txt
	.venv-system/bin/python -m colcon build --base-paths src $(addprefix interfaces/,$(INTERFACES))
