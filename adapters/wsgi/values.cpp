#include "foregate/adapters/wsgi/values.hpp"

#include "foregate/protocols/http/error.hpp"

namespace foregate::wsgi {
namespace {

std::string_view latin1_of(py::handle text, std::string_view role) {
    if (!PyUnicode_Check(text.ptr())) {
        throw py::type_error(ascii::concat(role, " must be str, not ", type_name(text)));
    }
    if (PyUnicode_KIND(text.ptr()) != PyUnicode_1BYTE_KIND) {
        throw py::value_error(ascii::concat(role, " must hold only Latin-1 characters"));
    }
    return {static_cast<const char*>(PyUnicode_DATA(text.ptr())),
            static_cast<std::size_t>(PyUnicode_GET_LENGTH(text.ptr()))};
}

py::object as_sequence(py::handle items, const char* complaint) {
    auto sequence = py::reinterpret_steal<py::object>(PySequence_Fast(items.ptr(), complaint));
    if (!sequence) throw py::error_already_set();
    return sequence;
}

}  // namespace

std::string type_name(py::handle object) { return Py_TYPE(object.ptr())->tp_name; }

std::span<PyObject*> items_of(py::handle sequence) {
    return {PySequence_Fast_ITEMS(sequence.ptr()),
            static_cast<std::size_t>(PySequence_Fast_GET_SIZE(sequence.ptr()))};
}

ResponseHead read_head(py::handle status, py::handle headers) {
    static constexpr const char* complaint = "the headers must be a list of (name, value) tuples";
    try {
        ResponseHead head;
        head.set_status(latin1_of(status, "the status"));
        const py::object list = as_sequence(headers, complaint);
        for (PyObject* header : items_of(list)) {
            if (!PyTuple_Check(header) && !PyList_Check(header)) throw py::type_error(complaint);
            const py::object pair = as_sequence(header, complaint);
            const std::span<PyObject*> parts = items_of(pair);
            if (parts.size() != 2) throw py::type_error(complaint);
            head.add(latin1_of(parts[0], "a header's name"),
                     latin1_of(parts[1], "a header's value"));
        }
        return head;
    } catch (const BadResponse& error) {
        PyErr_SetObject(PyExc_ValueError, py::bytes(error.what()).attr("decode")("latin-1").ptr());
        throw py::error_already_set();
    }
}

py::bytes read_piece(py::handle piece) {
    if (PyBytes_Check(piece.ptr())) return py::reinterpret_borrow<py::bytes>(piece);
    if (PyObject_CheckBuffer(piece.ptr()) == 0) {
        throw py::type_error("a response's body must be bytes, not " + type_name(piece));
    }
    auto bytes = py::reinterpret_steal<py::bytes>(PyBytes_FromObject(piece.ptr()));
    if (!bytes) throw py::error_already_set();
    return bytes;
}

}  // namespace foregate::wsgi
