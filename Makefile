# Each target installs what it needs: Debian's or Ubuntu's packages, and Python's into $(VENV).

PYTHON ?= python3
VENV ?= .venv
CONFORMANCE ?= ../shared/conformance
SILICON ?= ../shared/silicon
PYTEST_FLAGS ?= -q -n auto --dist loadfile
BIN := $(VENV)/bin
CONFIGURE := cmake -S . -B build -G Ninja --log-level=WARNING -DTILEWRIGHT_PYTHON=/usr/bin/python3

BUILD_PACKAGES := gcc libc6-dev cmake ninja-build pkg-config python3-venv python3-cffi \
	libelf-dev libdw-dev libjansson-dev libxxhash-dev libsleef-dev \
	gcc-riscv64-unknown-elf libstdc++-12-dev-riscv64-cross libc6-dev-riscv64-cross
TEST_PACKAGES := libcmocka-dev
SANITIZE_PACKAGES := clang libclang-rt-dev llvm
LINT_PACKAGES := clang-format clang-tidy git

.PHONY: sanitized-programs sanitize-packages fuzz \
	library programs demo test test-c test-python test-real-ttnn sanitize sanitize-threads lint clang-format clang-tidy ruff mypy \
	format bench bench-real-ttnn bench-kernels sweep calibrate conformance mutants wheel clean \
	packages test-packages lint-packages

library: packages
	$(CONFIGURE)
	cmake --build build --target tilewright

programs: test-packages
	$(CONFIGURE) -DTILEWRIGHT_TESTS=ON
	cmake --build build

demo: library build/python-base
	$(BIN)/tilewright demo

test: test-c test-python

test-c: programs
	ctest --test-dir build --output-on-failure --parallel $$(nproc)

test-python: programs build/python-test
	$(BIN)/pytest $(PYTEST_FLAGS)

# Needs the vendor's ttnn: see docs/real-ttnn.md.
test-real-ttnn: library
	.ci/real-ttnn $(SUITES)

sanitized-programs: sanitize-packages
	CC=clang cmake -S . -B build-sanitize -G Ninja --log-level=WARNING -DTILEWRIGHT_TESTS=ON -DTILEWRIGHT_FUZZ=ON \
		-DTILEWRIGHT_SANITIZE=address,undefined
	cmake --build build-sanitize --target c_tests fuzz_targets

sanitize: sanitized-programs
	ctest --test-dir build-sanitize --output-on-failure --parallel $$(nproc)

# With FUZZ_RUNS, that many inputs from one seed. Otherwise each target goes on from the corpus that it left.
FUZZ_TARGETS ?= instructions binaries descriptors tensix registers simulator
FUZZ_SECONDS ?= 600
FUZZ_FLAGS = $(if $(FUZZ_RUNS),-runs=$(FUZZ_RUNS) -seed=1,-max_total_time=$(FUZZ_SECONDS) corpus/$$target)

fuzz: sanitized-programs
	@cd build-sanitize && for target in $(FUZZ_TARGETS); do \
		mkdir -p corpus/$$target; \
		./fuzz_$$target -max_len=1024 -entropic=0 -timeout=120 $(FUZZ_FLAGS) 2>fuzz_$$target.log || \
			{ grep -av '^#[0-9]' fuzz_$$target.log | tail -n 100; exit 1; }; \
		echo "$$target $$(grep -a DONE fuzz_$$target.log)"; \
	done

sanitize-threads: test-packages
	cmake -S . -B build-threads -G Ninja --log-level=WARNING -DTILEWRIGHT_TESTS=ON -DTILEWRIGHT_SANITIZE=thread
	cmake --build build-threads --target test_threads test_hw_threads test_copies
	setarch -R build-threads/test_threads
	setarch -R build-threads/test_hw_threads
	setarch -R build-threads/test_copies

# The suite is not part of the repository. FOLDERS picks some of it. Only parity may compute stock arithmetic.
FOLDERS ?= $(shell grep '^[a-z]' .ci/conformance-folders)
run_folders = $(if $2,$(BIN)/python -m tilewright $1 -m pytest $(PYTEST_FLAGS) $(2:%=$(CONFORMANCE)/%))

conformance: library build/python-test
	$(call run_folders,,$(filter-out parity,$(FOLDERS)))
	$(call run_folders,--stock-ops reference,$(filter parity,$(FOLDERS)))

mutants: library build/python-test
	$(BIN)/python -m tilewright tests/python/check/mutants.py

FORMATTED = git ls-files -z '*.c' '*.h' '*.cpp' '*.hpp' | xargs -0 clang-format

lint: clang-format clang-tidy ruff mypy

