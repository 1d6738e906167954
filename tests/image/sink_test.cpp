#include "image/sink.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <stb_image.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <random>

#include "base/error.hpp"
#include "support/scratch_folder.hpp"

namespace escapade {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Bytes = std::vector<std::uint8_t>;

// Flat areas, gradients and noise each take their own path through the deflater.
enum class Texture { Flat, Mixed, Noise };

struct Picture {
  ImageHeader header;
  Bytes colors;
};

Picture make_picture(Size size, unsigned depth, Texture texture) {
  std::mt19937 random(size.width);
  Bytes colors(size.area() * 3 * depth / 8);
  for (std::size_t i = 0; texture != Texture::Flat && i < colors.size(); ++i) {
    const bool noisy = texture == Texture::Noise || i / 5000 % 4 == 0;
    colors[i] = static_cast<std::uint8_t>(noisy ? random() : i / 97 + i % 3);
  }
  return {{size, depth}, colors};
}

// Bands are 0 to tallest_band rows high, or there is just one. Each is freed after its call, as a renderer would.
std::string write_picture(const std::string& path, const Picture& picture, std::uint32_t tallest_band = 0) {
  const Size size = picture.header.size;
  const std::size_t row_bytes = picture.colors.size() / size.height;
  std::mt19937 random(tallest_band);
  const auto sink = open_sink(path, size);
  sink->begin(picture.header);
  for (std::uint32_t row = 0; row < size.height;) {
    const auto wanted = static_cast<std::uint32_t>(tallest_band == 0 ? size.height : random() % (tallest_band + 1));
    const std::uint32_t height = std::min(wanted, size.height - row);
    const auto rows = std::span(picture.colors).subspan(row * row_bytes, height * row_bytes);
    sink->write({.height = height, .colors = Bytes(rows.begin(), rows.end())});
    row += height;
  }
  sink->finish();
  sink->commit();
  return read_file(path);
}

Picture decode(const std::string& path) {
  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_us, void (*)(void*)> samples(stbi_load_16(path.c_str(), &width, &height, nullptr, 3),
                                                          stbi_image_free);
  if (!samples) throw std::runtime_error(stbi_failure_reason());
  const Size size{static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height)};
  Picture picture{{size, stbi_is_16_bit(path.c_str()) != 0 ? 16U : 8U}};
  for (const stbi_us sample : std::span(samples.get(), 3 * size.area())) {
    if (picture.header.depth == 16) picture.colors.push_back(static_cast<std::uint8_t>(sample >> 8));
    picture.colors.push_back(static_cast<std::uint8_t>(sample));
  }
  return picture;
}

std::string chunks_of_type(const std::string& png, std::string_view type) {
  std::string data;
  for (std::size_t at = 8; at < png.size();) {
    std::size_t length = 0;
    for (const unsigned char byte : png.substr(at, 4)) length = length << 8 | byte;
    if (png.compare(at + 4, 4, type) == 0) data.append(png, at + 8, length);
    at += length + 12;
  }
  return data;
}

// stb_image skips the Adler-32 sum, so zlib is asked as well.
void expect_round_trip(const Picture& picture) {
  const ScratchFolder folder;
  const std::string stream = chunks_of_type(write_picture(folder / "a.png", picture), "IDAT");
  const Picture decoded = decode(folder / "a.png");
  EXPECT_EQ(decoded.header.size, picture.header.size);
  EXPECT_EQ(decoded.header.depth, picture.header.depth);
  EXPECT_TRUE(decoded.colors == picture.colors);
  Bytes filtered(picture.colors.size() + picture.header.size.height);
  uLongf length = filtered.size();
  EXPECT_EQ(uncompress(filtered.data(), &length, reinterpret_cast<const Bytef*>(stream.data()), stream.size()), Z_OK);
  EXPECT_EQ(length, filtered.size());
}

