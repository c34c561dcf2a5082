// What opdiff asks of the operating system beyond the standard library and Qt, so that a port has one file to change.
// Elsewhere there are only hints about memory, which are optional, and the POSIX calls dlopen and uselocale.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <vector>

namespace opdiff {

struct FileFacts {
  bool isRegular = false;
  bool isFolder = false;
  std::uint64_t size = 0;
  // Of the last write, in nanoseconds.
  std::int64_t time = 0;
};

// On failure, errno says why.
std::optional<FileFacts> factsOf(const std::filesystem::path& path);
std::optional<FileFacts> factsOf(std::FILE* file);
bool isTerminal(std::FILE* file);
std::error_code checkWritable(const std::filesystem::path& path);
// Makes a new folder, whose name is `name` with its last six characters, XXXXXX, replaced.
std::error_code makeUniqueFolder(std::string& name);

using Variables = std::map<std::string, std::string>;
// The program, then its arguments.
using Arguments = std::vector<std::string>;

Variables currentVariables();
// Fewer than the machine has under taskset or a batch scheduler.
std::size_t usableCores();
// glibc keeps what each thread has freed; this hands the unused pages back, and does nothing elsewhere. It walks the
// whole heap, so call it when the work is done, and not on a thread that the user waits for.
void releaseFreeMemory();
// The path of the program called `name` in the running program's folder, with symbolic links resolved.
std::filesystem::path siblingProgram(std::string_view name);
// Returns only if it cannot.
std::error_code becomeProgram(Arguments arguments);
// Looks on the PATH, and sets `exitStatus` as a shell reports it. This process outlives an interrupt meanwhile, so that
// a compile that hangs can be stopped and looked at.
std::error_code runAndWait(Arguments arguments, const Variables& variables, int& exitStatus);
// Ends this process after so long, whatever it is doing; 0 calls that off.
void endProcessIn(unsigned seconds);

// A program whose standard input and output are ours. It is killed with the object.
class ChildProcess {
 public:
  enum class Direction : std::uint8_t { kSend, kReceive };

  ChildProcess() = default;
  ~ChildProcess() { kill(); }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  std::error_code start(Arguments arguments);
  bool isStarted() const { return process_ != 0; }
  void kill();
  // How many bytes were moved within `patience`, which may be none. Nothing if the program has gone.
  std::optional<std::size_t> transfer(Direction direction, std::span<std::byte> bytes,
                                      std::chrono::milliseconds patience) const;

 private:
  int process_ = 0;
  int socket_ = -1;
};

// While one exists, Ctrl-C or a request to end only sets a flag, so that work can tidy up. The process then ends as it
// would have, once the last one is gone or at a second such signal.
class HeldInterrupt {
 public:
  HeldInterrupt();
  ~HeldInterrupt();
  HeldInterrupt(const HeldInterrupt&) = delete;
  HeldInterrupt& operator=(const HeldInterrupt&) = delete;

  static bool hasCome();
};

}  // namespace opdiff
