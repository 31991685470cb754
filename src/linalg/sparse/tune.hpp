#pragma once
#include <cstdlib>
inline long tune(const char* name, long usual) {
  const char* text = std::getenv(name);
  return text ? std::atol(text) : usual;
}
