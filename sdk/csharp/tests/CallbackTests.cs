using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Lineup.Client;
using static Lineup.Tests.Runner;

namespace Lineup.Tests;

internal static class CallbackTests
{
    public static async Task CallbacksWaitForThePumpAndAThrowStopsNothing()
    {
        var lineup = new FakeLineup();
        var threads = new HashSet<int> { Environment.CurrentManagedThreadId };
        var heard = new List<string>();
        void Hear(string what)
        {
            threads.Add(Environment.CurrentManagedThreadId);
            heard.Add(what);
        }
        using var player = lineup.Player(new Credential(_ =>
        {
            Hear("token");
            return Task.FromResult("secret");
        }));
        player.OnParty += _ => throw new InvalidOperationException("bug");
        player.OnParty += party => Hear(party!.Id);
        player.OnError += error => Hear(error.Message);
        var feed = await lineup.Connect(player);
        Hear("connected");
        feed.Event("""{"changes": ["PARTY", "NEWER"], "status": {"party": {"id": "a"}}}""");
        feed.Event("""{"changes": ["PARTY"], "status": {"party": {"id": "b"}}}""");
        // The stream is read while the game's thread is busy.
        SpinWait.SpinUntil(() => player.Status!.Party?.Id == "b");
        Equal(heard.Count, 2);
        await Until(() => heard.Contains("b"));
        Equal((string.Join(" ", heard), threads.Count), ("token connected bug a bug b", 1));
    }

    public static async Task WithNoContextCallbacksKeepTheirOrder()
    {
        var lineup = new FakeLineup();
        using var player = await Task.Run(() => lineup.Player());
        var heard = new List<int>();
        var done = new TaskCompletionSource<SynchronizationContext?>();
        player.OnReadyCheck += prompt =>
        {
            heard.Add(int.Parse(prompt.MatchId, null));
            _ = heard.Count == 500 && done.TrySetResult(SynchronizationContext.Current);
        };
        var feed = await lineup.Connect(player);
        for (var i = 0; i < 500; i++)
        {
            feed.Event($$"""{"changes": ["READY_CHECK"], "status": {"ready_check": {"id": "{{i}}", "match_id": "{{i}}", "must_answer": true} } }""");
        }
        Equal((await done.Task == Loop, heard.SequenceEqual(Enumerable.Range(0, 500))), (false, true));
    }

    public static async Task CallsShareOneRefreshAndAProvidersFailurePasses()
    {
        const string Expired = """{"code": 16, "reason": "TOKEN_EXPIRED"}""";
        var lineup = new FakeLineup();
        var asked = 0;
        using var player = lineup.Player(new Credential(_ => ++asked == 2 ? throw new IOException("offline") : Task.FromResult($"token{asked}")));
        var (first, second) = (player.Api.ListRegionsAsync(new()), player.Api.ListRegionsAsync(new()));
        foreach (var (token, body, status) in new[] { ("token1", Expired, 401), ("token3", "{}", 200) })
        {
            foreach (var call in new[] { await lineup.Next("GET /v1/regions"), await lineup.Next("GET /v1/regions") })
            {
                Equal(call.Header("Authorization"), "Bearer " + token);
                call.Answer(body, status);
            }
        }
        await Task.WhenAll(first, second);
        var third = player.Api.ListRegionsAsync(new());
        await lineup.Answer("GET /v1/regions", Expired, 401);
        await lineup.Answer("GET /v1/regions", Expired, 401);
        await Fails(third, Reasons.TokenExpired);
        Equal(asked, 4);
    }
}
