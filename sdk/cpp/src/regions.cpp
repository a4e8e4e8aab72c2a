#include "regions.h"

#include <algorithm>

#include "request.h"

namespace lineup::detail {
namespace {

constexpr std::size_t pings = 4;
// A datagram may be lost, so the next does not wait long for its answer.
constexpr Duration datagramGap = std::chrono::milliseconds(200);
constexpr Duration udpLimit = std::chrono::milliseconds(1500);
constexpr Duration measuringLimit = std::chrono::seconds(4);

// Probe pings one region over UDP, and then over HTTP if that got no answer.
class Probe {
 public:
  Probe(Loop& loop, const Region& region) : loop_(loop), url_(region.ping_url) {
    if (!region.ping_udp.empty()) socket_ = loop.transport().openUdp(region.ping_udp);
  }

  // step returns whether it has finished.
  bool step(Duration spent) {
    if (socket_) {
      stepUdp();
      if (answers_ < pings && spent < udpLimit) return false;
      socket_.reset();
      if (best_) url_.clear();
    }
    if (!url_.empty()) stepHttp();
    return url_.empty();
  }

  const std::optional<double>& best() const { return best_; }

 private:
  using Instant = std::chrono::steady_clock::time_point;

  void stepUdp() {
    // The count is bounded so that a flood cannot hold the frame.
    for (int i = 0; i < 64; i++) {
      const std::optional<Datagram> echo = socket_->poll();
      if (!echo) break;
      if (const auto sent = unanswered_.find(echo->bytes); sent != unanswered_.end()) {
        note(sent->second, echo->age);
        unanswered_.erase(sent);
      }
    }
    if (answers_ >= pings || (!unanswered_.empty() && loop_.now() < next_datagram_at_)) return;
    const std::string bytes = "lineup " + std::to_string(randomBelow(UINT64_MAX));
    const Instant now = loop_.transport().now();
    if (socket_->transmit(bytes)) {
      unanswered_[bytes] = now;
      next_datagram_at_ = loop_.now() + datagramGap;
    }
  }

  void stepHttp() {
    if (exchange_) {
      const HttpProgress progress = exchange_->poll();
      if (!progress.finished) return;
      exchange_.reset();
      const bool answered = progress.failure.empty() && progress.status / 100 == 2;
      if (answered) note(asked_at_, Duration(0));
      if (!answered || answers_ >= pings) return url_.clear();
    }
    asked_at_ = loop_.transport().now();
    exchange_ = loop_.transport().begin({"GET", url_});
  }

  void note(Instant sent_at, Duration age) {
    const auto trip = loop_.transport().now() - sent_at;
    // The age is by another clock, which may have been set meanwhile.
    const double took = std::chrono::duration<double, std::milli>(age.count() > 0 && age < trip ? trip - age : trip).count();
    best_ = std::min(best_.value_or(took), took);
    answers_++;
  }

  Loop& loop_;
  std::string url_;
  std::unique_ptr<UdpSocket> socket_;
  std::map<std::string, Instant> unanswered_;
  Duration next_datagram_at_{0};
  std::unique_ptr<HttpExchange> exchange_;
  Instant asked_at_;
  std::size_t answers_ = 0;
  std::optional<double> best_;
};

class Measuring final : public Task {
 public:
  Measuring(std::shared_ptr<Loop> loop, const std::vector<Region>& regions, Callback<Latencies> done)
      : loop_(std::move(loop)), began_at_(loop_->now()), done_(std::move(done)) {
    for (const Region& region : regions) probes_.try_emplace(region.id, *loop_, region);
  }

  bool step() override {
    if (loop_->closed()) {
      done_(closedError());
      return true;
    }
    const Duration spent = loop_->now() - began_at_;
    bool finished = true;
    Latencies latencies;
    for (auto& [region, probe] : probes_) {
      finished = probe.step(spent) && finished;
      if (probe.best()) latencies[region] = *probe.best();
    }
    if (!finished && spent < measuringLimit) return false;
    done_(latencies);
    return true;
  }

 private:
  std::shared_ptr<Loop> loop_;
  Duration began_at_;
  Callback<Latencies> done_;
  std::map<std::string, Probe> probes_;
};

}  // namespace

void measure(const std::shared_ptr<Loop>& loop, const std::vector<Region>& regions, Callback<Latencies> done) {
  loop->start(std::make_shared<Measuring>(loop, regions, std::move(done)));
}

}  // namespace lineup::detail
