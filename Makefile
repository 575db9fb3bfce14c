# make         build build/kscript, installing what is missing
# make run     sweep an example
# make test    run every test, on the program and on a copy built with ASan and UBSan
# make lint    linters and type checkers
# make bench   time kscript against its peers, on a GPU (see docs/benchmarks.md)

CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Werror -Wshadow -Wconversion
SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
COMPILE = -std=c11 -D_GNU_SOURCE -Icore -isystem /usr/include/lua5.4 $(CUDA_FLAGS)

# Everything but glibc is linked in, so the program runs on machines that have no Lua.
LIBUV = $(if $(wildcard /usr/lib/*/libuv_a.a),uv_a,uv)
LIBS = -Wl,-Bstatic -llua5.4-luv -llua5.4-filesystem -llua5.4 -l$(LIBUV) -ljansson -lxxhash -lz \
       -ledit -ltinfo -lbsd -lmd -Wl,-Bdynamic -lm -ldl -lpthread
ARGPARSE = $(lastword $(sort $(wildcard /usr/share/lua/5.*/argparse.lua)))
CHARTS = /usr/share/javascript/chart.js/chart.min.js

SOURCES := $(wildcard core/*.c core/gpu/*.c core/model/*.c core/bind/*.c)
EMBEDDED := $(sort $(shell find lua/kscript -name '*.lua') \
            $(wildcard recipes/*.lua core/kernels/* core/compat/* scripts/bridge/*.py page/* editor/*.lua) VERSION)
STANDINS = build/standin/libcuda.so.1 build/standin/libcupti.so.13 build/standin/libnvidia-ml.so.1

.PHONY: all run test lint bench clean
.DELETE_ON_ERROR:

all: build/kscript

build/config.mk: scripts/setup.sh
	@scripts/setup.sh build

ifeq ($(filter clean,$(MAKECMDGOALS)),)
include build/config.mk
endif

build/embedded.c: $(EMBEDDED) $(filter-out ./,$(sort $(dir $(EMBEDDED)))) scripts/embed.sh build/config.mk
	@scripts/embed.sh $(EMBEDDED) lua/argparse.lua=$(ARGPARSE) page/chart.min.js=$(CHARTS) >$@

build/obj/%.o: %.c build/config.mk
	@mkdir -p $(@D)
	@$(CC) $(COMPILE) $(WARNINGS) $(CFLAGS) -MMD -c $< -o $@

build/sanitized/%.o: %.c build/config.mk
	@mkdir -p $(@D)
	@$(CC) $(COMPILE) $(WARNINGS) $(CFLAGS) $(SANITIZE) -MMD -c $< -o $@

# Or GCC will not vectorize a loop that compares floats.
build/obj/core/model/gp.o: COMPILE += -fno-trapping-math

build/kscript: $(SOURCES:%.c=build/obj/%.o) build/obj/build/embedded.o
	@$(CC) $(LDFLAGS) $^ $(LIBS) -o $@
	@echo "built $@" >&2

build/kscript-sanitized: $(SOURCES:%.c=build/sanitized/%.o) build/obj/build/embedded.o
	@$(CC) $(LDFLAGS) $(SANITIZE) -static-libasan -static-libubsan $^ $(LIBS) -o $@

build/standin/libcuda.so.1: $(wildcard tests/standin/* tests/modules/cases.cu core/kernels/*)
	@mkdir -p $(@D)
	@$(CXX) -std=c++17 -O2 -Wall -Wextra -Werror $(CUDA_FLAGS) -shared -fPIC \
	  -Wl,-soname,libcuda.so.1 $(filter %.cpp,$^) -o $@

# One library plays all three parts, so that they share their state.
build/standin/libcupti.so.13 build/standin/libnvidia-ml.so.1: build/standin/libcuda.so.1
	@ln -sf libcuda.so.1 $@

run: build/kscript
	@scripts/demo.sh

test: build/kscript
	@scripts/setup.sh test
	@$(MAKE) --silent build/kscript-sanitized $(STANDINS)
	@build/kscript tests/run.lua $(TESTS)

lint: build/config.mk
	@scripts/setup.sh lint
	@scripts/lint.sh $(COMPILE)

bench: build/kscript
	@scripts/setup.sh bench
	@$${KSCRIPT_PYTHON:-python3} scripts/bench/bench.py $(BENCH)

clean:
	rm -rf build

-include $(SOURCES:%.c=build/obj/%.d) $(SOURCES:%.c=build/sanitized/%.d)
