// Owns an open file of OpenEXR's C library.
#pragma once

#include <OpenEXR/openexr.h>

namespace escapade {

struct ExrContext {
  ExrContext() = default;
  ExrContext(const ExrContext&) = delete;
  ExrContext& operator=(const ExrContext&) = delete;
  ~ExrContext() {
    if (handle != nullptr) exr_finish(&handle);
  }

  exr_context_t handle = nullptr;
};

// Left to itself, the library prints its errors.
inline exr_context_initializer_t quiet_exr_options() {
  exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
  options.error_handler_fn = [](exr_const_context_t, exr_result_t, const char*) {};
  return options;
}

}  // namespace escapade
