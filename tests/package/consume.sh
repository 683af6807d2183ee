#!/usr/bin/env bash
# usage: consume.sh WAY SOURCE_DIR BUILD_DIR
# Builds and runs the consumer outside the checkout, in one of the ways in which a user gets Quoth.
set -euo pipefail

way=$1 source=$2 build=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$source/tests/package/consumer" .

warnings="-Wall -Wextra -Wconversion -Wshadow -Werror"
bare=(-DCMAKE_DISABLE_FIND_PACKAGE_{doctest,MPI,CLI11}=ON --no-warn-unused-cli)

fail() { echo "FAILED: $*" >&2; exit 1; }
holds() { grep -qF -- "$1" <<<"$2" || fail "\"$1\" is not in: $2"; }
configure() { cmake -S consumer -B out -G Ninja -DCMAKE_CXX_FLAGS="$warnings" "$@"; }
prints() { [[ $("$2") == "$1" ]] || fail "$2 does not print $1"; }
build_prints() { cmake --build out -j 1; prints "$1" out/consumer; }

install_and_move() {
    cmake --install "$1" --prefix "$work/first" >/dev/null
    mv first "$2"
    ! grep -rIlF -e "$work/first" -e "$source/" -e "$build/" "$2" || fail "the installed tree names another folder"
}

way_find_package() {
    install_and_move "$build" "moved tree"
    mkdir "consumer/cl include"
    echo '#define EXTRA 0' >"consumer/cl include/extra.h"
    # The header must carry any bytes: a byte-order mark, CRLF, Latin-1, quotes, trigraphs and no last newline.
    printf '%s\r\n' $'\xEF\xBB\xBF// caf\xE9 "%s" )" ??! \\n */' '#include "extra.h"' >consumer/scale.cl
    printf 'kernel void scale(int k, global int* a) { a[get_global_id(0)] *= k + EXTRA + sizeof(LABEL); }' \
        >>consumer/scale.cl
    configure -DCMAKE_PREFIX_PATH="$work/moved tree" -DBOUND=ON "${bare[@]}"
    build_prints $((14 * 14))
    holds "no work to do" "$(cmake --build out)"

    touch "consumer/cl include/extra.h"
    holds "Binding the kernels of scale.cl" "$(cmake --build out -- -n)"
    sed -i 's/global int/global float/' consumer/scale.cl
    ! cmake --build out >log || fail "ints are passed for floats"
    holds "element type is not that of the kernel's array parameter" "$(<log)"
}

way_pkg_config() {
    install_and_move "$build" moved
    PKG_CONFIG_PATH=$(dirname "$(find "$work/moved" -name quoth.pc)")
    export PKG_CONFIG_PATH
    # shellcheck disable=SC2046
    "$CXX" -std=c++20 consumer/main.cpp $(pkg-config --cflags --libs quoth) -o program
    LD_LIBRARY_PATH=$(pkg-config --variable=libdir quoth)${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} prints 14 ./program
}

way_deb() {
    cpack --config "$build/CPackConfig.cmake" -B packages
    local deb=(packages/libquoth-dev_*.deb) needed depends
    depends=$(dpkg-deb --field "${deb[0]}" Depends)
    for needed in libboost-dev libfmt-dev ocl-icd-opencl-dev opencl-clhpp-headers libstdc++6; do
        holds "$needed" "$depends"
    done
    ! grep -E 'doctest|mpi-dev|clblast|clfft|cuda' <<<"$depends" || fail "the package needs too much"
    printf 'Source: probe\nBuild-Depends: %s\n\nPackage: probe\nArchitecture: any\n' "$depends" >control
    dpkg-checkbuilddeps control
    dpkg-deb --extract "${deb[0]}" root
    local cluster=
    [[ -z $(find root -name 'libquoth_mpi.*') ]] || cluster=$source/tests/runtime/ranks.cpp
    configure -DCMAKE_PREFIX_PATH="$work/root/usr" -DCLUSTER="$cluster"
    build_prints 14
}

# Also the shared library, in the build tree and then installed and moved.
way_add_subdirectory() {
    configure -DQUOTH_FOLDER="$source" -DBUILD_SHARED_LIBS=ON -DCMAKE_INSTALL_LIBDIR=lib \
        -DCMAKE_INSTALL_RPATH='$ORIGIN/../lib'
    build_prints 14
    [[ ! -e out/quoth/tests && ! -e out/quoth/examples && ! -e out/quoth/bin/quoth ]] || fail "too much is built"
    install_and_move out moved
    rm -rf out
    holds "moved/bin/../lib/libquoth.so" "$(ldd moved/bin/consumer)"
    prints 14 moved/bin/consumer
}

# Also the whole library on the other compiler.
way_fetch_content() {
    git init -q -b main upstream
    cp -r "$source"/{CMakeLists.txt,include,dsl,codegen,runtime} upstream
    git -C upstream add .
    git -C upstream -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm Release
    CXX=clang++-16 configure -DQUOTH_URL="file://$work/upstream" "${bare[@]}"
    build_prints 14
}

# Each public header comes first once, itself or through one that starts with it, and so stands alone. Then all are used,
# as a user's own and not as system headers.
way_headers() {
    local compiler standard folder mpi=() first=(derivative algorithm opencl mpi)
    [[ $(cd "$source/include/quoth" && echo *.hpp) == "algorithm.hpp arrays.hpp derivative.hpp mpi.hpp opencl.hpp quotation.hpp quoth.hpp" ]] ||
        fail "the list of public headers is out of date"
    for folder in $(pkg-config --cflags-only-I mpi-c); do mpi+=(-isystem "${folder#-I}"); done
    for compiler in g++ clang++-16; do
        for standard in c++20 c++2b; do
            printf '#include <quoth/%s.hpp>\n' "${first[0]}" derivative opencl mpi | cat - consumer/main.cpp >all.cpp
            # shellcheck disable=SC2086
            $compiler -std=$standard $warnings -fsyntax-only -I "$source/include" "${mpi[@]}" -DOMPI_SKIP_MPICXX all.cpp
            first=("${first[@]:1}")
        done
    done
}

"way_$way"
