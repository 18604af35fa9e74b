noinst_LTLIBRARIES += libruntime.la
libruntime_la_SOURCES = \
	runtime/base/agreement.c runtime/base/agreement.h runtime/base/cgroup.c \
	runtime/base/cgroup.h runtime/base/clock.c runtime/base/clock.h \
	runtime/base/communicator.c runtime/base/communicator.h runtime/base/compat.h \
	runtime/base/memory.c runtime/base/memory.h runtime/base/precision.c \
	runtime/base/precision.h runtime/base/scratch.c runtime/base/scratch.h \
	runtime/base/status.c runtime/base/status.h runtime/base/tags.c runtime/base/tags.h \
	runtime/trace/chrome.c runtime/trace/chrome.h runtime/trace/clock_offset.c \
	runtime/trace/clock_offset.h runtime/trace/event.c runtime/trace/event.h \
	runtime/trace/message_matching.c runtime/trace/message_matching.h runtime/trace/recorder.c \
	runtime/trace/recorder.h \
	runtime/platform/affinity.c runtime/platform/affinity.h runtime/platform/attach_options.c \
	runtime/platform/attach_options.h runtime/platform/default_binding.c \
	runtime/platform/default_binding.h runtime/platform/devices.c runtime/platform/devices.h \
	runtime/platform/parallel_for.c runtime/platform/parallel_for.h \
	runtime/platform/processor.c runtime/platform/processor.h runtime/platform/progress.c \
	runtime/platform/progress.h runtime/platform/runtime_state.c \
	runtime/platform/runtime_state.h runtime/platform/shared_segment.c \
	runtime/platform/shared_segment.h runtime/platform/staging.c runtime/platform/staging.h \
	runtime/platform/starpu_init.c runtime/platform/starpu_init.h runtime/platform/workers.c \
	runtime/platform/workers.h \
	runtime/objects/context.c runtime/objects/context.h runtime/objects/footprint.c \
	runtime/objects/footprint.h runtime/objects/layout.c runtime/objects/layout.h \
	runtime/objects/matrix.c runtime/objects/matrix.h runtime/objects/options.c \
	runtime/objects/options.h runtime/objects/rank_maps.c runtime/objects/rank_maps.h \
	runtime/objects/settings.c runtime/objects/settings.h runtime/objects/shared_handles.c \
	runtime/objects/shared_handles.h \
	runtime/planning/operands.c runtime/planning/operands.h runtime/planning/plan_cache.c \
	runtime/planning/plan_cache.h runtime/planning/plan_query.c runtime/planning/plan_query.h \
	runtime/planning/variant.c runtime/planning/variant.h \
	runtime/executor/call.c runtime/executor/call.h runtime/executor/inline_executor.c \
	runtime/executor/inline_executor.h runtime/executor/inline_transport.c \
	runtime/executor/inline_transport.h runtime/executor/offload.c runtime/executor/offload.h \
	runtime/executor/request.c runtime/executor/request.h runtime/executor/reservations.c \
	runtime/executor/reservations.h runtime/executor/step_state.c \
	runtime/executor/step_state.h runtime/executor/submission.c runtime/executor/submission.h \
	runtime/io/decimal.c runtime/io/decimal.h runtime/io/decimal_scan.h \
	runtime/io/decompressor.c runtime/io/decompressor.h runtime/io/entries.c \
	runtime/io/entries.h runtime/io/file.c runtime/io/file.h runtime/io/file_error.c \
	runtime/io/file_error.h runtime/io/format.h runtime/io/market.h runtime/io/market_chunk.c \
	runtime/io/market_chunk.h runtime/io/market_header.c runtime/io/market_read.c \
	runtime/io/market_write.c runtime/io/matrix_file.c runtime/io/members.c \
	runtime/io/members.h runtime/io/npy.c runtime/io/npy.h runtime/io/npy_header.c \
	runtime/io/npy_magic.h runtime/io/output.c runtime/io/output.h runtime/io/slabs.c \
	runtime/io/slabs.h runtime/io/text.c runtime/io/text.h runtime/io/trace_path.c \
	runtime/io/trace_path.h \
	runtime/api/context_lifecycle.c runtime/api/context_lifecycle.h runtime/api/gemv_model.c \
	runtime/api/init.c runtime/api/matrix_lifecycle.c runtime/api/reductions.c \
	runtime/api/routine_table.c runtime/api/routines.c runtime/api/slab_exchange.c \
	runtime/api/structured_routines.c runtime/api/trace.c runtime/api/trace.h
libruntime_la_LIBADD = libalgos.la libcodelets.la libsupport.la \
	$(STARPU_LIBS) $(MPI_LIBS) $(HWLOC_LIBS) $(LIBARCHIVE_LIBS) -lm

lib_LTLIBRARIES += libtoroid.la
libtoroid_la_SOURCES = 
libtoroid_la_LIBADD = libruntime.la
libtoroid_la_LDFLAGS = -version-info 5:1:4 -export-symbols-regex '^toroid_' -no-undefined
