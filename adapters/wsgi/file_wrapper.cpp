#include "foregate/adapters/wsgi/file_wrapper.hpp"

#include <sys/stat.h>

#include "foregate/adapters/wsgi/gil.hpp"
#include "foregate/gateway/io/pipe.hpp"

namespace foregate::wsgi {
namespace {

// Having fileno() is not enough: a GzipFile gives that of the compressed file.
bool is_plain_file(py::object file) {
    const py::module_ io = py::module_::import("io");
    const py::handle type = py::type::handle_of(file);
    if (type.is(io.attr("BufferedReader")) || type.is(io.attr("BufferedRandom"))) {
        file.attr("flush")();
        file = file.attr("raw");
    }
    return py::type::handle_of(file).is(io.attr("FileIO")) && file.attr("readable")().cast<bool>();
}

}  // namespace

void FileWrapper::bind_types(py::module_& module) {
    py::class_<FileWrapper>(module, "FileWrapper", py::module_local())
        .def(py::init<py::object, py::ssize_t>(), py::arg("filelike"), py::arg("blksize") = 65536)
        .def_readonly("filelike", &FileWrapper::file)
        .def_readonly("blksize", &FileWrapper::block_size)
        .def("__iter__", [](py::object self) { return self; })
        .def("__next__",
             [](const FileWrapper& self) {
                 py::object block = call_app(PyObject_CallOneArg, self.file.attr("read").ptr(),
                                             py::int_(self.block_size).ptr());
                 if (!py::bool_(block)) throw py::stop_iteration();
                 return block;
             })
        .def("close",
             [](const FileWrapper& self) {
                 if (!py::hasattr(self.file, "close")) return;
                 call_app(PyObject_CallNoArgs, self.file.attr("close").ptr());
             })
        // With these, Werkzeug seeks to a range instead of reading up to it.
        .def("seekable",
             [](const FileWrapper& self) {
                 return py::hasattr(self.file, "seekable") &&
                        py::bool_(self.file.attr("seekable")());
             })
        .def("seek", [](const FileWrapper& self,
                        const py::args& place) { return self.file.attr("seek")(*place); })
        .def("tell", [](const FileWrapper& self) { return self.file.attr("tell")(); });
}

std::optional<FileRange> FileWrapper::rest() const {
    if (!is_plain_file(file)) return std::nullopt;
    const int fd = file.attr("fileno")().cast<int>();
    struct stat status{};
    // Files in /proc and /sys have no blocks, and a size that is not their length.
    if (::fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_blocks == 0) {
        return std::nullopt;
    }
    const auto size = static_cast<std::uint64_t>(status.st_size);
    const auto offset = std::min(size, file.attr("tell")().cast<std::uint64_t>());
    return FileRange{
        .file = std::make_shared<UniqueFd>(duplicate(fd)), .offset = offset, .size = size - offset};
}

}  // namespace foregate::wsgi
