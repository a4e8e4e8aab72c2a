using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Lineup.Client;
using static Lineup.Tests.Runner;

namespace Lineup.Tests;

internal static class WireTests
{
    public static async Task RepliesAreReadTolerantly()
    {
        var lineup = new FakeLineup();
        using var player = lineup.Player();
        var reading = player.Api.GetTicketAsync(new() { Id = "a/b ü?#%" });
        await lineup.Answer("GET /v1/tickets/a%2Fb%20%C3%BC%3F%23%25", """
            {"id": "\u0000\"\\\/\n\ud83d\ude00é", "state": "NEWER", "newer": [{"a": [null]}], "playlists": null, "party_id": null,
             "queued_at": "9999-12-31T23:59:59.999999999Z",
             "players": [{"latency": {"__type": 31.5, "": 1e-2}, "attributes": {"a": ["x"], "b": {"c": -2.5}, "d": "\uffff"}}],
             "last_event": {"reason": "NEWER", "searches": [{"rating": 0, "window_per_second": "Infinity", "estimated_wait": "12.400s"}]}}
            """);
        var ticket = await reading;
        Equal((ticket.Id, ticket.State, ticket.Playlists.Count, ticket.PartyId), ("\0\"\\/\n😀é", TicketState.Unspecified, 0, ""));
        Equal((ticket.QueuedAt, ticket.LastEvent!.Reason), (DateTimeOffset.MaxValue, "NEWER"));
        var (latency, attributes, search) = (ticket.Players[0].Latency, ticket.Players[0].Attributes, ticket.LastEvent.Searches[0]);
        Equal((latency["__type"], latency[""], attributes["a"].List![0], attributes["b"].Map!["c"], attributes["d"].Text), (31.5, 0.01, "x", -2.5, "\uffff"));
        Equal((search.Rating, search.Window, search.WindowPerSecond, search.EstimatedWait), (0, null, double.PositiveInfinity, TimeSpan.FromMilliseconds(12400)));
    }

    public static async Task RequestsCarryOnlyWhatIsSet()
    {
        var lineup = new FakeLineup();
        using var player = lineup.Player("\ufeffsecret\r\n");
        string[] languages = ["en"];
        _ = player.CreatePartyAsync(new()
        {
            Latency = { ["e\"u\n"] = 31.5 },
            Attributes = { ["a"] = 0, ["b"] = "", ["c"] = languages, ["d"] = new Dictionary<string, double> { ["x"] = -1.5 } },
        });
        var call = await lineup.Next("POST /v1/parties");
        Equal(call.Body, """{"player":{"id":"fox","latency":{"e\u0022u\u000a":31.5},"attributes":{"a":0,"b":"","c":["en"],"d":{"x":-1.5}}}}""");
        Equal(call.Header("Authorization"), "Bearer secret");
        _ = player.Api.GetRatingsAsync(new() { Playlist = "duel", PlayerIds = { "a&b", "c+d" } });
        await lineup.Next("GET /v1/playlists/duel/ratings?player_ids=a%26b&player_ids=c%2Bd");
        _ = player.Api.GetRankAsync(new() { Playlist = "duel", PlayerId = "fox", Around = 0 });
        await lineup.Next("GET /v1/playlists/duel/leaderboard/fox?around=0");
        Equal((await Fails(player.Api.GetPartyAsync(new() { Id = ".." }), Reasons.InvalidField)).Metadata["field"], "id");
    }

    public static async Task BadRepliesAreRetriedWithOneRequestId()
    {
        var lineup = new FakeLineup();
        using var player = lineup.Player();
        var request = new CreateTicketRequest();
        var queueing = player.Api.CreateTicketAsync(request);
        var bodies = new HashSet<string>();
        foreach (var (body, status) in new[] { ("<h1>Sign in</h1>", 200), ("""{"id": "cut""", 200), (new string('[', 100_000), 200), ("", 504), ("""{"id": "t"}""", 200) })
        {
            bodies.Add((await lineup.Answer("POST /v1/tickets", body, status)).Body);
        }
        Equal(((await queueing).Id, bodies.Count), ("t", 1));
        queueing = player.Api.CreateTicketAsync(request);
        Equal(bodies.Contains((await lineup.Answer("POST /v1/tickets", "No such page", 404)).Body), false);
        await Fails(queueing, Reasons.UnexpectedReply);
    }
}
