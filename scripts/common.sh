# shellcheck shell=bash
# Shared functions. Sourcing this file changes to the root of the source tree.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Allow mpirun to run as root, and with more ranks than cores.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1

test_packages=(libcmocka-dev python3-pytest python3-numpy python3-scipy scalapack-mpi-test
    libsimgrid-dev libboost-dev libopenblas0-serial libopenblas0-openmp)
opencl_packages=(libclblast-dev ocl-icd-opencl-dev pocl-opencl-icd)

# Installs the named Debian packages and the library's dependencies, if missing.
install_packages() {
    local package missing=() as_root=()
    for package in build-essential autoconf automake libtool pkg-config libstarpu-dev \
        libopenmpi-dev openmpi-bin libopenblas-dev libhwloc-dev libjansson-dev libarchive-dev \
        zlib1g-dev libscalapack-openmpi-dev help2man "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# build_target DIRECTORY TARGET [CONFIGURE_ARGUMENT...]
build_target() {
    local source_root=$PWD directory=$1 target=$2
    shift 2
    [[ -x configure ]] || { mkdir -p m4 && autoreconf --install >/dev/null; }
    mkdir -p "$directory"
    [[ -f $directory/Makefile ]] || (cd "$directory" && "$source_root/configure" --quiet "$@")
    echo "Building in $directory"
    make --silent --no-print-directory -C "$directory" -j "$(nproc)" "$target"
}

# run_compare_preloaded RANKS ARGUMENT...
run_compare_preloaded() {
    timeout 900 mpirun -n "$1" -x "LD_PRELOAD=$PWD/build/.libs/libtoroid-scalapack.so" \
        build/bench/compare "${@:2}"
}

# Builds StarPU 1.4 into build/starpu, once, and Toroid on it.
build_on_starpu_1_4() {
    export PKG_CONFIG_PATH=$PWD/build/starpu/lib/pkgconfig PATH=$PWD/build/starpu/bin:$PATH
    export LD_LIBRARY_PATH=$PWD/build/starpu/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export TESTED_BUILD=build/on-1.4
    [[ -f $PKG_CONFIG_PATH/starpumpi-1.4.pc ]] || scripts/build-starpu
    build_target $TESTED_BUILD test-programs --with-starpu=1.4
}

# build_for_device opencl|cuda
build_for_device() {
    install_packages "${test_packages[@]}" "${opencl_packages[@]}"
    if [[ $1 == cuda ]]; then
        build_on_starpu_1_4
    else
        export TESTED_BUILD=build/opencl
        # The CPU kernels compile faster at -O2, and matter little beside the device.
        build_target $TESTED_BUILD test-programs --with-starpu=1.3 --with-opencl CFLAGS=-O2
    fi
}
