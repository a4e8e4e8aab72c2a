#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Lineup.Client
{
    /// <summary>One player's client. Add handlers, call <see cref="ConnectAsync"/> at sign-in, and dispose of it at sign-out.</summary>
    public sealed partial class PlayerClient : LineupClient
    {
        private readonly object gate = new();
        private volatile PlayerStatus? status;
        private volatile IReadOnlyDictionary<string, double> latency = new Dictionary<string, double>();

        // It completes with the next status, or fails with the stream. It is null while there is no stream.
        private TaskCompletionSource<PlayerStatus>? next;
        private PlayerStatus? streamed;
        private ReadyCheckPrompt? prompt;
        private string cursor = "";

        /// <summary>Makes a client, which calls nothing yet. The URL is Lineup's HTTP address, without /v1.</summary>
        public PlayerClient(string url, string playerId, Credential? credential = null, ClientOptions? options = null)
            : base(url, credential, options) =>
            PlayerId = string.IsNullOrEmpty(playerId) ? throw new ArgumentException("A player needs an id.", nameof(playerId)) : playerId;

        /// <summary>The first status came, or anything changed. The status also has the cooldown and the ban.</summary>
        public event Action<PlayerStatus>? OnStatus;

        /// <summary>The player's invitations changed. It has all that stand.</summary>
        public event Action<IReadOnlyList<Invitation>>? OnInvitations;

        /// <summary>The party changed. It is null once the player has none.</summary>
        public event Action<Party?>? OnParty;

        /// <summary>The player's or their party's search began, or took a step.</summary>
        public event Action<Ticket>? OnProgress;

        /// <summary>The player must answer a ready check. It comes once for each. With no handler, a party's member and a private match's player accept.</summary>
        public event Action<ReadyCheckPrompt>? OnReadyCheck;

        /// <summary>That check needs no answer any more, so close its prompt.</summary>
        public event Action<ReadyCheckPrompt>? OnReadyCheckClosed;

        /// <summary>The player is to start a server, and call <see cref="ReportHostAsync"/>.</summary>
        public event Action<HostRequest>? OnHostRequest;

        /// <summary>The player is sent to a match. It comes again if the match gets another host.</summary>
        public event Action<Assignment>? OnAssignment;

        /// <summary>A search ended without a match. The ticket's last event says why.</summary>
        public event Action<Ticket>? OnSearchEnded;

        /// <summary>The player has a new result.</summary>
        public event Action<PlayerResult>? OnResult;

        /// <summary>A result was voided, or a loss refunded.</summary>
        public event Action<PlayerCorrection>? OnCorrection;

        /// <summary>Whose client this is.</summary>
        public string PlayerId { get; }

        /// <summary>The latest status, or null before the first. It may be ahead of callbacks that have yet to run.</summary>
        public PlayerStatus? Status => status;

        /// <summary>What <see cref="MeasureRegionsAsync"/> last found, in milliseconds.</summary>
        public IReadOnlyDictionary<string, double> Latency => latency;

        /// <summary>
        /// Opens the player's stream if it is not open, and returns their status. All that is set in it comes as events too.
        /// After UNREACHABLE the client goes on trying. After a refusal, call this again to try again.
        /// </summary>
        public async Task<PlayerStatus> ConnectAsync(CancellationToken cancellationToken = default)
        {
            Api.ThrowIfStopped(cancellationToken);
            using var limit = CancellationTokenSource.CreateLinkedTokenSource(cancellationToken);
            limit.CancelAfter(Options.Patience);
            try
            {
                return await StatusAfter(null).OrCancel(limit.Token).ConfigureAwait(false);
            }
            catch (OperationCanceledException)
            {
                Api.ThrowIfStopped(cancellationToken);
                throw Api.Unreachable(Api.LastBreak);
            }
        }

        /// <summary>
        /// Pings every region at once, for at most 5 s, and leaves out those that do not answer.
        /// The latencies go to the player's party, and with later searches and party calls, unless the game gives its own.
        /// </summary>
        public async Task<IReadOnlyDictionary<string, double>> MeasureRegionsAsync(CancellationToken cancellationToken = default)
        {
            var listed = await Api.ListRegionsAsync(new(), cancellationToken).ConfigureAwait(false);
            using var stop = CancellationTokenSource.CreateLinkedTokenSource(Closing, cancellationToken);
            var measured = await Pinger.MeasureAsync(listed.Regions, Http, stop.Token).ConfigureAwait(false);
            Api.ThrowIfStopped(cancellationToken);
            latency = measured;
            if (measured.Count > 0)
            {
                await UpdateMemberAsync((await ReadStatusAsync(cancellationToken).ConfigureAwait(false)).Party, null, cancellationToken).ConfigureAwait(false);
            }
            return measured;
        }

        /// <summary>Tells the others how to reach the server that this player was asked to start.</summary>
        public Task ReportHostAsync(string matchId, string connection, CancellationToken cancellationToken = default) =>
            Api.ReportHostAsync(new() { Id = matchId, PlayerId = PlayerId, Connection = connection }, cancellationToken);

        /// <summary>Gives up the player's seat. If the match is over, nothing happens.</summary>
        public Task LeaveMatchAsync(string matchId, CancellationToken cancellationToken = default) =>
            Api.LeaveMatchAsync(new() { Id = matchId, PlayerId = PlayerId, Final = true }, cancellationToken).Unless(Reasons.WrongMatchState);

        /// <summary>Returns the stream's latest status once that is not the given one. It opens the stream if need be.</summary>
        private Task<PlayerStatus> StatusAfter(PlayerStatus? seen)
        {
            lock (gate)
            {
                if (next == null)
                {
                    next = Tasks.NewSource<PlayerStatus>();
                    Task.Run(WatchAsync, CancellationToken.None).Forget();
                }
                return streamed != null && streamed != seen ? Task.FromResult(streamed) : next.Task;
            }
        }

        /// <summary>The stream may not yet show what the game's last call did.</summary>
        private Task<PlayerStatus> ReadStatusAsync(CancellationToken cancellationToken) =>
            Api.GetPlayerStatusAsync(new() { PlayerId = PlayerId }, cancellationToken);

        private async Task WatchAsync()
        {
            try
            {
                await foreach (var sent in Api.WatchPlayerAsync(new() { PlayerId = PlayerId, After = cursor }).ConfigureAwait(false))
                {
                    if (sent.Status != null)
                    {
                        Apply(sent, sent.Status);
                    }
                }
                throw new LineupException(ErrorCode.Unknown, Reasons.UnexpectedReply, "the player's stream ended, which Lineup's never does");
            }
            catch (Exception e)
            {
                lock (gate)
                {
                    // Until the first status, whoever opened the stream is waiting for it.
                    if (streamed != null)
                    {
                        PostError(e);
                    }
                    next!.SetException(e);
                    next.Task.Forget();
                    (next, streamed) = (null, null);
                }
            }
        }

        private void Apply(PlayerEvent sent, PlayerStatus now)
        {
            now.Assignment?.PickOut(PlayerId);
            lock (gate)
            {
                var first = status == null;
                (status, streamed, cursor) = (now, now, sent.Cursor);
                if (now.ReadyCheck != null && now.ReadyCheck.Id == prompt?.Id)
                {
                    prompt.Update(now.ReadyCheck, sent.At);
                }
                foreach (var change in sent.Changes)
                {
                    Tell(change, now, sent.At);
                }
                if (first || sent.Changes.Count > 0)
                {
                    Callbacks.Raise(() => OnStatus, now);
                }
                next!.SetResult(now);
                next = Tasks.NewSource<PlayerStatus>();
            }
        }

        private void Tell(PlayerEventChange change, PlayerStatus now, DateTimeOffset? at)
        {
            switch (change)
            {
                case PlayerEventChange.Invitations:
                    Callbacks.Raise<IReadOnlyList<Invitation>>(() => OnInvitations, now.InvitedBy);
                    break;
                case PlayerEventChange.Party:
                    Callbacks.Raise(() => OnParty, now.Party);
                    break;
                case PlayerEventChange.Ticket when now.Ticket is { } ticket:
                    Callbacks.Raise(() => OnProgress, ticket);
                    searches.ForEach(search => search.Progress(ticket));
                    break;
                case PlayerEventChange.ReadyCheck:
                    Prompt(now.ReadyCheck is { MustAnswer: true } ? now.ReadyCheck : null, now, at);
                    break;
                case PlayerEventChange.HostRequest when now.HostRequest != null:
                    Callbacks.Raise(() => OnHostRequest, now.HostRequest);
                    break;
                case PlayerEventChange.Assignment when now.Assignment is { BetweenHosts: false }:
                    Callbacks.Raise(() => OnAssignment, now.Assignment);
                    break;
                case PlayerEventChange.EndedTicket when now.EndedTicket is { State: not TicketState.Assigned }:
                    Callbacks.Raise(() => OnSearchEnded, now.EndedTicket);
                    break;
                case PlayerEventChange.Result when now.Result != null:
                    Callbacks.Raise(() => OnResult, now.Result);
                    break;
                case PlayerEventChange.Correction when now.Correction != null:
                    Callbacks.Raise(() => OnCorrection, now.Correction);
                    break;
            }
        }

        private void Prompt(PlayerReadyCheck? check, PlayerStatus now, DateTimeOffset? at)
        {
            if (check?.Id == prompt?.Id)
            {
                return;
            }
            if (prompt != null)
            {
                Callbacks.Raise(() => OnReadyCheckClosed, prompt);
            }
            prompt = check == null ? null : new ReadyCheckPrompt(this, check, at);
            if (prompt is { } opened)
            {
                Callbacks.Raise(() => OnReadyCheck, opened);
                searches.ForEach(search => search.Ask(opened));
                // Nobody calls FindMatchAsync for a party's member or a private match, and they would be blamed for their silence.
                if (OnReadyCheck == null && finding.Count == 0 && ((now.Party?.LeaderId ?? PlayerId) != PlayerId || now.Ticket is { Private: true }))
                {
                    AcceptUnasked(opened, CancellationToken.None);
                }
            }
        }
    }
}
