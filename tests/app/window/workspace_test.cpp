#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

struct ListenerCounter : QObject {
  using QObject::receivers;
};

int listenersOf(const QObject& sender, const char* signal) { return (sender.*&ListenerCounter::receivers)(signal); }

TEST_CASE("a signal that concerns several parts has one listener, so that no order of connections matters") {
  Driver app;
  Workspace& all = app.workspace;
  CHECK(listenersOf(all.document, SIGNAL(aboutToChange())) == 1);
  CHECK(listenersOf(all.document, SIGNAL(changed())) == 1);
  CHECK(listenersOf(all.document, SIGNAL(failed())) == 1);
  CHECK(listenersOf(all.viewer, SIGNAL(stateChanged())) == 1);
  CHECK(listenersOf(all.viewer, SIGNAL(sceneChanged())) == 1);
  CHECK(listenersOf(all.dump, SIGNAL(listsReplaced(std::vector<opdiff::PassList>))) == 1);
  CHECK(listenersOf(all.summariser, SIGNAL(advanced())) == 1);
  CHECK(listenersOf(all.passes, SIGNAL(changed())) == 1);
  for (const Job* job : all.jobs()) CHECK(listenersOf(*job, SIGNAL(ranOutOfMemory())) == 1);
}

}  // namespace
}  // namespace opdiff::test
