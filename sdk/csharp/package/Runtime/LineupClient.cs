#nullable enable
using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Http;
using System.Threading;
using System.Threading.Tasks;

namespace Lineup.Client
{
    /// <summary>What a player's client and a game server's share. Every member may be called from any thread.</summary>
    public abstract class LineupClient : IDisposable
    {
        private readonly CancellationTokenSource closing = new();
        private readonly HashSet<EventStream> broken = new();
        private bool saidDown;
        private volatile bool closed;

        private protected LineupClient(string url, Credential? credential, ClientOptions? options)
        {
            if (!Uri.TryCreate(url, UriKind.Absolute, out var parsed) || parsed.Scheme is not ("http" or "https") || (parsed.UserInfo + parsed.Query + parsed.Fragment).Length > 0)
            {
                throw new ArgumentException("It must be Lineup's HTTP address, such as https://lineup.example.com, with no password or query.", nameof(url));
            }
            Url = parsed.AbsoluteUri.TrimEnd('/');
            Options = (options ?? new ClientOptions()).CheckedCopy();
            Closing = closing.Token;
            Callbacks = new Callbacks(Options.Context ?? SynchronizationContext.Current, Report, () => closed);
            Http = new HttpMessageInvoker(Options.Handler ?? DefaultHandler(), disposeHandler: Options.Handler == null);
            Api = new Api(this, credential);
        }

        /// <summary>A stream lost its link (false), or all have theirs back (true). The client reconnects by itself.</summary>
        public event Action<bool>? OnLink;

        /// <summary>A callback threw, or something that nobody awaits failed for good. With no handler it goes to standard error.</summary>
        public event Action<Exception>? OnError;

        /// <summary>Every call of the API, with this client's credential and retries.</summary>
        public Api Api { get; }

        internal string Url { get; }
        internal ClientOptions Options { get; }
        internal Callbacks Callbacks { get; }
        internal HttpMessageInvoker Http { get; }
        internal CancellationToken Closing { get; }
        internal bool Closed => closed;

        /// <summary>Ends every stream and callback, and fails waiting calls as CLOSED. It cancels no ticket, and ends no match. It never blocks.</summary>
        public void Dispose()
        {
            closed = true;
            // Cancelling a request runs the handler's own code, which may wait for a lock or a socket.
            Task.Run(() =>
            {
                closing.Cancel();
                Http.Dispose();
            }).Forget();
            GC.SuppressFinalize(this);
        }

        /// <summary>Notes whether a stream has its link. Null is for one that has ended, which says nothing of the link.</summary>
        internal void NoteLink(EventStream stream, bool? up)
        {
            lock (broken)
            {
                _ = up == false ? broken.Add(stream) : broken.Remove(stream);
                if (up != null && saidDown != broken.Count > 0)
                {
                    saidDown = !saidDown;
                    Callbacks.Raise(() => OnLink, !saidDown);
                }
            }
        }

        internal void PostError(Exception error) => Callbacks.Post(() => Report(error));

        private void Report(Exception error)
        {
            try
            {
                (OnError ?? Console.Error.WriteLine)(error);
            }
            catch (Exception another)
            {
                Console.Error.WriteLine(another);
            }
        }

        private static HttpClientHandler DefaultHandler()
        {
            // Mono allows few connections to a host, and each stream holds one. Its handler has no setting of its own.
            ServicePointManager.DefaultConnectionLimit = Math.Max(ServicePointManager.DefaultConnectionLimit, 1024);
            return new HttpClientHandler { AllowAutoRedirect = false, UseCookies = false };
        }
    }
}
