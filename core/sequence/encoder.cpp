#include "sequence/encoder.hpp"

#include <unistd.h>

#include "base/error.hpp"

namespace escapade {
namespace {

OutputFile open_with_folders(const std::string& path) {
  make_folder(std::filesystem::path(path).parent_path());
  return OutputFile(path);
}

}  // namespace

Child start_ffmpeg(const Video& video, std::vector<std::string> command, int output, int folder) {
  std::vector<int> inputs;
  // The folder has the same number with no sound track before it.
  if (video.sound_track >= 0 || folder >= 0) inputs.push_back(video.sound_track >= 0 ? video.sound_track : folder);
  if (folder >= 0) inputs.push_back(folder);
  try {
    return Child(std::move(command), output, inputs);
  } catch (const RunError& error) {
    throw RunError(
        "cannot write {}: {}; install ffmpeg, name it with --ffmpeg, or write frames with -o frames/%05d.png",
        video.path, error.what());
  }
}

Encoder::Encoder(const Video& video, Feed feed, int folder)
    : path_(video.path),
      file_(open_with_folders(path_)),
      ffmpeg_(start_ffmpeg(video, ffmpeg_command(video, feed), file_.descriptor(), folder)) {}

void Encoder::write(std::string_view bytes) {
  if (ffmpeg_.write(bytes)) return;
  std::ignore = ffmpeg_.wait();
  fail("stopped before the last frame");
}

void Encoder::commit() {
  if (!ffmpeg_.wait()) fail("failed");
  file_.commit();
}

void Encoder::fail(std::string_view how) const {
  throw RunError("cannot write {}: ffmpeg {} ({})", path_, how, ffmpeg_.last_words());
}

OutputFile encode_sound_track(const Video& video, double start, double end) {
  OutputFile file(std::filesystem::temp_directory_path() / fmt::format("escapade-sound-{}", getpid()));
  Child ffmpeg = start_ffmpeg(video, sound_command(video, start, end), file.descriptor());
  if (!ffmpeg.wait()) throw InputError("ffmpeg can take no sound from it ({}); give another file", ffmpeg.last_words());
  return file;
}

}  // namespace escapade
