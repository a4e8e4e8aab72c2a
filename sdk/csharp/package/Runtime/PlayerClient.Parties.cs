#nullable enable
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Lineup.Client
{
    public sealed partial class PlayerClient
    {
        // What the game last gave for the player as a party's member.
        private volatile Player? asMember;

        /// <summary>Makes a party that the player leads, or returns the one that they lead already.</summary>
        public Task<Party> CreatePartyAsync(Player? player = null, CancellationToken cancellationToken = default) =>
            Api.CreatePartyAsync(new() { Player = Details(Remember(player)) }, cancellationToken);

        /// <summary>Takes up an invitation. For a member, it replaces their details.</summary>
        public Task<Party> JoinPartyAsync(string partyId, Player? player = null, CancellationToken cancellationToken = default) =>
            Api.JoinPartyAsync(new() { Id = partyId, Player = Details(Remember(player)) }, cancellationToken);

        /// <summary>Joins the party that has a code. Pass the code on as it was typed.</summary>
        public Task<Party> JoinPartyByCodeAsync(string code, Player? player = null, CancellationToken cancellationToken = default) =>
            Api.JoinPartyByCodeAsync(new() { Code = code, Player = Details(Remember(player)) }, cancellationToken);

        /// <summary>Invites a player to the party.</summary>
        public async Task<Party> InviteAsync(string playerId, CancellationToken cancellationToken = default) =>
            await Api.InviteToPartyAsync(new() { Id = await PartyIdAsync(cancellationToken).ConfigureAwait(false), PlayerId = PlayerId, InviteeId = playerId }, cancellationToken).ConfigureAwait(false);

        /// <summary>Returns the code by which anybody may join the party. Renewing it withdraws the old one.</summary>
        public async Task<string> CreateJoinCodeAsync(bool renew = false, CancellationToken cancellationToken = default)
        {
            var id = await PartyIdAsync(cancellationToken).ConfigureAwait(false);
            return (await Api.CreateJoinCodeAsync(new() { Id = id, PlayerId = PlayerId, Renew = renew }, cancellationToken).ConfigureAwait(false)).JoinCode;
        }

        /// <summary>Leaves the player's party, if they have one. With the id of one that has invited them, it turns that down.</summary>
        public async Task LeavePartyAsync(string? partyId = null, CancellationToken cancellationToken = default)
        {
            partyId ??= (await ReadStatusAsync(cancellationToken).ConfigureAwait(false)).PartyId;
            if (partyId.Length > 0)
            {
                await Api.LeavePartyAsync(new() { Id = partyId, PlayerId = PlayerId }, cancellationToken).Unless(Reasons.UnknownParty).ConfigureAwait(false);
            }
        }

        /// <summary>Takes a member or an invitee out of the party.</summary>
        public async Task<Party> KickAsync(string playerId, CancellationToken cancellationToken = default) =>
            await Api.KickFromPartyAsync(new() { Id = await PartyIdAsync(cancellationToken).ConfigureAwait(false), PlayerId = PlayerId, MemberId = playerId }, cancellationToken).ConfigureAwait(false);

        /// <summary>Makes another member the leader.</summary>
        public async Task<Party> HandOverAsync(string playerId, CancellationToken cancellationToken = default) =>
            await Api.HandOverPartyAsync(new() { Id = await PartyIdAsync(cancellationToken).ConfigureAwait(false), PlayerId = PlayerId, MemberId = playerId }, cancellationToken).ConfigureAwait(false);

        /// <summary>Starts a match of the party's members, with no search. Each gets its ready check and assignment as events.</summary>
        public async Task<Match> StartPrivateMatchAsync(
            string playlist, IEnumerable<CreateMatchRequestSide>? sides = null, string map = "", string region = "", bool skipReadyCheck = false, CancellationToken cancellationToken = default)
        {
            var request = new CreateMatchRequest { Playlist = playlist, Sides = sides?.ToList() ?? new(), Map = map, Region = region, SkipReadyCheck = skipReadyCheck };
            request.PartyId = await PartyIdAsync(cancellationToken).ConfigureAwait(false);
            return await Api.CreateMatchAsync(request, cancellationToken).ConfigureAwait(false);
        }

        private async Task<string> PartyIdAsync(CancellationToken cancellationToken) =>
            (await ReadStatusAsync(cancellationToken).ConfigureAwait(false)).PartyId is { Length: > 0 } id
                ? id
                : throw new LineupException(ErrorCode.NotFound, Reasons.UnknownParty, "the player is in no party");

        /// <summary>A party queues with what its members last told it. What the game has not given, as after a restart, stays as the party has it.</summary>
        private Task UpdateMemberAsync(Party? party, Player? given, CancellationToken cancellationToken)
        {
            if (party?.Members.Find(member => member.Id == PlayerId) is not { } kept || (given == null && Latency.Count == 0))
            {
                return Task.CompletedTask;
            }
            var known = Latency.Count > 0 ? Latency : kept.Latency;
            kept.Latency = new();
            var own = given == null ? asMember ?? kept : Remember(given);
            var joining = Api.JoinPartyAsync(new() { Id = party.Id, Player = own.Copy(PlayerId, known) }, cancellationToken);
            // An update that the game did not ask for fails nothing if the player has left meanwhile.
            return given == null ? joining.Unless(Reasons.UnknownParty, Reasons.NotInvited) : joining;
        }

        private Player Remember(Player? given) => asMember = (given ?? new()).Copy(PlayerId, new Dictionary<string, double>());

        private Player Details(Player? given) => (given ?? new()).Copy(PlayerId, Latency);
    }

    public sealed partial class Player
    {
        internal Player Copy(string id, IReadOnlyDictionary<string, double> measured)
        {
            var copy = (Player)MemberwiseClone();
            copy.Id = id;
            copy.Latency = (Latency?.Count > 0 ? Latency : measured).ToDictionary(region => region.Key, region => region.Value);
            return copy;
        }
    }
}
