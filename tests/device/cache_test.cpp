#include <gmock/gmock.h>

#include <chrono>
#include <set>
#include <thread>

#include "device/disk_cache.hpp"
#include "device/pocl_cache.hpp"
#include "device/small_files.hpp"
#include "support/scratch_folder.hpp"

namespace escapade {
namespace {

namespace fs = std::filesystem;
using namespace std::literals;

void make_older(const fs::path& path, std::chrono::hours age) {
  fs::last_write_time(path, fs::file_time_type::clock::now() - age);
}

TEST(DiskCache, ReturnsWhatWasStoredUnderTheSameKeyOnly) {
  const ScratchFolder folder;
  DiskCache(folder.path() / "new").store("key", "bin\0ary\n"s);
  const DiskCache cache(folder.path() / "new");
  EXPECT_EQ(cache.load("key"), "bin\0ary\n"s);
  EXPECT_EQ(cache.load("other"), std::nullopt);
}

TEST(DiskCache, KeyCoversPlatformDriverDeviceOptionsAndSource) {
  const std::set keys = {program_key({}, "", ""),
                         program_key({.name = "x"}, "", ""),
                         program_key({.platform = "x"}, "", ""),
                         program_key({.driver = "x"}, "", ""),
                         program_key({}, "x", ""),
                         program_key({}, "", "x")};
  EXPECT_EQ(keys.size(), 6);
}

TEST(DiskCache, EveryTruncationAndChangedByteIsAMiss) {
  const ScratchFolder folder;
  const DiskCache cache(folder.path());
  cache.store("key", "a compiled program");
  const fs::path file = folder.files().at(0);
  const std::string sound = try_read(file, 1000).value();
  for (std::size_t at = 0; at < sound.size(); ++at) {
    std::string changed = sound;
    changed[at] ^= 1;
    for (const std::string& damaged : {sound.substr(0, at), changed, sound + sound[at]}) {
      folder.write(file, damaged);
      EXPECT_EQ(cache.load("key"), std::nullopt) << at;
    }
  }
  cache.store("key", "again");
  EXPECT_EQ(cache.load("key"), "again");
}

TEST(DiskCache, AnEntryOfAnotherKeyIsAMiss) {
  const ScratchFolder ours;
  const ScratchFolder theirs;
  DiskCache(ours.path()).store("one", "binary");
  DiskCache(theirs.path()).store("two", "binary");
  fs::rename(theirs.files().at(0), ours.files().at(0));
  EXPECT_EQ(DiskCache(ours.path()).load("one"), std::nullopt);
}

TEST(DiskCache, AFolderThatCannotBeMadeKeepsNothing) {
  const ScratchFolder folder;
  folder.write("file");
  for (const fs::path& path : {folder.path() / "file/cache", fs::path()}) {
    DiskCache(path).store("key", "binary");
    EXPECT_EQ(DiskCache(path).load("key"), std::nullopt);
  }
}

TEST(DiskCache, DropsTheEntryThatWentUnusedLongest) {
  const ScratchFolder folder;
  const DiskCache cache(folder.path(), 2500);
  const std::string binary(1000, 'x');
  cache.store("used", binary);
  cache.store("unused", binary);
  for (const fs::path& file : folder.files()) make_older(file, 1h);
  EXPECT_TRUE(cache.load("used"));
  cache.store("new", binary);
  EXPECT_TRUE(cache.load("used"));
  EXPECT_TRUE(cache.load("new"));
  EXPECT_FALSE(cache.load("unused"));
}

TEST(DiskCache, ReadersAlwaysFindAWholeEntryAmongManyWriters) {
  const ScratchFolder folder;
  const auto store_and_load = [&](char letter) {
    const DiskCache cache(folder.path());
    for (int round = 0; round < 30; ++round) {
      cache.store("key", std::string(50'000, letter));
      const std::string binary = cache.load("key").value_or("missing");
      EXPECT_TRUE(binary == std::string(50'000, binary[0]));
    }
  };
  std::vector<std::jthread> writers;
  for (const char letter : "abcd"sv) writers.emplace_back(store_and_load, letter);
  writers.clear();
  EXPECT_EQ(folder.files().size(), 1);
}

TEST(PoclCache, SweepDropsDamagedAndSurplusProgramsAndOldScratchFiles) {
  const ScratchFolder cache;
  const fs::path pocl = cache.path() / "pocl";
  const std::string_view bitcode = "BC\xC0\xDE\x35\x14\0\0\1\0\0\0word"sv;
  cache.write("pocl/AA/LATEST/program.bc", bitcode);
  cache.write("pocl/AA/OLD/program.bc", bitcode);
  cache.write("pocl/AB/SHORT/program.bc", bitcode.substr(0, 14));
  cache.write("pocl/AB/JUNK/kernel/1-1-1/kernel.so", "junk");
  cache.write("pocl/tempfile_old");
  cache.write("pocl/tempfile_in_use");
  make_older(pocl / "AA/OLD", 48h);
  make_older(pocl / "tempfile_old", 48h);
  sweep_pocl_cache(cache.path(), 1);
  EXPECT_THAT(cache.files(), testing::UnorderedElementsAre(pocl / "AA/LATEST/program.bc", pocl / "tempfile_in_use"));
}

TEST(PoclCache, AUsersOwnFolderStays) {
  const ScratchFolder cache;
  EXPECT_EQ(pocl_settings({.cache = cache.path()}).at("POCL_CACHE_DIR"), cache.path() / "pocl");
  EXPECT_TRUE(pocl_settings({.cache = cache.path(), .environment = {{"POCL_CACHE_DIR", "/mine"}}}).empty());
}

}  // namespace
}  // namespace escapade
