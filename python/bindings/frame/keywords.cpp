#include "frame/keywords.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "frame/text.hpp"
#include "headrace/core/error.hpp"
#include "headrace/io/text.hpp"

namespace headrace::python {

bool Keywords::flag(const char* name) const {
  const nb::object value = get(name);
  // NumPy's booleans are not Python's, and the word "false" is true.
  if (PyNumber_Check(value.ptr()) == 0) {
    refuse_type(name, "True or False");
  }
  return static_cast<bool>(nb::bool_(value));
}

std::int64_t Keywords::integer(const char* name, std::int64_t least, std::int64_t most) const {
  const nb::object value = get(name);
  if (PyIndex_Check(value.ptr()) == 0 || nb::isinstance<nb::bool_>(value)) {
    refuse_type(name, "an int");
  }
  int overflow = 0;
  const std::int64_t number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (PyErr_Occurred() != nullptr) {
    throw nb::python_error();
  }
  if (overflow != 0 || number < least || number > most) {
    const bool low = overflow < 0 || (overflow == 0 && number < least);
    throw InputError(fmt::format("{} must be at {} {}, not {}", name, low ? "least" : "most",
                                 low ? least : most, nb::str(value).c_str()));
  }
  return number;
}

double Keywords::number(const char* name) const {
  const nb::object value = get(name);
  if (PyNumber_Check(value.ptr()) == 0 || nb::isinstance<nb::bool_>(value)) {
    refuse_type(name, "a number");
  }
  return static_cast<double>(nb::float_(value));
}

std::vector<double> Keywords::numbers(const char* name) const {
  const nb::object value = get(name);
  if (PySequence_Check(value.ptr()) == 0) {
    refuse_type(name, "a sequence of numbers");
  }
  std::vector<double> all;
  for (const nb::handle item : value) {
    if (PyNumber_Check(item.ptr()) == 0) {
      refuse_type(name, "a sequence of numbers");
    }
    all.push_back(static_cast<double>(nb::float_(item)));
  }
  return all;
}

std::string Keywords::text(const char* name) const {
  if (!is_text(name)) {
    refuse_type(name, "a str");
  }
  return std::string(text_of(get(name)));
}

std::string Keywords::path(const char* name) const {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(get(name).ptr(), static_cast<void*>(&encoded)) == 0) {
    PyErr_Clear();
    refuse_type(name, "a name or a path");
  }
  return std::string(text_of(nb::steal(encoded)));
}

std::size_t Keywords::place_among(const char* name, std::string_view word,
                                  const std::vector<std::string_view>& words) {
  const auto found = std::ranges::find(words, io::lower_case(word));
  if (found == words.end()) {
    throw InputError(fmt::format("{} must be one of {}, not '{}'", name, fmt::join(words, ", "), word));
  }
  return found - words.begin();
}

void Keywords::refuse_type(const char* name, std::string_view wanted) const {
  throw nb::type_error(
      fmt::format("{} must be {}, not {}", name, wanted, nb::inst_name(get(name)).c_str()).c_str());
}

}  // namespace headrace::python
