#include <OpenEXR/ImfChannelList.h>
#include <OpenEXR/ImfChromaticitiesAttribute.h>
#include <OpenEXR/ImfFrameBuffer.h>
#include <OpenEXR/ImfHeader.h>
#include <OpenEXR/ImfInputFile.h>
#include <OpenEXR/ImfIntAttribute.h>
#include <OpenEXR/ImfOutputFile.h>
#include <OpenEXR/ImfStringAttribute.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <zlib.h>

#include <random>

#include "base/error.hpp"
#include "image/metadata.hpp"
#include "image/record_file.hpp"
#include "image/sink.hpp"
#include "support/scratch_folder.hpp"

namespace escapade {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

// N holds counts up to the first of these limits, and Iterations is an integer for none.
constexpr std::array<std::uint64_t, 3> large_limits{0xffff'ffff - 1025, 0xffff'ffff - 1024, 1'000'000'000'000'000};

struct Records {
  ImageHeader header;
  std::vector<std::int64_t> counts;
  std::vector<RecordDetail> details;
  std::vector<std::array<float, 4>> lights;
  std::vector<std::uint32_t> angles;
  std::vector<float> statistics;
};

// Rows of noise, which do not shrink when they are short, alternate with rows that lie inside.
Records make_records(Size size, std::uint64_t limit) {
  std::mt19937_64 random(size.width);
  const auto between = [&](float low, float high) { return std::uniform_real_distribution(low, high)(random); };
  Records records{{.size = size, .scene = "title = \"Übersee\"\n", .limit = limit, .smooth_shift = 0.25}};
  for (std::size_t i = 0; i < size.area(); ++i) {
    const bool inside = i / size.width % 3 == 1 || i % 7 == 3;
    const std::uint64_t count = i % 5 == 0 ? limit - 1 : random() % limit;
    const auto turns = static_cast<std::uint32_t>(i % 11 == 0 ? 0xffff'ffff : random());
    records.counts.push_back(static_cast<std::int64_t>(inside ? limit : count));
    records.details.push_back(inside ? RecordDetail{.period = static_cast<std::uint32_t>(i / 9)}
                                     : RecordDetail{between(-1, 2), std::exp2(between(-100, 99)), between(-3, 3)});
    records.angles.push_back(inside ? 0 : turns);
    records.lights.push_back({between(0, 1), between(0, 1), between(0, 1), 0});
  }
  return records;
}

void send_records(Sink& sink, const Records& records, std::uint32_t band) {
  const Size size = records.header.size;
  sink.begin(records.header);
  for (std::uint32_t top = 0; top < size.height; top += band) {
    const std::uint32_t height = std::min(band, size.height - top);
    const auto part = [&](const auto& all) {
      return std::span(all).subspan(std::size_t{top} * size.width, std::size_t{height} * size.width);
    };
    const std::size_t row_statistics = size.width * records.header.statistics.size();
    sink.write({height,
                {},
                part(records.counts),
                part(records.details),
                part(records.lights),
                part(records.angles),
                std::span(records.statistics).subspan(top * row_statistics, height * row_statistics)});
  }
}

std::string write_records(const std::string& path, const Records& records, std::uint32_t band = 1000) {
  const auto sink = open_sink(path, records.header.size);
  send_records(*sink, records, band);
  sink->commit();
  return read_file(path);
}

Records read_records(const std::string& path) {
  const auto file = RecordFile::open(path);
  if (!file) throw std::runtime_error("no records");
  const Size size = file->size();
  Records records{{.size = size, .limit = file->limit()}};
  records.counts.resize(size.area());
  records.details.resize(size.area());
  records.angles.resize(size.area());
  const std::uint32_t top = size.height / 2;
  const std::size_t start = std::size_t{top} * size.width;
  const std::size_t statistics = file->header().statistics.size();
  records.statistics.resize(size.area() * statistics);
  const auto from = [&](std::size_t pixel) {
    return std::array{RecordSpans{std::span(records.counts).subspan(pixel), std::span(records.details).subspan(pixel),
                                  std::span(records.angles).subspan(pixel),
                                  std::span(records.statistics).subspan(pixel * statistics)}};
  };
  file->read(top, size.height - top, from(start));
  file->read(0, top, from(0));
  return records;
}

template <class Sample>
std::vector<Sample> channel_of(const std::string& path, const char* name) {
  Imf::InputFile file(path.c_str());
  if (file.header().channels().findChannel(name) == nullptr) throw std::runtime_error("no channel "s + name);
  const Imath::Box2i window = file.header().dataWindow();
  std::vector<Sample> samples(static_cast<std::size_t>(window.max.x + 1) * (window.max.y + 1));
  Imf::FrameBuffer frame;
  frame.insert(name, Imf::Slice::Make(std::is_same_v<Sample, float> ? Imf::FLOAT : Imf::UINT, samples.data(), window));
  file.setFrameBuffer(frame);
  file.readPixels(0, window.max.y);
  return samples;
}

std::string text_carried_by(const std::string& bytes, std::uint64_t most_bytes = 1U << 20) {
  const ScratchFolder folder;
  write_file(folder / "picture", bytes);
  InputFile file(folder / "picture");
  return carried_scene(file, file.read(magic_bytes), most_bytes);
}

TEST(Exr, OrbitStatisticsBecomeChannelsAndTheRecordsStillOpen) {
  const ScratchFolder folder;
  const std::string path = folder / "a.exr";
  Records records = make_records({31, 7}, 5000);
  records.header.statistics.add(Statistic::Stripe);
  records.header.statistics.add(Statistic::Curvature);
  for (int i = 0; i < 2 * 31 * 7; ++i) records.statistics.push_back(static_cast<float>(i));
  write_records(path, records, 3);
  const auto stripe = channel_of<float>(path, "escapade.stripe");
  const auto curvature = channel_of<float>(path, "escapade.curvature");
  for (std::size_t i = 0; i < stripe.size(); ++i) {
    ASSERT_EQ(stripe[i], 2 * i);
    ASSERT_EQ(curvature[i], 2 * i + 1);
  }
  EXPECT_EQ(read_records(path).counts, records.counts);
  EXPECT_EQ(read_records(path).statistics, records.statistics);
}

TEST(Exr, OpenExrReadsThePeersChannels) {
  const ScratchFolder folder;
  const std::string path = folder / "a.exr";
  for (const Size size : {Size{1, 1}, Size{1, 40}, Size{301, 37}}) {
    const Records records = make_records(size, 5000);
    write_records(path, records);
    const auto floats = [&](const char* name) { return channel_of<float>(path, name); };
    const auto steps = channel_of<std::uint32_t>(path, "N");
    const std::array colors{floats("R"), floats("G"), floats("B")};
    const auto [clamped, turns, right, down] = std::array{floats("NF"), floats("T"), floats("DEX"), floats("DEY")};
    for (std::size_t i = 0; i < size.area(); ++i) {
      const auto [fraction, distance, angle, period] =
          std::tuple(records.details[i].fraction, records.details[i].distance, records.details[i].normal,
                     records.details[i].period);
      const bool inside = records.counts[i] == 5000;
      for (std::size_t c = 0; c < 3; ++c) ASSERT_NEAR(colors.at(c)[i], records.lights[i].at(c), 0x1p-12);
      ASSERT_EQ(steps[i], inside ? 0xffff'ffff : records.counts[i] + 1025);
      ASSERT_NEAR(clamped[i], inside ? 0 : std::clamp(fraction + 0.25, 0.0, 1.0), 1e-7);
      ASSERT_NEAR(turns[i], records.angles[i] * 0x1p-32, 1e-7);
      ASSERT_LT(std::max(clamped[i], turns[i]), 1);
      ASSERT_NEAR(right[i], distance * std::cos(angle), distance * 1e-6);
      ASSERT_NEAR(down[i], -distance * std::sin(angle), distance * 1e-6);
    }
  }
  const Imf::Header header = Imf::InputFile(path.c_str()).header();
  EXPECT_EQ(header.typedAttribute<Imf::IntAttribute>("Iterations").value(), 5000);
  EXPECT_EQ(header.typedAttribute<Imf::IntAttribute>("IterationsBias").value(), 1024);
  EXPECT_EQ(header.typedAttribute<Imf::ChromaticitiesAttribute>("chromaticities").value(), Imf::Chromaticities());
  EXPECT_EQ(header.typedAttribute<Imf::StringAttribute>("escapade").value(), "title = \"Übersee\"\n");
  EXPECT_EQ(text_carried_by(read_file(path)), "title = \"Übersee\"\n");
}

TEST(Exr, CountsTakeTwoWordsWhenOneCouldReachAllOnes) {
  const ScratchFolder folder;
  const std::string path = folder / "a.exr";
  for (const std::uint64_t limit : large_limits) {
    const Records records = make_records({20, 4}, limit);
    write_records(path, records);
    EXPECT_EQ(Imf::InputFile(path.c_str()).header().typedAttribute<Imf::StringAttribute>("Iterations").value(),
              std::to_string(limit));
    if (limit == large_limits[0]) {
      EXPECT_EQ(channel_of<std::uint32_t>(path, "N")[0], 0xffff'fffe);
      continue;
    }
    const auto low = channel_of<std::uint32_t>(path, "N0");
    const auto high = channel_of<std::uint32_t>(path, "N1");
    for (std::size_t i = 0; i < low.size(); ++i) {
      const std::uint64_t count = records.counts[i];
      ASSERT_EQ(std::uint64_t{high[i]} << 32 | low[i], count == limit ? ~std::uint64_t{0} : count + 1025);
    }
  }
}

TEST(Exr, RecordsComeBack) {
  const ScratchFolder folder;
  for (const std::uint64_t limit : {std::uint64_t{1}, large_limits[0], large_limits[1], large_limits[2]}) {
    for (const Size size : {Size{1, 9}, Size{301, 37}}) {
      Records records = make_records(size, limit);
      records.details[0].distance = 1e-44F;  // So near the set, the direction still shades.
      write_records(folder / "a.exr", records);
      const Records read = read_records(folder / "a.exr");
      ASSERT_EQ(read.header.size, size);
      EXPECT_EQ(read.header.limit, limit);
      ASSERT_TRUE(read.counts == records.counts);
      for (std::size_t i = 0; i < size.area(); ++i) {
        const auto [fraction, distance, angle, period] =
            std::tuple(records.details[i].fraction, records.details[i].distance, records.details[i].normal,
                       records.details[i].period);
        ASSERT_EQ(read.details[i].fraction, fraction);
        ASSERT_NEAR(read.details[i].distance, distance, distance * 1e-6 + 1e-37);
        ASSERT_EQ(read.details[i].distance > 0, distance > 0);
        ASSERT_NEAR(read.details[i].normal, angle, 1e-6);
        ASSERT_EQ(read.details[i].period, period);
        ASSERT_NEAR(read.angles[i], records.angles[i], 256);
      }
    }
  }
}

TEST(Exr, BandsAndThreadsDoNotChangeTheBytes) {
  const ScratchFolder folder;
  const Records records = make_records({1001, 77}, 5000);
  // Bands of one row keep all the work on this thread.
  const std::string serial = write_records(folder / "a.exr", records, 1);
  for (const std::uint32_t band : {2, 30, 77}) EXPECT_TRUE(write_records(folder / "a.exr", records, band) == serial);
}

TEST(Exr, WidestRowsSurviveSeveralBatches) {
  const ScratchFolder folder;
  const Records records = make_records({1'000'000, 3}, 5000);
  write_records(folder / "a.exr", records);
  EXPECT_TRUE(read_records(folder / "a.exr").counts == records.counts);
}

TEST(Exr, AFailureLeavesNothingBehind) {
  const ScratchFolder folder;
  const Records records = make_records({30, 20}, 100);
  EXPECT_THAT([&] { send_records(*make_exr_sink(OutputFile("/dev/full")), records, 20); },
              ThrowsMessage<RunError>(HasSubstr("the disk is full")));
  send_records(*open_sink(folder / "a.exr", records.header.size), records, 20);
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

TEST(Exr, APipeIsRefusedWithoutWaitingForItsOtherEnd) {
  const ScratchFolder folder;
  ASSERT_EQ(mkfifo((folder / "a.exr").c_str(), 0600), 0);
  const auto open_it = [&] { open_sink(folder / "a.exr", {1, 1}); };
  EXPECT_THAT(open_it, ThrowsMessage<InputError>(HasSubstr("name a regular file")));
  EXPECT_FALSE(RecordFile::open(folder / "a.exr"));
}

TEST(Exr, DamageIsAnInputErrorThatNamesTheFile) {
  const ScratchFolder folder;
  const std::string whole = write_records(folder / "a.exr", make_records({301, 9}, 5000));
  const auto expect_refusal = [&](const std::string& bytes) {
    write_file(folder / "b.exr", bytes);
    EXPECT_THAT([&] { read_records(folder / "b.exr"); },
                ThrowsMessage<InputError>(HasSubstr("b.exr: the picture is damaged")));
  };
  for (std::size_t length = 4; length < whole.size(); length += 1 + length / 9) expect_refusal(whole.substr(0, length));
  expect_refusal(whole.substr(0, whole.size() - 1));
  expect_refusal(std::string(whole).replace(whole.size() - 900, 4, "oops"));
  const std::size_t window = whole.find("dataWindow\0box2i\0"s) + 21;
  for (const std::size_t side : {8, 12}) expect_refusal(std::string(whole).replace(window + side, 4, "\0\0\0\1"s));
}

TEST(Exr, OtherProgramsFilesGiveParametersButNoRecords) {
  const ScratchFolder folder;
  for (const std::string name : {"Fraktaler3", "KallesFraktaler2+", "comments"}) {
    Imf::Header header(2, 2);
    header.channels().insert("N", Imf::Channel(Imf::UINT));
    header.insert("Iterations", Imf::IntAttribute(100));
    header.insert(name, Imf::StringAttribute("the text"));
    {
      Imf::OutputFile file((folder / "a.exr").c_str(), header);
      Imf::FrameBuffer frame;
      std::array<std::uint32_t, 4> steps{};
      frame.insert("N", Imf::Slice::Make(Imf::UINT, steps.data(), header.dataWindow()));
      file.setFrameBuffer(frame);
      file.writePixels(2);
    }
    EXPECT_FALSE(RecordFile::open(folder / "a.exr"));
    const std::string bytes = read_file(folder / "a.exr");
    if (name == "comments") {
      EXPECT_THAT([&] { text_carried_by(bytes); }, ThrowsMessage<InputError>(HasSubstr("holds no scene")));
    } else {
      EXPECT_EQ(text_carried_by(bytes), "the text");
      EXPECT_THAT([&] { text_carried_by(bytes, 7); }, ThrowsMessage<InputError>(HasSubstr("larger than the limit")));
    }
  }
  write_file(folder / "text.exr", "zoom = 2\n");
  for (const char* name : {"text.exr", "missing.exr"}) EXPECT_FALSE(RecordFile::open(folder / name));
}

std::string high_bytes_first(std::size_t number, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(number >> 8 * bytes);
  return text;
}

std::string jpeg_of_comments(const std::vector<std::string>& comments) {
  std::string jpeg = "\xff\xd8";
  for (const std::string& comment : comments) jpeg += "\xff\xfe" + high_bytes_first(comment.size() + 2, 2) + comment;
  return jpeg + "\xff\xda";
}

std::string zlib_packed(const std::string& text) {
  std::string packed(compressBound(text.size()), '\0');
  uLongf length = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &length, reinterpret_cast<const Bytef*>(text.data()), text.size());
  return packed.substr(0, length);
}

// Makes a PNG of one gray pixel. Each text chunk is given as its type and its data.
std::string png_of_chunks(std::vector<std::string> chunks, const std::vector<std::string>& behind_pixels = {}) {
  chunks.insert(chunks.begin(), "IHDR\0\0\0\1\0\0\0\1\x08\0\0\0\0"s);
  chunks.push_back("IDAT" + zlib_packed("\0\x80"s));
  chunks.insert(chunks.end(), behind_pixels.begin(), behind_pixels.end());
  chunks.emplace_back("IEND");
  std::string png = "\x89PNG\r\n\x1a\n";
  for (const std::string& chunk : chunks) {
    png += high_bytes_first(chunk.size() - 4, 4) + chunk +
           high_bytes_first(crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size()), 4);
  }
  return png;
}

TEST(CarriedParameters, AreFoundInAnyTextChunkOfAPng) {
  const std::string latin = "Re: 1\r\nIm: 0\r\nTextureFile: \xdc";
  const std::string utf8 = "Re: 1\r\nIm: 0\r\nTextureFile: Ü";
  for (const std::string& chunk : {"tEXtComment\0"s + latin, "zTXtcomment\0\0"s + zlib_packed(latin),
                                   "iTXtCOMMENT\0\0\0\0\0"s + utf8, "iTXtComment\0\1\0en\0\0"s + zlib_packed(utf8)}) {
    EXPECT_EQ(text_carried_by(png_of_chunks({chunk})), utf8);
    EXPECT_EQ(text_carried_by(png_of_chunks({"tEXtComment\0Created with GIMP"s}, {chunk})), utf8);
  }
}

TEST(CarriedParameters, AreRefusedBeyondTheLimitOrBesideADamagedScene) {
  const std::string text = "Re: 1\nIm: 0." + std::string(5000, '3');
  for (const std::string& chunk : {"tEXtComment\0"s + text, "zTXtescapade\0\0"s + zlib_packed(text)}) {
    EXPECT_EQ(text_carried_by(png_of_chunks({chunk}), 6000), text);
    EXPECT_THAT([&] { text_carried_by(png_of_chunks({chunk}), 4000); },
                ThrowsMessage<InputError>(HasSubstr("larger than the limit")));
  }
  std::string png = png_of_chunks({"tEXtComment\0"s + text, "tEXtescapade\0ours"s});
  png[png.find("ours")] = 'y';
  EXPECT_THAT([&] { text_carried_by(png); }, ThrowsMessage<InputError>(HasSubstr("damaged")));
}

TEST(CarriedParameters, MaySpanTheCommentsOfAJpeg) {
  const std::string text = "Re: 0." + std::string(100'000, '3') + "\r\nIm: 0\r\n";
  EXPECT_TRUE(text_carried_by(jpeg_of_comments({"Hello", text.substr(0, 65'533), text.substr(65'533), "Bye"})) == text);
}

TEST(CarriedParameters, YieldToOurScene) {
  const std::string theirs = "program = \"fraktaler-3\"\n";
  EXPECT_EQ(text_carried_by(jpeg_of_comments({theirs})), theirs);
  EXPECT_EQ(text_carried_by(jpeg_of_comments({theirs, "escapade\0ours"s})), "ours");
  EXPECT_EQ(text_carried_by(png_of_chunks({"zTXtComment\0\0bad"s, "tEXtComment\0"s + theirs, "tEXtescapade\0ours"s})),
            "ours");
}

TEST(CarriedParameters, AreNotOrdinaryComments) {
  for (const std::string comment : {"Created with GIMP", "Re: your picture", ""}) {
    for (const std::string& bytes : {png_of_chunks({"tEXtComment\0"s + comment}), jpeg_of_comments({comment})}) {
      EXPECT_THAT([&] { text_carried_by(bytes); }, ThrowsMessage<InputError>(HasSubstr("holds no scene")));
    }
  }
}

}  // namespace
}  // namespace escapade
