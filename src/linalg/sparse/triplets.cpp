#include "headrace/linalg/sparse.hpp"
