# make             build build/kscript, installing what is missing
# make run         sweep an example
# make test        run every test, on the program and on a copy built with ASan and UBSan
# make releases    install every supported PyTorch, about 20 GB; make test then tests against each
# make lint        linters and type checkers
# make fuzz        fuzz each parser for a minute; FUZZ takes targets and libFuzzer's flags
# make bench       time kscript against its peers, on a GPU (see docs/benchmarks.md)
# make install     install under PREFIX; make uninstall removes that
# make dist        pack a tarball in build/
# make wheel       build a wheel for pip in build/

PREFIX ?= /usr/local
FUZZ ?= -max_total_time=60
CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Werror -Wshadow -Wconversion
SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# Clang links the sanitizers statically by itself. Its ASan needs libstdc++ from the start, if a library is to throw.
LINK_SANITIZERS = $(if $(findstring clang,$(shell $(CC) --version)),-lstdc++,-static-libasan -static-libubsan)
COMPILE = -std=c11 -D_GNU_SOURCE -Icore -idirafter core/gpu/for_c -isystem /usr/include/lua5.4 $(CUDA_FLAGS)

# Everything but glibc is linked in, so the program runs on machines that have no Lua.
LIBUV = $(if $(wildcard /usr/lib/*/libuv_a.a),uv_a,uv)
LIBS = -Wl,-Bstatic -llua5.4-luv -llua5.4-filesystem -llua5.4 -l$(LIBUV) -ljansson -lxxhash -lz \
       -lsqlite3 -ledit -ltinfo -lbsd -lmd -Wl,-Bdynamic -lm -ldl -lpthread
ARGPARSE = $(lastword $(sort $(wildcard /usr/share/lua/5.*/argparse.lua)))
CHARTS = /usr/share/javascript/chart.js/chart.min.js

