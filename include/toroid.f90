! Toroid for Fortran 2018. Compile this file with the program; toroid.h documents each routine.
!
! Contexts, matrices and requests are C pointers, and indices start at 0. Pass a communicator through
! toroid_communicator, and end a name or a path with c_null_char.
module toroid
    use, intrinsic :: iso_c_binding
    implicit none

    integer(c_int), parameter :: toroid_success = 0, toroid_error_argument = 1, &
        toroid_error_memory = 2, toroid_error_file = 3, toroid_error_state = 4
    integer(c_int), parameter :: toroid_float = iachar('s'), toroid_double = iachar('d'), &
        toroid_complex_float = iachar('c'), toroid_complex_double = iachar('z')
    integer(c_int), parameter :: toroid_no_transpose = iachar('N'), &
        toroid_transpose = iachar('T'), toroid_conjugate_transpose = iachar('C')
    integer(c_int), parameter :: toroid_left = iachar('L'), toroid_right = iachar('R')
    integer(c_int), parameter :: toroid_lower = iachar('L'), toroid_upper = iachar('U'), &
        toroid_general = iachar('G')
    integer(c_int), parameter :: toroid_non_unit = iachar('N'), toroid_unit = iachar('U')
    integer(c_int), parameter :: toroid_max_methods = 16

    type, bind(c) :: toroid_scalar
        real(c_double) :: real = 0, imaginary = 0
    end type

    type, bind(c) :: toroid_options
        integer(c_int) :: grid_rows = 0, grid_columns = 0, torus_dimensions = 0, torus(24) = 0
        type(c_ptr) :: method = c_null_ptr
        integer(c_int64_t) :: memory_limit = 0
        real(c_double) :: rank_gflops = 0, link_gbytes = 0, latency_us = 0
        integer(c_int64_t) :: panel = 0, message_bytes = 0
        integer(c_int) :: lookahead = 0
    end type

    type, bind(c) :: toroid_layout
        integer(c_int) :: precision = 0
        integer(c_int64_t) :: rows = 0, columns = 0, block_rows = 0, block_columns = 0
        integer(c_int64_t) :: first_rows = 0, first_columns = 0
        integer(c_int) :: source_row = 0, source_column = 0, grid_rows = 0, grid_columns = 0
        integer(c_int64_t) :: tile_rows = 0, tile_columns = 0
        type(c_ptr) :: ranks = c_null_ptr
        logical(c_bool) :: one_dimensional = .false.
    end type

    type, bind(c) :: toroid_window
        integer(c_int64_t) :: row, column, rows, columns
    end type

    type, bind(c) :: toroid_local
        type(c_ptr) :: data
        integer(c_int64_t) :: rows, columns, ld
    end type

    type, bind(c) :: toroid_arguments
        ! c_sizeof of this type on a 64-bit system, which its own definition cannot refer to.
        integer(c_size_t) :: size = 88
        type(c_ptr) :: a = c_null_ptr, b = c_null_ptr, c = c_null_ptr
        type(toroid_scalar) :: alpha = toroid_scalar(), beta = toroid_scalar()
        integer(c_int) :: transpose_a = 0, transpose_b = 0, side = 0, uplo = 0, diag = 0
    end type

    type, bind(c) :: toroid_question
        integer(c_int) :: ranks = 0, workers = 0
        logical(c_bool) :: one_host = .false.
        type(toroid_options) :: options = toroid_options()
        integer(c_int) :: transpose_a = toroid_no_transpose, transpose_b = toroid_no_transpose
        type(toroid_layout) :: a = toroid_layout(), b = toroid_layout(), c = toroid_layout()
        logical(c_bool) :: b_is_a = .false., c_is_a = .false.
    end type

    type, bind(c) :: toroid_plan
        type(c_ptr) :: method
        integer(c_int64_t) :: steps, panel
        integer(c_int) :: lookahead
        integer(c_int64_t) :: workspace_bytes, sent_bytes
    end type

    type, bind(c) :: toroid_offer
        type(toroid_plan) :: plan
        character(kind=c_char) :: refusal(200)
        real(c_double) :: seconds, busiest_link_bytes
        logical(c_bool) :: link_is_exact
    end type

    interface
        ! From the mpi module's integer, or from the MPI_VAL of mpi_f08's communicator.
        type(c_ptr) function toroid_communicator(handle) bind(c, name='MPI_Comm_f2c')
            import
            integer(c_int), value :: handle
        end function
        type(c_ptr) function toroid_error_message() bind(c)
            import
        end function
        integer(c_size_t) function toroid_strlen(text) bind(c, name='strlen')
            import
            type(c_ptr), value :: text
        end function
        integer(c_int) function toroid_init(parent) bind(c)
            import
            type(c_ptr), value :: parent
        end function
        integer(c_int) function toroid_init_devices(parent, devices) bind(c)
            import
            type(c_ptr), value :: parent
            character(kind=c_char), intent(in) :: devices(*)
        end function
        integer(c_int) function toroid_finalize() bind(c)
            import
        end function
        integer(c_int) function toroid_trace_start(path) bind(c)
            import
            character(kind=c_char), intent(in) :: path(*)
        end function
        integer(c_int) function toroid_trace_stop() bind(c)
            import
        end function
        integer(c_int) function toroid_context_create(communicator, options, context) &
                bind(c)
            import
            type(c_ptr), value :: communicator
            type(toroid_options), intent(in), optional :: options
            type(c_ptr), intent(out) :: context
        end function
        integer(c_int) function toroid_context_create_with(communicator, options, settings, &
                context) bind(c)
            import
            type(c_ptr), value :: communicator
            type(toroid_options), intent(in), optional :: options
            character(kind=c_char), intent(in), optional :: settings(*)
            type(c_ptr), intent(out) :: context
        end function
        subroutine toroid_context_destroy(context) bind(c)
            import
            type(c_ptr), value :: context
        end subroutine
        subroutine toroid_context_set_overlap(context, overlap) bind(c)
            import
            type(c_ptr), value :: context
            logical(c_bool), value :: overlap
        end subroutine
        integer(c_int) function toroid_matrix_create(context, layout, matrix) bind(c)
            import
            type(c_ptr), value :: context
            type(toroid_layout), intent(in) :: layout
            type(c_ptr), intent(out) :: matrix
        end function
        integer(c_int) function toroid_matrix_wrap(context, layout, data, ld, matrix) &
                bind(c)
            import
            type(c_ptr), value :: context, data
            type(toroid_layout), intent(in) :: layout
            integer(c_int64_t), value :: ld
            type(c_ptr), intent(out) :: matrix
        end function
        integer(c_int) function toroid_matrix_wrap_window(context, layout, data, ld, window, &
                matrix) bind(c)
            import
            type(c_ptr), value :: context, data
            type(toroid_layout), intent(in) :: layout
            integer(c_int64_t), value :: ld
            type(toroid_window), value :: window
            type(c_ptr), intent(out) :: matrix
        end function
        integer(c_int) function toroid_matrix_view(matrix, window, view) bind(c)
            import
            type(c_ptr), value :: matrix
            type(toroid_window), value :: window
            type(c_ptr), intent(out) :: view
        end function
        subroutine toroid_matrix_destroy(matrix) bind(c)
            import
            type(c_ptr), value :: matrix
        end subroutine
        type(toroid_layout) function toroid_matrix_layout(matrix) bind(c)
            import
            type(c_ptr), value :: matrix
        end function
        type(toroid_local) function toroid_matrix_local(matrix) bind(c)
            import
            type(c_ptr), value :: matrix
        end function
        integer(c_int64_t) function toroid_matrix_global_row(matrix, local_row) bind(c)
            import
            type(c_ptr), value :: matrix
            integer(c_int64_t), value :: local_row
        end function
        integer(c_int64_t) function toroid_matrix_global_column(matrix, local_column) &
                bind(c)
            import
            type(c_ptr), value :: matrix
            integer(c_int64_t), value :: local_column
        end function
        integer(c_int) function toroid_gemm(context, transpose_a, transpose_b, alpha, a, b, &
                beta, c) bind(c)
            import
            type(c_ptr), value :: context, a, b, c
            integer(c_int), value :: transpose_a, transpose_b
            type(toroid_scalar), value :: alpha, beta
        end function
        integer(c_int) function toroid_gemm_async(context, transpose_a, transpose_b, alpha, &
                a, b, beta, c, request) bind(c)
            import
            type(c_ptr), value :: context, a, b, c
            integer(c_int), value :: transpose_a, transpose_b
            type(toroid_scalar), value :: alpha, beta
            type(c_ptr), intent(out) :: request
        end function
        integer(c_int) function toroid_add(context, transpose, alpha, a, beta, c) bind(c)
            import
            type(c_ptr), value :: context, a, c
            integer(c_int), value :: transpose
            type(toroid_scalar), value :: alpha, beta
        end function
        integer(c_int) function toroid_add_async(context, transpose, alpha, a, beta, c, &
                request) bind(c)
            import
            type(c_ptr), value :: context, a, c
            integer(c_int), value :: transpose
            type(toroid_scalar), value :: alpha, beta
            type(c_ptr), intent(out) :: request
        end function
        integer(c_int) function toroid_syrk(context, uplo, transpose, alpha, a, beta, c) bind(c)
            import
            type(c_ptr), value :: context, a, c
            integer(c_int), value :: uplo, transpose
            type(toroid_scalar), value :: alpha, beta
        end function
        integer(c_int) function toroid_syrk_async(context, uplo, transpose, alpha, a, beta, c, &
                request) bind(c)
            import
            type(c_ptr), value :: context, a, c
            integer(c_int), value :: uplo, transpose
            type(toroid_scalar), value :: alpha, beta
            type(c_ptr), intent(out) :: request
        end function
        integer(c_int) function toroid_herk(context, uplo, transpose, alpha, a, beta, c) bind(c)
            import
            type(c_ptr), value :: context, a, c
            integer(c_int), value :: uplo, transpose
            type(toroid_scalar), value :: alpha, beta
        end function
        integer(c_int) function toroid_herk_async(context, uplo, transpose, alpha, a, beta, c, &
                request) bind(c)
            import
            type(c_ptr), value :: context, a, c
            integer(c_int), value :: uplo, transpose
            type(toroid_scalar), value :: alpha, beta
            type(c_ptr), intent(out) :: request
        end function
        integer(c_int) function toroid_syr2k(context, uplo, transpose, alpha, a, b, beta, c) &
                bind(c)
            import
            type(c_ptr), value :: context, a, b, c
            integer(c_int), value :: uplo, transpose
            type(toroid_scalar), value :: alpha, beta
        end function
        integer(c_int) function toroid_syr2k_async(context, uplo, transpose, alpha, a, b, beta, &
                c, request) bind(c)
            import
            type(c_ptr), value :: context, a, b, c
            integer(c_int), value :: uplo, transpose
            type(toroid_scalar), value :: alpha, beta
            type(c_ptr), intent(out) :: request
        end function
        integer(c_int) function toroid_her2k(context, uplo, transpose, alpha, a, b, beta, c) &
                bind(c)
            import
            type(c_ptr), value :: context, a, b, c
            integer(c_int), value :: uplo, transpose
            type(toroid_scalar), value :: alpha, beta
        end function
        integer(c_int) function toroid_her2k_async(context, uplo, transpose, alpha, a, b, beta, &
                c, request) bind(c)
            import
            type(c_ptr), value :: context, a, b, c
            integer(c_int), value :: uplo, transpose
            type(toroid_scalar), value :: alpha, beta
            type(c_ptr), intent(out) :: request
        end function
        integer(c_int) function toroid_symm(context, side, uplo, alpha, a, b, beta, c) bind(c)
            import
            type(c_ptr), value :: context, a, b, c
            integer(c_int), value :: side, uplo
            type(toroid_scalar), value :: alpha, beta
        end function
        integer(c_int) function toroid_symm_async(context, side, uplo, alpha, a, b, beta, c, &
                request) bind(c)
            import
            type(c_ptr), value :: context, a, b, c
            integer(c_int), value :: side, uplo
            type(toroid_scalar), value :: alpha, beta
            type(c_ptr), intent(out) :: request
        end function
        integer(c_int) function toroid_hemm(context, side, uplo, alpha, a, b, beta, c) bind(c)
            import
            type(c_ptr), value :: context, a, b, c
            integer(c_int), value :: side, uplo
            type(toroid_scalar), value :: alpha, beta
        end function
        integer(c_int) function toroid_hemm_async(context, side, uplo, alpha, a, b, beta, c, &
                request) bind(c)
            import
            type(c_ptr), value :: context, a, b, c
            integer(c_int), value :: side, uplo
            type(toroid_scalar), value :: alpha, beta
            type(c_ptr), intent(out) :: request
        end function
        integer(c_int) function toroid_trmm(context, side, uplo, transpose, diag, alpha, a, b) &
                bind(c)
            import
            type(c_ptr), value :: context, a, b
            integer(c_int), value :: side, uplo, transpose, diag
            type(toroid_scalar), value :: alpha
        end function
        integer(c_int) function toroid_trmm_async(context, side, uplo, transpose, diag, alpha, &
                a, b, request) bind(c)
            import
            type(c_ptr), value :: context, a, b
            integer(c_int), value :: side, uplo, transpose, diag
            type(toroid_scalar), value :: alpha
            type(c_ptr), intent(out) :: request
        end function
        integer(c_int) function toroid_trsm(context, side, uplo, transpose, diag, alpha, a, b) &
                bind(c)
            import
            type(c_ptr), value :: context, a, b
            integer(c_int), value :: side, uplo, transpose, diag
            type(toroid_scalar), value :: alpha
        end function
        integer(c_int) function toroid_trsm_async(context, side, uplo, transpose, diag, alpha, &
                a, b, request) bind(c)
            import
            type(c_ptr), value :: context, a, b
            integer(c_int), value :: side, uplo, transpose, diag
            type(toroid_scalar), value :: alpha
            type(c_ptr), intent(out) :: request
        end function
        integer(c_int) function toroid_tradd(context, uplo, transpose, alpha, a, beta, c) &
                bind(c)
            import
            type(c_ptr), value :: context, a, c
            integer(c_int), value :: uplo, transpose
            type(toroid_scalar), value :: alpha, beta
        end function
        integer(c_int) function toroid_tradd_async(context, uplo, transpose, alpha, a, beta, c, &
                request) bind(c)
            import
            type(c_ptr), value :: context, a, c
            integer(c_int), value :: uplo, transpose
            type(toroid_scalar), value :: alpha, beta
            type(c_ptr), intent(out) :: request
        end function
        integer(c_int) function toroid_laset(context, uplo, alpha, beta, a) bind(c)
            import
            type(c_ptr), value :: context, a
            integer(c_int), value :: uplo
            type(toroid_scalar), value :: alpha, beta
        end function
        integer(c_int) function toroid_laset_async(context, uplo, alpha, beta, a, request) &
                bind(c)
            import
            type(c_ptr), value :: context, a
            integer(c_int), value :: uplo
            type(toroid_scalar), value :: alpha, beta
            type(c_ptr), intent(out) :: request
        end function
        integer(c_int) function toroid_add_diagonal(context, alpha, a) bind(c)
            import
            type(c_ptr), value :: context, a
            type(toroid_scalar), value :: alpha
        end function
        integer(c_int) function toroid_add_diagonal_async(context, alpha, a, request) bind(c)
            import
            type(c_ptr), value :: context, a
            type(toroid_scalar), value :: alpha
            type(c_ptr), intent(out) :: request
        end function
        integer(c_int) function toroid_diagonal_sum(context, a, total) bind(c)
            import
            type(c_ptr), value :: context, a
            type(toroid_scalar), intent(out) :: total
        end function
        integer(c_int) function toroid_gemv(context, transpose, alpha, a, x, beta, y) &
                bind(c)
            import
            type(c_ptr), value :: context, a, x, y
            integer(c_int), value :: transpose
            type(toroid_scalar), value :: alpha, beta
        end function
        integer(c_int) function toroid_gemv_async(context, transpose, alpha, a, x, beta, y, &
                request) bind(c)
            import
            type(c_ptr), value :: context, a, x, y
            integer(c_int), value :: transpose
            type(toroid_scalar), value :: alpha, beta
            type(c_ptr), intent(out) :: request
        end function
        integer(c_int) function toroid_normal(context, a, shift, x, y) bind(c)
            import
            type(c_ptr), value :: context, a, x, y
            type(toroid_scalar), value :: shift
        end function
        integer(c_int) function toroid_normal_async(context, a, shift, x, y, request) &
                bind(c)
            import
            type(c_ptr), value :: context, a, x, y
            type(toroid_scalar), value :: shift
            type(c_ptr), intent(out) :: request
        end function
        integer(c_int) function toroid_axpy(context, alpha, x, y) bind(c)
            import
            type(c_ptr), value :: context, x, y
            type(toroid_scalar), value :: alpha
        end function
        integer(c_int) function toroid_dot(context, x, y, total) bind(c)
            import
            type(c_ptr), value :: context, x, y
            type(toroid_scalar), intent(out) :: total
        end function
        integer(c_int) function toroid_norm(context, x, length) bind(c)
            import
            type(c_ptr), value :: context, x
            real(c_double), intent(out) :: length
        end function
        integer(c_int) function toroid_run(context, routine, arguments) bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: routine(*)
            type(toroid_arguments), intent(in) :: arguments
        end function
        integer(c_int) function toroid_run_async(context, routine, arguments, request) bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: routine(*)
            type(toroid_arguments), intent(in) :: arguments
            type(c_ptr), intent(out) :: request
        end function
        integer(c_int) function toroid_wait(request) bind(c)
            import
            type(c_ptr), value :: request
        end function
        integer(c_int) function toroid_wait_all(count, requests) bind(c)
            import
            integer(c_int), value :: count
            type(c_ptr), intent(inout) :: requests(*)
        end function
        logical(c_bool) function toroid_test(request, seconds, progress) bind(c)
            import
            type(c_ptr), value :: request
            real(c_double), value :: seconds
            real(c_double), intent(out), optional :: progress
        end function
        integer(c_int) function toroid_plan_variant(routine, question, arguments, settings, &
                offers, count) bind(c)
            import
            character(kind=c_char), intent(in) :: routine(*)
            type(toroid_question), intent(in) :: question
            type(toroid_arguments), intent(in) :: arguments
            character(kind=c_char), intent(in), optional :: settings(*)
            type(toroid_offer), intent(out) :: offers(toroid_max_methods)
            integer(c_int), intent(out) :: count
        end function
        integer(c_int) function toroid_file_describe(context, path, layout) bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: path(*)
            type(toroid_layout), intent(inout) :: layout
        end function
        integer(c_int) function toroid_matrix_read(context, path, layout, matrix) bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: path(*)
            type(toroid_layout), intent(in), optional :: layout
            type(c_ptr), intent(out) :: matrix
        end function
        integer(c_int) function toroid_matrix_write(context, path, matrix) bind(c)
            import
            type(c_ptr), value :: context, matrix
            character(kind=c_char), intent(in) :: path(*)
        end function
    end interface

contains

    ! toroid_error_message, as a Fortran string.
    function toroid_message() result(message)
        character(:), allocatable :: message
        character(kind=c_char), pointer :: letters(:)
        call c_f_pointer(toroid_error_message(), letters, &
            [toroid_strlen(toroid_error_message())])
        message = transfer(letters, repeat(' ', size(letters)))
    end function
end module
