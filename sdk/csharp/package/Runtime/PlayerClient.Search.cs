#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Lineup.Client
{
    public sealed partial class PlayerClient
    {
        private readonly List<RunningSearch> searches = new();

        // The calls of FindMatchAsync, with those that are not yet among the searches.
        private readonly Dictionary<Task, CancellationToken> finding = new();

        /// <summary>Searches one playlist, as the overload that takes several does.</summary>
        public Task<Assignment> FindMatchAsync(string playlist, FindMatchOptions? options = null, CancellationToken cancellationToken = default) =>
            FindMatchAsync(new[] { playlist }, options, cancellationToken);

        /// <summary>
        /// Queues the player, or their party, and returns where to connect. If they are searching already, it follows that search, unless it is being cancelled.
        /// Cancelling cancels the ticket. If it is too late for that, the assignment is returned.
        /// </summary>
        /// <exception cref="SearchEndedException">The search ended without a match.</exception>
        /// <exception cref="OperationCanceledException">It was cancelled. If there was a ticket, the inner exception is a SearchEndedException.</exception>
        public async Task<Assignment> FindMatchAsync(IEnumerable<string> playlists, FindMatchOptions? options = null, CancellationToken cancellationToken = default)
        {
            var done = Tasks.NewSource<bool>();
            Task cancelled;
            lock (gate)
            {
                cancelled = Task.WhenAll(finding.Where(call => call.Value.IsCancellationRequested).Select(call => call.Key));
                finding[done.Task] = cancellationToken;
            }
            try
            {
                var request = new CreateTicketRequest { Playlists = playlists.ToList() };
                if (!cancelled.IsCompleted)
                {
                    // Otherwise this search would adopt the ticket that one of those is cancelling.
                    await Task.WhenAny(cancelled).OrCancel(cancellationToken).ConfigureAwait(false);
                }
                return await SearchAsync(request, options, cancellationToken).ConfigureAwait(false);
            }
            finally
            {
                lock (gate)
                {
                    finding.Remove(done.Task, out _);
                }
                done.SetResult(true);
            }
        }

        private async Task<Assignment> SearchAsync(CreateTicketRequest request, FindMatchOptions? options, CancellationToken cancellationToken)
        {
            var before = await ConnectAsync(cancellationToken).ConfigureAwait(false);
            // With a ticket to cancel, the read must go through.
            var now = await ReadStatusAsync(before.Ticket == null ? cancellationToken : default).ConfigureAwait(false);
            var over = before.Ticket?.Id == now.Ticket?.Id ? null : before.Ticket;
            var search = new RunningSearch(this, options ?? new(), cancellationToken);
            lock (gate)
            {
                // A ready check can open before the reply that names the ticket has come.
                searches.Add(search);
                if (status?.Ticket is { } live && live.Id != over?.Id)
                {
                    search.Progress(live);
                    if (prompt != null)
                    {
                        search.Ask(prompt);
                    }
                }
            }
            try
            {
                var ticket = await QueueAsync(request, options?.Player, now, over, cancellationToken).ConfigureAwait(false);
                return (await FollowAsync(ticket, before, cancellationToken).ConfigureAwait(false)).PickOut(PlayerId);
            }
            finally
            {
                lock (gate)
                {
                    searches.Remove(search);
                }
            }
        }

        private async Task<Ticket> QueueAsync(CreateTicketRequest request, Player? given, PlayerStatus now, Ticket? wasLive, CancellationToken cancellationToken)
        {
            if (now.Ticket != null)
            {
                return now.Ticket;
            }
            // The search that the game meant to follow has found its match meanwhile, and queueing would give the seat up.
            if (now.EndedTicket is { } ended && ended.Id == wasLive?.Id && ended.MatchId == now.Assignment?.MatchId)
            {
                return ended;
            }
            if (now.Party == null)
            {
                request.Players.Add(Details(given));
            }
            else
            {
                request.PartyId = now.Party.Id;
                await UpdateMemberAsync(now.Party, given, cancellationToken).ConfigureAwait(false);
            }
            cancellationToken.ThrowIfCancellationRequested();
            try
            {
                // Giving this call up could leave a ticket that nobody cancels.
                return await Api.CreateTicketAsync(request, CancellationToken.None).ConfigureAwait(false);
            }
            catch (LineupException e) when (e.Reason == Reasons.AlreadyQueued && e.Metadata.GetValueOrDefault("player_id") == PlayerId)
            {
                return await Api.GetTicketAsync(new() { Id = e.Metadata.GetValueOrDefault("ticket_id", "") }, CancellationToken.None).ConfigureAwait(false);
            }
        }

        private async Task<Assignment> FollowAsync(Ticket ticket, PlayerStatus before, CancellationToken cancellationToken)
        {
            var seen = TicketOf(before)?.Id == ticket.Id ? null : before;
            string? tooLateToCancel = null;
            while (true)
            {
                var cancellation = ticket.Id == tooLateToCancel ? default : cancellationToken;
                try
                {
                    cancellation.ThrowIfCancellationRequested();
                    var now = seen = await StatusAfter(seen).OrCancel(cancellation).ConfigureAwait(false);
                    if (TicketOf(now)?.Id != ticket.Id)
                    {
                        // Either the stream is behind, or the ticket has been replaced.
                        now = await ReadStatusAsync(cancellation).ConfigureAwait(false);
                    }
                    // An aborted start makes the ticket again, with another id.
                    ticket = TicketOf(now) is { } shown && shown.QueuedAt == ticket.QueuedAt
                        ? shown
                        : throw new SearchEndedException(await Api.GetTicketAsync(new() { Id = ticket.Id }, cancellation).ConfigureAwait(false));
                    if (now.Ticket == null && (ticket.State != TicketState.Assigned || now.Assignment?.MatchId != ticket.MatchId))
                    {
                        throw new SearchEndedException(ticket);
                    }
                    if (now.Ticket == null && now.Assignment is { BetweenHosts: false })
                    {
                        return now.Assignment;
                    }
                }
                catch (OperationCanceledException)
                {
                    await CancelAsync(ticket, cancellationToken).Unless(Reasons.AlreadyAssigned).ConfigureAwait(false);
                    (tooLateToCancel, seen) = (ticket.Id, null);
                }
                catch (LineupException e) when (e.Reason == Reasons.Unreachable)
                {
                    // The search outlives an outage.
                    seen = null;
                }
            }
        }

        private async Task CancelAsync(Ticket ticket, CancellationToken cause)
        {
            var ended = await Api.CancelTicketAsync(new() { Id = ticket.Id, PlayerId = PlayerId }, CancellationToken.None).ConfigureAwait(false);
            throw new OperationCanceledException("The search was cancelled.", new SearchEndedException(ended), cause);
        }

        private void AcceptUnasked(ReadyCheckPrompt check, CancellationToken cancellation) =>
            Task.Run(() => check.AcceptAsync(cancellation), cancellation).ContinueWith(
                failed => PostError(failed.Exception.InnerException), CancellationToken.None, TaskContinuationOptions.OnlyOnFaulted, TaskScheduler.Default);

        private static Ticket? TicketOf(PlayerStatus status) => status.Ticket ?? status.EndedTicket;

        /// <summary>The callbacks of one FindMatchAsync.</summary>
        private sealed class RunningSearch
        {
            private readonly PlayerClient client;
            private readonly FindMatchOptions options;
            private readonly CancellationToken cancellation;

            internal RunningSearch(PlayerClient client, FindMatchOptions options, CancellationToken cancellation)
            {
                this.client = client;
                this.options = options;
                this.cancellation = cancellation;
            }

            internal void Progress(Ticket ticket) => client.Callbacks.Raise(() => options.OnProgress, ticket);

            internal void Ask(ReadyCheckPrompt prompt)
            {
                if (client.OnReadyCheck != null || client.searches.Exists(search => search.options.OnReadyCheck != null))
                {
                    client.Callbacks.Raise(() => options.OnReadyCheck, prompt);
                    return;
                }
                client.AcceptUnasked(prompt, cancellation);
            }
        }
    }
}
