# make setup      install the packages that are missing
# make            build build/gridloom and its library
# make demo       render configs/art.yaml, on the GPU if the machine has one
# make test       run the tests; TESTS='shadow*' picks some
# make bench      time the product; BENCH=art picks one group
# make fuzz       fuzz each parser for FUZZ_SECONDS, with clang; FUZZ=pattern picks one
# make lint       check the format, and run clang-tidy and JavaScript's linters; `make format` mends the format
# make docs       write the stage reference; `make gallery` renders the gallery
# make install    with PREFIX and DESTDIR; also uninstall, deb, wheel and dist
#
# NVCC=        builds for the CPU alone
# CUDA_ARCHS=  lists the GPU generations to compile for, such as 90; by default those of this machine's cards
# SANITIZE=1   builds with AddressSanitizer and UndefinedBehaviorSanitizer
# SANITIZE=thread, with CC=clang, builds with ThreadSanitizer
# STRICT=1     makes warnings errors
# BUILD=       names the build folder
# NVCC_APPEND_FLAGS=-lineinfo, in a fresh build folder, lets a profiler name the kernels' lines, and doubles the size

VERSION := 3.0.0
# The number changes only when a program that was built against gridloom.h would no longer run.
SONAME := libgridloom.so.1
BUILD ?= build
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
# -g1 gives backtraces their lines. Full -g adds about 40% to the time of a build.
CFLAGS ?= -O3 -g1
MAKEFLAGS += --no-builtin-rules $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))

PACKAGES := gcc libc6-dev libyaml-dev libpng-dev zlib1g-dev libjpeg-dev libxxhash-dev librandom123-dev libcmocka-dev \
            libjansson-dev libmpfr-dev liblcms2-dev libtiff-dev libwebp-dev libmicrohttpd-dev libharfbuzz-dev libfreetype-dev \
            libfribidi-dev fonts-dejavu-core ffmpeg python3-jsonschema \
            python3-yaml python3-numpy pkg-config locales $(if $(NVCC),g++)
LIBRARIES := -lyaml -lpng -ljpeg -lz -lxxhash -ljansson -lmpfr -lgmp -llcms2 -ltiff -lwebpdemux -lwebp -lharfbuzz -lfreetype \
             -lfribidi -lm
CLIENT_LIBRARIES := -lmicrohttpd -lgmp

# Packages are installed while this file is read, because the lines below ask the compilers about themselves.
ifneq ($(filter setup,$(MAKECMDGOALS)),)
$(shell scripts/install-packages $(PACKAGES) >&2)
$(if $(filter 0,$(.SHELLSTATUS)),,$(error The packages could not be installed))
endif

CUDA_RELEASE := $(if $(NVCC),$(shell $(NVCC) --version | sed -n 's/.*release \([0-9]*\).*/\1/p'))
ifneq ($(filter 4 5 6 7 8 9 10 11,$(CUDA_RELEASE)),)
$(warning $(NVCC) is of CUDA $(CUDA_RELEASE), and the GPU needs 12 or later: building for the CPU alone)
override NVCC :=
endif

# Contraction is off on both sides, so that only a written fma() is fused and every back end rounds alike.
DEFINES := -I. -I$(BUILD) -D_GNU_SOURCE -DGRIDLOOM_VERSION='"$(VERSION)"'
C_LANGUAGE := -std=c11 -fPIC -fvisibility=hidden -fopenmp -ffp-contract=off -fno-math-errno -fno-trapping-math
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wdouble-promotion -Wformat=2 -Wundef -Wvla \
            -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wno-overlength-strings $(if $(STRICT),-Werror)
ADDRESS_SANITIZERS := -fsanitize=address -fsanitize=undefined -fsanitize=float-cast-overflow -fno-sanitize-recover=all
SANITIZERS := $(if $(SANITIZE),-O1 -DIS_SANITIZED=true $(if $(filter thread,$(SANITIZE)),-fsanitize=thread,$(ADDRESS_SANITIZERS)))

# Each *_cpu.c is compiled once for each unit, and the program picks one when it runs.
UNITS := base $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine)),avx2 avx512)
# A vector that is wider than the unit's is passed only to functions that are inlined.
UNIT_FLAGS_base := -Wno-psabi
UNIT_FLAGS_avx2 := -mavx2 -mfma -mbmi2 -mpopcnt
UNIT_FLAGS_avx512 := $(UNIT_FLAGS_avx2) -mavx512f -mavx512vl -mavx512bw -mavx512dq -mprefer-vector-width=512

