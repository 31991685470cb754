#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <string_view>

namespace headrace::python {

namespace nb = nanobind;

/// Files may hold any bytes. One that is not UTF-8 becomes an escape, such as `\xff`.
inline nb::str to_str(std::string_view text) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace");
  if (decoded == nullptr) {
    throw nb::python_error();
  }
  return nb::steal<nb::str>(decoded);
}

/// The contents of a `bytes`, or a `str` in UTF-8. They last as long as the object.
inline std::string_view text_of(nb::handle text) {
  if (nb::isinstance<nb::bytes>(text)) {
    const auto bytes = nb::borrow<nb::bytes>(text);
    return {bytes.c_str(), bytes.size()};
  }
  Py_ssize_t size = 0;
  const char* data = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (data == nullptr) {
    throw nb::python_error();
  }
  return {data, static_cast<std::size_t>(size)};
}

}  // namespace headrace::python