SOURCES := $(wildcard core/*.c core/gpu/*.c core/model/*.c core/bind/*.c)
TRACER := $(wildcard core/trace/*.c) core/gpu/cupti_error.c core/gpu/library.c core/gpu/error.c
FUZZED := $(filter-out core/main.c,$(SOURCES)) tests/fuzz/driver.c
EMBEDDED := $(sort $(shell find lua/kscript -name '*.lua') $(shell find scripts/bridge -name '*.py' -o -name '*.txt') \
            $(wildcard recipes/*.lua core/kernels/* core/compat/* core/host/* page/* editor/*.lua) VERSION)
STANDINS = build/standin/libcuda.so.1 build/standin/libcupti.so.13 build/standin/libnvidia-ml.so.1

.PHONY: all run test releases lint fuzz bench install uninstall dist wheel clean
.DELETE_ON_ERROR:

all: build/kscript

build/config.mk: scripts/setup.sh scripts/cuda_flags.sh
	@scripts/setup.sh build

ifeq ($(filter clean uninstall,$(MAKECMDGOALS)),)
include build/config.mk
endif

# The library that a traced program loads. The sanitized program has a sanitized one, which only it can load.
build/sanitized/tracer.so: COMPILE += $(SANITIZE) $(LINK_SANITIZERS)
build/obj/tracer.so build/sanitized/tracer.so: $(TRACER) $(wildcard core/trace/*.h core/gpu/*.h) build/config.mk
	@mkdir -p $(@D)
	@$(CC) $(COMPILE) $(WARNINGS) $(CFLAGS) -fPIC -fvisibility=hidden -shared \
	  -Wl,-z,nodelete $(LDFLAGS) $(TRACER) -ldl -lpthread -o $@

build/obj/embedded.o build/sanitized/embedded.o: build/%/embedded.o: build/%/tracer.so $(EMBEDDED) \
    $(filter-out ./,$(sort $(dir $(EMBEDDED)))) scripts/embed.sh
	@scripts/embed.sh $(EMBEDDED) lua/argparse.lua=$(ARGPARSE) page/chart.min.js=$(CHARTS) tracer.so=$< >$(@:.o=.c)
	@$(CC) $(COMPILE) $(WARNINGS) $(CFLAGS) -c $(@:.o=.c) -o $@

build/obj/%.o: %.c build/config.mk
	@mkdir -p $(@D)
	@$(CC) $(COMPILE) $(WARNINGS) $(CFLAGS) -MMD -c $< -o $@

build/sanitized/%.o: %.c build/config.mk
	@mkdir -p $(@D)
	@$(CC) $(COMPILE) $(WARNINGS) $(CFLAGS) $(SANITIZE) -MMD -c $< -o $@

# Or GCC will not vectorize a loop that compares floats.
build/obj/core/model/gp.o: COMPILE += -fno-trapping-math

build/kscript: $(SOURCES:%.c=build/obj/%.o) build/obj/embedded.o
	@$(CC) $(LDFLAGS) $^ $(LIBS) -o $@
	@echo "built $@" >&2

build/kscript-sanitized: $(SOURCES:%.c=build/sanitized/%.o) build/sanitized/embedded.o
	@$(CC) $(LDFLAGS) $(SANITIZE) $(LINK_SANITIZERS) $^ $(LIBS) -o $@ \
	  '-Wl,--export-dynamic-symbol=__asan_*,--export-dynamic-symbol=__ubsan_*'

build/fuzzed/%.o: %.c build/config.mk
	@mkdir -p $(@D)
	@clang $(COMPILE) -O1 -g $(SANITIZE) -fsanitize=fuzzer-no-link -MMD -c $< -o $@

build/kscript-fuzz: $(FUZZED:%.c=build/fuzzed/%.o) build/obj/embedded.o
	@clang $(SANITIZE) -fsanitize=fuzzer $^ $(LIBS) -o $@

build/standin/libcuda.so.1: $(wildcard tests/standin/* tests/modules/cases.cu core/kernels/* examples/scale/*.cu)
	@mkdir -p $(@D)
	@$(CXX) -std=c++17 -O2 -Wall -Wextra -Werror $(CUDA_FLAGS) -shared -fPIC \
	  -Wl,-soname,libcuda.so.1 $(filter %.cpp,$^) -ldl -o $@

# One library plays all three parts, so that they share their state.
build/standin/libcupti.so.13 build/standin/libnvidia-ml.so.1: build/standin/libcuda.so.1
	@ln -sf libcuda.so.1 $@

run: build/kscript
	@scripts/setup.sh run
	@scripts/demo.sh

test: build/kscript
	@scripts/setup.sh run test
	@$(MAKE) --silent build/kscript-sanitized build/kscript-fuzz $(STANDINS)
	@build/kscript tests/run.lua $(TESTS)

releases:
	@scripts/setup.sh releases

lint: build/config.mk
	@scripts/setup.sh lint
	@scripts/lint.sh $(COMPILE)

fuzz: build/kscript
	@scripts/setup.sh test
	@$(MAKE) --silent build/kscript-fuzz
	@build/kscript tests/fuzz/run.lua $(FUZZ)

bench: wheel
	@scripts/setup.sh bench
	@$${KSCRIPT_PYTHON:-python3} scripts/bench/bench.py $(BENCH)

# Through the environment, where the shell leaves every character of a path alone.
install uninstall: export ROOT = $(DESTDIR)$(PREFIX)

install: build/kscript
	@scripts/install.sh install "$$ROOT"
	@$(if $(DESTDIR),,scripts/install.sh link "$$ROOT")

uninstall:
	@scripts/install.sh uninstall "$$ROOT"

dist: build/kscript
	@scripts/install.sh dist build/kscript-$(file <VERSION)-linux-$$(uname -m).tar.gz

wheel: build/kscript
	@scripts/setup.sh wheel
	@build/venv/bin/python -B -m hatchling build --target wheel --clean --directory build

clean:
	rm -rf build

-include $(SOURCES:%.c=build/obj/%.d) $(SOURCES:%.c=build/sanitized/%.d) $(FUZZED:%.c=build/fuzzed/%.d)
