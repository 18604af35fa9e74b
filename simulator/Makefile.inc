if HAVE_SIMGRID
bin_PROGRAMS += toroid-simulate
toroid_simulate_SOURCES = \
	simulator/config.c simulator/config.h simulator/dependencies.c simulator/dependencies.h \
	simulator/graph.c simulator/graph.h simulator/main.c simulator/network.h \
	simulator/replay.c simulator/replay.h \
	simulator/network.cc
toroid_simulate_LDADD = liboptions.la libruntime.la $(SIMGRID_LIBS)
endif