TEST(Png, OutsideDecodersReadTheSamePixels) {
  for (const Size size : {Size{1, 1}, Size{1, 257}, Size{1001, 777}, Size{100'000, 3}, Size{1, 100'000}}) {
    for (const unsigned depth : {8U, 16U}) {
      for (const Texture texture : {Texture::Flat, Texture::Mixed, Texture::Noise}) {
        SCOPED_TRACE(fmt::format("{}x{}, {} bits, texture {}", size.width, size.height, depth, int(texture)));
        expect_round_trip(make_picture(size, depth, texture));
      }
    }
  }
}

TEST(Png, WidestRowsSurviveSeveralBatches) { expect_round_trip(make_picture({1'000'000, 13}, 16, Texture::Mixed)); }

TEST(Png, BandsAndThreadsDoNotChangeTheBytes) {
  const ScratchFolder folder;
  for (const unsigned depth : {8U, 16U}) {
    const Picture picture = make_picture({1001, 777}, depth, Texture::Mixed);
    const std::string whole = write_picture(folder / "a.png", picture);
    // Bands of one row complete one strip at a time, which keeps all the work on this thread.
    for (const std::uint32_t tallest_band : {1, 7, 60, 87, 200, 500}) {
      EXPECT_TRUE(write_picture(folder / "a.png", picture, tallest_band) == whole) << tallest_band;
    }
  }
}

TEST(Png, CarriesItsSceneAsPlainTextBeforeThePixels) {
  const ScratchFolder folder;
  Picture picture = make_picture({3, 2}, 8, Texture::Noise);
  EXPECT_EQ(chunks_of_type(write_picture(folder / "a.png", picture), "iTXt"), "");
  picture.header.scene = "title = \"Übersee\"\nzoom = 615\n";
  const std::string png = write_picture(folder / "a.png", picture);
  EXPECT_EQ(chunks_of_type(png, "iTXt"), "escapade\0\0\0\0\0"s + picture.header.scene);
  EXPECT_EQ(chunks_of_type(png, "sRGB"), "\0"s);
  EXPECT_LT(png.find("iTXt"), png.find("IDAT"));
}

TEST(Png, PngcheckAcceptsIt) {
  if (std::system("command -v pngcheck >/dev/null") != 0) GTEST_SKIP() << "pngcheck is not installed";
  const ScratchFolder folder;
  for (const Size size : {Size{1, 1}, Size{1, 257}, Size{1001, 777}}) {
    for (const unsigned depth : {8U, 16U}) {
      Picture picture = make_picture(size, depth, Texture::Mixed);
      picture.header.scene = "zoom = 615\n";
      write_picture(folder / "a.png", picture);
      EXPECT_EQ(std::system(fmt::format("pngcheck -q <'{}'", folder / "a.png").c_str()), 0);
    }
  }
}

