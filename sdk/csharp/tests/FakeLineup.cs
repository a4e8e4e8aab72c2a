using System;
using System.Collections.Concurrent;
using System.IO;
using System.Net;
using System.Net.Http;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Lineup.Client;

namespace Lineup.Tests;

/// <summary>Hands each request to the test, which answers it. Like Mono at its worst, it heeds no cancellation.</summary>
internal sealed class FakeLineup : HttpMessageHandler
{
    internal const string Url = "http://lineup.invalid";
    private readonly ConcurrentQueue<Call> calls = new();

    internal ClientOptions Options => new() { Handler = this, FirstPause = TimeSpan.FromMilliseconds(1) };
    internal int Waiting => calls.Count;

    internal PlayerClient Player(Credential? credential = null) => new(Url, "fox", credential, Options);

    /// <summary>Waits for the next request, which must be that one.</summary>
    internal async Task<Call> Next(string request)
    {
        Call? call = null;
        await Runner.Until(() => calls.TryDequeue(out call));
        Runner.Equal(call!.Request.Method + " " + call.Request.RequestUri.PathAndQuery, request);
        return call;
    }

    internal async Task<Call> Answer(string request, string body, int status = 200)
    {
        var call = await Next(request);
        call.Answer(body, status);
        return call;
    }

    /// <summary>Opens a player's stream, with a blank status.</summary>
    internal async Task<Feed> Connect(PlayerClient player)
    {
        var connecting = player.ConnectAsync();
        var feed = (await Next("GET /v1/players/fox/events")).Stream();
        feed.Event("""{"status": {}}""");
        await connecting;
        return feed;
    }

    protected override async Task<HttpResponseMessage> SendAsync(HttpRequestMessage request, CancellationToken cancellationToken)
    {
        var call = new Call(request, request.Content == null ? "" : await request.Content.ReadAsStringAsync().ConfigureAwait(false));
        calls.Enqueue(call);
        return await call.Reply.Task.ConfigureAwait(false);
    }
}

internal sealed class Call(HttpRequestMessage request, string body)
{
    internal HttpRequestMessage Request => request;
    internal string Body => body;
    internal TaskCompletionSource<HttpResponseMessage> Reply { get; } = new(TaskCreationOptions.RunContinuationsAsynchronously);

    internal string Header(string name) => request.Headers.TryGetValues(name, out var values) ? string.Join(",", values) : "";

    internal void Answer(string text, int status = 200) => Reply.SetResult(new((HttpStatusCode)status) { Content = new StringContent(text) });

    internal Feed Stream()
    {
        var feed = new Feed();
        Reply.SetResult(new() { Content = new StreamContent(feed) { Headers = { ContentType = new("text/event-stream") } } });
        return feed;
    }
}

/// <summary>A response's body, each of whose reads gives one piece. An empty piece ends it.</summary>
internal sealed class Feed : MemoryStream
{
    private readonly ConcurrentQueue<byte[]> pieces = new();
    private readonly SemaphoreSlim ready = new(0);
    private volatile bool closed;

    internal bool Closed => closed;

    internal void Send(byte[] piece)
    {
        pieces.Enqueue(piece);
        ready.Release();
    }

    internal void Send(string text) => Send(Encoding.UTF8.GetBytes(text));

    internal void Event(string json) => Send($"data: {json}\n\n");

    public override Task<int> ReadAsync(byte[] buffer, int offset, int count, CancellationToken cancellationToken) =>
        ReadAsync(buffer.AsMemory(offset, count), cancellationToken).AsTask();

    public override async ValueTask<int> ReadAsync(Memory<byte> destination, CancellationToken cancellationToken = default)
    {
        await ready.WaitAsync(CancellationToken.None).ConfigureAwait(false);
        pieces.TryDequeue(out var piece);
        piece.CopyTo(destination);
        return piece.Length;
    }

    protected override void Dispose(bool disposing)
    {
        closed = true;
        base.Dispose(disposing);
    }
}