clang-format: lint-packages
	$(FORMATTED) --dry-run --Werror

clang-tidy: programs lint-packages
	@# Without the flags of cmake/Tuning.cmake that only GCC knows.
	mkdir -p build/tidy && sed -E 's/ (-mmem[a-z]*-strategy=|--param=|-ffat-lto)[^ ]*//g' build/compile_commands.json \
		>build/tidy/compile_commands.json
	run-clang-tidy -p build/tidy -quiet '$(CURDIR)/(src|build/simd|tests/c|tests/fuzz|bench)/' >build/clang-tidy.log 2>&1 || \
		{ grep -A3 'error: ' build/clang-tidy.log; exit 1; }

ruff: build/python-lint
	$(BIN)/ruff check --output-format concise
	$(BIN)/ruff format --check

mypy: build/python-lint
	$(BIN)/mypy

format: lint-packages build/python-lint
	$(FORMATTED) -i
	$(BIN)/ruff format

# PEER is a Python that has the real ttnn, to be timed in the same run.
PEER_FLAGS = $(if $(PEER),--peer $(PEER) $(addprefix --conformance ,$(wildcard $(CONFORMANCE)/benchmark.py)))

bench: programs build/python-$(if $(PEER),test peer-packages,base)
	@set -e; for source in bench/bench_*.c; do echo "== $$source"; build/$$(basename $$source .c); done
	@set -e; for script in $(filter-out %/bench_ops.py,$(wildcard bench/bench_*.py)); do \
		echo "== $$script"; $(BIN)/python -m tilewright $$script; done
	$(BIN)/python bench/bench_ops.py $(PEER_FLAGS) $(BENCH_FLAGS)
	$(if $(PEER),$(MAKE) bench-real-ttnn BENCH_FLAGS=)

# The peer's Python runs our package too, so it is lent what that needs beyond ttnn's own packages.
peer-packages:
	$(PEER) -m pip install -q --disable-pip-version-check --upgrade --target build/peer-packages cffi rich

bench-real-ttnn: library build/python-base peer-packages
	PYTHONPATH=build/peer-packages $(BIN)/python bench/real_ttnn.py --peer $(PEER) \
		$(addprefix --conformance ,$(wildcard $(CONFORMANCE))) $(BENCH_FLAGS)

# With PEER, the networks and the comparison with stock ops run through the real ttnn. CASES picks some of that comparison.
EITHER_TTNN = $(if $(PEER),PYTHONPATH=python:build/peer-packages $(PEER) -m tilewright --ttnn real,$(BIN)/python -m tilewright)

bench-kernels: library build/python-test $(if $(PEER),peer-packages)
	$(EITHER_TTNN) --checks off bench/kernels/against_stock.py $(CASES) $(addprefix --silicon ,$(wildcard $(SILICON)))
ifndef CASES
	$(BIN)/python -m tilewright bench/kernels/main.py
	$(BIN)/python bench/kernels/networks.py env $(EITHER_TTNN)
endif

# Checks the planners' defaults against every choice that they offer.
sweep: library build/python-base
	$(BIN)/python bench/kernels/sweep_defaults.py

# Compares predicted times with measurements from real cards, which are not part of the repository.
# REAL_TTNN is a Python that has the real ttnn and Tilewright, for the whole ops.
calibrate: library build/python-test
	PYTHONPATH=bench $(BIN)/python -m tilewright -m calibrate $(SILICON) --plot build/timing.svg \
		$(addprefix --real-ttnn ,$(REAL_TTNN)) $(CALIBRATE_FLAGS)

# auditwheel copies the shared libraries that the wheel needs into it.
wheel: packages build/python-release
	rm -rf dist
	$(BIN)/pip wheel -q --no-deps --config-settings=build-dir=build-wheel -w dist/plain .
	PATH="$(abspath $(BIN)):$$PATH" auditwheel repair -w dist dist/plain/*.whl
	rm -r dist/plain

clean:
	rm -rf build build-* dist

packages:
	@scripts/apt-install $(BUILD_PACKAGES)

test-packages: packages
	@scripts/apt-install $(TEST_PACKAGES)

sanitize-packages: test-packages
	@scripts/apt-install $(SANITIZE_PACKAGES)

lint-packages:
	@scripts/apt-install $(LINT_PACKAGES)

$(BIN)/pip: | packages
	$(PYTHON) -m venv $(VENV)

# The package in place with one of its extras. It finds the library in build/.
build/python-%: pyproject.toml $(BIN)/pip
	$(BIN)/pip install -q --no-compile --disable-pip-version-check --config-settings=wheel.cmake=false \
		-e '.$(if $(filter-out base,$*),[$*])'
	@mkdir -p build && touch $@
