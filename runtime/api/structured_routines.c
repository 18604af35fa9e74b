/* The typed entry points of the routines on symmetric and triangular matrices. */
#include "algos/routines/table.h"
#include "runtime/executor/submission.h"

/* For a routine that writes one triangle of C. */
static struct routine_arguments describe_update(const struct routine *routine, const char *function,
                                                toroid_uplo uplo, toroid_transpose transpose,
                                                toroid_scalar alpha, const toroid_matrix *a,
                                                const toroid_matrix *b, toroid_scalar beta,
                                                const toroid_matrix *c)
{
    return (struct routine_arguments){
        routine, function, {a, b, c}, alpha, beta, {transpose, transpose}, .variant.uplo = uplo};
}

static struct routine_arguments describe_symmetric(const struct routine *routine,
                                                   const char *function, toroid_side side,
                                                   toroid_uplo uplo, toroid_scalar alpha,
                                                   const toroid_matrix *a, const toroid_matrix *b,
                                                   toroid_scalar beta, const toroid_matrix *c)
{
    return (struct routine_arguments){
        routine, function, {a, b, c}, alpha, beta, {'N', 'N'}, .variant = {side, .uplo = uplo}};
}

static struct routine_arguments describe_triangular(const struct routine *routine,
                                                    const char *function, toroid_side side,
                                                    toroid_uplo uplo, toroid_transpose transpose,
                                                    toroid_diag diag, toroid_scalar alpha,
                                                    const toroid_matrix *a, const toroid_matrix *b)
{
    return (struct routine_arguments){
        routine, function, {a, nullptr, b}, alpha, {}, {transpose}, .variant = {side, uplo, diag}};
}

toroid_status toroid_syrk(toroid_context *context, toroid_uplo uplo, toroid_transpose transpose,
                          toroid_scalar alpha, const toroid_matrix *a, toroid_scalar beta,
                          toroid_matrix *c)
{
    auto given =
        describe_update(&routine_syrk, "toroid_syrk", uplo, transpose, alpha, a, nullptr, beta, c);
    return submit_routine(context, given, true, nullptr);
}

toroid_status toroid_syrk_async(toroid_context *context, toroid_uplo uplo,
                                toroid_transpose transpose, toroid_scalar alpha,
                                const toroid_matrix *a, toroid_scalar beta, toroid_matrix *c,
                                toroid_request **request)
{
    auto given =
        describe_update(&routine_syrk, "toroid_syrk", uplo, transpose, alpha, a, nullptr, beta, c);
    return submit_routine(context, given, false, request);
}

toroid_status toroid_herk(toroid_context *context, toroid_uplo uplo, toroid_transpose transpose,
                          toroid_scalar alpha, const toroid_matrix *a, toroid_scalar beta,
                          toroid_matrix *c)
{
    auto given =
        describe_update(&routine_herk, "toroid_herk", uplo, transpose, alpha, a, nullptr, beta, c);
    return submit_routine(context, given, true, nullptr);
}

toroid_status toroid_herk_async(toroid_context *context, toroid_uplo uplo,
                                toroid_transpose transpose, toroid_scalar alpha,
                                const toroid_matrix *a, toroid_scalar beta, toroid_matrix *c,
                                toroid_request **request)
{
    auto given =
        describe_update(&routine_herk, "toroid_herk", uplo, transpose, alpha, a, nullptr, beta, c);
    return submit_routine(context, given, false, request);
}

toroid_status toroid_syr2k(toroid_context *context, toroid_uplo uplo, toroid_transpose transpose,
                           toroid_scalar alpha, const toroid_matrix *a, const toroid_matrix *b,
                           toroid_scalar beta, toroid_matrix *c)
{
    auto given =
        describe_update(&routine_syr2k, "toroid_syr2k", uplo, transpose, alpha, a, b, beta, c);
    return submit_routine(context, given, true, nullptr);
}

toroid_status toroid_syr2k_async(toroid_context *context, toroid_uplo uplo,
                                 toroid_transpose transpose, toroid_scalar alpha,
                                 const toroid_matrix *a, const toroid_matrix *b, toroid_scalar beta,
                                 toroid_matrix *c, toroid_request **request)
{
    auto given =
        describe_update(&routine_syr2k, "toroid_syr2k", uplo, transpose, alpha, a, b, beta, c);
    return submit_routine(context, given, false, request);
}

toroid_status toroid_her2k(toroid_context *context, toroid_uplo uplo, toroid_transpose transpose,
                           toroid_scalar alpha, const toroid_matrix *a, const toroid_matrix *b,
                           toroid_scalar beta, toroid_matrix *c)
{
    auto given =
        describe_update(&routine_her2k, "toroid_her2k", uplo, transpose, alpha, a, b, beta, c);
    return submit_routine(context, given, true, nullptr);
}

toroid_status toroid_her2k_async(toroid_context *context, toroid_uplo uplo,
                                 toroid_transpose transpose, toroid_scalar alpha,
                                 const toroid_matrix *a, const toroid_matrix *b, toroid_scalar beta,
                                 toroid_matrix *c, toroid_request **request)
{
    auto given =
        describe_update(&routine_her2k, "toroid_her2k", uplo, transpose, alpha, a, b, beta, c);
    return submit_routine(context, given, false, request);
}

toroid_status toroid_symm(toroid_context *context, toroid_side side, toroid_uplo uplo,
                          toroid_scalar alpha, const toroid_matrix *a, const toroid_matrix *b,
                          toroid_scalar beta, toroid_matrix *c)
{
    auto given = describe_symmetric(&routine_symm, "toroid_symm", side, uplo, alpha, a, b, beta, c);
    return submit_routine(context, given, true, nullptr);
}

