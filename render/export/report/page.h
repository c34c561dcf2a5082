// The files of resources/report, as the build embeds them.
#pragma once

#include <string_view>

namespace opdiff {

struct ReportPage {
  // With {{policy}}, {{style}} and {{script}} to be filled in. The data follows it.
  std::string_view html;
  std::string_view style;
  std::string_view script;
};

extern const ReportPage kReportPage;

}  // namespace opdiff
