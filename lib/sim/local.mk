lib_sources += lib/sim/cache.c lib/sim/cache.h
lib_sources += lib/sim/callgrind_predictor.h lib/sim/hierarchy.c lib/sim/hierarchy.h
lib_sources += lib/sim/last_level.c lib/sim/last_level.h \
    lib/sim/prefetcher.c lib/sim/prefetcher.h lib/sim/tag_cache.c lib/sim/tag_cache.h \
    lib/sim/tage.c lib/sim/tage.h lib/sim/recency.h lib/sim/timed_cache.c lib/sim/timed_cache.h \
    lib/sim/tlb.c lib/sim/tlb.h

check_PROGRAMS += tests/unit/simulators_test
tests_unit_simulators_test_CFLAGS = $(unit_flags)
tests_unit_simulators_test_LDADD = $(unit_libs)
