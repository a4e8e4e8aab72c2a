#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Lineup.Client
{
    /// <summary>A match, for its game server. Until it ends or is disposed of it keeps the match's stream open, which is the server's sign of life.</summary>
    public sealed class ServerMatch : IDisposable
    {
        private const string AboutBackfill = "";
        private readonly object gate = new();
        private readonly ServerClient client;
        private readonly CancellationTokenSource watching = new();
        private readonly Dictionary<string, Task> lastReports = new();
        private volatile Match match;
        private volatile bool disposed;
        private HashSet<string> announced;
        private bool over, endAnnounced;
        private Action<IReadOnlyList<Seat>>? playersAdded;
        private Action<Match>? ended;

        internal ServerMatch(ServerClient client, Api api, Match match)
        {
            this.client = client;
            this.match = match;
            Api = api;
            announced = SentSeats().Select(seat => seat.Id).ToHashSet();
            Task.Run(WatchAsync).Forget();
        }

        /// <summary>Backfill has sent these players. The first handler also gets those who came before it was added.</summary>
        public event Action<IReadOnlyList<Seat>> OnPlayersAdded
        {
            add => Change(() => playersAdded += value);
            remove => Change(() => playersAdded -= value);
        }

        /// <summary>Anything changed, such as a seat that is free because its player never came.</summary>
        public event Action<Match>? OnChange;

        /// <summary>The match is over, whoever ended it. The first handler is told even if it is added later.</summary>
        public event Action<Match> OnEnded
        {
            add => Change(() => ended += value);
            remove => Change(() => ended -= value);
        }

        /// <summary>The match as of its latest event: its sides, seats, map and so on.</summary>
        public Match Match => match;

        /// <summary>Every call of the API, with the match's credential.</summary>
        public Api Api { get; }

        /// <summary>Returns the seat of a player who connects. If it throws, as with WRONG_JOIN_TOKEN or SEAT_GONE, do not let them in.</summary>
        public async Task<Seat> CheckJoinAsync(string playerId, string joinToken, CancellationToken cancellationToken = default)
        {
            var request = new JoinMatchRequest { Id = match.Id, PlayerId = playerId, JoinToken = joinToken };
            var now = await InTurnAsync(playerId, () => Api.JoinMatchAsync(request, cancellationToken), cancellationToken).ConfigureAwait(false);
            return now.Sides.SelectMany(side => side.Players).FirstOrDefault(seat => seat.Id == playerId)
                ?? throw new LineupException(ErrorCode.FailedPrecondition, Reasons.SeatGone, "the player has no seat in the match");
        }

        /// <summary>Says that a player has gone. Their seat is held for a reconnect, unless it is final. If the match is over, nothing happens.</summary>
        public Task ReportLeaveAsync(string playerId, bool final = false, CancellationToken cancellationToken = default) =>
            InTurnAsync(playerId, () => Api.LeaveMatchAsync(new() { Id = match.Id, PlayerId = playerId, Final = final }, cancellationToken), cancellationToken)
                .Unless(Reasons.WrongMatchState);

        /// <summary>Looks for so many more players for each side, or with none given, keeps the match full.</summary>
        public Task StartBackfillAsync(IReadOnlyDictionary<string, int>? seats = null, CancellationToken cancellationToken = default)
        {
            var request = new StartBackfillRequest { Id = match.Id, Seats = seats?.ToDictionary(side => side.Key, side => side.Value) ?? new() };
            return InTurnAsync(AboutBackfill, () => Api.StartBackfillAsync(request, cancellationToken), cancellationToken);
        }

        /// <summary>Stops looking for players, if it is.</summary>
        public Task CancelBackfillAsync(CancellationToken cancellationToken = default) =>
            InTurnAsync(AboutBackfill, () => Api.CancelBackfillAsync(new() { Id = match.Id }, cancellationToken), cancellationToken).Unless(Reasons.NoBackfill);

        /// <summary>Files the result, which ends the match. It is sent until Lineup acknowledges or refuses it.</summary>
        /// <param name="places">Each side's place by its name: 1 is best, and equal places draw.</param>
        /// <param name="players">By side, only those with a score, a participation or a leaver mark. Lineup fills in the rest.</param>
        /// <param name="cancellationToken">Gives up sending it.</param>
        public async Task<RateResultResponse> FileResultAsync(
            IReadOnlyDictionary<string, int> places, IReadOnlyDictionary<string, List<ResultPlayer>>? players = null, CancellationToken cancellationToken = default)
        {
            if (players?.Keys.FirstOrDefault(side => !places.ContainsKey(side)) is { } stray)
            {
                throw new ArgumentException($"The side \"{stray}\" has no place.", nameof(players));
            }
            var sides = places.Select(side => new ResultSide { Name = side.Key, Place = side.Value, Players = players?.GetValueOrDefault(side.Key) ?? new() }).ToList();
            return await AfterReportsAsync(() => Api.RateResultAsync(new() { MatchId = match.Id, Sides = sides }, cancellationToken), cancellationToken).ConfigureAwait(false);
        }

        /// <summary>Calls off a match that could not get going. Those at fault get a cooldown, and the rest search again.</summary>
        public Task AbortAsync(IEnumerable<string>? atFault = null, CancellationToken cancellationToken = default)
        {
            var request = new AbortMatchRequest { Id = match.Id, AtFault = atFault?.ToList() ?? new() };
            return AfterReportsAsync(() => Api.AbortMatchAsync(request, cancellationToken), cancellationToken);
        }

        /// <summary>Ends the match with no result, and frees the server.</summary>
        public Task EndAsync(CancellationToken cancellationToken = default) =>
            AfterReportsAsync(() => Api.EndMatchAsync(new() { Id = match.Id }, cancellationToken), cancellationToken);

        /// <summary>Closes the match's stream and stops its callbacks. It does not end the match.</summary>
        public void Dispose()
        {
            disposed = true;
            Task.Run(watching.Cancel).Forget();
        }

        /// <summary>Keeps the calls about one player, or about backfill, in order, or a retried leave could undo their next join.</summary>
        private async Task<Match> InTurnAsync(string subject, Func<Task<Match>> report, CancellationToken cancellationToken)
        {
            var done = Tasks.NewSource<bool>();
            Task earlier, turn;
            lock (gate)
            {
                earlier = lastReports.GetValueOrDefault(subject, Task.CompletedTask);
                turn = lastReports[subject] = Task.WhenAll(earlier, done.Task);
            }
            try
            {
                await Task.WhenAny(earlier).OrCancel(cancellationToken).ConfigureAwait(false);
                return await report().ConfigureAwait(false);
            }
            finally
            {
                done.SetResult(true);
                lock (gate)
                {
                    if (earlier.IsCompleted && lastReports.GetValueOrDefault(subject) == turn)
                    {
                        lastReports.Remove(subject);
                    }
                }
            }
        }

        /// <summary>Lineup works out the leavers from the reports that it has when the match ends.</summary>
        private async Task<T> AfterReportsAsync<T>(Func<Task<T>> ending, CancellationToken cancellationToken)
        {
            Task earlier;
            lock (gate)
            {
                earlier = Task.WhenAll(lastReports.Values);
            }
            await Task.WhenAny(earlier).OrCancel(cancellationToken).ConfigureAwait(false);
            return await ending().ConfigureAwait(false);
        }

        private async Task WatchAsync()
        {
            for (var behind = false; match.State != MatchState.Ended;)
            {
                try
                {
                    if (behind)
                    {
                        await RefreshAsync().ConfigureAwait(false);
                        behind = false;
                        continue;
                    }
                    await foreach (var sent in Api.WatchMatchAsync(new() { Id = match.Id, After = NumberOf(match) }, watching.Token).ConfigureAwait(false))
                    {
                        if (sent.Number > NumberOf(match))
                        {
                            await RefreshAsync().ConfigureAwait(false);
                        }
                    }
                    break;
                }
                catch (LineupException e) when (e.Reason is Reasons.EventsExpired or Reasons.Unreachable)
                {
                    behind = true;
                }
                catch (LineupException e) when (e.Reason is Reasons.UnknownMatch or Reasons.InvalidCredential)
                {
                    // It ended during an outage that outlasted Lineup's memory of it, and so of its credential.
                    break;
                }
                catch (Exception e)
                {
                    if (!disposed)
                    {
                        client.PostError(e);
                    }
                    return;
                }
            }
            Change(() => over = true);
        }

        /// <summary>An event has only what changed.</summary>
        private async Task RefreshAsync()
        {
            var read = await Api.GetMatchAsync(new() { Id = match.Id }, watching.Token).ConfigureAwait(false);
            Change(() =>
            {
                var newer = NumberOf(read) > NumberOf(match);
                match = read;
                if (newer)
                {
                    client.Callbacks.Raise(() => disposed ? null : OnChange, read);
                }
            });
        }

        /// <summary>Makes a change, and tells the handlers what they have not heard.</summary>
        private void Change(Action change)
        {
            lock (gate)
            {
                change();
                if (playersAdded != null)
                {
                    var added = SentSeats().Where(seat => !announced.Contains(seat.Id)).ToList();
                    announced = SentSeats().Select(seat => seat.Id).ToHashSet();
                    if (added.Count > 0)
                    {
                        client.Callbacks.Raise<IReadOnlyList<Seat>>(() => disposed ? null : playersAdded, added);
                    }
                }
                if (ended != null && !endAnnounced && (over || match.State == MatchState.Ended))
                {
                    endAnnounced = true;
                    client.Callbacks.Raise(() => disposed ? null : ended, match);
                }
            }
        }

        private IEnumerable<Seat> SentSeats() =>
            match.Sides.SelectMany(side => side.Players).Where(seat => seat.State is SeatState.Assigned or SeatState.Joined or SeatState.Dropped);

        private static int NumberOf(Match match) => match.LastEvent?.Number ?? 0;
    }
}
