#pragma once

#include "lineup/server.h"
#include "link.h"

namespace lineup::detail {

using Taken = Result<std::shared_ptr<MatchHandle>>;

// HeldMatch keeps a match current by reading it after each event of its stream. So events that were missed do no harm.
class HeldMatch : public std::enable_shared_from_this<HeldMatch> {
 public:
  HeldMatch(std::shared_ptr<Link> to, std::string id) : link(std::move(to)) { match.id = std::move(id); }

  // take gives a handle once the match runs. It calls `taken` in a step of the loop.
  void take(Handler<Taken> taken);
  // release stops the stream and the events.
  void release();
  // callInTurn sends a call after the last about the same subject, or a retried leave could undo a later join.
  // A refusal for the reason `moot` means that there is nothing left to do, and gives the match as it is known.
  void callInTurn(const std::string& subject, Request request, Callback<Match> done, const char* moot = nullptr);
  CallOptions afterAll() const;

  const std::shared_ptr<Link> link;
  Match match;
  MatchEvents events;
  // sides has that of everybody who has had a seat, even one whose join came before the stream told of them.
  std::map<std::string, std::string> sides;

 private:
  void watch();
  void refresh();
  void accept(Match read);
  void noteSides(const Match& read);
  void stop(const Result<Match>& end);

  // latest_ has the last call about each player, and about the backfill under "".
  std::map<std::string, std::weak_ptr<Task>> latest_;
  Handler<Taken> taken_;
  std::optional<Subscription> stream_;
  bool reading_ = false;
  bool read_again_ = false;
  bool stopped_ = false;
};

// seatOf also finds those who have left.
const Seat* seatOf(const Match& match, const std::string& player_id);

}  // namespace lineup::detail
