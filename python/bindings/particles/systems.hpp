#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <vector>

#include "headrace/particles/vector.hpp"

namespace headrace::python {

using Triples =
    nanobind::ndarray<const double, nanobind::shape<-1, 3>, nanobind::c_contig, nanobind::device::cpu>;
using Reals = nanobind::ndarray<const double, nanobind::ndim<1>, nanobind::c_contig, nanobind::device::cpu>;

std::vector<particles::Vector> to_vectors(const Triples& array);
nanobind::object to_triples(std::vector<particles::Vector> vectors);

void bind_systems(nanobind::module_& module);

}  // namespace headrace::python
