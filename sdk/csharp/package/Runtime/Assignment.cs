#nullable enable
using System.Collections.Generic;

namespace Lineup.Client
{
    public sealed partial class Assignment
    {
        /// <summary>What this player shows the game server. It is set in what a <see cref="PlayerClient"/> gives, but not by its Api.</summary>
        public string JoinToken { get; set; } = "";

        /// <summary>What this player plays, if the playlist has roles. It is set as <see cref="JoinToken"/> is.</summary>
        public string Role { get; set; } = "";

        // With the allocator `none` there is no connection either, but none is to come.
        internal bool BetweenHosts => Connection.Length == 0 && HostId.Length > 0;

        internal Assignment PickOut(string playerId)
        {
            Side = Sides.GetValueOrDefault(playerId, Side);
            JoinToken = JoinTokens.GetValueOrDefault(playerId, "");
            Role = Roles.GetValueOrDefault(playerId, "");
            return this;
        }
    }
}
