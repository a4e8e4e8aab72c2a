#nullable enable
using System;
using System.IO;
using System.Net;
using System.Net.Http;
using System.Threading;
using System.Threading.Tasks;

namespace Lineup.Client
{
    /// <summary>One stream of events, over as many connections as it takes.</summary>
    internal sealed class EventStream : IDisposable
    {
        private readonly LineupClient client;
        private readonly Route route;
        private readonly Retries retries;
        private readonly Action<Exception> broke;
        private readonly CancellationToken stop;
        private Connection? connection;

        internal EventStream(LineupClient client, Route route, Retries retries, Action<Exception> broke, CancellationToken stop)
        {
            this.client = client;
            this.route = route;
            this.retries = retries;
            this.broke = broke;
            this.stop = stop;
        }

        /// <summary>Returns the next event, or a null value once the stream is over.</summary>
        internal async Task<Json> NextAsync()
        {
            while (true)
            {
                TimeSpan? pause;
                try
                {
                    stop.ThrowIfCancellationRequested();
                    if (connection == null && !await OpenAsync().ConfigureAwait(false))
                    {
                        return default;
                    }
                    if (await ReadAsync(connection!).ConfigureAwait(false) is { IsNull: false } next)
                    {
                        return next;
                    }
                    // Only the next connection can tell a stream that is over from one that a proxy closed.
                    pause = retries.Pause(TimeSpan.Zero);
                }
                catch (Exception e) when (!stop.IsCancellationRequested)
                {
                    // Lineup goes on counting a stream for a while after its link has died.
                    pause = e is LineupException { Reason: Reasons.TooManyStreams } ? retries.Pause(TimeSpan.Zero) : retries.PauseAfter(e);
                    if (pause == null)
                    {
                        throw;
                    }
                    broke(e);
                    if (e is not LineupException { Reason: Reasons.TokenExpired or Reasons.InvalidCredential })
                    {
                        client.NoteLink(this, up: false);
                    }
                }
                Disconnect();
                await Task.Delay(pause.Value, stop).ConfigureAwait(false);
            }
        }

        public void Dispose()
        {
            Disconnect();
            client.NoteLink(this, up: null);
        }

        private async Task<bool> OpenAsync()
        {
            var opening = connection = new Connection(stop);
            opening.Limit.CancelAfter(client.Options.CallTimeout < client.Options.IdleTimeout ? client.Options.CallTimeout : client.Options.IdleTimeout);
            var response = opening.Response = await retries.SendAsync(route, opening.Limit.Token).ConfigureAwait(false);
            if (response.StatusCode == HttpStatusCode.NoContent)
            {
                return false;
            }
            if (!response.IsSuccessStatusCode || response.Content?.Headers.ContentType?.MediaType != "text/event-stream")
            {
                throw LineupException.Read(await Api.ReadTextAsync(response, opening.Limit.Token).ConfigureAwait(false), response);
            }
            opening.Body = await response.Content.ReadAsStreamAsync().OrCancel(opening.Limit.Token).ConfigureAwait(false);
            return true;
        }

        private async Task<Json> ReadAsync(Connection open)
        {
            while (true)
            {
                while (open.Parser.Events.TryDequeue(out var sent))
                {
                    var next = JsonParser.ParseObject(sent.Data);
                    var known = sent.Name is "" or "message" && sent.Data.Length > 0;
                    if (sent.Name == "error" || (known && next.IsNull))
                    {
                        throw LineupException.Read(sent.Data, null);
                    }
                    retries.Succeeded();
                    client.NoteLink(this, up: true);
                    if (known)
                    {
                        route.LastEventId = sent.Id.Length > 0 ? sent.Id : route.LastEventId;
                        return next;
                    }
                }
                open.Limit.CancelAfter(client.Options.IdleTimeout);
                var count = await open.Body.ReadAsync(open.Buffer, open.Limit.Token).AsTask().OrCancel(open.Limit.Token).ConfigureAwait(false);
                // The time that the game takes over an event is no silence.
                open.Limit.CancelAfter(Timeout.InfiniteTimeSpan);
                if (count == 0)
                {
                    return default;
                }
                open.Parser.Add(open.Buffer, count);
            }
        }

        private void Disconnect()
        {
            connection?.Dispose();
            connection = null;
        }

        /// <summary>It has a buffer of its own, since a read that was given up may still fill it.</summary>
        private sealed class Connection : IDisposable
        {
            internal Connection(CancellationToken stop) => Limit = CancellationTokenSource.CreateLinkedTokenSource(stop);

            internal CancellationTokenSource Limit { get; }
            internal byte[] Buffer { get; } = new byte[8192];
            internal EventParser Parser { get; } = new();
            internal HttpResponseMessage? Response { get; set; }
            internal Stream Body { get; set; } = Stream.Null;

            public void Dispose()
            {
                Limit.Cancel();
                Limit.Dispose();
                Body.Dispose();
                Response?.Dispose();
            }
        }
    }
}
