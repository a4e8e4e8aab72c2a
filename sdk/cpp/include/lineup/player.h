#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lineup/calls.h"
#include "lineup/options.h"
#include "lineup/transport.h"

namespace lineup {

namespace detail {
class PlayerState;
}

/// An assignment, with the player's own part picked out. Its side is theirs too.
struct PlayerAssignment : Assignment {
  /// Show it to the game server.
  std::string join_token{};
  std::string role{};
};

/// A ready check that the player must answer. Keep a copy, and answer when they have chosen.
struct ReadyPrompt : PlayerReadyCheck {
  ReadyPrompt() = default;
  ReadyPrompt(const PlayerReadyCheck& asking, Duration left, std::weak_ptr<detail::PlayerState> player);

  /// An answer that comes after the match has fallen through is no error, since the ticket says what follows.
  void accept(Callback<Done> done = {}) const;
  void decline(Callback<Done> done = {}) const;

  /// From when it came until the deadline, by Lineup's clock.
  Duration time_left{};

 private:
  std::weak_ptr<detail::PlayerState> player_;
};

/// What happens to a player, whoever began it. A new client gets the present state as events.
struct PlayerEvents {
  /// Any change, before the events below. It has the cooldown and the ban.
  Handler<PlayerStatus> status;
  Handler<std::vector<Invitation>> invitations;
  /// It has no value once the player is in none.
  Handler<std::optional<Party>> party;
  /// Each step of their own or their party's live ticket.
  Handler<Ticket> progress;
  /// Once for each check. With no handler here or in the search, the client accepts for a findMatch,
  /// for a party that another player leads, and for a private match.
  Handler<ReadyPrompt> ready_check;
  /// That prompt has been answered, or no longer stands.
  Handler<Done> ready_check_closed;
  /// Start a server, and call reportHost.
  Handler<HostRequest> host_request;
  /// The player has a seat. It comes again once a new host is ready.
  Handler<PlayerAssignment> assignment;
  /// A search ended without a match. The ticket's last_event says why.
  Handler<Ticket> search_ended;
  Handler<PlayerResult> result;
  Handler<PlayerCorrection> correction;
  /// The stream has opened, or has broken and is being opened again.
  Handler<bool> link;
  /// Lineup refused the stream, as for a bad token. No events come until findMatch opens it again.
  Handler<Error> refused;
};

struct SearchOptions {
  /// Takes the place of the client's details for this search.
  std::optional<Player> details{};
  Handler<Ticket> on_progress{};
  /// Takes the place of the client's ready_check handler.
  Handler<ReadyPrompt> on_ready_check{};
};

/// The assignment, or why there is none.
struct SearchOutcome : Result<PlayerAssignment> {
  using Result::Result;

  /// Set if the search ended without a match. The error then has the ticket's reason and message.
  std::optional<Ticket> ended_ticket{};
};

/// Cancels a search. Destroying it does not.
class SearchHandle {
 public:
  SearchHandle() = default;
  explicit SearchHandle(std::function<void()> cancel) : cancel_(std::move(cancel)) {}

  /// Cancels the ticket. The outcome is PLAYER_CANCELLED, or the assignment if it is too late.
  void cancel() const {
    if (cancel_) cancel_();
  }

 private:
  std::function<void()> cancel_;
};

/// One signed-in player. Use it from one thread, and call update() each frame.
class PlayerClient {
 public:
  PlayerClient(std::shared_ptr<Transport> transport, std::string url, std::string player_id, Credential credential = {},
               Options options = {});
  /// Closes it, and runs no more callbacks. It may be destroyed in one.
  ~PlayerClient();
  PlayerClient(const PlayerClient&) = delete;
  PlayerClient& operator=(const PlayerClient&) = delete;

  /// Does what is due, and runs every callback. It never blocks.
  void update();
  /// Ends the stream and every call, which the next update() reports as CLOSED. It cancels no ticket.
  void close();

  PlayerEvents& on();
  /// It has no value until the first has come.
  const std::optional<PlayerStatus>& status() const;
  /// The rest of the API, such as ratings, leaderboards and history.
  Calls calls() const;

  /// Sets the attributes, roles and so on that are sent with tickets and party calls.
  /// The id is filled in, and so are the measured latencies if it has none.
  void setDetails(Player details);
  /// Pings every region for up to 4 s, and keeps the milliseconds to those that answer. It tells the player's party.
  void measureRegions(Callback<std::map<std::string, double>> done = {});

  /// Queues the player, or their party, and follows the search to its end. A search that is live already is adopted.
  /// It waits for an earlier call that has been cancelled, and is ALREADY_QUEUED while any other is under way.
  SearchHandle findMatch(std::vector<std::string> playlists, Handler<SearchOutcome> done, SearchOptions options = {});

  void createParty(Callback<Party> done = {});
  /// For a member, it sends their details again.
  void joinParty(std::string party_id, Callback<Party> done = {});
  void joinPartyByCode(std::string code, Callback<Party> done = {});
  /// If the player is in no party, nothing happens.
  void leaveParty(Callback<Done> done = {});

  // These act on the player's party, and give UNKNOWN_PARTY if there is none.
  void invite(std::string player_id, Callback<Party> done = {});
  void createJoinCode(Callback<Party> done);
  void kick(std::string player_id, Callback<Party> done = {});
  void handOver(std::string player_id, Callback<Party> done = {});
  /// Fills in the party. The ready check and the assignment come as events.
  void startPrivateMatch(CreateMatchRequest request, Callback<Match> done = {});

  void reportHost(std::string match_id, std::string connection, Callback<Match> done = {});
  /// Gives up the player's seat. If the match is over, nothing happens.
  void leaveMatch(std::string match_id, Callback<Done> done = {});

 private:
  std::shared_ptr<detail::PlayerState> state_;
};

}  // namespace lineup
