using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime.Serialization.Json;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;
using System.Xml;
using System.Xml.Linq;
using Lineup.Client;

namespace Lineup.Scenarios;

/// <summary>Runs the commands of tests/sdk as a game would: on one thread, which pumps.</summary>
internal static class Driver
{
    private static readonly StreamWriter output = new(Console.OpenStandardOutput(), new UTF8Encoding(false)) { AutoFlush = true };
    private static int mainThread;
    private static PlayerClient player = null!;
    private static ServerClient server = null!;
    private static ServerMatch match = null!;
    private static ReadyCheckPrompt check = null!;
    private static CancellationTokenSource search = new();

    private static void Main()
    {
        mainThread = Environment.CurrentManagedThreadId;
        var loop = GameLoopContext.Install();
        var reading = Task.Run(() =>
        {
            using var input = new StreamReader(Console.OpenStandardInput(), Encoding.UTF8);
            while (input.ReadLine() is { } line)
            {
                loop.Post(_ => Answer(line), null);
            }
        });
        while (!reading.Wait(5))
        {
            loop.Pump();
        }
        player?.Dispose();
        server?.Dispose();
    }

    private static async void Answer(string line)
    {
        var command = XElement.Load(JsonReaderWriterFactory.CreateJsonReader(Encoding.UTF8.GetBytes(line), XmlDictionaryReaderQuotas.Max));
        var id = (int)command.Element("id");
        try
        {
            Write(new { id, ok = await Do(command) });
        }
        catch (Exception e) when (e is LineupException or OperationCanceledException)
        {
            var error = e as LineupException ?? e.InnerException as LineupException;
            Write(new { id, error = new { reason = error?.Reason ?? Reasons.PlayerCancelled, metadata = error?.Metadata, message = e.Message } });
        }
    }

    private static async Task<object> Do(XElement command)
    {
        string Text(string name) => (string?)command.Element(name) ?? "";
        switch (Text("do"))
        {
            case "player":
                var tokens = new Queue<string>(List(command, "tokens"));
                player = new PlayerClient(Text("url"), Text("player_id"), new Credential(_ =>
                {
                    Write(new { @event = "token_asked" });
                    return Task.FromResult(tokens.Count > 1 ? tokens.Dequeue() : tokens.Peek());
                }), Options(command));
                ListenToPlayer(prompts: Text("no_prompt") != "true");
                await player.ConnectAsync();
                break;
            case "measure_regions":
                return new { latency = await player.MeasureRegionsAsync() };
            case "find_match":
                if (Text("cancel_last") == "true")
                {
                    search.Cancel();
                }
                search = new CancellationTokenSource();
                var given = command.Element("latency") == null ? null : new Player { Latency = Map(command, "latency", ms => (double)ms) };
                var sent = await player.FindMatchAsync(List(command, "playlists"), new() { Player = given }, search.Token);
                return new { match_id = sent.MatchId, connection = sent.Connection, side = sent.Side, join_token = sent.JoinToken };
            case "cancel_search":
                search.Cancel();
                break;
            case "accept":
                await check.AcceptAsync();
                break;
            case "decline":
                await check.DeclineAsync();
                break;
            case "create_party":
                return new { party_id = (await player.CreatePartyAsync()).Id };
            case "join_party":
                return new { party_id = (await player.JoinPartyAsync(Text("party_id"))).Id };
            case "join_party_by_code":
                return new { party_id = (await player.JoinPartyByCodeAsync(Text("code"))).Id };
            case "invite":
                return new { party_id = (await player.InviteAsync(Text("player_id"))).Id };
            case "leave_party":
                await player.LeavePartyAsync();
                break;
            case "create_join_code":
                return new { code = await player.CreateJoinCodeAsync() };
            case "start_private_match":
                var sides = command.Elements("sides").Elements().Select(side => new CreateMatchRequestSide { Name = (string?)side.Element("name") ?? "", PlayerIds = List(side, "player_ids") });
                return new { match_id = (await player.StartPrivateMatchAsync(Text("playlist"), sides, Text("map"))).Id };
            case "report_host":
                await player.ReportHostAsync(Text("match_id"), Text("connection"));
                break;
            case "server":
                server = new ServerClient(Text("url"), Text("credential"), Options(command));
                server.OnLink += up => Write(new { @event = "link", up });
                break;
            case "take_match":
                return Hold(await server.TakeMatchAsync(Text("credential")));
            case "next_match":
                return Hold(await server.NextMatchAsync(Text("address")));
            case "check_join":
                var seat = await match.CheckJoinAsync(Text("player_id"), Text("join_token"));
                return new { side = seat.Side, rated = seat.Rating != null };
            case "report_leave":
                await match.ReportLeaveAsync(Text("player_id"), Text("final") == "true");
                break;
            case "start_backfill":
                await match.StartBackfillAsync();
                break;
            case "cancel_backfill":
                await match.CancelBackfillAsync();
                break;
            case "end":
                await match.EndAsync();
                break;
            case "file_result":
                return new { rated = (await match.FileResultAsync(Map(command, "places", place => (int)place))).Rated };
            default:
                throw new ArgumentException("There is no command " + Text("do"));
        }
        return new { };
    }

