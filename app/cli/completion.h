// What a shell may offer for the word that is being typed. The scripts in packaging/completions ask for it with
// `opdiff --complete WORD... CURRENT`, so they never fall behind the flags.
#pragma once

#include <span>
#include <string>

namespace CLI {
class App;
}

namespace opdiff {

// `words` follow the program's name, and the last is the one being typed. Each line of the result is a word that starts
// with it, perhaps with a tab and its description; or ":files"; or ":program" where another program's command line is.
std::string completions(const CLI::App& program, std::span<const std::string> words);

}  // namespace opdiff
