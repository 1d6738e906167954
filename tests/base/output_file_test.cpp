#include "base/output_file.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <future>

#include "base/error.hpp"
#include "support/scratch_folder.hpp"

namespace escapade {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::ExitedWithCode;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Temporary = OutputFile::Temporary;

void save(const std::string& path, std::string_view text, Temporary temporary = Temporary::Unnamed) {
  OutputFile file(path, temporary);
  file.write(text);
  file.commit();
}

// For a child process: the message goes to standard error, and the status tells the kind of failure.
[[noreturn]] void save_and_exit(const std::string& path, std::string_view text,
                                Temporary temporary = Temporary::Unnamed) {
  try {
    save(path, text, temporary);
  } catch (const Error& error) {
    std::fputs(error.what(), stderr);
    _exit(dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1);
  }
  _exit(0);
}

std::string path_of(int descriptor) { return "/dev/fd/" + std::to_string(descriptor); }

class EitherTemporaryDeathTest : public testing::TestWithParam<Temporary> {
 protected:
  void SetUp() override { write_file(path, "older"); }
  void expect_only(std::string_view text) const {
    EXPECT_THAT(folder.names(), ElementsAre("out"));
    EXPECT_EQ(read_file(path), text);
  }

  ScratchFolder folder;
  std::string path = folder / "out";
};
INSTANTIATE_TEST_SUITE_P(OutputFile, EitherTemporaryDeathTest, testing::Values(Temporary::Unnamed, Temporary::Hidden));

TEST_P(EitherTemporaryDeathTest, ReplacesAtCommitAndKeepsPermissions) {
  fs::permissions(path, fs::perms{0604});
  OutputFile opened(path, GetParam());
  opened.write("new");
  OutputFile file(std::move(opened));
  file.write("er");
  file.finish();
  EXPECT_EQ(read_file(path), "older");
  file.commit();
  expect_only("newer");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms{0604});
}

TEST_P(EitherTemporaryDeathTest, NewFileHasTheUsualPermissionsAndAnyLegalName) {
  const std::string longest = folder / std::string(255, 'n');
  save(longest, "new", GetParam());
  EXPECT_EQ(read_file(longest), "new");
  EXPECT_EQ(fs::status(longest).permissions(), fs::status(path).permissions());
}

TEST_P(EitherTemporaryDeathTest, LeavesNothingWithoutCommit) {
  for (const std::string& target : {path, folder / "new"}) {
    OutputFile file(target, GetParam());
    file.write("newer");
    file.finish();
  }
  expect_only("older");
}

TEST_P(EitherTemporaryDeathTest, WritesThroughLinksEvenToMissingFiles) {
  const ScratchFolder links;
  fs::create_symlink(path, links / "first");
  fs::create_symlink("first", links / "second");
  save(links / "second", "newer", GetParam());
  expect_only("newer");
  fs::remove(path);
  save(links / "second", "newest", GetParam());
  expect_only("newest");
  EXPECT_TRUE(fs::is_symlink(links / "second"));
}

TEST_P(EitherTemporaryDeathTest, RunningOutOfRoomKeepsTheOlderFile) {
  const auto overflow = [&] {
    const rlimit limit{4096, 4096};
    setrlimit(RLIMIT_FSIZE, &limit);
    save_and_exit(path, std::string(10'000, 'x'), GetParam());
  };
  EXPECT_EXIT(overflow(), ExitedWithCode(1), "out: the file passes the size limit");
  expect_only("older");
}

TEST(OutputFileDeathTest, KillLeavesOnlyTheOlderFile) {
  const ScratchFolder folder;
  const int probe = open(folder.path().c_str(), O_TMPFILE | O_WRONLY, 0600);
  if (probe < 0) GTEST_SKIP() << "the temporary folder's file system has no unnamed files";
  close(probe);
  write_file(folder / "out", "older");
  const auto die_writing = [&] {
    OutputFile file(folder / "out");
    file.write("newer");
    raise(SIGKILL);
  };
  EXPECT_EXIT(die_writing(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_THAT(folder.names(), ElementsAre("out"));
  EXPECT_EQ(read_file(folder / "out"), "older");
}

TEST(OutputFile, OpeningRefusesAnUnwritablePlace) {
  const ScratchFolder folder;
  write_file(folder / "locked", "older");
  fs::permissions(folder / "locked", fs::perms{0444});
  fs::create_symlink("loop", folder / "loop");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "is empty"},
      {folder / "missing/out", "missing/out: its folder does not exist"},
      {folder.path(), "it is a folder"},
      {folder / "new/", "it is a folder"},
      {folder / "locked", "read-only"},
      {folder / "locked/out", "not a folder"},
      {folder / "loop", "form a loop"},
      {folder / std::string(300, 'n'), "too long"},
      {path_of(999), "not open for writing"},
  };
  for (const auto& refused : cases) {
    EXPECT_THAT([&] { OutputFile{refused.first}; }, ThrowsMessage<InputError>(HasSubstr(refused.second)));
  }
  EXPECT_THAT(folder.names(), ElementsAre("locked", "loop"));
}

TEST(OutputFileDeathTest, OpeningRefusesAFolderWithoutPermission) {
  const ScratchFolder folder;
  fs::permissions(folder.path(), fs::perms{0555});
  const auto save_as_ordinary_user = [&] {
    constexpr uid_t nobody = 65534;
    if (geteuid() == 0 && setuid(nobody) != 0) _exit(3);
    save_and_exit(folder / "out", "new");
  };
  EXPECT_EXIT(save_as_ordinary_user(), ExitedWithCode(2), "no permission");
}

TEST(OutputFile, FailedWriteCannotBeCommitted) {
  OutputFile file("/dev/full");
  EXPECT_THAT([&] { file.write("x"); }, ThrowsMessage<RunError>(HasSubstr("/dev/full: the disk is full")));
  EXPECT_THROW(file.commit(), RunError);
}

TEST(OutputFileDeathTest, StandardOutputAppendsWhenTheShellSaysSo) {
  const ScratchFolder folder;
  write_file(folder / "log", "1");
  const auto append = [&] {
    dup2(open((folder / "log").c_str(), O_WRONLY | O_APPEND), STDOUT_FILENO);
    save("-", "2");
    save_and_exit("/dev/stdout", "3");
  };
  EXPECT_EXIT(append(), ExitedWithCode(0), "");
  EXPECT_EQ(read_file(folder / "log"), "123");
}

TEST(OutputFile, NamedPipeIsWrittenNotReplaced) {
  const ScratchFolder folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  auto received = std::async(std::launch::async, [&] { return read_file(folder / "pipe"); });
  save(folder / "pipe", "text");
  EXPECT_EQ(received.get(), "text");
  EXPECT_TRUE(fs::is_fifo(folder / "pipe"));
}

TEST(OutputFile, NonBlockingPipeGetsEveryByte) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_NONBLOCK), 0);
  std::string text;
  for (int i = 0; i < 200'000; ++i) text += std::to_string(i);
  std::ifstream reader(path_of(ends[0]));
  auto received = std::async(std::launch::async, [&] { return std::string(std::istreambuf_iterator(reader), {}); });
  EXPECT_NO_THROW(save(path_of(ends[1]), text));
  close(ends[1]);
  EXPECT_TRUE(received.get() == text);
  close(ends[0]);
}

TEST(OutputFile, ClosedPipeIsAnErrorNotASignal) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  close(ends[0]);
  EXPECT_THAT([&] { save(path_of(ends[1]), "text"); }, ThrowsMessage<RunError>(HasSubstr("closed it early")));
  close(ends[1]);
}

}  // namespace
}  // namespace escapade