TEST(Npy, HoldsItsShapeAndCountsRowByRow) {
  const ScratchFolder folder;
  const std::vector<std::int64_t> counts{0, 1, 2, 3, 4, 0x0102'0304'0506'0708};
  const auto sink = open_sink(folder / "a.npy", {2, 3});
  sink->begin({.size = {2, 3}});
  sink->write({.height = 1, .counts = std::span(counts).first(2)});
  sink->write({.height = 2, .counts = std::span(counts).last(4)});
  sink->finish();
  sink->commit();
  std::string expected = "\x93NUMPY\1\0\x76\0{'descr': '<i8', 'fortran_order': False, 'shape': (3, 2), }"s;
  expected.resize(127, ' ');
  expected += '\n';
  for (const char count : {0, 1, 2, 3, 4}) expected += count + std::string(7, '\0');
  EXPECT_EQ(read_file(folder / "a.npy"), expected + "\x08\7\6\5\4\3\2\1");
}

TEST(Sink, FormatFollowsTheExtensionInAnyCase) {
  const ScratchFolder folder;
  EXPECT_EQ(open_sink(folder / "a.npy.PNG", {1, 1})->channels(), only_colors);
  EXPECT_EQ(open_sink(folder / "a.Npy", {1, 1})->channels(), only_counts);
  EXPECT_EQ(open_sink("/dev/null", {1, 1})->channels(), only_colors);
  EXPECT_THAT(sink_extensions(), testing::IsSupersetOf({".png", ".npy"}));
}

TEST(Sink, RefusesWhatItCannotWrite) {
  const ScratchFolder folder;
  const auto expect_refusal = [](const std::string& path, Size size, const char* words) {
    EXPECT_THAT([&] { open_sink(path, size); }, ThrowsMessage<InputError>(HasSubstr(words)));
  };
  expect_refusal(folder / "a.gif", {1, 1}, "unknown format; give a file name that ends in .png");
  expect_refusal("", {1, 1}, "give a file name");
  expect_refusal(folder.path(), {1, 1}, "it is a folder");
  expect_refusal(folder / "missing/a.png", {1, 1}, "does not exist");
  expect_refusal(folder / "a.png", {1'000'001, 1}, "1 to 1000000 pixels a side");
  expect_refusal(folder / "a.npy", {1, 0}, "pixels a side");
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  ASSERT_GE(terminal, 0);
  expect_refusal(fmt::format("/dev/fd/{}", terminal), {1, 1}, "it is a terminal");
  close(terminal);
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

TEST(Sink, IncompletePictureIsNeverCommitted) {
  const ScratchFolder folder;
  auto sink = open_sink(folder / "a.png", {1, 2});
  sink->begin({.size = {1, 2}});
  sink->write({.height = 1, .colors = Bytes(3)});
  EXPECT_THROW(sink->write({.height = 1, .colors = Bytes(4)}), std::logic_error);
  EXPECT_THROW(sink->write({.height = 2, .colors = Bytes(6)}), std::logic_error);
  EXPECT_THROW(sink->commit(), std::logic_error);
  sink.reset();
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

TEST(Sink, FailureAmongTheStripsReachesTheCaller) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Picture picture = make_picture({1001, 777}, 8, Texture::Noise);
  const auto sink = open_sink(fmt::format("/dev/fd/{}", ends[1]), picture.header.size);
  sink->begin(picture.header);
  for (const int end : ends) close(end);
  EXPECT_THROW(sink->write({.height = 777, .colors = picture.colors}), RunError);
}

TEST(Jpeg, DecodesToNearlyTheSameColorsFromEitherDepth) {
  const ScratchFolder folder;
  Picture narrow{{{61, 47}, 8, std::string(70'000, '#')}};
  Picture wide{{{61, 47}, 16, narrow.header.scene}};
  for (std::size_t i = 0; i < 3 * narrow.header.size.area(); ++i) {
    const auto level = static_cast<std::uint8_t>(1 + i / 3 % 61 * (i % 3) + i / 3 / 61 * 2);
    narrow.colors.push_back(level);
    // Below the level, so that only rounding gives it.
    const unsigned fine = 257 * level - 100;
    wide.colors.insert(wide.colors.end(), {static_cast<std::uint8_t>(fine >> 8), static_cast<std::uint8_t>(fine)});
  }
  EXPECT_EQ(write_picture(folder / "a.jpg", narrow, 5), write_picture(folder / "b.JPEG", wide));
  const Picture decoded = decode(folder / "a.jpg");
  ASSERT_EQ(decoded.header.size, narrow.header.size);
  for (std::size_t i = 0; i < narrow.colors.size(); ++i) ASSERT_NEAR(decoded.colors[i], narrow.colors[i], 4) << i;
}

TEST(Jpeg, AFailedWriteIsReported) {
  for (const Size size : {Size{8, 8}, Size{1000, 1000}}) {
    const Picture picture = make_picture(size, 8, Texture::Noise);
    const auto sink = make_jpeg_sink(OutputFile("/dev/full"));
    sink->begin(picture.header);
    sink->write({.height = size.height, .colors = picture.colors});
    EXPECT_THROW(sink->finish(), RunError);
  }
}

TEST(Jpeg, ASizeThatItCannotHoldIsRefusedAtOnce) {
  const ScratchFolder folder;
  EXPECT_THROW(open_sink(folder / "a.jpg", {65'501, 1}), InputError);
  EXPECT_THROW(open_sink(folder / "a.jpg", {20'000, 20'000}), InputError);
}

}  // namespace
}  // namespace escapade
