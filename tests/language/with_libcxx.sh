#!/usr/bin/env bash
# usage: with_libcxx.sh SOURCE_DIR COMPILER [FLAG...]
# Builds the language and the runtime against libc++, whose variant has another layout, and runs sums.cpp on them.
set -euo pipefail
cd "$1"
shift
compile=("$@" -stdlib=libc++ -DFMT_HEADER_ONLY -DBOOST_NO_CXX98_FUNCTION_BASE= -DQUOTH_SKIPPED_STATUS=77
    -I. -Itests/support -w)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# unit NAME FILE...
unit() { printf '#include "%s"\n' "${@:2}" | "${compile[@]}" -c -x c++ - -o "$scratch/$1.o"; }
unit ir dsl/ir/*.cpp
unit dsl dsl/*.cpp
unit codegen codegen/*.cpp codegen/*/*.cpp codegen/*/*/*.cpp
unit runtime runtime/{device,memory,program,launch,profile}/*.cpp
unit tests tests/support/{main,support}.cpp tests/language/sums.cpp
"${compile[@]}" "$scratch"/*.o -lOpenCL -pthread -o "$scratch/sums"
# Mesa's Clover aborts in a process that has libc++.
OCL_ICD_VENDORS=pocl.icd QUOTH_DEVICE=cpu QUOTH_CACHE=off "$scratch/sums"
