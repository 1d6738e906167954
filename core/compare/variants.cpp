#include "compare/variants.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

namespace escapade {
namespace {

std::vector<std::string_view> items_of(const std::string& list) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(list, ignored)) return {list};  // A file's name may hold a comma.
  return split(list, ',');
}

Execution with_item(Execution execution, std::string_view name, std::string_view item) {
  const auto row = std::ranges::find(execution_settings(), name, &Setting<Execution>::name);
  with_context(fmt::format("--{} {}", name, shown(item)), [&] { row->parse(execution, item); });
  if (execution.order != Order::Tiled && execution.order != Order::Sorted && execution.order != Order::Auto) {
    execution.tile.reset();
  }
  return execution;
}

std::vector<Execution> multiplied(const std::vector<Execution>& variants, std::string_view name,
                                  const std::string& list) {
  std::vector<Execution> product;
  for (const Execution& variant : variants) {
    for (const std::string_view item : items_of(list)) {
      Execution next = with_item(variant, name, item);
      const auto is_next = [&](const Execution& earlier) { return same_variant(earlier, next); };
      if (std::ranges::none_of(product, is_next)) product.push_back(std::move(next));
      if (product.size() > most_variants) {
        throw InputError("--{} {}: the lists make more than {} rows; shorten them, or run compare several times", name,
                         shown(list), most_variants);
      }
    }
  }
  return product;
}

}  // namespace

std::vector<Execution> variants_of(const Execution& base, Lists lists) {
  std::vector<std::string_view> orders = names_in(order_names);
  std::erase(orders, name_of(order_names, Order::Auto));
  lists.try_emplace("order", fmt::format("{}", fmt::join(orders, ",")));
  lists.try_emplace("schedule", name_of(schedule_names, Schedule::Static));
  lists.try_emplace("access", name_of(access_names, Access::Packed));
  std::vector<Execution> variants{base};
  for (const std::string_view name : listed_settings) {
    if (const auto list = lists.find(name); list != lists.end()) variants = multiplied(variants, name, list->second);
  }
  return variants;
}

std::span<const Setting<Repeats>> repeat_settings() {
  constexpr unsigned most_runs = 10'000;
  static const std::vector<Setting<Repeats>> settings{
      setting("runs", "Comparison", &Repeats::runs, count_type(1, most_runs),
              fmt::format("Timed runs of each row ({})", Repeats().runs)),
      setting("warmup", "Comparison", &Repeats::warmup, count_type(0, most_runs),
              fmt::format("Untimed runs before them ({})", Repeats().warmup))};
  return settings;
}

bool same_variant(const Execution& one, const Execution& other) {
  return one.order == other.order && order_label(one) == order_label(other) && one.tile == other.tile &&
         one.schedule == other.schedule && one.access == other.access && one.kernel == other.kernel &&
         one.group_size == other.group_size;
}

std::vector<std::string> labels_of(const std::vector<Execution>& variants) {
  const auto varies = [&](auto setting) {
    return std::ranges::any_of(variants, [&](const Execution& one) { return one.*setting != variants[0].*setting; });
  };
  std::vector<std::string> labels;
  for (const Execution& variant : variants) {
    std::string& label = labels.emplace_back(order_label(variant));
    if (variant.tile) label += fmt::format(" {}x{}", variant.tile->width, variant.tile->height);
    if (varies(&Execution::schedule)) label += fmt::format(", {}", name_of(schedule_names, variant.schedule));
    if (varies(&Execution::access)) label += fmt::format(", {}", name_of(access_names, variant.access));
    if (varies(&Execution::kernel)) label += fmt::format(", {}", name_of(kernel_names, variant.kernel));
    if (varies(&Execution::group_size)) label += fmt::format(", group {}", variant.group_size.value_or(0));
  }
  return labels;
}

}  // namespace escapade
