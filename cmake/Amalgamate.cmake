# Usage: cmake -DOUT=FOLDER -P Amalgamate.cmake
# Writes the core as one picket.c and one picket.h.
cmake_minimum_required(VERSION 3.21)
get_filename_component(root ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)

# Sets `text` to a file with its quoted includes in place: a header the first time only, an .inc file every time.
function(expand path)
  file(READ ${path} rest)
  get_filename_component(folder ${path} DIRECTORY)
  set(done "")
  while(rest MATCHES "#include \"([^\"]+)\"[^\n]*\n")
    set(line "${CMAKE_MATCH_0}")
    set(included ${folder}/${CMAKE_MATCH_1})
    foreach(base src include)
      if(NOT EXISTS ${included})
        set(included ${root}/${base}/${CMAKE_MATCH_1})
      endif()
    endforeach()
    string(FIND "${rest}" "${line}" start)
    string(LENGTH "${line}" length)
    math(EXPR end "${start} + ${length}")
    string(SUBSTRING "${rest}" 0 ${start} before)
    string(SUBSTRING "${rest}" ${end} -1 rest)
    set(text "")
    get_property(seen GLOBAL PROPERTY ${included})
    if(NOT seen OR included MATCHES "\\.inc$")
      set_property(GLOBAL PROPERTY ${included} TRUE)
      expand(${included})
    endif()
    string(APPEND done "${before}${text}")
  endwhile()
  set(text "${done}${rest}" PARENT_SCOPE)
endfunction()

file(READ ${root}/LICENSE licence)
set(notice "/* Picket, generated from its source tree.\n\n${licence}*/\n")

expand(${root}/include/picket/picket.h)
file(WRITE ${OUT}/picket.h "${notice}${text}")

set(code "")
file(GLOB sources ${root}/src/*/*.c)
foreach(source IN LISTS sources)
  expand(${source})
  file(RELATIVE_PATH name ${root} ${source})
  string(APPEND code "\n/* ${name} */\n${text}")
  # A source file's macros are its own.
  file(READ ${source} own)
  string(REGEX MATCHALL "\n#define [A-Za-z0-9_]+" macros "${own}")
  list(REMOVE_DUPLICATES macros)
  list(TRANSFORM macros REPLACE "\n#define (.*)" "#undef \\1\n")
  string(APPEND code ${macros})
endforeach()

# Internal names get internal linkage, so that only pk_ symbols leave the object file.
string(REGEX REPLACE "\nextern const " "\nconst " code "${code}")
string(REGEX REPLACE "\n([a-zA-Z][a-zA-Z0-9_ *]*[ *]pki_[a-z0-9_]+ ?[[(=,;])" "\nstatic \\1" code "${code}")
string(REGEX REPLACE "\nstatic (static|PKI_INLINE|typedef) " "\n\\1 " code "${code}")

file(WRITE ${OUT}/picket.c "${notice}#include \"picket.h\"\n
#if defined(__GNUC__)
#pragma GCC diagnostic ignored \"-Wunused-function\"
#pragma GCC diagnostic ignored \"-Wmissing-field-initializers\"
#endif\n${code}")
