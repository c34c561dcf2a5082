// Work off the UI thread, where the newest request wins.
//
//   job_.start(tr("Reading"), [path](std::stop_token stop) { return readFile(path, stop); },
//              [this](auto module) { adopt(std::move(module)); });
//
// The work captures values, never `this`.
#pragma once

#include <QtCore/QObject>
#include <QtCore/QThreadPool>
#include <memory>
#include <stop_token>
#include <utility>

namespace opdiff {

class Job : public QObject {
  Q_OBJECT

 public:
  // Requests run one at a time, so their work may share what is not thread-safe.
  Job() { thread_.setMaxThreadCount(1); }
  // Cancels the work and waits for it.
  ~Job() override {
    stop_.request_stop();
    thread_.waitForDone();
  }

  // Cancels what is running. `finish` gets the result on the UI thread, unless the request is cancelled first.
  template <typename Work, typename Finish>
  void start(const QString& activity, Work work, Finish finish) {
    std::exchange(stop_, {}).request_stop();
    setActivity(activity);
    thread_.start([this, stop = stop_.get_token(), work = std::move(work), finish = std::move(finish)] {
      if (stop.stop_requested()) return;
      try {
        auto result = std::make_shared<decltype(work(stop))>(work(stop));
        onUiThread(stop, [this, result, finish] {
          setActivity({});
          finish(std::move(*result));
        });
      } catch (const std::bad_alloc&) {
        onUiThread(stop, [this] {
          Q_EMIT ranOutOfMemory();
          cancel();
        });
      }
    });
  }

  void cancel() {
    stop_.request_stop();
    setActivity({});
  }

  // For the work to call: says what it is doing now, and the percentage that is done or -1.
  void report(const std::stop_token& stop, const QString& activity, int percent = -1) {
    onUiThread(stop, [this, activity, percent] { setActivity(activity, percent); });
  }

  // For the work to call: runs `action` on the UI thread, unless the request is cancelled first.
  template <typename Action>
  void onUiThread(const std::stop_token& stop, const Action& action) {
    QMetaObject::invokeMethod(
        this, [stop, action] { stop.stop_requested() ? void() : action(); }, Qt::QueuedConnection);
  }

  bool isBusy() const { return !activity_.isEmpty(); }
  // Empty when idle.
  const QString& activity() const { return activity_; }
  int percent() const { return percent_; }

 Q_SIGNALS:
  void progressed();
  // The work has stopped, though it counts as busy until the signal returns.
  void ranOutOfMemory();

 private:
  void setActivity(const QString& activity, int percent = -1) {
    activity_ = activity;
    percent_ = percent;
    Q_EMIT progressed();
  }

  QThreadPool thread_;
  std::stop_source stop_;
  QString activity_;
  int percent_ = -1;
};

}  // namespace opdiff
