#include "render/execution.hpp"

#include <fmt/format.h>

#include <limits>

#include "scene/scene.hpp"

namespace escapade {
namespace {

template <class Table>
std::string form_of(const Table& table) {
  return fmt::format("{}", fmt::join(names_in(table), "|"));
}

std::string parse_device(std::string_view text) {
  if (trim(text).empty()) throw InputError("give gpu, cpu, or an index or a name from `escapade devices`");
  return std::string(trim(text));
}

}  // namespace

std::span<const Setting<Execution>> execution_settings() {
  using Text = std::string_view;
  static const std::vector<Setting<Execution>> settings{
      {"device", "Execution", "gpu|cpu|INDEX|NAME", "Where to compute (the best GPU, else the CPU)",
       [](Execution& how, Text text) { how.device = parse_device(text); }},
      {"band-pixels", "Execution", "N", "The most pixels computed at once, which sets the memory used",
       [](Execution& how, Text text) { how.band_pixels = parse_count(text, 1, 1U << 28); }},
      {"order", "Ordering", form_of(order_names), "Which pixel each work-item gets",
       [](Execution& how, Text text) { how.order = parse_name(order_names, text); }},
      {"tile", "Ordering", "WxH", "The tile of the tiled order (a warp's or a vector's worth)",
       [](Execution& how, Text text) { how.tile = parse_size(text, longest_side); }},
      {"seed", "Ordering", "N", "The seed of the shuffled order (1)",
       [](Execution& how, Text text) { how.seed = parse_count(text, 0, std::numeric_limits<std::uint64_t>::max()); }},
      {"access", "Ordering", form_of(access_names), "Where a lane gets its point",
       [](Execution& how, Text text) { how.access = parse_name(access_names, text); }},
      {"kernel", "Ordering", form_of(kernel_names), "The tuned kernel, or the plain one that it must equal",
       [](Execution& how, Text text) { how.kernel = parse_name(kernel_names, text); }},
      {"group-size", "Ordering", "N", "Work-items in a group of the iterate kernel",
       [](Execution& how, Text text) { how.group_size = parse_count(text, 1, 1024); }},
  };
  return settings;
}

}  // namespace escapade