COMMA := ,
sources = $(sort $(shell find $(1) -name '$(2)'))
UNIT_SOURCES := $(call sources,kernels,*_cpu.c)
C_SOURCES := $(filter-out $(UNIT_SOURCES),$(call sources,library pipeline stages kernels,*.c))
CLIENT_SOURCES := $(call sources,clients,*.c)
BENCH_SOURCES := $(call sources,tests/bench,*.c)
FUZZ_SOURCES := tests/fuzz/main.c tests/fuzz/targets.c tests/support/scratch.c
TEST_SOURCES := $(filter-out $(BENCH_SOURCES) tests/fuzz/main.c,$(call sources,tests,*.c))

ifneq ($(NVCC),)
CUDA_HOME := $(shell $(NVCC) --dryrun -x cu -c /dev/null 2>&1 | sed -n 's/^[^ ]* TOP=//p')
KNOWN_ARCHS := $(subst sm_,,$(shell $(NVCC) --list-gpu-code | sort -V))
CARD_ARCHS := $(subst .,,$(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null))
# A package runs on other machines, so it gets machine code for every generation. Every build has PTX too, which the
# driver of any later card compiles at the first run.
CUDA_ARCHS ?= $(filter $(if $(filter deb wheel,$(MAKECMDGOALS)),75 80 90 100 120,$(CARD_ARCHS)),$(KNOWN_ARCHS))
PTX_ARCH := $(firstword $(CUDA_ARCHS) 75)
CUDA_FLAGS := -O3 -std=c++17 --fmad=false -Xcompiler -ffp-contract=off,-fno-threadsafe-statics,-fPIC \
              $(foreach arch,$(CUDA_ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
              -gencode arch=compute_$(PTX_ARCH),code=compute_$(PTX_ARCH) \
              $(if $(STRICT),-Werror all-warnings -Xptxas -warn-spills -Xptxas -Werror -Xcompiler -Wall -Xcompiler -Wextra \
              -Xcompiler -Werror -Xcompiler -Wno-missing-field-initializers)
TEMPLATE_FLAGS := -O3 -std=c++17 --fmad=false -arch=compute_75 -rdc=true -ptx $(if $(STRICT),-Werror all-warnings)
CUDA_FOLDERS := $(wildcard $(CUDA_HOME)/targets/$(shell uname -m)-linux $(CUDA_HOME))
DEFINES += -DHAVE_CUDA
CUDA_INCLUDES := $(addprefix -isystem ,$(wildcard $(addsuffix /include,$(CUDA_FOLDERS))))
LIBRARIES += $(addprefix -L,$(wildcard $(addsuffix /lib*,$(CUDA_FOLDERS)))) -lcudart_static -ldl -lrt \
             -Wl,--as-needed -lstdc++
CUDA_SOURCES := $(call sources,kernels,*.cu)
BENCH_SOURCES += $(call sources,tests/bench,*.cu)
else
C_SOURCES := $(filter-out kernels/device/cuda.c kernels/device/modules.c %_gpu.c,$(C_SOURCES))
endif

objects = $(patsubst %,$(BUILD)/objects/%.o,$(1))
PAGE := clients/preview/page
PAGE_SCRIPTS := $(addprefix $(PAGE)/,decimal.js view.js server.js pixels.js elements.js widgets.js numbers.js palette.js \
                editor.js controls.js screen.js plot.js render.js play.js tools.js main.js)
LIBRARY_OBJECTS := $(call objects,$(C_SOURCES) $(CUDA_SOURCES) $(foreach unit,$(UNITS),$(UNIT_SOURCES:=.$(unit))))
CLIENT_OBJECTS := $(call objects,$(CLIENT_SOURCES) $(PAGE)/page.html)
# The tests reach into the library, so they link its objects.
OBJECTS := $(LIBRARY_OBJECTS) $(filter-out %/main.c.o,$(CLIENT_OBJECTS))
INCLUDES := $(CUDA_INCLUDES) $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I harfbuzz freetype2 fribidi))
COMPILE := $(CC) $(DEFINES) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) $(C_LANGUAGE) $(WARNINGS) $(SANITIZERS)
LINK = @echo 'LINK $@' && $(CC) $(CFLAGS) -fopenmp $(SANITIZERS) $(LDFLAGS) -o $@ $^
GENERATED := $(BUILD)/flags $(BUILD)/each_kernels.h

.PHONY: all list-packages setup demo test bench fuzz docs gallery lint lint-scripts format clean always
# The links complete the Python package in the checkout, and the wheel takes its binaries through them.
all: $(BUILD)/gridloom $(BUILD)/gridloom.pc
	@ln -sf $(abspath $(BUILD)/$(SONAME) $(BUILD)/gridloom) python/gridloom/

