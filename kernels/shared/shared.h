// The headers in this folder declare all that crosses between host and device, and both C++ and OpenCL C compile them.
// These macros cover the differences between the two languages.
#ifdef __cplusplus
#pragma once

#include <cstdint>

namespace escapade {
using uint = std::uint32_t;
static_assert(sizeof(long) == 8, "a long must be as wide as OpenCL's");
}  // namespace escapade

#define SHARED_BEGIN namespace escapade {
#define SHARED_END }
#define SHARED_STRUCT(name) struct name
// A struct that holds `real` is a template on the host, which fills it for either precision.
#define SHARED_TEMPLATE(parameter) template <parameter>
#define SHARED_TEMPLATE_2(first, second) template <first, second>
#define OF_REAL(name) name<real>
#define SHARED_ALIGNED(bytes) alignas(bytes)
#define HOST_DEFAULT(value) = (value)
// The host writes Order::Tiled, and a kernel Order_Tiled.
#define SHARED_ENUM(name) enum class name : uint
#define ENUMERATOR(name, value) value
#else
#define SHARED_BEGIN
#define SHARED_END
#define SHARED_STRUCT(name) \
  typedef struct name name; \
  struct name
#define SHARED_TEMPLATE(parameter)
#define SHARED_TEMPLATE_2(first, second)
#define OF_REAL(name) name
#define SHARED_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define HOST_DEFAULT(value)
#define SHARED_ENUM(name) \
  typedef uint name;      \
  enum
#define ENUMERATOR(name, value) name##_##value
#endif
