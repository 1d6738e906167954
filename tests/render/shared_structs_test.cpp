// The host's compiler and the device's must lay out the structs of kernels/shared/ alike.
#include <gtest/gtest.h>

#include "device/buffer.hpp"
#include "device/launch.hpp"
#include "shared/bla.h"
#include "shared/grid.h"
#include "shared/look.h"
#include "shared/order.h"
#include "shared/pass.h"
#include "shared/records.h"
#include "shared/smoothing.h"
#include "shared/strip.h"
#include "support/test_device.hpp"

namespace escapade {
namespace {

struct SharedLayout {
  std::string name, member;
  std::array<cl_ulong, 2> size_and_offset;
};

// Any padding that only one side has would move a late member, or change the size.
#define LAYOUT(name, member, ...)                                          \
  SharedLayout {                                                           \
#name, #member, { sizeof(__VA_ARGS__), offsetof(__VA_ARGS__, member) } \
  }

template <class Real, int Parts>
void expect_same_layouts() {
  using ThisBla = Bla<Real, Parts>;
  const std::vector<SharedLayout> layouts{LAYOUT(floatexp, exponent, floatexp<Real>),
                                          LAYOUT(Bla, linear_size, ThisBla),
                                          LAYOUT(Series, is_coupled, Series<Real>),
                                          LAYOUT(Block, special, Block),
                                          LAYOUT(Transform, is_quadratic, Transform<Real>),
                                          LAYOUT(Grid, rest_y, Grid<Real>),
                                          LAYOUT(FrameGrid, limit, FrameGrid<Real>),
                                          LAYOUT(Constants, arguments, Constants<Real>),
                                          LAYOUT(Smoothing, phases, Smoothing),
                                          LAYOUT(Pass, early, Pass),
                                          LAYOUT(StepSums, escape_steps, StepSums),
                                          LAYOUT(ShadeParams, width, ShadeParams),
                                          LAYOUT(BandOrder, width_reciprocal, BandOrder),
                                          LAYOUT(SortPass, flip, SortPass),
                                          LAYOUT(RecordDetail, period, RecordDetail),
                                          LAYOUT(Level, first_ray, Level),
                                          LAYOUT(StripView, height, StripView)};
  ProgramSource source;
  source.define("DOUBLE_PRECISION", sizeof(Real) == 8).define("MAP_PARTS", Parts).include("common/real.cl");
  for (const char* file : {"bla", "grid", "look", "order", "pass", "records", "smoothing", "strip"})
    source.include(fmt::format("shared/{}.h", file));
  std::string body;
  for (const SharedLayout& layout : layouts) {
    body += fmt::format("{{ {0} s; *out++ = sizeof s; *out++ = (char*)&s.{1} - (char*)&s; }}\n", layout.name,
                        layout.member);
  }
  source.append("test", fmt::format("kernel void layouts(global ulong* out) {{\n{}}}\n", body));

  Device& device = test_device();
  cl::Kernel kernel(device.program(source), "layouts");
  const cl::Buffer out = device.allocate(layouts.size() * 2 * sizeof(cl_ulong));
  launch(device.queue(), kernel, {1}, out);
  const auto found = read_buffer<std::array<cl_ulong, 2>>(device, out, layouts.size());
  for (std::size_t i = 0; i < layouts.size(); ++i) EXPECT_EQ(found[i], layouts[i].size_and_offset) << layouts[i].name;
}

TEST(SharedStructs, HaveOneLayoutInDoubles) { expect_same_layouts<double, 2>(); }

TEST(SharedStructs, HaveOneLayoutInFloats) { expect_same_layouts<float, 4>(); }

}  // namespace
}  // namespace escapade