list-packages:
	@echo $(PACKAGES)

setup:
	@:

# Where /proc is not mounted, as in a chroot, the loader needs LD_ORIGIN_PATH to find the library beside the program.
demo: $(BUILD)/gridloom
	LD_ORIGIN_PATH=$(abspath $(BUILD)) $(BUILD)/gridloom run configs/art.yaml --verbose $(if $(CARD_ARCHS),--backend cuda)

test: $(BUILD)/gridloom $(BUILD)/gridloom.pc $(BUILD)/tests
	$(BUILD)/tests $(if $(TESTS),'$(TESTS)')

bench: $(BUILD)/gridloom $(BUILD)/bench
	$(BUILD)/bench $(BENCH)

docs: $(BUILD)/gridloom
	$< stages --markdown >docs/stages.md

gallery: $(BUILD)/gridloom
	scripts/gallery $<

# What it learns stays in the build folder, and so does an input that finds a fault. The vector kernels get
# AddressSanitizer alone, since clang takes half an hour to instrument them further.
FUZZ ?= $(notdir $(patsubst %/,%,$(wildcard tests/data/fuzz/*/)))
FUZZ_SECONDS ?= 60
FUZZ_BUILD := $(abspath $(BUILD)/fuzz)
fuzz:
	@scripts/install-packages clang libclang-rt-dev libomp-dev
	$(MAKE) CC=clang NVCC= SANITIZE=1 CFLAGS='-g -fsanitize=fuzzer-no-link' BUILD=$(FUZZ_BUILD) \
	    UNIT_FLAGS='-fno-sanitize=all -fsanitize=address -Wno-pass-failed' $(FUZZ_BUILD)/fuzzer
	for name in $(FUZZ); do mkdir -p $(FUZZ_BUILD)/$$name && FUZZ_TARGET=$$name $(FUZZ_BUILD)/fuzzer -verbosity=0 \
	    -max_total_time=$(FUZZ_SECONDS) -timeout=10 -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/$$name- \
	    $(FUZZ_BUILD)/$$name $(abspath tests/data/fuzz)/$$name || exit; done

$(BUILD)/fuzzer: $(call objects,$(FUZZ_SOURCES)) $(LIBRARY_OBJECTS)
	$(LINK) $(LIBRARIES) -fsanitize=fuzzer

# The library stays loaded, since Jansson and OpenMP's threads keep pointers into it.
$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS) | $(BUILD)/exports
	$(LINK) $(LIBRARIES) -shared -Wl,-soname,$(SONAME),--version-script,$(BUILD)/exports,-z,nodelete
	$(if $(NVCC),,@echo 'This build is CPU-only. To use a GPU, install the CUDA Toolkit, 12 or later.')

# The command has copies of two small objects, to suggest a command for a misspelled one. It looks for the library beside
# itself, and where `make install` puts it.
$(BUILD)/gridloom: $(CLIENT_OBJECTS) $(call objects,stages/names.c stages/error.c) $(BUILD)/$(SONAME)
	$(LINK) $(CLIENT_LIBRARIES) -Wl,-rpath,'$$ORIGIN:$$ORIGIN/../lib'

# Prints the pkg-config file for a library's folder and a header's folder.
pkg_config = sed 's|@VERSION@|$(VERSION)|; s|@LIBDIR@|$(1)|; s|@INCLUDEDIR@|$(2)|' packaging/gridloom.pc
$(BUILD)/gridloom.pc: packaging/gridloom.pc $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $(BUILD)/libgridloom.so && $(call pkg_config,$(abspath $(BUILD)),$(abspath library)) >$@

$(BUILD)/tests: $(call objects,$(TEST_SOURCES)) $(OBJECTS)
	$(LINK) $(LIBRARIES) $(CLIENT_LIBRARIES) -lcmocka \
	    $(foreach name,fwrite fflush fdatasync rename malloc calloc realloc,-Wl$(COMMA)--wrap=$(name))

$(BUILD)/bench: $(call objects,$(BENCH_SOURCES) tests/support/scratch.c) $(OBJECTS)
	$(LINK) $(LIBRARIES) $(CLIENT_LIBRARIES)

$(BUILD)/objects/%.c.o: %.c $(GENERATED)
	@mkdir -p $(@D) && echo 'CC   $<'
	@$(COMPILE) -MMD -MP -c $< -o $@

define unit_rule
$(BUILD)/objects/%.c.$(1).o: %.c $(GENERATED)
	@mkdir -p $$(@D) && echo 'CC   $$< ($(1))'
	@$$(COMPILE) -DUNIT=$(1) $(UNIT_FLAGS_$(1)) $(UNIT_FLAGS) -MMD -MP -c $$< -o $$@
endef
$(foreach unit,$(UNITS),$(eval $(call unit_rule,$(unit))))

$(BUILD)/objects/%.cu.o: %.cu $(GENERATED) $(BUILD)/cuda_flags
	@mkdir -p $(@D) && echo 'NVCC $<'
	@$(NVCC) $(DEFINES) $(CUDA_FLAGS) -MMD -MP -MF $(@:.o=.d) -c $< -o $@

# Compiles the text on standard input as a string of this name.
embed = sed -e '1i const char $(1)[] =' -e '$$a ;' -e 's/[\\"?]/\\&/g; s/.*/"&\\n"/' | $(CC) -x c -c - -o $@

# A template becomes a string of PTX, which the program completes at run time. It states the oldest version that serves,
# so that a driver need not be as new as the toolkit, and hides its functions, so that the driver drops those unused.
$(BUILD)/objects/%.template.cu.o: %.template.cu $(GENERATED)
	@mkdir -p $(@D) && echo 'PTX  $<'
	@$(NVCC) $(DEFINES) $(TEMPLATE_FLAGS) -MMD -MP -MT $@ -MF $(@:.o=.d) $< -o $(@:.o=.ptx)
	@sed 's/^\.version .*/.version 8.0/; s/^\.visible \.func/.func/; /used_bytes_mask/d' $(@:.o=.ptx) | $(call embed,$(*F)_template)

# The preview's page becomes one string, with its style and its scripts inside.
$(BUILD)/objects/$(PAGE)/page.html.o: $(PAGE)/page.html $(PAGE)/page.css $(PAGE_SCRIPTS)
	@mkdir -p $(@D) && echo 'PAGE $<'
	@sed -e '/<style>/r $(PAGE)/page.css' $(PAGE_SCRIPTS:%=-e '/<script>/r %') $< | $(call embed,PREVIEW_PAGE)

# These files are rewritten only when their text changes.
refresh = @mkdir -p $(@D) && printf $(1) > $@.new && if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
$(BUILD)/flags: always
	$(call refresh,'%s\n' $(COMPILE) $(NVCC))
$(BUILD)/exports: always
	$(call refresh,'{ global: gridloom_*; local: *; };\n')
$(BUILD)/cuda_flags: always
	$(call refresh,'%s\n' $(CUDA_FLAGS))
$(BUILD)/each_kernels.h: always
	$(call refresh,'#include "%s"\n' $(sort $(shell grep -rl '^EACH_' kernels)))

ALL_CODE = $(foreach ending,c h cu cuh,$(call sources,clients library pipeline stages kernels tests,*.$(ending)))
TIDIED := $(addprefix tidy/,$(CLIENT_SOURCES) tests/fuzz/main.c $(C_SOURCES) $(UNIT_SOURCES) $(TEST_SOURCES) $(filter %.c,$(BENCH_SOURCES)))
lint: $(TIDIED) $(addprefix ptx/,$(CUDA_SOURCES)) $(OBJECTS) lint-scripts
	@scripts/check-layers $(OBJECTS)
	@clang-format --dry-run --Werror $(ALL_CODE)
# The page's scripts share one scope, which tsc knows and ESLint does not. Debian's ESLint needs Debian's modules.
lint-scripts:
	@NODE_PATH=/usr/share/nodejs eslint --format unix $(PAGE_SCRIPTS)
	@tsc --allowJs --checkJs --noEmit --strict --target es2021 --lib es2021,dom,dom.iterable $(PAGE_SCRIPTS)
tidy/%: $(GENERATED)
	@clang-tidy --quiet $* -- $(DEFINES) $(INCLUDES) $(C_LANGUAGE) -DUNIT=base -fno-caret-diagnostics
ptx/%: $(GENERATED)
	@$(NVCC) $(DEFINES) $(if $(filter %.template.cu,$*),$(TEMPLATE_FLAGS),-O3 -std=c++17 --fmad=false -arch=sm_90 -ptx) $* \
	    -o $(BUILD)/$(subst /,-,$*).ptx
	@scripts/check-ptx $(BUILD)/$(subst /,-,$*).ptx
format:
	@clang-format -i $(ALL_CODE)

clean:
	rm -rf $(BUILD)

include packaging/install.mk
-include $(if $(wildcard $(BUILD)/objects),$(call sources,$(BUILD)/objects,*.d))
