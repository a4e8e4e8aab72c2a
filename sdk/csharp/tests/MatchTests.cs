using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using Lineup.Client;
using static Lineup.Tests.Runner;

namespace Lineup.Tests;

internal static class MatchTests
{
    public static async Task ASearchAcceptsBeforeItsTicketIsKnownAndALateCancelGivesTheAssignment()
    {
        var lineup = new FakeLineup();
        using var player = lineup.Player();
        using var cancel = new CancellationTokenSource();
        var feed = await lineup.Connect(player);
        var finding = player.FindMatchAsync("duel", null, cancel.Token);
        await lineup.Answer("GET /v1/players/fox", "{}");
        var queueing = await lineup.Next("POST /v1/tickets");
        feed.Event("""{"changes": ["READY_CHECK"], "status": {"ticket": {"id": "t"}, "ready_check": {"id": "c", "match_id": "m", "must_answer": true}}}""");
        await lineup.Answer("POST /v1/matches/m/accept", "{}");
        cancel.Cancel();
        queueing.Answer("""{"id": "t"}""");
        await lineup.Answer("DELETE /v1/tickets/t?player_id=fox", """{"code": 9, "reason": "ALREADY_ASSIGNED"}""", 400);
        feed.Event("""
            {"status": {"ended_ticket": {"id": "t", "state": "ASSIGNED", "match_id": "m"}, "assignment": {"match_id": "m", "connection": "there",
             "side": "red", "sides": {"fox": "blue"}, "roles": {"owl": "tank", "fox": "scout"}, "join_tokens": {"fox": "key"}}}}
            """.Replace('\n', ' ').Replace('\r', ' '));
        var sent = await finding;
        Equal((sent.Connection, sent.Side, sent.Role, sent.JoinToken), ("there", "blue", "scout", "key"));
    }

    public static async Task ASearchWhoseMatchCameAndWentUnseenEnds()
    {
        var lineup = new FakeLineup();
        using var player = lineup.Player();
        var feed = await lineup.Connect(player);
        var finding = player.FindMatchAsync("duel");
        await lineup.Answer("GET /v1/players/fox", "{}");
        await lineup.Answer("POST /v1/tickets", """{"id": "t"}""");
        feed.Event("""{"status": {"ended_ticket": {"id": "t", "state": "ASSIGNED", "match_id": "m"}}}""");
        Equal(((SearchEndedException)await Fails(finding, Reasons.SeatGone)).Ticket.MatchId, "m");
    }

    public static async Task ALateHandlerMissesNothingThoughEventsHaveExpired()
    {
        var lineup = new FakeLineup();
        using var server = new ServerClient(FakeLineup.Url, null, lineup.Options);
        var (match, feed) = await Take(lineup, server);
        feed.Send("event: error\ndata: {\"code\": 11, \"reason\": \"EVENTS_EXPIRED\"}\n\n");
        await lineup.Answer("GET /v1/matches/m", """
            {"id": "m", "state": "ENDED", "last_event": {"number": 900},
             "sides": [{"players": [{"id": "fox", "state": "JOINED"}, {"id": "owl", "state": "ASSIGNED"}, {"id": "elk", "state": "ASKED"}]}]}
            """);
        await Until(() => match.Match.State == MatchState.Ended);
        var heard = new List<string>();
        match.OnPlayersAdded += seats => heard.Add($"{seats.Count} {seats[0].Id}");
        match.OnEnded += ended => heard.Add(ended.Id);
        await Until(() => heard.Count == 2);
        Equal(string.Join(" ", heard), "1 owl m");
    }

    public static async Task ARetriedLeaveIsNotOvertaken()
    {
        var lineup = new FakeLineup();
        using var server = new ServerClient(FakeLineup.Url, null, lineup.Options);
        var (match, _) = await Take(lineup, server);
        _ = match.ReportLeaveAsync("fox");
        _ = match.CheckJoinAsync("fox", "key");
        _ = match.FileResultAsync(new Dictionary<string, int> { ["red"] = 1 }, new Dictionary<string, List<ResultPlayer>> { ["red"] = [new() { Id = "fox", Participation = 0 }] });
        await lineup.Answer("POST /v1/matches/m/leave", "", 502);
        await lineup.Answer("POST /v1/matches/m/leave", "{}");
        await lineup.Answer("POST /v1/matches/m/join", "{}");
        Equal((await lineup.Next("POST /v1/results")).Body, """{"match_id":"m","sides":[{"place":1,"players":[{"id":"fox","participation":0}],"name":"red"}]}""");
    }

    private static async Task<(ServerMatch, Feed)> Take(FakeLineup lineup, ServerClient server)
    {
        var taking = server.TakeMatchAsync("match.m.secret\n");
        await lineup.Answer("GET /v1/matches/m", """{"id": "m", "state": "RUNNING", "sides": [{"players": [{"id": "fox", "state": "ASSIGNED"}]}]}""");
        return (await taking, (await lineup.Next("GET /v1/matches/m/events")).Stream());
    }
}
