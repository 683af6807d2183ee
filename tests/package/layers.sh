#!/usr/bin/env bash
# usage: layers.sh SOURCE_DIR
# Fails if a file includes what its layer may not use, so that dependencies keep pointing one way, or if one tests for
# a brand outside the table of drivers.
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
runtime='quoth/(ir/|runtime/|quotation|dsl/(range|pixels|detail/(trace|lasting_ptr)))'
runtime_sources='runtime/(device|memory|program|launch|profile)/'

may 'quoth/ir/|fmt/' dsl/ir
may 'quoth/ir/' include/quoth/ir
may "$dsl|dsl/[a-z_]*\\.hpp|fmt/" dsl/*.?pp
may "$dsl|dsl/(derivative/|recorder)|fmt/" dsl/derivative
may "$dsl" include/quoth/dsl/!(operators.hpp)
may "$dsl|boost/proto" include/quoth/dsl/operators.hpp
may "$codegen" include/quoth/codegen
may "$codegen|codegen/analysis/" codegen/analysis
may "$codegen|codegen/(analysis|lower)/" codegen/lower
may "$codegen|codegen/(analysis|lower|print)/" codegen/print
may "$codegen|codegen/(analysis|lower|targets)/" codegen/targets
may "$codegen|codegen/" codegen/pipeline.cpp
may 'quoth/(dsl/|codegen/|quotation)' codegen/{quotation,subgroup_check}.cpp include/quoth/quotation.hpp
may "$runtime|boost/preprocessor" include/quoth/runtime
may "$runtime|$runtime_sources|quoth/(codegen/|opencl)|CL/|boost/|fmt/" runtime/{device,memory,program,launch,profile}
may "$runtime|$runtime_sources|runtime/mpi/|quoth/mpi|mpi|fmt/" runtime/mpi
may "quoth/|$runtime_sources|runtime/(cli|algorithm/tuning)/|CLI/|fmt/" runtime/cli
algorithm='quoth/(algorithm/|runtime/|dsl/|ir/|quoth|quotation)'
may "$algorithm" include/quoth/{algorithm{,.hpp},quoth.hpp}
may "$algorithm|$runtime_sources|runtime/algorithm/|boost/(crc|property_tree)|fmt/" runtime/algorithm
arrays="$algorithm|quoth/arrays/"
may "$arrays|boost/proto" include/quoth/arrays{,.hpp}
below_arrays="$arrays|$runtime_sources|runtime/algorithm/|boost/container/|fmt/"
may "$below_arrays|runtime/arrays/graph/" runtime/arrays/graph
may "$below_arrays|runtime/arrays/(graph|kernel)/" runtime/arrays/kernel
may "$below_arrays|runtime/arrays/(graph|kernel|plan)/" runtime/arrays/plan
may "$below_arrays|runtime/arrays/(graph|kernel|plan|run)/" runtime/arrays/run
may "$below_arrays|runtime/arrays/" runtime/arrays/*.?pp
may "$arrays|quoth/arrays" include/quoth/derivative.hpp
may "$below_arrays|runtime/(arrays|derivative)/|dsl/(derivative/|recorder)" runtime/derivative
may 'quoth/(algorithm|arrays|derivative|dsl/|quoth|mpi|opencl)|CLI/|fmt/|support/' examples

# Comments and messages may name a brand. Code may not, nor look at the names that a driver gives itself.
brands='nvidia|cuda|rusticl|llvmpipe|mesa|oclgrind|pocl|portable computing|intel|amd|rocm|apple'
comparison='[!=]=|\.(find|starts_with|ends_with|contains|compare)\('
library=$(grep -rn '' --include='*.[ch]pp' --exclude=driver_table.cpp include dsl codegen runtime | sed -E 's/:/ /2')
# Asking whether two devices have the same driver names none.
library=$(sed -E 's/\.platform [!=]= [a-z_]+\.platform//g' <<<"$library")
without_comments=$(sed -E 's#(^| )//.*##' <<<"$library")
without_texts=$(sed -E 's/"([^"\\]|\\.)*"/""/g' <<<"$without_comments")
# An extension's query has its vendor's suffix, and falls under the next rule.
without_queries=$(sed -E 's/\bCL_DEVICE_[A-Z_]+//g' <<<"$without_texts")
if grep -iE "^[^ ]* .*(\\b|_)($brands)(\\b|_)" <<<"$without_queries" ||
    grep -iE "($comparison) *\"[^\"]*\\b($brands)\\b" <<<"$without_comments" ||
    grep -E "^[^ ]* .*(\\.|->)(platform|vendor|driver) *($comparison)" <<<"$without_texts"; then
    echo "^ Only runtime/device/driver_table.cpp may know brands. Ask for a capability or a quirk." >&2
    status=1
fi
# One vendor's extensions belong to the code that asks the driver, and its assembly to the targets' spellings.
if grep -E '\bcl[_-](nv|amd|intel)[_-]|[A-Za-z]_?(NV|AMD|INTEL)\b' <<<"$without_comments" | grep -v '^runtime/device/' ||
    grep -E '\basm( volatile)? *\(' <<<"$without_comments" | grep -v '^codegen/targets/' ||
    grep -E '\bptx\b' <<<"$without_texts" | grep -vE '^(codegen/(targets/|pipeline)|runtime/device/|.*/target\.hpp)'; then
    echo "^ Only runtime/device may use a vendor's extension, and only codegen/targets its assembly." >&2
    status=1
fi
exit $status
