# `make accuracy`: Cy against real hardware. docs/accuracy.md describes it.
accuracy_programs = bench/accuracy/blocks bench/accuracy/kernels bench/accuracy/meter \
    bench/accuracy/page-faults
EXTRA_PROGRAMS += bench/accuracy/blocks bench/accuracy/kernels bench/accuracy/meter \
    bench/accuracy/page-faults
CLEANFILES += $(accuracy_programs)
EXTRA_DIST += bench/accuracy/accuracy.py bench/accuracy/corpus.py bench/accuracy/estimates.py \
    bench/accuracy/inputs.py bench/accuracy/native.py bench/accuracy/plot.py \
    bench/accuracy/report.py bench/accuracy/programs.tsv bench/accuracy/native \
    bench/accuracy/scripts

bench_accuracy_blocks_LDADD = libhosted.a $(CAPSTONE_LIBS)

bench_accuracy_page_faults_SOURCES = bench/accuracy/page_faults.c

bench_accuracy_meter_SOURCES = bench/accuracy/meter.c bench/accuracy/clock.c bench/accuracy/clock.h

bench_accuracy_kernels_SOURCES = bench/accuracy/assembly.h bench/accuracy/clock.c \
    bench/accuracy/clock.h bench/accuracy/kernel.h bench/accuracy/kernels.c \
    bench/accuracy/probes_core.c bench/accuracy/probes_front_end.c bench/accuracy/probes_memory.c \
    bench/accuracy/rewrites_arithmetic.c bench/accuracy/rewrites_branches.c \
    bench/accuracy/rewrites_containers.c bench/accuracy/rewrites_data.c \
    bench/accuracy/rewrites_dispatch.c bench/accuracy/rewrites_memory.c \
    bench/accuracy/rewrites_held_out_bytes.c bench/accuracy/rewrites_held_out_maths.c \
    bench/accuracy/rewrites_held_out_structures.c \
    bench/accuracy/rewrites_numeric.c bench/accuracy/rewrites_text.c
bench_accuracy_kernels_CPPFLAGS = $(AM_CPPFLAGS) \
    $(patsubst -I%/valgrind,-idirafter %,$(VALGRIND_CFLAGS))
# An edit to one kernel must not move the others' loops across lines.
bench_accuracy_kernels_CFLAGS = $(AM_CFLAGS) -falign-functions=64
bench_accuracy_kernels_LDADD = -lm

.PHONY: accuracy
accuracy: stage
	@$(MAKE) $(AM_MAKEFLAGS) $(accuracy_programs)
	@$(python_on_build) $(srcdir)/bench/accuracy/accuracy.py $(ACCURACY_FLAGS)
