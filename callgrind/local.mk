# The Valgrind tool: a static program without a C library, at the address that the core expects.
include_HEADERS = include/cyclegrind.h

noinst_PROGRAMS += callgrind/tool
callgrind_tool_SOURCES = $(lib_sources) callgrind/arch.h callgrind/cache_filter.c \
    callgrind/cache_filter.h callgrind/core.h callgrind/core_tuning.c callgrind/dumps.c \
    callgrind/dumps.h callgrind/faults.c callgrind/faults.h callgrind/functions.c callgrind/functions.h callgrind/geometry.c \
    callgrind/geometry.h callgrind/header.c callgrind/header.h callgrind/images.c \
    callgrind/images.h callgrind/instrument.c callgrind/instrument.h callgrind/ir.h \
    callgrind/libc_bridge.c callgrind/main.c callgrind/memory.c callgrind/monitor.c \
    callgrind/monitor.h callgrind/options.c callgrind/options.h callgrind/output.c \
    callgrind/output.h callgrind/perf_map.c callgrind/perf_map.h callgrind/process.c \
    callgrind/process.h callgrind/progress.c callgrind/progress.h callgrind/repeatable.h \
    callgrind/repeatable_random.c callgrind/repeatable_time.c callgrind/requests.c \
    callgrind/requests.h callgrind/summary.c callgrind/summary.h callgrind/survey.c \
    callgrind/survey.h callgrind/symbols.c callgrind/symbols.h callgrind/system_calls.c \
    callgrind/system_calls.h callgrind/threads.c callgrind/threads.h callgrind/tool.h \
    callgrind/trace.c callgrind/trace.h
callgrind_tool_SOURCES += callgrind/source_lines.c callgrind/source_lines.h
callgrind_tool_SOURCES += callgrind/fold.c callgrind/fold.h callgrind/lookahead.c \
    callgrind/lookahead.h callgrind/prune.c callgrind/prune.h callgrind/uses.c callgrind/uses.h
callgrind_tool_SOURCES += callgrind/operands.c callgrind/operands.h
if ARCH_AMD64
callgrind_tool_SOURCES += callgrind/arch_amd64.c callgrind/layout_amd64.c
arch_wraps = emit_AMD64Instr LibVEX_Translate LibVEX_evCheckSzB LibVEX_Chain LibVEX_UnChain
else
callgrind_tool_SOURCES += callgrind/arch_arm64.c
endif
callgrind_tool_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/include \
    $(patsubst -I%,-isystem %,$(VALGRIND_CFLAGS)) \
    $(patsubst -I%/valgrind,-idirafter %,$(VALGRIND_CFLAGS)) -DVGA_$(VALGRIND_ARCH)=1 -DVGO_linux=1 \
    -DVGP_$(VALGRIND_ARCH)_linux=1 -DVGPV_$(VALGRIND_ARCH)_linux_vanilla=1
# Packing the model's scalar clocks into vectors costs a tenth of its speed.
callgrind_tool_CFLAGS = $(AM_CFLAGS) -fno-stack-protector -fno-builtin -fno-strict-aliasing -fno-pie \
    -fno-tree-slp-vectorize
# The core reads the tool's own debug information at every start, if there is any.
callgrind_tool_LDFLAGS = -static -no-pie -nodefaultlibs -nostartfiles -u _start -Wl,--strip-debug \
    -Wl,-Ttext-segment=$(VALGRIND_LOAD_ADDRESS) $(core_wraps:%=-Wl,--wrap=%)
core_wraps = $(arch_wraps) vgPlain_gdbserver_report_signal \
    sanityCheckIRSB isFlatIRSB cprop_BB do_deadcode_BB vgPlain_am_mmap_anon_float_valgrind
core_wraps += do_iropt_BB vgModuleLocal_read_debuginfo_dwarf3
callgrind_tool_LDADD = $(CAPSTONE_STATIC) $(VALGRIND_LIBS)

install-exec-hook:
	$(MKDIR_P) '$(DESTDIR)$(pkglibexecdir)'
	$(INSTALL_PROGRAM) callgrind/tool '$(DESTDIR)$(pkglibexecdir)/callgrind-$(VALGRIND_PLATFORM)'

uninstall-hook:
	rm -f '$(DESTDIR)$(pkglibexecdir)/callgrind-$(VALGRIND_PLATFORM)'
