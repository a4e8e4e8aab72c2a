#nullable enable
using System;

namespace Lineup.Client
{
    /// <summary>What a player brings to one search, and how the game hears of it.</summary>
    public sealed class FindMatchOptions
    {
        /// <summary>Attributes, roles and so on. The id is filled in, and so are the measured latencies if it has none.</summary>
        public Player? Player { get; set; }

        /// <summary>Gets the ticket at each step.</summary>
        public Action<Ticket>? OnProgress { get; set; }

        /// <summary>Gets each ready check. With neither this nor a handler of the client's OnReadyCheck, they are accepted.</summary>
        public Action<ReadyCheckPrompt>? OnReadyCheck { get; set; }
    }
}
