#!/usr/bin/env bash
# usage: layers.sh SOURCE_DIR
# Fails if a file includes what its layer may not use, so that dependencies keep pointing one way.
set -euo pipefail
cd "$1"
status=0

# may PATTERN PATH...: apart from the system's headers, the files include only what matches.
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
codegen='quoth/(ir|codegen)/|fmt/'
runtime='quoth/(ir/|runtime/|quotation|dsl/(range|detail/trace))'
runtime_sources='runtime/(device|memory|program|launch|profile)/'

may 'quoth/ir/|fmt/' dsl/ir
may 'quoth/ir/' include/quoth/ir
may "$dsl|dsl/[a-z_]*\\.hpp|fmt/" dsl/*.?pp
may "$dsl" include/quoth/dsl/!(operators.hpp)
may "$dsl|boost/proto" include/quoth/dsl/operators.hpp
may "$codegen" include/quoth/codegen
may "$codegen|codegen/" codegen/!(quotation.cpp)
may 'quoth/(dsl/|codegen/|quotation)' codegen/quotation.cpp include/quoth/quotation.hpp
may "$runtime" include/quoth/runtime
may "$runtime|$runtime_sources|quoth/(codegen/|opencl)|CL/|boost/|fmt/" runtime/{device,memory,program,launch,profile}
may "$runtime|$runtime_sources|runtime/(cli|mpi)/|quoth/(codegen/|mpi)|CLI/|mpi|fmt/" runtime/cli runtime/mpi
algorithm='quoth/(algorithm/|runtime/|dsl/|ir/|quoth|quotation)'
may "$algorithm" include/quoth/{algorithm{,.hpp},quoth.hpp}
may "$algorithm|$runtime_sources|runtime/algorithm/|fmt/" runtime/algorithm
may 'quoth/(algorithm|dsl/|quoth|mpi|opencl)|CLI/|fmt/|support/' examples
exit $status
