noinst_LTLIBRARIES += libsupport.la
libsupport_la_SOURCES = \
	support/paths.c support/paths.h support/replacement.c support/replacement.h \
	support/temporaries.c support/temporaries.h
