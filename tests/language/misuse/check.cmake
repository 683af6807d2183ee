# Compiles one case of cases.cpp, and judges what the compiler says.
#   cmake -DCOMPILER=... -DFLAGS=... -DHEADER=... -DCASE=name -DSAYS=words -P check.cmake
# With no CASE it precompiles HEADER instead, and with no SAYS the case must compile.

set(ENV{LC_ALL} C)
if(NOT CASE)
    file(WRITE ${HEADER} "#include <quoth/algorithm.hpp>\n#include <quoth/arrays.hpp>\n")
    execute_process(COMMAND ${COMPILER} ${FLAGS} -x c++-header ${HEADER} -o ${HEADER}.gch COMMAND_ERROR_IS_FATAL ANY)
    return()
endif()

execute_process(
    COMMAND ${COMPILER} ${FLAGS} -fsyntax-only -include ${HEADER} -DCASE_${CASE} ${CMAKE_CURRENT_LIST_DIR}/cases.cpp
    RESULT_VARIABLE failed ERROR_VARIABLE output)
string(REGEX MATCH "error: [^\n]*" first_error "${output}")
string(FIND "${first_error}" "${SAYS}" position)
string(REGEX REPLACE "[^\n]" "" line_ends "${output}")
string(LENGTH "${line_ends}" lines)

if(NOT SAYS)
    if(failed)
        set(verdict "it must compile")
    endif()
elseif(NOT failed)
    set(verdict "it must not compile")
elseif(position EQUAL -1)
    set(verdict "the first error must say \"${SAYS}\"")
elseif(lines GREATER_EQUAL 60)
    set(verdict "the output has ${lines} lines")
elseif(CASE MATCHES "^(std_|host_(function|operator|predicate|comparator))" AND output MATCHES "error: .*error: ")
    set(verdict "there must be only one error")
elseif(output MATCHES "proto::")
    set(verdict "the output shows Proto's types")
endif()
if(verdict)
    message("${output}")
    message(FATAL_ERROR "${CASE}: ${verdict}")
endif()
