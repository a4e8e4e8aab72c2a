#nullable enable
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Lineup.Client
{
    /// <summary>A game server's client. It gives the server its matches.</summary>
    public sealed class ServerClient : LineupClient
    {
        private readonly ConcurrentDictionary<string, Inbox> inboxes = new();

        /// <summary>Makes a client, which calls nothing yet. Only a static server needs a credential here: its own key.</summary>
        public ServerClient(string url, Credential? credential = null, ClientOptions? options = null)
            : base(url, credential, options)
        {
        }

        /// <summary>
        /// Takes the match whose credential the allocator passed on, and waits until it runs. Answer the allocator first, since it
        /// cannot run before that. A match that is over is WRONG_MATCH_STATE.
        /// </summary>
        public async Task<ServerMatch> TakeMatchAsync(string matchCredential, CancellationToken cancellationToken = default)
        {
            var parts = Credential.Clean(matchCredential).Split('.');
            if (parts.Length != 3 || parts[0] != "match")
            {
                throw new LineupException(ErrorCode.Unauthenticated, Reasons.InvalidCredential, "a match's credential has the form match.<id>.<secret>");
            }
            var (api, id) = (new Api(this, matchCredential), parts[1]);
            var match = await api.GetMatchAsync(new() { Id = id }, cancellationToken).ConfigureAwait(false);
            if (match.State is MatchState.Accepting or MatchState.Allocating)
            {
                await foreach (var step in api.WatchMatchAsync(new() { Id = id }, cancellationToken).ConfigureAwait(false))
                {
                    if (step.State is not (MatchState.Accepting or MatchState.Allocating))
                    {
                        break;
                    }
                }
                match = await api.GetMatchAsync(new() { Id = id }, cancellationToken).ConfigureAwait(false);
            }
            return match.State == MatchState.Running
                ? new ServerMatch(this, api, match)
                : throw new LineupException(ErrorCode.FailedPrecondition, Reasons.WrongMatchState, "the match is over: " + match.LastEvent?.Message);
        }

        /// <summary>
        /// Waits for a static server's next running match, and gives each once. The address is as the config lists it.
        /// Offers are confirmed only while this waits, so call it whenever the server has room.
        /// </summary>
        public async Task<ServerMatch> NextMatchAsync(string address, CancellationToken cancellationToken = default)
        {
            var inbox = inboxes.GetOrAdd(address, _ => new Inbox());
            await inbox.Turn.WaitAsync(cancellationToken).ConfigureAwait(false);
            try
            {
                while (inbox.Waiting.Count == 0)
                {
                    try
                    {
                        await ReadStartsAsync(address, inbox, cancellationToken).ConfigureAwait(false);
                    }
                    catch (LineupException e) when (inbox.After > 0 && e.Reason is Reasons.EventsExpired or Reasons.InvalidField)
                    {
                        // Lineup has dropped those events, or begun to count afresh.
                        inbox.After = 0;
                    }
                }
                var match = inbox.Waiting.Dequeue();
                return new ServerMatch(this, match.Credential.Length > 0 ? new Api(this, match.Credential) : Api, match);
            }
            finally
            {
                inbox.Turn.Release();
            }
        }

        /// <summary>Reads until a match is waiting, and the stream is at a place where it can resume.</summary>
        private async Task ReadStartsAsync(string address, Inbox inbox, CancellationToken cancellationToken)
        {
            await foreach (var sent in Api.WatchServerAsync(new() { Address = address, After = inbox.After }, cancellationToken).ConfigureAwait(false))
            {
                if (sent is { Step: ServerEventStep.Offered, Match: { State: MatchState.Allocating } })
                {
                    await Api.ConfirmMatchAsync(new() { Id = sent.MatchId, Address = address }, cancellationToken)
                        .Unless(Reasons.NotOffered, Reasons.UnknownMatch, Reasons.Unreachable).ConfigureAwait(false);
                }
                inbox.After = sent.Number;
                if (sent.Step == ServerEventStep.Released)
                {
                    inbox.Known.Remove(sent.MatchId);
                }
                if (sent is { Step: ServerEventStep.Started, Match: { State: MatchState.Running } match } && inbox.Known.Add(match.Id))
                {
                    inbox.Waiting.Enqueue(match);
                }
                if (inbox.Waiting.Count > 0 && !sent.Earlier)
                {
                    return;
                }
            }
            throw new LineupException(ErrorCode.Unknown, Reasons.UnexpectedReply, "the server's stream ended, which Lineup's never does");
        }

        /// <summary>How far one address's events have been read, by one caller at a time.</summary>
        private sealed class Inbox
        {
            internal SemaphoreSlim Turn { get; } = new(1);
            internal int After { get; set; }

            /// <summary>The running matches that have been heard of. A stream that starts afresh tells of them again.</summary>
            internal HashSet<string> Known { get; } = new();

            /// <summary>Those that are still to be given out.</summary>
            internal Queue<Match> Waiting { get; } = new();
        }
    }
}
