#pragma once

#include "player_state.h"

namespace lineup::detail {

// Searching is one findMatch. It knows its search by queued_at, since an aborted start gives it another ticket.
class Searching : public std::enable_shared_from_this<Searching> {
 public:
  Searching(std::shared_ptr<PlayerState> player, std::vector<std::string> playlists, SearchOptions options, Handler<SearchOutcome> done)
      : player_(std::move(player)), playlists_(std::move(playlists)), options_(std::move(options)), done_(std::move(done)) {}

  void begin();
  void hear(const PlayerStatus& status);
  void cancel();
  void finish(const SearchOutcome& outcome);

  bool cancelled() const { return cancelled_; }
  const SearchOptions& options() const { return options_; }

 private:
  void queue(const PlayerStatus& status);
  void createTicket(const std::string& party_id);
  void adopt(const Ticket& ticket);
  bool isMine(const std::optional<Ticket>& ticket) const;
  bool follow(const PlayerStatus& status);
  void progress(const Ticket& ticket);
  void recover();
  void end(const Ticket& ticket);
  void sendCancel();
  // call drops the reply if the search is over by then.
  void call(Request request, Callback<Value> next, CallOptions options = {});
  CallOptions unlessCancelled();

  std::shared_ptr<PlayerState> player_;
  std::vector<std::string> playlists_;
  SearchOptions options_;
  Handler<SearchOutcome> done_;
  std::optional<Ticket> ticket_;
  std::uint32_t told_event_ = 0;
  std::string cancelled_ticket_;
  bool cancelled_ = false;
  bool over_ = false;
};

}  // namespace lineup::detail
