// The environment variables that make XLA, Grappler and JAX dump their graphs.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace opdiff {

using Variables = std::map<std::string, std::string>;

Variables currentVariables();

// The folders that `variables` already send dumps to, each once.
std::vector<std::filesystem::path> dumpFoldersIn(const Variables& variables);

// Adds what dumps every pass into `folder`. A setting that is already there is never overridden.
Variables withDumpVariables(Variables variables, const std::filesystem::path& folder);

}  // namespace opdiff