toroid_status toroid_symm_async(toroid_context *context, toroid_side side, toroid_uplo uplo,
                                toroid_scalar alpha, const toroid_matrix *a, const toroid_matrix *b,
                                toroid_scalar beta, toroid_matrix *c, toroid_request **request)
{
    auto given = describe_symmetric(&routine_symm, "toroid_symm", side, uplo, alpha, a, b, beta, c);
    return submit_routine(context, given, false, request);
}

toroid_status toroid_hemm(toroid_context *context, toroid_side side, toroid_uplo uplo,
                          toroid_scalar alpha, const toroid_matrix *a, const toroid_matrix *b,
                          toroid_scalar beta, toroid_matrix *c)
{
    auto given = describe_symmetric(&routine_hemm, "toroid_hemm", side, uplo, alpha, a, b, beta, c);
    return submit_routine(context, given, true, nullptr);
}

toroid_status toroid_hemm_async(toroid_context *context, toroid_side side, toroid_uplo uplo,
                                toroid_scalar alpha, const toroid_matrix *a, const toroid_matrix *b,
                                toroid_scalar beta, toroid_matrix *c, toroid_request **request)
{
    auto given = describe_symmetric(&routine_hemm, "toroid_hemm", side, uplo, alpha, a, b, beta, c);
    return submit_routine(context, given, false, request);
}

toroid_status toroid_trmm(toroid_context *context, toroid_side side, toroid_uplo uplo,
                          toroid_transpose transpose, toroid_diag diag, toroid_scalar alpha,
                          const toroid_matrix *a, toroid_matrix *b)
{
    auto given =
        describe_triangular(&routine_trmm, "toroid_trmm", side, uplo, transpose, diag, alpha, a, b);
    return submit_routine(context, given, true, nullptr);
}

toroid_status toroid_trmm_async(toroid_context *context, toroid_side side, toroid_uplo uplo,
                                toroid_transpose transpose, toroid_diag diag, toroid_scalar alpha,
                                const toroid_matrix *a, toroid_matrix *b, toroid_request **request)
{
    auto given =
        describe_triangular(&routine_trmm, "toroid_trmm", side, uplo, transpose, diag, alpha, a, b);
    return submit_routine(context, given, false, request);
}

toroid_status toroid_trsm(toroid_context *context, toroid_side side, toroid_uplo uplo,
                          toroid_transpose transpose, toroid_diag diag, toroid_scalar alpha,
                          const toroid_matrix *a, toroid_matrix *b)
{
    auto given =
        describe_triangular(&routine_trsm, "toroid_trsm", side, uplo, transpose, diag, alpha, a, b);
    return submit_routine(context, given, true, nullptr);
}

toroid_status toroid_trsm_async(toroid_context *context, toroid_side side, toroid_uplo uplo,
                                toroid_transpose transpose, toroid_diag diag, toroid_scalar alpha,
                                const toroid_matrix *a, toroid_matrix *b, toroid_request **request)
{
    auto given =
        describe_triangular(&routine_trsm, "toroid_trsm", side, uplo, transpose, diag, alpha, a, b);
    return submit_routine(context, given, false, request);
}

toroid_status toroid_tradd(toroid_context *context, toroid_uplo uplo, toroid_transpose transpose,
                           toroid_scalar alpha, const toroid_matrix *a, toroid_scalar beta,
                           toroid_matrix *c)
{
    auto given = describe_update(&routine_tradd, "toroid_tradd", uplo, transpose, alpha, a, nullptr,
                                 beta, c);
    return submit_routine(context, given, true, nullptr);
}

toroid_status toroid_tradd_async(toroid_context *context, toroid_uplo uplo,
                                 toroid_transpose transpose, toroid_scalar alpha,
                                 const toroid_matrix *a, toroid_scalar beta, toroid_matrix *c,
                                 toroid_request **request)
{
    auto given = describe_update(&routine_tradd, "toroid_tradd", uplo, transpose, alpha, a, nullptr,
                                 beta, c);
    return submit_routine(context, given, false, request);
}

toroid_status toroid_laset(toroid_context *context, toroid_uplo uplo, toroid_scalar alpha,
                           toroid_scalar beta, toroid_matrix *a)
{
    const struct routine_arguments given = {&routine_laset, "toroid_laset", {nullptr, nullptr, a},
                                            alpha,          beta,           .variant.uplo = uplo};
    return submit_routine(context, given, true, nullptr);
}

toroid_status toroid_laset_async(toroid_context *context, toroid_uplo uplo, toroid_scalar alpha,
                                 toroid_scalar beta, toroid_matrix *a, toroid_request **request)
{
    const struct routine_arguments given = {&routine_laset, "toroid_laset", {nullptr, nullptr, a},
                                            alpha,          beta,           .variant.uplo = uplo};
    return submit_routine(context, given, false, request);
}

toroid_status toroid_add_diagonal(toroid_context *context, toroid_scalar alpha, toroid_matrix *a)
{
    const struct routine_arguments given = {
        &routine_add_diagonal, "toroid_add_diagonal", {nullptr, nullptr, a}, alpha, .beta = {}};
    return submit_routine(context, given, true, nullptr);
}

toroid_status toroid_add_diagonal_async(toroid_context *context, toroid_scalar alpha,
                                        toroid_matrix *a, toroid_request **request)
{
    const struct routine_arguments given = {
        &routine_add_diagonal, "toroid_add_diagonal", {nullptr, nullptr, a}, alpha, .beta = {}};
    return submit_routine(context, given, false, request);
}
