#include "render/execution.hpp"

#include "scene/scene.hpp"

namespace escapade {
namespace {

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

Size parse_tile(std::string_view text) { return parse_size(text, longest_side); }

}  // namespace

std::string order_label(const Execution& execution) {
  return execution.order == Order::Given ? execution.order_file : std::string(name_of(order_names, execution.order));
}

std::span<const Setting<Execution>> execution_settings() {
  static const std::vector<Setting<Execution>> settings{
      setting("device", "Execution", &Execution::device, ValueType<std::string>{"gpu|cpu|all|INDEX|NAME", parse_device},
              "Where to compute; only zoom and animate use all at once (the fastest for the job)"),
      setting("reference", "Execution", &Execution::reference_place, choice_type(reference_place_names),
              "Where a deep view's reference orbit is computed"),
      setting("reference-cache", "Execution", &Execution::uses_reference_cache, choice_type(switches),
              "Whether reference orbits are kept on disk for later runs (on)"),
      setting("keep-samples", "Execution", &Execution::keeps_samples, choice_type(switches),
              "Whether an EXR keeps the records of every sample, for coloring it again (off)"),
      setting("band-pixels", "Execution", &Execution::band_pixels, count_type(1, 1U << 28),
              "The most pixels computed at once, which sets the memory used"),
      {"order", "Ordering", choice_type(order_names).form + "|FILE.npy", "Which pixel each work-item gets",
       parse_order},
      setting("schedule", "Ordering", &Execution::schedule, choice_type(schedule_names),
              "Whether lanes keep their pixels, or survivors are packed"),
      setting("tile", "Ordering", &Execution::tile, ValueType<Size>{"WxH", parse_tile},
              "The tile of the tiled and sorted orders (a warp's or a vector's worth)"),
      setting("seed", "Ordering", &Execution::seed, count_type(0, UINT64_MAX), "The seed of the shuffled order (1)"),
      setting("access", "Ordering", &Execution::access, choice_type(access_names), "Where a lane gets its point"),
      setting("kernel", "Ordering", &Execution::kernel, choice_type(kernel_names),
              "Tuned; plain, which it must equal; or polar, a slow one to study"),
      setting("group-size", "Ordering", &Execution::group_size, count_type(1, 1024),
              "Work-items in a group of the iterate kernel"),
  };
  return settings;
}

}  // namespace escapade
