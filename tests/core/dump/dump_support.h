// Small dumps for tests.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/dump/dump.h"
#include "tests/support/files.h"

namespace opdiff::test {

using Texts = std::vector<std::string>;
// Each a name and its contents.
using NamedTexts = std::vector<std::pair<std::string, std::string>>;

// An HLO module that applies `ops` to a parameter, one after another. Each node is named as its op.
std::string hloChain(const Texts& ops);
// The same in StableHLO, whose values are named "%op".
std::string stableHloChain(const Texts& ops);

// Numbered steps of `module`, each a pass and its text, in a pipeline whose start is the first of them.
void writePasses(const ScratchFolder& folder, const std::string& module, const NamedTexts& passes);

// Six passes that inline a call, insert a copy, merge a duplicate, do nothing, fuse, and drop a dead node.
NamedTexts storyPasses();

// The format is that of the name's extension.
std::filesystem::path writeArchive(const ScratchFolder& folder, std::string_view name, const NamedTexts& members);

// Fails the test if it cannot be opened.
Dump dumpAt(const std::filesystem::path& path);

Texts filesOf(const Timeline& timeline);
Texts titlesOf(const Timeline& timeline);
Texts namesOf(const std::vector<Timeline>& timelines);

}  // namespace opdiff::test
