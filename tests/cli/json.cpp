#include "cli/json.hpp"

#include <nlohmann/json.hpp>
#include <stdexcept>

namespace headrace::test {

Json::Json(std::string_view text) {
  const nlohmann::json object = nlohmann::json::parse(text);
  if (!object.is_object()) {
    throw std::runtime_error("the JSON is not an object");
  }
  const nlohmann::json flat = object.flatten();
  for (const auto& [pointer, value] : flat.items()) {
    values_[pointer.substr(1)] = value.dump();
  }
}

const std::string& Json::operator[](const std::string& path) const {
  if (!has(path)) {
    throw std::runtime_error("the JSON has no " + path);
  }
  return values_.at(path);
}

std::string Json::text(const std::string& path) const {
  return nlohmann::json::parse((*this)[path]).get<std::string>();
}

}  // namespace headrace::test
