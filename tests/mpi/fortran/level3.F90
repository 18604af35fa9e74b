! Calls the Level-3 routines through the module, in both forms, and compares them with matmul.
! All values are small Gaussian integers, so every result is exact.
program level3
    use mpi_f08
    use toroid
    implicit none
    integer, parameter :: n = 7
    integer(c_int), parameter :: n_op = toroid_no_transpose, t_op = toroid_transpose, &
        c_op = toroid_conjugate_transpose
    complex(c_double), parameter :: x = (2, -1), y = (3, 2)
    type(toroid_scalar), parameter :: alpha = toroid_scalar(x%re, x%im), &
        beta = toroid_scalar(y%re, y%im), two = toroid_scalar(2), three = toroid_scalar(3)
    complex(c_double), dimension(n, n) :: a0, b0, c0, identity, hermitian, unit_upper
    logical :: lower(n, n), upper(n, n), is_async
    type(c_ptr) :: context, a, b, c, requests(2)
    integer(c_int) :: status
    integer :: provided, row, column, form

    do concurrent(row=1:n, column=1:n)
        a0(row, column) = cmplx(mod(3 * row + column, 5) - 2, mod(row * column + row, 3), c_double)
        b0(row, column) = cmplx(row - 2 * column, mod(row + 2 * column, 4), c_double)
        c0(row, column) = cmplx(row * column, merge(0, row - 3, row == column), c_double)
        lower(row, column) = row >= column
    end do
    upper = transpose(lower)
    identity = merge(1, 0, lower .and. upper)
    hermitian = merge(a0, make_adjoint(a0), lower)
    where (lower .and. upper) hermitian = real(a0)
    unit_upper = merge(identity, a0, lower)

    call MPI_Init_thread(MPI_THREAD_MULTIPLE, provided)
    call check_status(toroid_init(toroid_communicator(MPI_COMM_WORLD%MPI_VAL)))
    call check_status(toroid_context_create(toroid_communicator(MPI_COMM_WORLD%MPI_VAL), &
        context=context))
    a = create_matrix(a0)
    b = create_matrix(b0)
    c = create_matrix(c0)
    requests = c_null_ptr
    do form = 1, 2
        is_async = form == 2
        call test_rank_updates()
        call test_structured_factors()
        call test_elementwise_routines()
    end do
    call test_queries()
    call toroid_matrix_destroy(a)
    call toroid_matrix_destroy(b)
    call toroid_matrix_destroy(c)
    call toroid_context_destroy(context)
    call check_status(toroid_finalize())
    call MPI_Finalize()
    print '(a)', 'passed'

