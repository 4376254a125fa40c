lib_sources += lib/base/alloc.h lib/base/arena.c lib/base/arena.h lib/base/compiler.h \
    lib/base/list.c lib/base/list.h lib/base/map.c lib/base/map.h lib/base/names.c \
    lib/base/names.h lib/base/pair.h lib/base/scatter.h lib/base/text.c lib/base/text.h

check_PROGRAMS += tests/unit/base_test
tests_unit_base_test_CFLAGS = $(unit_flags)
tests_unit_base_test_LDADD = $(unit_libs)
