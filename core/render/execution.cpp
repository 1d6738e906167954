#include "render/execution.hpp"

#include <fmt/ranges.h>

#include <limits>

#include "order/order_file.hpp"
#include "scene/scene.hpp"

namespace escapade {
namespace {

template <class Table>
std::string form_of(const Table& table) {
  return fmt::format("{}", fmt::join(names_in(table), "|"));
}

std::string parse_device(std::string_view text) {
  if (trim(text).empty()) throw InputError("give gpu, cpu, all, or an index or a name from `escapade devices`");
  return std::string(trim(text));
}

void parse_order(Execution& how, std::string_view text) {
  const bool is_file = lower_case(trim(text)).ends_with(".npy");
  how.order = is_file ? Order::Given : parse_name(order_names, text);
  how.order_file = is_file ? text : "";
  how.permutation = is_file ? std::make_shared<std::vector<std::uint32_t>>(read_permutation(how.order_file)) : nullptr;
}

}  // namespace

std::string order_label(const Execution& execution) {
  return execution.order == Order::Given ? execution.order_file : std::string(name_of(order_names, execution.order));
}

std::span<const Setting<Execution>> execution_settings() {
  using Text = std::string_view;
  static const std::vector<Setting<Execution>> settings{
      {"device", "Execution", "gpu|cpu|all|INDEX|NAME",
       "Where to compute; only zoom uses all at once (the fastest for the job)",
       [](Execution& how, Text text) { how.device = parse_device(text); }},
      {"band-pixels", "Execution", "N", "The most pixels computed at once, which sets the memory used",
       [](Execution& how, Text text) { how.band_pixels = parse_count(text, 1, 1U << 28); }},
      {"order", "Ordering", form_of(order_names) + "|FILE.npy", "Which pixel each work-item gets", parse_order},
      {"schedule", "Ordering", form_of(schedule_names), "Whether lanes keep their pixels, or survivors are packed",
       [](Execution& how, Text text) { how.schedule = parse_name(schedule_names, text); }},
      {"tile", "Ordering", "WxH", "The tile of the tiled and sorted orders (a warp's or a vector's worth)",
       [](Execution& how, Text text) { how.tile = parse_size(text, longest_side); }},
      {"seed", "Ordering", "N", "The seed of the shuffled order (1)",
       [](Execution& how, Text text) { how.seed = parse_count(text, 0, std::numeric_limits<std::uint64_t>::max()); }},
      {"access", "Ordering", form_of(access_names), "Where a lane gets its point",
       [](Execution& how, Text text) { how.access = parse_name(access_names, text); }},
      {"kernel", "Ordering", form_of(kernel_names), "Tuned; plain, which it must equal; or polar, a slow one to study",
       [](Execution& how, Text text) { how.kernel = parse_name(kernel_names, text); }},
      {"group-size", "Ordering", "N", "Work-items in a group of the iterate kernel",
       [](Execution& how, Text text) { how.group_size = parse_count(text, 1, 1024); }},
  };
  return settings;
}

}  // namespace escapade
