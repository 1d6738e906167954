// Owns an open file of OpenEXR's C library.
#pragma once

#include <OpenEXR/openexr.h>

namespace escapade {

class ExrContext {
 public:
  ExrContext() = default;
  ExrContext(const ExrContext&) = delete;
  ExrContext& operator=(const ExrContext&) = delete;
  ~ExrContext() {
    if (context_ != nullptr) exr_finish(&context_);
  }

  [[nodiscard]] exr_context_t get() const { return context_; }
  // The call that opens the file writes its context here.
  [[nodiscard]] exr_context_t* place() { return &context_; }

 private:
  exr_context_t context_ = nullptr;
};

// Left to itself, the library prints its errors.
inline exr_context_initializer_t quiet_exr_options() {
  exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
  options.error_handler_fn = [](exr_const_context_t, exr_result_t, const char*) {};
  return options;
}

}  // namespace escapade
