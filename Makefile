# A front for CMake and its presets. Each target first installs the Debian packages that it lacks.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
NEED = tools/install-packages.sh
FUZZ_SECONDS ?= 300
CONFIGURE = cmake --preset default --log-level=WARNING $(CMAKE_FLAGS)

.PHONY: all run play test coverage fuzz bench lint abi determinism package csharp csharp-packages csharp-test \
  godot godot-library godot-test godot-bench clean
.NOTPARALLEL:

all:
	@$(NEED) build
	@$(CONFIGURE) >/dev/null
	cmake --build build

run: all
	build/picket run stock:night-watch --picture build/night-watch.png

play: all
	build/picket play --games content/games

test:
	@$(NEED) build test package csharp
	@$(CONFIGURE) -DPICKET_TESTS=ON -DPICKET_CSHARP=ON >/dev/null
	cmake --build build
	ctest --test-dir build --parallel $(JOBS) --output-on-failure $(CTEST_FLAGS)

# Leaves out the tests that build Picket anew, need a window, or are about size and threads and not about results.
coverage:
	@$(NEED) build test coverage
	@cmake --preset coverage --log-level=WARNING >/dev/null
	cmake --build build-coverage --parallel $(JOBS)
	find build-coverage -name '*.gcda' -delete
	ctest --test-dir build-coverage --parallel $(JOBS) --output-on-failure \
	  --exclude-regex '^(packaging_|docs_|fuzz_|scale_|play_window|robust_limits)'
	gcovr --filter src/ --print-summary --fail-under-line 90 --output build-coverage/coverage.txt build-coverage/src

fuzz:
	@$(NEED) build test fuzz
	@cmake --preset fuzz --log-level=WARNING >/dev/null
	cmake --build build-fuzz --target fuzzer
	tests/fuzz/run.sh $(FUZZ_SECONDS) $(FUZZ_TARGETS)

bench:
	@$(NEED) build bench
	@$(CONFIGURE) -DPICKET_BENCH=ON >/dev/null
	cmake --build build --target picket-bench picket_cli
	build/picket-bench
	bench/growth.sh build/picket

lint:
	@$(NEED) build test bench lint csharp
	@$(CONFIGURE) -DPICKET_TESTS=ON -DPICKET_CSHARP=ON -DPICKET_BENCH=ON >/dev/null
	cmake --build build --target godot_interface
	tools/lint.sh

abi:
	@$(NEED) build abi
	@$(CONFIGURE) >/dev/null
	tools/check-abi.sh

determinism:
	@$(NEED) build test targets
	@$(CONFIGURE) -DPICKET_TESTS=ON >/dev/null
	cmake --build build --target picket_cli picket_single replay
	tests/determinism/compare.sh build

package: all
	@$(NEED) package
	cpack --config build/CPackConfig.cmake

csharp:
	@$(NEED) build csharp
	@$(CONFIGURE) -DPICKET_CSHARP=ON >/dev/null
	cmake --build build --target picket_csharp

# These two also need the .NET SDK on the PATH.
csharp-packages: csharp
	@$(NEED) csharp-packages
	bindings/csharp/build-windows.sh build
	bindings/csharp/package.sh build

# The formatter gets only the sources' folders: from the root it would follow Wine's link to / in the build folder.
csharp-test: csharp-packages
	@$(NEED) test csharp-test
	dotnet format whitespace bindings/csharp --folder --verify-no-changes
	dotnet format whitespace tests/csharp --folder --verify-no-changes
	@$(CONFIGURE) -DPICKET_TESTS=ON >/dev/null
	cmake --build build --target csharp_tests
	ctest --test-dir build --tests-regex ^csharp_ --output-on-failure
	tests/csharp/dotnet.sh build

godot-library:
	@$(NEED) build godot
	@$(CONFIGURE) >/dev/null
	cmake --build build --target picket_godot

godot: godot-library
	@$(NEED) godot-package
	bindings/godot/package.sh build

godot-test: godot-library
	cmake --build build --target picket_cli
	tests/godot/run.sh build $(GODOT_TESTS)

godot-bench: godot-library
	bindings/godot/install.sh build bindings/godot/bench build/godot/bench
	tools/godot.sh --headless --path build/godot/bench --fixed-fps 60 --script crowd.gd

clean:
	rm -rf build build-*
