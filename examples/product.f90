! Multiplies a matrix of ones by its transpose on any number of ranks, and checks the result.
!
!     mpifort $(pkg-config --variable=includedir toroid)/toroid.f90 product.f90 -ltoroid
program product
    use mpi_f08
    use toroid
    implicit none
    integer, parameter :: n = 1000
    type(c_ptr) :: world, context, a, c
    type(toroid_local) :: local
    real(c_double), pointer :: elements(:, :)
    integer :: provided

    call MPI_Init_thread(MPI_THREAD_MULTIPLE, provided)
    world = toroid_communicator(MPI_COMM_WORLD%MPI_VAL)
    call stop_on_error(toroid_init(world))
    call stop_on_error(toroid_context_create(world, context=context))
    call stop_on_error(toroid_matrix_create(context, toroid_layout(rows=n, columns=n), a))
    call stop_on_error(toroid_matrix_create(context, toroid_layout(rows=n, columns=n), c))
    local = toroid_matrix_local(a)
    call c_f_pointer(local%data, elements, [local%ld, local%columns])
    elements(:local%rows, :) = 1

    call stop_on_error(toroid_gemm(context, toroid_no_transpose, toroid_transpose, toroid_scalar(1), a, a, &
        toroid_scalar(0), c))

    local = toroid_matrix_local(c)
    call c_f_pointer(local%data, elements, [local%ld, local%columns])
    if (any(nint(elements(:local%rows, :)) /= n)) error stop 'wrong'
    print '(a)', 'right'

    call toroid_matrix_destroy(a)
    call toroid_matrix_destroy(c)
    call toroid_context_destroy(context)
    call stop_on_error(toroid_finalize())
    call MPI_Finalize()

contains

    ! Collective calls fail on all ranks together, so each can simply exit.
    subroutine stop_on_error(status)
        integer(c_int), intent(in) :: status
        if (status /= toroid_success) error stop toroid_message()
    end subroutine
end program
