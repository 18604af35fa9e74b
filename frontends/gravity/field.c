/* Sums point masses at the cells' centres. */
#include "frontends/gravity/field.h"

#include <math.h>
#include <stdlib.h>
#include <toroid/starpu.h>

#include "frontends/common/console.h"

#ifdef __x86_64__
#define VECTORISED __attribute__((target_clones("avx512f", "avx", "default")))
#else
#define VECTORISED
#endif

/* In mGal, for kilometres and g/cm^3. */
static const double GRAVITATIONAL_CONSTANT = 6.674;

/* StarPU counts a tile's elements in 32 bits. */
enum { MAX_TILE_ELEMENTS = 1 << 28 };

static inline double get_squared_distance(const struct interface *interface, int64_t observer,
                                          int64_t cell)
{
    const double east = interface->coordinates[X][cell] - interface->coordinates[X][observer];
    const double north = interface->coordinates[Y][cell] - interface->coordinates[Y][observer];
    return east * east + north * north + interface->depths[cell] * interface->depths[cell];
}

VECTORISED static double sum_over_cells(const struct interface *interface, int64_t observer)
{
    const int64_t size = lattice_count_cells(&interface->lattice);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t cell = 0; cell < size; cell++) {
        sum += 1 / sqrt(get_squared_distance(interface, observer, cell));
    }
    return sum;
}

VECTORISED static void fill_column(const struct interface *original, int64_t observer,
                                   bool is_single, void *column)
{
    const struct interface interface = *original;
    const int64_t size = lattice_count_cells(&interface.lattice);
    if (is_single) {
#pragma omp simd
        for (int64_t cell = 0; cell < size; cell++) {
            const float square = (float)get_squared_distance(&interface, observer, cell);
            ((float *)column)[cell] = (float)(-interface.scale_factor * interface.depths[cell]) /
                                      (square * sqrtf(square));
        }
        return;
    }
#pragma omp simd
    for (int64_t cell = 0; cell < size; cell++) {
        const double square = get_squared_distance(&interface, observer, cell);
        ((double *)column)[cell] =
            -interface.scale_factor * interface.depths[cell] / (square * sqrt(square));
    }
}

static void run_sums(void *buffers[], void *arguments)
{
    const struct interface *interface = nullptr;
    int64_t first_observer = 0;
    starpu_codelet_unpack_args(arguments, &interface, &first_observer);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU keeps addresses as integers. */
    double *sums = (double *)STARPU_VECTOR_GET_PTR(buffers[0]);
    for (int64_t i = 0; i < STARPU_VECTOR_GET_NX(buffers[0]); i++) {
        sums[i] = sum_over_cells(interface, first_observer + i);
    }
}

static void run_fill(void *buffers[], void *arguments)
{
    const struct interface *interface = nullptr;
    int64_t first_observer = 0;
    starpu_codelet_unpack_args(arguments, &interface, &first_observer);
    const struct starpu_matrix_interface *tile = buffers[0];
    for (int64_t j = 0; j < tile->ny; j++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU keeps addresses as integers. */
        void *column = (void *)(tile->ptr + j * tile->ld * tile->elemsize);
        fill_column(interface, first_observer + j, tile->elemsize == sizeof(float), column);
    }
}

static struct starpu_codelet sums_codelet = {
    .cpu_funcs = {run_sums}, .nbuffers = 1, .modes = {STARPU_W}, .name = "gravity_field"};
static struct starpu_codelet fill_codelet = {
    .cpu_funcs = {run_fill}, .nbuffers = 1, .modes = {STARPU_W}, .name = "gravity_jacobian"};

static void submit_task(struct starpu_codelet *codelet, starpu_data_handle_t handle,
                        const struct interface *interface, int64_t first_observer)
{
    const int error = starpu_task_insert(codelet, STARPU_W, handle, STARPU_VALUE, &interface,
                                         sizeof(void *), STARPU_VALUE, &first_observer,
                                         sizeof first_observer, STARPU_PRIORITY, 1, 0);
    STARPU_CHECK_RETURN_VALUE(error, "starpu_task_insert");
}

