// The one file of the program that includes nlohmann-json, which is slow to compile and slower to lint.
#include "frame/figures.hpp"

#include <nlohmann/json.hpp>

namespace headrace::cli {
namespace {

using Json = nlohmann::ordered_json;

struct ToJson {
  Json operator()(std::monostate /*nothing*/) const { return nullptr; }

  Json operator()(const Figures& figures) const {
    Json object = Json::object();
    for (const Figures::Entry& entry : figures.entries()) {
      object[entry.name] = std::visit(*this, entry.value);
    }
    return object;
  }

  Json operator()(const std::vector<Figures>& list) const {
    Json array = Json::array();
    for (const Figures& figures : list) {
      array.push_back((*this)(figures));
    }
    return array;
  }

  template <class Plain>
  Json operator()(const Plain& value) const {
    return value;
  }
};

}  // namespace

std::string to_json(const Figures& figures) {
  constexpr int one_line = -1;
  return ToJson()(figures).dump(one_line, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + '\n';
}

}  // namespace headrace::cli
