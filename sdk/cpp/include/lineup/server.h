#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lineup/calls.h"
#include "lineup/options.h"
#include "lineup/transport.h"

namespace lineup {

namespace detail {
class HeldMatch;
class ServerState;
}  // namespace detail

struct MatchEvents {
  /// Backfill has sent these players.
  Handler<std::vector<Seat>> players_added;
  /// Any change, such as a seat that is free because its player never came.
  Handler<Match> change;
  /// The match is over, or Lineup will no longer say. No event follows.
  Callback<Match> ended;
  /// The stream has opened, or has broken and is being opened again.
  Handler<bool> link;
};

/// What a result may say beyond the sides' places.
struct ResultDetails {
  /// Those who have a score, a participation or a leaver's mark. Lineup fills in the rest.
  std::vector<ResultPlayer> players{};
  std::string mode{};
};

/// A running match. It keeps the match's stream open, which is the server's sign of life.
/// Destroying it stops that and its events, but not the calls that were made.
///
/// Calls about one player reach Lineup in order, and a result, an abort or an end waits for all earlier calls.
class MatchHandle {
 public:
  explicit MatchHandle(std::shared_ptr<detail::HeldMatch> state);
  ~MatchHandle();
  MatchHandle(const MatchHandle&) = delete;
  MatchHandle& operator=(const MatchHandle&) = delete;

  /// It is read again after each change.
  const Match& match() const;
  MatchEvents& on();
  /// The rest of the API, with the match's credential.
  Calls calls() const;

  /// Gives the player's seat, or a refusal such as WRONG_JOIN_TOKEN or SEAT_GONE. Let them in only with a seat.
  void checkJoin(const std::string& player_id, std::string join_token, Callback<Seat> done);
  /// Unless it is final, the playlist may hold the seat for a reconnect. If the match is over, nothing happens.
  void reportLeave(const std::string& player_id, bool is_final, Callback<Match> done = {});
  /// Asks for so many more players on each side, or with no seats, keeps the match full.
  void startBackfill(std::map<std::string, std::uint32_t> seats = {}, Callback<Match> done = {});
  void cancelBackfill(Callback<Match> done = {});

  /// Files each side's place by its name, where 1 is best. It is sent until it is acknowledged or refused.
  void fileResult(const std::map<std::string, int>& places, Callback<RateResultResponse> done, const ResultDetails& details = {});
  /// Calls off a match that could not get going.
  void abort(std::vector<std::string> at_fault = {}, Callback<Match> done = {});
  /// Ends the match with no result.
  void end(Callback<Match> done = {});

 private:
  std::shared_ptr<detail::HeldMatch> state_;
};

/// A game server. Use it from one thread, and call update() each frame.
class ServerClient {
 public:
  /// Only a static server needs a credential here, which is its own key.
  ServerClient(std::shared_ptr<Transport> transport, std::string url, Credential credential = {}, Options options = {});
  /// Closes it, and runs no more callbacks. It may be destroyed in one.
  ~ServerClient();
  ServerClient(const ServerClient&) = delete;
  ServerClient& operator=(const ServerClient&) = delete;

  /// Does what is due, and runs every callback, its matches' too. It never blocks.
  void update();
  /// Ends every stream and call, which the next update() reports as CLOSED. It ends no match.
  void close();

  Calls calls() const;

  /// Takes the match whose credential an allocator passed on, once it runs. One that is over is WRONG_MATCH_STATE.
  void takeMatch(const std::string& match_credential, Callback<std::shared_ptr<MatchHandle>> done);
  /// Waits for a static server's next running match. Offers are confirmed only while such a call waits.
  void nextMatch(const std::string& address, Callback<std::shared_ptr<MatchHandle>> done);

 private:
  std::shared_ptr<detail::ServerState> state_;
};

}  // namespace lineup