/* Collective. Splits the observation points into one contiguous range per worker of each rank. */
static void compute_all_sums(const struct interface *interface, double *sums)
{
    const int64_t size = lattice_count_cells(&interface->lattice);
    const int worker_count = (int)starpu_cpu_worker_get_count();
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int64_t begin = size * rank / get_world_size();
    const int64_t count = size * (rank + 1) / get_world_size() - begin;
    for (int64_t i = 0; i < size; i++) {
        sums[i] = 0;
    }
    starpu_data_handle_t handles[STARPU_MAXCPUS];
    int submitted = 0;
    for (int64_t done = 0, length = 0; done < count; done += length, submitted++) {
        length = (count - done + worker_count - submitted - 1) / (worker_count - submitted);
        starpu_vector_data_register(&handles[submitted], STARPU_MAIN_RAM,
                                    (uintptr_t)(sums + begin + done), (uint32_t)length,
                                    sizeof *sums);
        submit_task(&sums_codelet, handles[submitted], interface, begin + done);
    }
    while (submitted > 0) {
        starpu_data_unregister(handles[--submitted]);
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, (int)size, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

struct interface interface_create(const struct lattice *lattice, double reference_depth,
                                  double contrast)
{
    const int64_t size = lattice_count_cells(lattice);
    double *arrays = allocate_zeroed(4 * size, sizeof *arrays);
    struct interface interface = {*lattice,
                                  reference_depth,
                                  GRAVITATIONAL_CONSTANT * contrast * lattice->step[X] *
                                      lattice->step[Y],
                                  {arrays, arrays + size},
                                  arrays + 2 * size,
                                  arrays + 3 * size};
    /* Only distances matter, and a large origin would lose precision. */
    struct lattice local = *lattice;
    local.origin[X] = local.origin[Y] = 0;
    for (int64_t cell = 0; cell < size; cell++) {
        interface.coordinates[X][cell] = lattice_get_coordinate(&local, X, cell);
        interface.coordinates[Y][cell] = lattice_get_coordinate(&local, Y, cell);
        interface.depths[cell] = reference_depth;
    }
    compute_all_sums(&interface, interface.flat_sums);
    return interface;
}

void interface_destroy(struct interface *interface)
{
    free(interface->coordinates[X]);
}

void interface_compute_field(const struct interface *interface, double *field)
{
    compute_all_sums(interface, field);
    for (int64_t i = 0; i < lattice_count_cells(&interface->lattice); i++) {
        field[i] = interface->scale_factor * (field[i] - interface->flat_sums[i]);
    }
}

toroid_layout make_jacobian_layout(int64_t size, toroid_precision precision)
{
    int worker_count = (int)starpu_cpu_worker_get_count();
    MPI_Allreduce(MPI_IN_PLACE, &worker_count, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    const int64_t local_columns = (size - 1) / get_world_size() + 1;
    const int64_t tile_count =
        worker_count * (size * local_columns / worker_count / MAX_TILE_ELEMENTS + 1);
    return (toroid_layout){.precision = precision,
                           .rows = size,
                           .columns = size,
                           .block_columns = local_columns,
                           .grid_rows = 1,
                           .grid_columns = get_world_size(),
                           .tile_rows = size,
                           .tile_columns = (local_columns - 1) / tile_count + 1};
}

void interface_linearise(const struct interface *interface, toroid_matrix *transposed)
{
    toroid_tile tile;
    for (int64_t i = 0; i < toroid_matrix_tile_count(transposed); i++) {
        toroid_matrix_tile(transposed, i, &tile);
        submit_task(&fill_codelet, tile.handle, interface,
                    toroid_matrix_global_column(transposed, tile.local_column));
    }
}

struct lattice make_example_lattice(int64_t extent)
{
    const double step = 48 / (double)extent;
    return (struct lattice){{extent, extent}, {step / 2, step / 2}, {step, step}};
}

static double evaluate_gaussian(double east, double north, double width)
{
    return exp(-(east * east + north * north) / (width * width));
}

void fill_example_depths(const struct interface *interface, double *depths)
{
    for (int64_t cell = 0; cell < lattice_count_cells(&interface->lattice); cell++) {
        const double x = lattice_get_coordinate(&interface->lattice, X, cell);
        const double y = lattice_get_coordinate(&interface->lattice, Y, cell);
        depths[cell] =
            interface->reference_depth * (1 - 0.4 * evaluate_gaussian(x - 18, y - 20, 6) +
                                          0.3 * evaluate_gaussian(x - 32, y - 29, 7));
    }
}
