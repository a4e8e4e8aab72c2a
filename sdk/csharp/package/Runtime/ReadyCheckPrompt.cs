#nullable enable
using System;
using System.Diagnostics;
using System.Threading;
using System.Threading.Tasks;

namespace Lineup.Client
{
    /// <summary>A ready check that this player must answer. Its counts and time stay up to date, so read them each frame.</summary>
    public sealed class ReadyCheckPrompt
    {
        // An answer that comes too late is no fault: the player's stream says what became of the ticket.
        private static readonly string[] tooLate = { Reasons.WrongMatchState, Reasons.UnknownMatch, Reasons.InvalidField };
        private readonly PlayerClient client;
        private volatile Reading latest;

        internal ReadyCheckPrompt(PlayerClient client, PlayerReadyCheck check, DateTimeOffset? now)
        {
            this.client = client;
            latest = new Reading(check, now);
        }

        /// <summary>The match that was found.</summary>
        public string MatchId => latest.Check.MatchId;

        /// <summary>How many players have accepted.</summary>
        public int Accepted => latest.Check.Accepted;

        /// <summary>How many players were asked.</summary>
        public int Asked => latest.Check.Asked;

        /// <summary>The time left to answer, by Lineup's clock and not the player's.</summary>
        public TimeSpan TimeLeft => latest.TimeLeft;

        internal string Id => latest.Check.Id;

        /// <summary>Says that the player is ready. If it is too late, nothing happens.</summary>
        public Task AcceptAsync(CancellationToken cancellationToken = default) =>
            client.Api.AcceptMatchAsync(new() { Id = MatchId, PlayerId = client.PlayerId }, cancellationToken).Unless(tooLate);

        /// <summary>Turns the match down, which ends the search and may bring a cooldown.</summary>
        public Task DeclineAsync(CancellationToken cancellationToken = default) =>
            client.Api.DeclineMatchAsync(new() { Id = MatchId, PlayerId = client.PlayerId }, cancellationToken).Unless(tooLate);

        internal void Update(PlayerReadyCheck check, DateTimeOffset? now) => latest = new Reading(check, now);

        private sealed class Reading
        {
            private readonly Stopwatch since = Stopwatch.StartNew();
            private readonly TimeSpan leftThen;

            internal Reading(PlayerReadyCheck check, DateTimeOffset? now) => (Check, leftThen) = (check, (check.Deadline - now) ?? TimeSpan.Zero);

            internal PlayerReadyCheck Check { get; }
            internal TimeSpan TimeLeft => TimeSpan.FromTicks(Math.Max(0, (leftThen - since.Elapsed).Ticks));
        }
    }
}
