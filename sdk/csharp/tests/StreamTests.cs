using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Http;
using System.Net.Sockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Lineup.Client;
using static Lineup.Tests.Runner;

namespace Lineup.Tests;

internal static class StreamTests
{
    public static async Task EventsAreReadAtAnySplit()
    {
        var bytes = Encoding.UTF8.GetBytes(
            "\ufeffid: 1\r\ndata: {\"message\":\r\ndata:\"é😀\"}\r\n\r\n: keep-alive\n\nevent: newer\ndata: ?\n\nid:2\rdata: {\"message\":\"b\"}\r\rid: 3\ndata: {\"message\":\"cut\"}\n");
        for (var split = 1; split < bytes.Length; split++)
        {
            var lineup = new FakeLineup();
            using var player = lineup.Player();
            var reading = Messages(player);
            var feed = (await lineup.Next("GET /v1/tickets/t/events")).Stream();
            feed.Send(bytes.AsSpan(0, split).ToArray());
            feed.Send(bytes.AsSpan(split).ToArray());
            feed.Send("");
            Equal((await lineup.Answer("GET /v1/tickets/t/events", "", 204)).Header("Last-Event-ID"), "2");
            Equal(await reading, "é😀 b");
        }
    }

    public static async Task ASilentStreamIsGivenUpThoughItsReadCannotBeCancelled()
    {
        var lineup = new FakeLineup();
        var options = lineup.Options;
        options.IdleTimeout = TimeSpan.FromSeconds(1);
        using var player = new PlayerClient(FakeLineup.Url, "fox", null, options);
        var links = new List<bool>();
        player.OnLink += links.Add;
        var feed = await lineup.Connect(player);
        (await lineup.Next("GET /v1/players/fox/events")).Stream().Send(": open\n\n");
        await Until(() => links.Count >= 2);
        Equal((feed.Closed, links[0], links[1]), (true, false, true));
    }

    public static async Task ClosingEndsCallsAndCallbacks()
    {
        var lineup = new FakeLineup();
        var player = lineup.Player();
        var heard = 0;
        player.OnStatus += _ => heard++;
        var feed = await lineup.Connect(player);
        await Until(() => heard == 1);
        var finding = player.FindMatchAsync("duel");
        await lineup.Answer("GET /v1/players/fox", """{"ticket": {"id": "t"}}""");
        var listing = player.Api.ListRegionsAsync(new());
        await lineup.Next("GET /v1/regions");
        feed.Event("""{"changes": ["TICKET"], "status": {"ticket": {"id": "t"}}}""");
        SpinWait.SpinUntil(() => player.Status!.Ticket != null);
        player.Dispose();
        player.Dispose();
        foreach (var call in new Task[] { finding, listing, player.ConnectAsync(), player.CreatePartyAsync() })
        {
            await Fails(call, Reasons.Closed);
        }
        await Until(() => feed.Closed);
        Equal((heard, lineup.Waiting), (1, 0));
    }

    public static async Task ClosingDoesNotWaitForTheHandler()
    {
        var handler = new SlowToCancel();
        var player = new PlayerClient("http://127.0.0.1", "fox", null, new() { Handler = handler });
        var listing = player.Api.ListRegionsAsync(new());
        await handler.Sent.Task;
        player.Dispose();
        handler.Freed.SetResult(true);
        await Fails(listing, Reasons.Closed);
    }

    private sealed class SlowToCancel : HttpMessageHandler
    {
        internal TaskCompletionSource<bool> Sent { get; } = new(TaskCreationOptions.RunContinuationsAsynchronously);
        internal TaskCompletionSource<bool> Freed { get; } = new();

        protected override Task<HttpResponseMessage> SendAsync(HttpRequestMessage request, CancellationToken cancellationToken)
        {
            cancellationToken.Register(Freed.Task.Wait);
            Sent.SetResult(true);
            return new TaskCompletionSource<HttpResponseMessage>().Task;
        }
    }

    public static async Task ManyStreamsShareAHostAndClosingFreesTheirSockets()
    {
        var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        var player = new PlayerClient("http://" + listener.LocalEndpoint, "fox");
        var (sockets, streams) = (new List<Socket>(), new List<IAsyncEnumerator<TicketEvent>>());
        for (var i = 0; i < 20; i++)
        {
            streams.Add(player.Api.WatchTicketAsync(new() { Id = "t" }).GetAsyncEnumerator());
            var first = streams[i].MoveNextAsync().AsTask();
            sockets.Add(await Accept(listener, "200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\na\r\ndata: {}\n\n\r\n"));
            Equal(await first, true);
        }
        var waiting = streams.ConvertAll(stream => stream.MoveNextAsync().AsTask());
        player.Dispose();
        foreach (var read in waiting)
        {
            await Fails(read, Reasons.Closed);
        }
        await Until(() => sockets.TrueForAll(socket => socket.Poll(0, SelectMode.SelectRead) && socket.Available == 0));
        listener.Stop();
    }

    public static async Task NoRedirectIsFollowed()
    {
        var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        using var player = new PlayerClient("http://" + listener.LocalEndpoint, "fox", "secret");
        var listing = player.Api.ListRegionsAsync(new());
        using var socket = await Accept(listener, "307 Moved\r\nLocation: /elsewhere\r\nContent-Length: 0\r\n\r\n");
        await Fails(listing, Reasons.UnexpectedReply);
        listener.Stop();
    }

    private static async Task<Socket> Accept(TcpListener listener, string reply)
    {
        var socket = await listener.AcceptSocketAsync();
        var buffer = new byte[4096];
        for (var request = ""; !request.EndsWith("\r\n\r\n", StringComparison.Ordinal);)
        {
            request += Encoding.ASCII.GetString(buffer, 0, await socket.ReceiveAsync(new ArraySegment<byte>(buffer), SocketFlags.None));
        }
        socket.Send(Encoding.ASCII.GetBytes("HTTP/1.1 " + reply));
        return socket;
    }

    private static async Task<string> Messages(PlayerClient player)
    {
        var messages = new List<string>();
        await foreach (var sent in player.Api.WatchTicketAsync(new() { Id = "t" }))
        {
            messages.Add(sent.Message);
        }
        return string.Join(" ", messages);
    }
}
