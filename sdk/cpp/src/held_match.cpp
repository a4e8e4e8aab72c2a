#include "held_match.h"

namespace lineup::detail {
namespace {

std::uint32_t numberOf(const Match& match) { return match.last_event ? match.last_event->number : 0; }

}  // namespace

const Seat* seatOf(const Match& match, const std::string& player_id) {
  for (const Side& side : match.sides) {
    for (const Seat& seat : side.players) {
      if (seat.id == player_id) return &seat;
    }
  }
  for (const Seat& seat : match.departed) {
    if (seat.id == player_id) return &seat;
  }
  return nullptr;
}

void HeldMatch::take(Handler<Taken> taken) {
  taken_ = std::move(taken);
  refresh();
}

void HeldMatch::refresh() {
  read_again_ = reading_;
  if (std::exchange(reading_, true)) return;
  CallOptions options;
  options.endless = match.state != MatchState::Unspecified;
  options.withdrawn = [this] { return stopped_; };
  const auto heard = [self = shared_from_this()](const Result<Value>& reply) {
    self->reading_ = false;
    if (self->stopped_) return;
    if (!reply) return self->stop(reply.error());
    self->accept(decode<Match>(*reply));
    if (self->read_again_ && !self->stopped_) self->refresh();
  };
  link->call(encode(GetMatchRequest{match.id}), heard, options);
}

void HeldMatch::accept(Match read) {
  std::vector<Seat> added;
  for (const Side& side : read.sides) {
    for (const Seat& seat : side.players) {
      if (const Seat* known = seatOf(match, seat.id); !known || known->join_token != seat.join_token) added.push_back(seat);
    }
  }
  const bool newer = numberOf(read) > numberOf(match);
  noteSides(read);
  match = std::move(read);
  if (!taken_ && !added.empty()) link->loop()->emit(shared_from_this(), events.players_added, added);
  if (!taken_ && newer) link->loop()->emit(shared_from_this(), events.change, match);
  if (match.ended_at) return stop(match);
  if (!stream_) watch();
  if (taken_ && match.state == MatchState::Running) std::exchange(taken_, {})(std::make_shared<MatchHandle>(shared_from_this()));
}

void HeldMatch::watch() {
  const auto self = shared_from_this();
  StreamHandlers handlers;
  handlers.event = [self](const Value& /*event*/) { self->refresh(); };
  handlers.link = [self](bool up) { self->link->loop()->emit(self, self->events.link, up); };
  handlers.done = [self](const Result<Done>& end) {
    if (!end && end.error().reason != reason::EventsExpired) return self->stop(end.error());
    self->stream_.reset();
    self->refresh();
  };
  stream_ = link->watch(encode(WatchMatchRequest{match.id, numberOf(match)}), std::move(handlers));
}

void HeldMatch::stop(const Result<Match>& end) {
  stopped_ = true;
  stream_.reset();
  if (taken_) {
    const Error over{Code::FailedPrecondition, reason::WrongMatchState, "match " + match.id + " is over", {{"state", apiName(match.state)}}};
    return std::exchange(taken_, {})(end ? over : end.error());
  }
  // A handler often holds the handle, so each is let go of once it can no longer be needed.
  const std::shared_ptr<HeldMatch> ending(this, [self = shared_from_this()](HeldMatch* state) { state->release(); });
  link->loop()->emit(ending, events.ended, end);
}

void HeldMatch::release() {
  stopped_ = true;
  stream_.reset();
  const MatchEvents dropped = std::exchange(events, {});
}

void HeldMatch::noteSides(const Match& read) {
  for (const Side& side : read.sides) {
    for (const Seat& seat : side.players) sides[seat.id] = side.name;
  }
  for (const Seat& seat : read.departed) sides[seat.id] = seat.side;
}

void HeldMatch::callInTurn(const std::string& subject, Request request, Callback<Match> done, const char* moot) {
  for (auto call = latest_.begin(); call != latest_.end();) call = call->second.expired() ? latest_.erase(call) : std::next(call);
  CallOptions options;
  options.after = {latest_[subject]};
  const auto heard = [self = shared_from_this(), moot, done = std::move(done)](const Result<Value>& reply) {
    const Result<Match> changed = moot && reply.error().reason == moot ? Result<Match>(self->match) : decode<Match>(reply);
    self->noteSides(*changed);
    self->link->loop()->post(done, changed);
  };
  latest_[subject] = link->call(std::move(request), heard, options);
}

CallOptions HeldMatch::afterAll() const {
  CallOptions options;
  for (const auto& call : latest_) options.after.push_back(call.second);
  return options;
}

}  // namespace lineup::detail
