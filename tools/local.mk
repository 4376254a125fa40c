# The table generator and the instruction timer. Users need neither: see docs/costs.md.
EXTRA_PROGRAMS += tools/tables/list-forms tools/tables/run-snippets

tools_tables_list_forms_SOURCES = tools/tables/list_forms.c
tools_tables_list_forms_CFLAGS = $(AM_CFLAGS) $(CLI_CFLAGS)
tools_tables_list_forms_LDADD = libhosted.a $(CAPSTONE_LIBS) $(CLI_LIBS)

tools_tables_run_snippets_SOURCES = tools/tables/run_snippets.c
tools_tables_run_snippets_CFLAGS = $(AM_CFLAGS) $(CLI_CFLAGS)
tools_tables_run_snippets_LDADD = $(CLI_LIBS)

EXTRA_DIST += tools/tables/costs.py tools/tables/cpus.py tools/tables/emit.py \
    tools/tables/forms.py tools/tables/generate.py tools/tables/llvm.py tools/tables/measure.py \
    tools/tables/measure_ports.py \
    tools/tables/overrides.py tools/tables/overrides.txt tools/tables/snippets.py

generate_tables = $(PYTHON) -B $(srcdir)/tools/tables/generate.py \
    tools/tables/list-forms $(srcdir)/lib/cpu/generated

tables: tools/tables/list-forms
	$(generate_tables)
check-tables: tools/tables/list-forms
	$(generate_tables) --check
measure-tables: tools/tables/list-forms tools/tables/run-snippets
	$(PYTHON) -B $(srcdir)/tools/tables/measure.py $(MEASURE_FLAGS) $^
measure-ports: tools/tables/list-forms tools/tables/run-snippets
	$(PYTHON) -B $(srcdir)/tools/tables/measure_ports.py $^
