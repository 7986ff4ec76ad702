#pragma once

#include <stdexcept>

namespace renewnat {

// Reaches Python as a RenewNATError.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const char* message) {
  if (!holds) throw Error(message);
}

}  // namespace renewnat
