! A Fortran program that starts MPI through the module that BINDING names, and checks one product.
program caller
    use BINDING
    implicit none
    integer, parameter :: n = 8
    integer :: error, provided, grid, descriptor(9)
    complex(kind(1d0)) :: a(n, n/2), c(n, n/2)

    START
    call blacs_get(-1, 0, grid)
    call blacs_gridinit(grid, 'Row', 1, 2)
    call descinit(descriptor, n, n, 2, 2, 0, 0, grid, n, error)
    a = (0d0, 1d0)
    call pzgemm('Conjugate', 'None', n, n, n, (1d0, 0d0), a, 1, 1, descriptor, &
                a, 1, 1, descriptor, (0d0, 0d0), c, 1, 1, descriptor)
    if (any(c /= n)) error stop 'wrong product'
    call blacs_gridexit(grid)
    call mpi_finalize(error)
end program