contains

    subroutine test_rank_updates()
        complex(c_double) :: term(n, n)
        if (.not. is_async) status = toroid_syrk(context, toroid_upper, t_op, alpha, a, beta, c)
        if (is_async) status = toroid_syrk_async(context, toroid_upper, t_op, alpha, a, beta, c, &
            requests(2))
        call check_result('syrk', merge(x * matmul(transpose(a0), a0) + y * c0, c0, upper))
        if (.not. is_async) status = toroid_herk(context, toroid_lower, c_op, two, a, three, c)
        if (is_async) status = toroid_herk_async(context, toroid_lower, c_op, two, a, three, c, &
            requests(2))
        call check_result('herk', merge(2 * matmul(make_adjoint(a0), a0) + 3 * c0, c0, lower))
        term = x * matmul(a0, transpose(b0))
        if (.not. is_async) status = toroid_syr2k(context, toroid_lower, n_op, alpha, a, b, beta, &
            c)
        if (is_async) status = toroid_syr2k_async(context, toroid_lower, n_op, alpha, a, b, beta, &
            c, requests(2))
        call check_result('syr2k', merge(term + transpose(term) + y * c0, c0, lower))
        term = x * matmul(a0, make_adjoint(b0))
        if (.not. is_async) status = toroid_her2k(context, toroid_upper, n_op, alpha, a, b, &
            three, c)
        if (is_async) status = toroid_her2k_async(context, toroid_upper, n_op, alpha, a, b, &
            three, c, requests(2))
        call check_result('her2k', merge(term + make_adjoint(term) + 3 * c0, c0, upper))
    end subroutine

    subroutine test_structured_factors()
        type(toroid_arguments) :: arguments
        if (.not. is_async) status = toroid_symm(context, toroid_left, toroid_upper, alpha, a, b, &
            beta, c)
        if (is_async) status = toroid_symm_async(context, toroid_left, toroid_upper, alpha, a, b, &
            beta, c, requests(2))
        call check_result('symm', x * matmul(merge(a0, transpose(a0), upper), b0) + y * c0)
        if (.not. is_async) status = toroid_hemm(context, toroid_right, toroid_lower, alpha, a, &
            b, beta, c)
        if (is_async) status = toroid_hemm_async(context, toroid_right, toroid_lower, alpha, a, &
            b, beta, c, requests(2))
        call check_result('hemm', x * matmul(b0, hermitian) + y * c0)
        if (.not. is_async) status = toroid_trmm(context, toroid_right, toroid_lower, t_op, &
            toroid_non_unit, alpha, a, c)
        if (is_async) status = toroid_trmm_async(context, toroid_right, toroid_lower, t_op, &
            toroid_non_unit, alpha, a, c, requests(2))
        call check_result('trmm', x * matmul(c0, transpose(merge(a0, 0 * a0, lower))))
        call set_elements(c, matmul(make_adjoint(unit_upper), b0))
        if (.not. is_async) status = toroid_trsm(context, toroid_left, toroid_upper, c_op, &
            toroid_unit, alpha, a, c)
        if (is_async) status = toroid_trsm_async(context, toroid_left, toroid_upper, c_op, &
            toroid_unit, alpha, a, c, requests(2))
        call check_result('trsm', x * b0)
        arguments = toroid_arguments(a=a, c=c, alpha=alpha, transpose_a=t_op, side=toroid_right, &
            uplo=toroid_upper, diag=toroid_unit)
        if (arguments%size /= c_sizeof(arguments)) error stop 'toroid_arguments has the wrong size'
        if (.not. is_async) status = toroid_run(context, 'trmm' // c_null_char, arguments)
        if (is_async) status = toroid_run_async(context, 'trmm' // c_null_char, arguments, &
            requests(2))
        call check_result('run', x * matmul(c0, transpose(unit_upper)))
    end subroutine

    subroutine test_elementwise_routines()
        if (.not. is_async) status = toroid_tradd(context, toroid_upper, t_op, alpha, a, beta, c)
        if (is_async) status = toroid_tradd_async(context, toroid_upper, t_op, alpha, a, beta, c, &
            requests(2))
        call check_result('tradd', merge(x * transpose(a0) + y * c0, c0, upper))
        if (.not. is_async) status = toroid_laset(context, toroid_general, alpha, beta, c)
        if (is_async) status = toroid_laset_async(context, toroid_general, alpha, beta, c, &
            requests(2))
        call check_result('laset', merge(y, x, lower .and. upper))
        if (.not. is_async) status = toroid_add_diagonal(context, alpha, c)
        if (is_async) status = toroid_add_diagonal_async(context, alpha, c, requests(2))
        call check_result('add_diagonal', c0 + x * identity)
    end subroutine

    subroutine test_queries()
        type(toroid_scalar) :: total
        type(toroid_question) :: question
        type(toroid_offer) :: offers(toroid_max_methods)
        integer(c_int) :: count
        call check_status(toroid_diagonal_sum(context, a, total))
        if (abs(cmplx(total%real, total%imaginary, c_double) - sum(a0 * identity)) > 0) then
            error stop 'diagonal_sum is wrong'
        end if
        question = toroid_question(ranks=4, a=toroid_layout(rows=900, columns=900), &
            c=toroid_layout(rows=2000, columns=900))
        call check_status(toroid_plan_variant('trsm' // c_null_char, question, &
            toroid_arguments(side=toroid_right), 'panel=100' // c_null_char, offers, count))
        if (count < 2 .or. offers(1)%plan%panel /= 100 .or. .not. offers(1)%seconds > 0) then
            error stop 'plan_variant returned the wrong offers'
        end if
        if (toroid_plan_variant('trsm' // c_null_char, question, toroid_arguments(), &
            offers=offers, count=count) /= toroid_error_argument) then
            error stop 'plan_variant accepted shapes that match only on the right side'
        end if
    end subroutine

    subroutine check_status(code)
        integer(c_int), intent(in) :: code
        if (code /= toroid_success) error stop toroid_message()
    end subroutine

    ! Checks `status`, waits for any request, compares C with `expected`, and restores C.
    subroutine check_result(name, expected)
        character(*), intent(in) :: name
        complex(c_double), intent(in) :: expected(n, n)
        complex(c_double), pointer :: elements(:, :)
        integer, allocatable :: rows(:), columns(:)
        call check_status(status)
        if (c_associated(requests(2)) .neqv. is_async) error stop name // ' set the wrong request'
        call check_status(toroid_wait_all(size(requests), requests))
        call get_local_part(c, elements, rows, columns)
        if (.not. all(abs(elements - expected(rows, columns)) <= 0)) error stop name // ' is wrong'
        call set_elements(c, c0)
    end subroutine

    subroutine get_local_part(matrix, elements, rows, columns)
        type(c_ptr), intent(in) :: matrix
        complex(c_double), pointer, intent(out) :: elements(:, :)
        integer, allocatable, intent(out) :: rows(:), columns(:)
        type(toroid_local) :: local
        integer(c_int64_t) :: i
        local = toroid_matrix_local(matrix)
        call c_f_pointer(local%data, elements, [local%ld, local%columns])
        elements => elements(:local%rows, :)
        rows = [(int(toroid_matrix_global_row(matrix, i)) + 1, i = 0, local%rows - 1)]
        columns = [(int(toroid_matrix_global_column(matrix, i)) + 1, i = 0, local%columns - 1)]
    end subroutine

    subroutine set_elements(matrix, values)
        type(c_ptr), intent(in) :: matrix
        complex(c_double), intent(in) :: values(n, n)
        complex(c_double), pointer :: elements(:, :)
        integer, allocatable :: rows(:), columns(:)
        call get_local_part(matrix, elements, rows, columns)
        elements = values(rows, columns)
    end subroutine

    function create_matrix(values) result(matrix)
        complex(c_double), intent(in) :: values(n, n)
        type(c_ptr) :: matrix
        call check_status(toroid_matrix_create(context, &
            toroid_layout(toroid_complex_double, n, n, 2, 2), matrix))
        call set_elements(matrix, values)
    end function

    pure function make_adjoint(matrix) result(adjoint)
        complex(c_double), intent(in) :: matrix(n, n)
        complex(c_double) :: adjoint(n, n)
        adjoint = conjg(transpose(matrix))
    end function
end program
