lib_sources += lib/pipeline/branches.c lib/pipeline/branches.h lib/pipeline/core.c \
    lib/pipeline/core.h lib/pipeline/load_store.c lib/pipeline/load_store.h \
    lib/pipeline/memory.c lib/pipeline/memory.h lib/pipeline/pipeline.h lib/pipeline/plan.c \
    lib/pipeline/plan.h lib/pipeline/plan_fetch.c lib/pipeline/plan_fetch.h lib/pipeline/ports.c \
    lib/pipeline/ports.h lib/pipeline/rename.c lib/pipeline/rename.h lib/pipeline/run.c \
    lib/pipeline/run.h lib/pipeline/run_rare.c lib/pipeline/steady_state.c \
    lib/pipeline/steady_state.h lib/pipeline/steps.c lib/pipeline/steps.h
lib_sources += lib/pipeline/merge.c lib/pipeline/merge.h lib/pipeline/run_rare.h \
    lib/pipeline/plan_scheduler.c lib/pipeline/plan_scheduler.h lib/pipeline/scheduler.c \
    lib/pipeline/scheduler.h lib/pipeline/plan_dispatch.c lib/pipeline/plan_dispatch.h

check_PROGRAMS += tests/unit/model_caches_test
tests_unit_model_caches_test_CFLAGS = $(unit_flags)
tests_unit_model_caches_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/pipeline_test
tests_unit_pipeline_test_CFLAGS = $(unit_flags)
tests_unit_pipeline_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/steady_state_test
tests_unit_steady_state_test_CFLAGS = $(unit_flags)
tests_unit_steady_state_test_LDADD = $(unit_libs)
