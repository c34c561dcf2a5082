// Makes an archive of a folder list as that folder does. Which folder that is, and where links lead, shows only once
// every member has passed.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>

#include "core/dump/scan/scan_files.h"
#include "core/read/archive_reader.h"

namespace opdiff {

class ArchiveListing {
 public:
  explicit ArchiveListing(std::filesystem::path archive) : archive_(std::move(archive)) {}

  // Notes the member. True if its bytes are to be looked at.
  bool admit(const ArchiveMember& member);
  // `scanned` has the graphs that were found in those, under their members' names. Adds the links to them, drops what
  // lies in hidden folders within the dump, takes the dump's folder off the names, and sets the count and the warning.
  void complete(ScannedFile& scanned) const;

 private:
  // Where its links end, which may be no member.
  std::string targetOf(const ArchiveMember& link) const;
  void addLinks(std::vector<ScannedGraph>& graphs) const;
  // Empty unless it may stand for graphs that were not read.
  std::string warningFor(const ArchiveMember& member) const;

  std::filesystem::path archive_;
  // By name.
  std::map<std::string, ArchiveMember> members_;
};

}  // namespace opdiff
