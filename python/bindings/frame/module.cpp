// The native half of the Python package. Its users see only the typed functions in python/headrace.
#include <nanobind/nanobind.h>

#include <exception>

#include "frame/array.hpp"
#include "frame/context_pool.hpp"
#include "frame/gil.hpp"
#include "frame/points.hpp"
#include "frame/session.hpp"
#include "frame/table.hpp"
#include "frame/text.hpp"
#include "headrace/core/error.hpp"
#include "headrace/core/version.hpp"

namespace headrace::python {

#define HEADRACE_MODULE(name) void bind_##name(nb::module_& module);
#include "modules.inc"
#undef HEADRACE_MODULE

namespace {

void set_error(void* errors, const char* name, const Error& error) {
  PyErr_SetObject(nb::handle(static_cast<PyObject*>(errors)).attr(name).ptr(), to_str(error.what()).ptr());
}

void translate(const std::exception_ptr& thrown, void* errors) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    set_error(errors, "InputError", error);
  } catch (const MemoryError& error) {
    set_error(errors, "OutOfMemoryError", error);
  } catch (const ResourceError& error) {
    set_error(errors, "ResourceError", error);
  }
}

void start_afresh_in_child() {
  forget_calls();
  context_pool().forget();
}

void bind_module(nb::module_ module, void (*bind)(nb::module_&)) {
  bind(module);
}

void bind_all(nb::module_& native) {
  nb::register_exception_translator(translate, nb::module_::import_("headrace._errors").release().ptr());
  // A daemon thread's objects are never freed, which is no fault.
  nb::set_leak_warnings(false);
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(end_calls));
  nb::module_::import_("os").attr("register_at_fork")(nb::arg("after_in_child") =
                                                          nb::cpp_function(start_afresh_in_child));

  native.attr("__version__") = to_str(version());
  native.def("release_memory", [] { return context_pool().release_memory(); });
  bind_session(native);
  bind_array(native);
  bind_table(native);
  bind_points(native);

#define HEADRACE_MODULE(name) bind_module(native.def_submodule(#name), bind_##name);
#include "modules.inc"  // NOLINT(readability-duplicate-include)
#undef HEADRACE_MODULE
}

}  // namespace
}  // namespace headrace::python

NB_MODULE(_native, native) {
  headrace::python::bind_all(native);
}
