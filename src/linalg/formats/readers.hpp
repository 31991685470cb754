// One reader for each format, and the tests by which a text's format is told.
#pragma once

#include "headrace/io/line_reader.hpp"
#include "linalg/formats/contents.hpp"
#include "linalg/formats/fields.hpp"

namespace headrace::linalg {

bool is_matrix_market(const TextStart& start);
Contents read_matrix_market(CpuExecutor& cpu, io::LineReader lines);

bool is_harwell_boeing(const TextStart& start);
Contents read_harwell_boeing(CpuExecutor& cpu, io::LineReader lines);

bool is_octave_text(const TextStart& start);
Contents read_octave_text(CpuExecutor& cpu, io::LineReader lines);

Contents read_metis(CpuExecutor& cpu, io::LineReader lines);
Contents read_npy(CpuExecutor& cpu, io::Input input);
Contents read_npz(CpuExecutor& cpu, io::Input input);
Contents read_table(CpuExecutor& cpu, io::LineReader lines, const TextStart& start);

struct EdgeLayout;
Contents read_edge_list(CpuExecutor& cpu, io::LineReader lines, const EdgeLayout& layout, bool undirected);

}  // namespace headrace::linalg
