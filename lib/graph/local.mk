lib_sources += lib/graph/accesses.c lib/graph/accesses.h lib/graph/branch_log.c \
    lib/graph/branch_log.h lib/graph/code.c lib/graph/code.h lib/graph/counts.c \
    lib/graph/counts.h lib/graph/engine.c lib/graph/engine.h lib/graph/frames.c \
    lib/graph/frames.h lib/graph/frames_stacks.c lib/graph/graph.c lib/graph/graph.h \
    lib/graph/ledger.c lib/graph/ledger.h lib/graph/record.h lib/graph/recording.c \
    lib/graph/recording.h lib/graph/replay.c lib/graph/replay_model.h lib/graph/replay_record.h lib/graph/replay_state.h \
    lib/graph/stack_tree.c lib/graph/stack_tree.h lib/graph/switches.c lib/graph/switches.h \
    lib/graph/timeline.c lib/graph/timeline.h lib/graph/transfers.c lib/graph/transfers.h

check_PROGRAMS += tests/unit/engine_test
tests_unit_engine_test_CFLAGS = $(unit_flags)
tests_unit_engine_test_LDADD = $(unit_libs)
