#include "app/export_command.h"

#include "app/cli/console.h"
#include "app/cli/inputs.h"
#include "app/state/picture_request.h"
#include "app/state/scene_search.h"
#include "core/base/status.h"
#include "render/export/export.h"
#include "render/scene/scene_builder.h"

namespace opdiff {
namespace {

absl::StatusOr<Subject> compare(const PictureFlags& flags) {
  OPDIFF_ASSIGN_OR_RETURN(const auto modules, readInputs(flags.files, flags.modules));
  if (modules.size() == 1) return Subject{{modules[0]}, captionNames({flags.files[0], ""})};
  OPDIFF_ASSIGN_OR_RETURN(const auto diff, diffInputs(flags.files, modules, flags.diff));
  return Subject{{modules[0], modules[1]}, captionNames({flags.files[0], flags.files[1]}), diff};
}

absl::Status exportPicture(const ExportCommand& command) {
  const PictureFlags& flags = command.picture;
  OPDIFF_RETURN_IF_ERROR(checkExportPath(command.output));
  for (const std::string& file : flags.files) {
    if (std::error_code ignored; std::filesystem::equivalent(file, command.output, ignored)) {
      return absl::InvalidArgumentError(command.output + ": it is one of the inputs; choose another name");
    }
  }
  OPDIFF_ASSIGN_OR_RETURN(const Subject subject, compare(flags));
  OPDIFF_ASSIGN_OR_RETURN(const ViewState state, viewStateFor(flags, subject));
  LayoutWorker worker;
  LayoutJob job{worker};
  OPDIFF_ASSIGN_OR_RETURN(const Scene scene, buildScene(buildView(subject, state.view), flags.arrangement, job));
  for (const std::string& note : scene.notes) reportNote("warning: " + note);
  DrawOptions drawing{themeFor(flags.palette), state.showsPorts};
  if (state.selection.node) drawing.selected = boxesOfNode(scene.view, *state.selection.node);
  return exportScene(scene, {drawing, command.scale}, command.output);
}

}  // namespace

int run(const ExportCommand& command) {
  const absl::Status exported = exportPicture(command);
  return exported.ok() ? kExitOk : reportError(exported);
}

}  // namespace opdiff
