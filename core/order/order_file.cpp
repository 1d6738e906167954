#include "order/order.hpp"

#include <regex>

#include "base/error.hpp"
#include "base/input_file.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

constexpr std::uint64_t most_entries = 1U << 28;

struct NpyLayout {
  std::size_t start = 0;
  std::size_t bytes = 0;  // An entry has this size.
  bool big_endian = false;
  bool is_signed = false;
  std::vector<std::uint64_t> shape;
  bool column_major = false;
};

std::uint64_t read_unsigned(std::string_view bytes, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<std::uint8_t>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

NpyLayout layout_of(std::string_view file) {
  if (file.size() < 12 || !file.starts_with("\x93NUMPY")) throw InputError("not a NumPy file; save it with numpy.save");
  const std::size_t length_bytes = file[6] == 1 ? 2 : 4;
  const std::size_t length = read_unsigned(file.substr(8, length_bytes), false);
  const std::string header(file.substr(8 + length_bytes, std::min<std::size_t>(length, 1024)));
  std::smatch type;
  std::smatch shape;
  if (!std::regex_search(header, type, std::regex(R"(descr['"]: *['"]([<>|=])([iu])([1248])['"])"))) {
    throw InputError("the array is not of integers; save it after .astype(int)");
  }
  if (!std::regex_search(header, shape, std::regex(R"(shape['"]: *\(((?:\d{1,9}L?(?:, *|(?=\))))*)\))"))) {
    throw InputError("the header is damaged; save the file again");
  }
  NpyLayout layout{8 + length_bytes + length, std::stoul(type[3]), type[1] == ">", type[2] == "i"};
  const std::string sides = shape[1];
  for (const std::string_view side : split(sides, ',')) {
    if (!side.empty()) layout.shape.push_back(std::stoul(std::string(side)));
  }
  layout.column_major = header.find("True") != std::string::npos;
  return layout;
}

// Returns the position in the file's array of the entry with this row-major index.
std::uint64_t position_of(const NpyLayout& layout, std::uint64_t number) {
  if (!layout.column_major) return number;
  std::uint64_t position = 0;
  for (auto side = layout.shape.rbegin(); side != layout.shape.rend(); number /= *side++) {
    position = position * *side + number % *side;
  }
  return position;
}

}  // namespace

std::vector<std::uint32_t> read_permutation(const std::string& path) {
  const std::string file = read_input(path, 8 * most_entries + 4096);
  const NpyLayout layout = layout_of(file);
  std::uint64_t count = 1;
  for (const std::uint64_t side : layout.shape) count = std::min(count * side, most_entries + 1);
  if (count == 0 || count > most_entries) throw InputError("give from 1 to {} entries, one a pixel", most_entries);
  if (file.size() < layout.start + count * layout.bytes) throw InputError("the file is cut short; save it again");

  std::vector<std::uint32_t> permutation(count);
  std::vector<bool> seen(count);
  for (std::uint64_t slot = 0; slot < count; ++slot) {
    const auto bytes =
        std::string_view(file).substr(layout.start + position_of(layout, slot) * layout.bytes, layout.bytes);
    const std::uint64_t pixel = read_unsigned(bytes, layout.big_endian);
    if (pixel >= count || (layout.is_signed && pixel >> (8 * layout.bytes - 1) != 0)) {
      throw InputError("entry {} is not a pixel; list each of 0 to {} once", slot, count - 1);
    }
    if (seen[pixel]) throw InputError("entry {} repeats pixel {}; list each of 0 to {} once", slot, pixel, count - 1);
    seen[pixel] = true;
    permutation[slot] = static_cast<std::uint32_t>(pixel);
  }
  return permutation;
}

}  // namespace escapade
