# The routine table. Each algos/routines/NAME.c defines routine_NAME.
routine_table = \
	algos/routines/gemm.c \
	algos/routines/add.c \
	algos/routines/normal.c \
	algos/routines/scale.c \
	algos/routines/gemv.c \
	algos/routines/syrk.c \
	algos/routines/herk.c \
	algos/routines/syr2k.c \
	algos/routines/her2k.c \
	algos/routines/symm.c \
	algos/routines/hemm.c \
	algos/routines/trmm.c \
	algos/routines/trsm.c \
	algos/routines/tradd.c

BUILT_SOURCES = routine_table.def
CLEANFILES += routine_table.def
routine_table.def: $(srcdir)/algos/Makefile.inc
	$(AM_V_GEN)printf 'ROUTINE(%s)\n' $(routine_table:algos/routines/%.c=%) >$@

noinst_LTLIBRARIES += libalgos.la
libalgos_la_SOURCES = \
	algos/layout/axis.c algos/layout/axis.h algos/layout/blocking.h algos/layout/grid.c \
	algos/layout/grid.h algos/layout/integers.h algos/layout/mask.c algos/layout/mask.h \
	algos/layout/run.h algos/layout/saturating.h algos/layout/torus.c algos/layout/torus.h \
	algos/layout/view.c algos/layout/view.h \
	algos/schedule/accesses.c algos/schedule/accesses.h algos/schedule/index_map.c \
	algos/schedule/index_map.h algos/schedule/kernel.c algos/schedule/kernel.h \
	algos/schedule/plan.c algos/schedule/plan.h algos/schedule/problem.c \
	algos/schedule/problem.h algos/schedule/runs.c algos/schedule/runs.h algos/schedule/step.c \
	algos/schedule/step.h \
	algos/patterns/circular_shift.c algos/patterns/circular_shift.h algos/patterns/exchange.c \
	algos/patterns/exchange.h algos/patterns/factor_panel.c algos/patterns/factor_panel.h \
	algos/patterns/gemv_split.c algos/patterns/gemv_split.h algos/patterns/index_lists.c \
	algos/patterns/index_lists.h algos/patterns/multicast.c algos/patterns/multicast.h \
	algos/patterns/ordered_panel.c algos/patterns/ordered_panel.h algos/patterns/panel.c \
	algos/patterns/panel.h algos/patterns/panel_collectives.c \
	algos/patterns/panel_collectives.h algos/patterns/panel_redistribution.c \
	algos/patterns/panel_redistribution.h algos/patterns/rank_update.c \
	algos/patterns/rank_update.h algos/patterns/redistribution.c \
	algos/patterns/redistribution.h algos/patterns/store_and_forward.c \
	algos/patterns/store_and_forward.h algos/patterns/structured_factor.c \
	algos/patterns/structured_factor.h algos/patterns/substitution.c \
	algos/patterns/substitution.h algos/patterns/triangle.c algos/patterns/triangle.h \
	algos/patterns/vector_panel.c algos/patterns/vector_panel.h \
	algos/model/blocking_policy.c algos/model/blocking_policy.h algos/model/estimate.c \
	algos/model/estimate.h algos/model/geadd_blocking.c algos/model/gemm_blocking.c \
	algos/model/gemv.c algos/model/gemv.h algos/model/links.c algos/model/links.h \
	algos/model/machine.h algos/model/processor.c algos/model/processor.h \
	algos/model/resource_usage.c algos/model/resource_usage.h \
	algos/model/structured_blocking.c \
	algos/methods/alltoall.c algos/methods/cannon.c algos/methods/direct.c \
	algos/methods/hypercube.c algos/methods/mesh.c algos/methods/methods.h \
	algos/methods/sd_cannon.c algos/methods/selection.c algos/methods/stationary.c \
	algos/methods/stationary.h algos/methods/stationary_rank_2k.c \
	algos/methods/structured_stationary.c algos/methods/structured_summa.c \
	algos/methods/summa.c algos/methods/symmetric.c \
	algos/routines/table.c algos/routines/table.h \
	algos/planner/planner.c algos/planner/planner.h
libalgos_la_SOURCES += $(routine_table)
libalgos_la_LIBADD = -lm
