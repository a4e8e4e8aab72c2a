#pragma once

#include "lineup/player.h"
#include "link.h"
#include "regions.h"

namespace lineup::detail {

class Searching;

// isUsable is false between two hosts. Under the allocator `none` there is never a connection to wait for.
inline bool isUsable(const Assignment& assignment) { return !assignment.connection.empty() || assignment.host_id.empty(); }

// PlayerState follows a player's stream, and turns its changes into events.
class PlayerState : public std::enable_shared_from_this<PlayerState> {
 public:
  PlayerState(std::shared_ptr<Link> to, std::string player_id) : link(std::move(to)), id(std::move(player_id)) {}

  // watch opens the stream, unless it is open.
  void watch();
  // promptIfDue puts the open ready check to whoever is to answer it, once.
  void promptIfDue();
  void answer(const std::string& match_id, bool accept, Callback<Done> done);
  // readStatus asks Lineup, since the stream may not yet show what a call has just done.
  void readStatus(Callback<PlayerStatus> done);
  // updateMember brings a party up to date, since it queues with what its members last told it.
  // What the game has not given, as after a restart, stays as the party has it. With nothing to send, it calls `done` at once.
  void updateMember(const std::optional<Party>& party, const std::optional<Player>& given, Callback<Done> done, CallOptions options = {});
  // describe returns what is sent of the player.
  Player describe(const std::optional<Player>& given) const;
  PlayerAssignment own(const Assignment& assignment) const;

  const std::shared_ptr<Link> link;
  const std::string id;
  PlayerEvents events;
  std::optional<PlayerStatus> status;
  std::optional<Player> details;
  Latencies measured;
  // The first is under way, and any others wait for it to be cancelled.
  std::vector<std::shared_ptr<Searching>> searches;

 private:
  void hear(const PlayerEvent& event);
  void announce(PlayerEventChange change);

  template <class T>
  void emit(const Handler<T>& slot, const T& value) {
    link->loop()->emit(shared_from_this(), slot, value);
  }

  std::optional<Subscription> stream_;
  std::string cursor_;
  // The status came at this time by Lineup's clock, and at this by ours.
  Timestamp sent_at_;
  std::chrono::steady_clock::time_point heard_at_;
  std::string prompted_check_;
  bool prompt_open_ = false;
};

}  // namespace lineup::detail
