/* Inspection of the program's dynamic symbols. */
#ifndef FRONTENDS_SCALAPACK_IMPORTS_H
#define FRONTENDS_SCALAPACK_IMPORTS_H

/* Whether the program or one of its loaded libraries imports starpu_mpi_init. StarPU-MPI cannot be
 * initialized twice, and has no query for whether it is running. */
bool program_imports_starpu_mpi_init(void);

#endif
