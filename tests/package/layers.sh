#!/usr/bin/env bash
# usage: layers.sh SOURCE_DIR
# Fails if a file includes what its layer may not use, so that dependencies keep pointing one way.
set -euo pipefail
cd "$1"
status=0

# may PATTERN PATH...: apart from the system's headers, the files include only what matches, or a neighbour of their own.
may() {
    local allowed=$1 includes
    shift
    includes=$(grep -rnE '^ *# *include +(<(quoth|CL|CLI|boost|fmt)/|<mpi|"[^"]*/)' --include='*.[ch]pp' -H "$@")
    if grep -vE "include +[<\"]($allowed)" <<<"$includes"; then
        echo "^ These may include only: $allowed" >&2
        status=1
    fi
}

shopt -s extglob
dsl='quoth/(ir|dsl)/|boost/(hana|preprocessor)'
runtime='quoth/(ir/|runtime/|quotation|dsl/(range|trace))'

may 'quoth/ir/|fmt/' dsl/ir
may 'quoth/ir/' include/quoth/ir
may "$dsl|fmt/" dsl/*.?pp
may "$dsl" include/quoth/dsl/!(operators.hpp)
may "$dsl|boost/proto" include/quoth/dsl/operators.hpp
may 'quoth/(ir|codegen)/|fmt/' codegen/!(quotation.cpp) include/quoth/codegen
may 'quoth/(dsl/|codegen/|quotation)' codegen/quotation.cpp include/quoth/quotation.hpp
may "$runtime" include/quoth/runtime
may "$runtime|quoth/(codegen/|opencl)|CL/|boost/|fmt/" runtime/*.?pp
may "$runtime|quoth/(codegen/|mpi)|\\.\\./[a-z_]*\\.hpp|CLI/|mpi|fmt/" runtime/cli runtime/mpi
may 'quoth/(algorithm/|runtime/|dsl/|quoth|quotation)' include/quoth/{algorithm{,.hpp},quoth.hpp} runtime/algorithm
may 'quoth/(algorithm|dsl/|quoth|mpi|opencl)|CLI/|fmt/|support/' examples
exit $status
