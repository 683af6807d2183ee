# quoth_bind(target FILE.cl [NAMESPACE name] [DEFINES NAME=VALUE...] [INCLUDE_DIRS folder...] [FLAGS "options"])
#
# Lets `target` include "FILE.cl.hpp", which has a typed handle for each kernel. The header is written again when the
# file, or anything that it includes, changes.
function(quoth_bind target file)
    cmake_parse_arguments(PARSE_ARGV 2 bind "" "NAMESPACE;FLAGS" "DEFINES;INCLUDE_DIRS")
    if(bind_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "quoth_bind takes one file, and does not know: ${bind_UNPARSED_ARGUMENTS}")
    endif()
    if(NOT TARGET quoth::cli)
        message(FATAL_ERROR "quoth_bind needs the quoth command. Install CLI11 (libcli11-dev), and build Quoth again.")
    endif()

    get_filename_component(source "${file}" ABSOLUTE)
    get_filename_component(name "${file}" NAME)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/quoth_bind/${target}")
    set(header "${folder}/${name}.hpp")
    set(options "")
    foreach(each IN LISTS bind_DEFINES)
        list(APPEND options "--define=${each}")
    endforeach()
    foreach(each IN LISTS bind_INCLUDE_DIRS)
        get_filename_component(each "${each}" ABSOLUTE)
        list(APPEND options "--include=${each}")
    endforeach()
    if(DEFINED bind_NAMESPACE)
        list(APPEND options "--namespace=${bind_NAMESPACE}")
    endif()
    if(DEFINED bind_FLAGS)
        list(APPEND options "--flags=${bind_FLAGS}")
    endif()

    file(MAKE_DIRECTORY "${folder}")
    add_custom_command(OUTPUT "${header}"
        COMMAND quoth::cli bind "${source}" --output "${header}" --depfile "${header}.d" ${options}
        DEPENDS quoth::cli "${source}"
        DEPFILE "${header}.d"
        COMMENT "Binding the kernels of ${name}"
        VERBATIM)
    target_sources(${target} PRIVATE "${header}")
    target_include_directories(${target} PRIVATE "${folder}")
endfunction()
