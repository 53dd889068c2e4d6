find_package(Threads REQUIRED)

if(FOREGATE_PYTHON)
    find_package(Python 3.11 COMPONENTS Interpreter Development.Module
        OPTIONAL_COMPONENTS Development.Embed)
    if(NOT Python_Development.Module_FOUND)
        message(FATAL_ERROR "The headers of Python 3.11 or later are missing; install python3-dev")
    endif()
    # pip brings pybind11 and Boost as Python packages, which CMake does not search by itself.
    foreach(package pybind11 libboost_headers)
        execute_process(
            COMMAND "${Python_EXECUTABLE}" -c "import ${package} as p; print(list(p.__path__)[0])"
            OUTPUT_VARIABLE ${package}_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    endforeach()
    find_package(pybind11 2.13 CONFIG HINTS "${pybind11_folder}")
    if(NOT pybind11_FOUND)
        message(FATAL_ERROR "pybind11 is missing; run: pip install pybind11")
    endif()
endif()

if(libboost_headers_folder)
    add_library(Boost::headers INTERFACE IMPORTED)
    target_include_directories(Boost::headers INTERFACE "${libboost_headers_folder}/include")
else()
    find_package(Boost 1.81 CONFIG)
    if(NOT Boost_FOUND)
        message(FATAL_ERROR "Boost 1.81 or later is missing; install libboost-dev")
    endif()
endif()

if(FOREGATE_IO_URING)
    find_library(URING_LIBRARY uring)
    if(NOT URING_LIBRARY)
        message(FATAL_ERROR "liburing is missing; install liburing-dev")
    endif()
endif()

foreach(need IN ITEMS "crypto;openssl/evp.h;libssl-dev" "crypt;crypt.h;libcrypt-dev"
        "pcre2-8;pcre2.h;libpcre2-dev")
    list(POP_FRONT need name header package)
    find_library(${name}_LIBRARY ${name})
    find_path(${name}_HEADERS ${header})
    if(NOT ${name}_LIBRARY OR NOT ${name}_HEADERS)
        message(FATAL_ERROR "lib${name} or its headers are missing; install ${package}")
    endif()
    include_directories(SYSTEM "${${name}_HEADERS}")
endforeach()
