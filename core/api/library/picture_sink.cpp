#include "api/library/picture_sink.hpp"

#include "base/parallel.hpp"

namespace escapade {
namespace {

template <class Value>
void make_room(std::vector<Value>& values, std::size_t count) {
  values.reserve(count);
  prefault(values.data(), count * sizeof(Value));
}

}  // namespace

void PictureSink::begin(const ImageHeader& header) {
  header_ = header;
  picture_.width = header.size.width;
  picture_.height = header.size.height;
  picture_.depth = header.depth;
  picture_.scene = header.scene;
  const std::size_t pixels = header.size.area();
  make_room(picture_.colors, pixels * header.color_bytes());
  if (channels_[Channel::Count]) make_room(picture_.counts, pixels);
  if (!channels_[Channel::Detail]) return;
  make_room(picture_.smooth, pixels);
  make_room(picture_.distance, pixels);
  make_room(picture_.periods, pixels);
  for (const std::string_view name : header.statistics.names())
    make_room(picture_.statistics[std::string(name)], pixels);
}

void PictureSink::write(const Rows& rows) {
  std::vector<std::function<void()>> parts{
      [&] { picture_.colors.insert(picture_.colors.end(), rows.colors.begin(), rows.colors.end()); },
      [&] { picture_.counts.insert(picture_.counts.end(), rows.counts.begin(), rows.counts.end()); }};
  const auto add = [&](auto& values, auto read) {
    parts.emplace_back([&values, read, count = rows.details.size()] {
      for (std::size_t pixel = 0; pixel < count; ++pixel) values.push_back(read(pixel));
    });
  };
  if (channels_[Channel::Detail]) {
    add(picture_.smooth, [&](std::size_t pixel) { return rows.smooth_at(pixel, header_.limit); });
    add(picture_.distance, [&](std::size_t pixel) { return rows.details[pixel].distance; });
    add(picture_.periods, [&](std::size_t pixel) { return rows.period_at(pixel, header_.limit); });
    for (std::size_t k = 0; const std::string_view name : header_.statistics.names()) {
      add(picture_.statistics[std::string(name)],
          [&, place = k++, count = header_.statistics.size()](std::size_t pixel) {
            return rows.statistics[pixel * count + place];
          });
    }
  }
  parallel_for(parts.size(), [&](std::size_t part) { parts[part](); });
}

}  // namespace escapade