    private static void ListenToPlayer(bool prompts)
    {
        player.OnStatus += _ => Write(new { @event = "status" });
        player.OnLink += up => Write(new { @event = "link", up });
        player.OnInvitations += all => Write(new { @event = "invitations", invitations = all.Select(one => new { party_id = one.PartyId, inviter_id = one.InviterId }) });
        player.OnParty += party => Write(new { @event = "party", party_id = party?.Id ?? "", members = (party?.Members ?? []).Select(member => member.Id) });
        player.OnProgress += ticket => Write(new { @event = "progress", ticket_id = ticket.Id, state = ticket.State });
        if (prompts)
        {
            player.OnReadyCheck += prompt => Write(new { @event = "ready_check", match_id = (check = prompt).MatchId, seconds_left = prompt.TimeLeft.TotalSeconds });
        }
        player.OnReadyCheckClosed += _ => Write(new { @event = "ready_check_closed" });
        player.OnHostRequest += request => Write(new { @event = "host_request", match_id = request.MatchId });
        player.OnAssignment += sent => Write(new { @event = "assignment", match_id = sent.MatchId, connection = sent.Connection, side = sent.Side, join_token = sent.JoinToken });
        player.OnSearchEnded += ticket => Write(new { @event = "search_ended", state = ticket.State, reason = ticket.LastEvent?.Reason });
        player.OnResult += result => Write(new
        {
            @event = "result",
            match_id = result.MatchId,
            outcome = result.Outcome,
            rating_before = result.RatingChange?.Before?.Rating,
            rating_after = result.RatingChange?.After?.Rating,
        });
    }

    private static object Hold(ServerMatch taken)
    {
        match = taken;
        match.OnPlayersAdded += seats => Write(new { @event = "players_added", player_ids = seats.Select(seat => seat.Id) });
        match.OnChange += now => Write(new { @event = "match_changed", player_ids = now.Departed.Select(seat => seat.Id), rated = now.Sides[0].WinChance != null });
        match.OnEnded += _ => Write(new { @event = "match_ended" });
        var sides = match.Match.Sides.ToDictionary(side => side.Name, side => side.Players.Select(seat => seat.Id));
        return new { match_id = match.Match.Id, sides, rated = match.Match.Sides[0].WinChance != null };
    }

    private static ClientOptions Options(XElement command)
    {
        TimeSpan Time(string name) => TimeSpan.FromMilliseconds((double)command.Element(name + "_ms"));
        return new() { CallTimeout = Time("call_timeout"), IdleTimeout = Time("idle_timeout"), Patience = Time("patience"), FirstPause = Time("first_pause") };
    }

    private static List<string> List(XElement parent, string name) => parent.Elements(name).Elements().Select(item => item.Value).ToList();

    private static Dictionary<string, T> Map<T>(XElement parent, string name, Func<XElement, T> read) =>
        parent.Elements(name).Elements().ToDictionary(item => (string?)item.Attribute("item") ?? item.Name.LocalName, read);

    private static void Write(object line)
    {
        if (Environment.CurrentManagedThreadId != mainThread)
        {
            Environment.FailFast("This came off the main thread: " + Json(line));
        }
        output.Write(Json(line) + "\n");
    }

    private static string Json(object? value) => value switch
    {
        null => "null",
        bool or int => Convert.ToString(value, CultureInfo.InvariantCulture).ToLowerInvariant(),
        double number => number.ToString("R", CultureInfo.InvariantCulture),
        string text => "\"" + Regex.Replace(text, "[^ -~]|[\"\\\\]", sign => $"\\u{(int)sign.Value[0]:x4}") + "\"",
        Enum => Json(Regex.Replace(value.ToString(), "(?<=.)[A-Z]", "_$0").ToUpperInvariant()),
        IDictionary map => "{" + string.Join(",", map.Keys.Cast<string>().Select(key => Json(key) + ":" + Json(map[key]))) + "}",
        IEnumerable items => "[" + string.Join(",", items.Cast<object>().Select(Json)) + "]",
        _ => Json(value.GetType().GetProperties().ToDictionary(property => property.Name, property => property.GetValue(value))),
    };
}
