pybind11_add_module(_core NO_EXTRAS module.cpp settings.cpp)
target_link_libraries(_core PRIVATE foregate::wsgi)
install(TARGETS _core LIBRARY DESTINATION foregate COMPONENT wheel EXCLUDE_FROM_ALL)
