#nullable enable
using System;
using System.Collections.Generic;
using System.Net.Http;
using System.Runtime.CompilerServices;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Lineup.Client
{
    /// <summary>
    /// The calls of Lineup's API. Each is retried while that may help, and fails with a <see cref="LineupException"/>.
    /// A stream resumes by itself, and gives each event once.
    /// </summary>
    public sealed partial class Api
    {
        private readonly LineupClient client;
        private readonly CredentialCache credentials;

        internal Api(LineupClient client, Credential? credential)
        {
            this.client = client;
            credentials = new CredentialCache(credential, client);
        }

        /// <summary>Why a stream last broke, which explains a wait for it that runs out.</summary>
        internal Exception? LastBreak { get; private set; }

        internal LineupException Unreachable(Exception? last) => new(
            ErrorCode.Unavailable,
            Reasons.Unreachable,
            $"{client.Url} gave no answer in time" + (last is null or OperationCanceledException ? "" : ": " + last.GetBaseException().Message),
            cause: last);

        /// <summary>Throws what a call should if it was cancelled, or its client closed.</summary>
        internal void ThrowIfStopped(CancellationToken cancellationToken)
        {
            if (client.Closed)
            {
                throw LineupException.Closed();
            }
            cancellationToken.ThrowIfCancellationRequested();
        }

        internal static async Task<string> ReadTextAsync(HttpResponseMessage response, CancellationToken cancellationToken) => response.Content == null
            ? ""
            : Encoding.UTF8.GetString(await response.Content.ReadAsByteArrayAsync().OrCancel(cancellationToken).ConfigureAwait(false));

        private Task<T> CallAsync<T>(Route route, Func<Json, T> read, CancellationToken cancellationToken) =>
            RetryAsync(route, read, client.Options.Patience, cancellationToken);

        private Task<T> InsistAsync<T>(Route route, Func<Json, T> read, CancellationToken cancellationToken) =>
            RetryAsync(route, read, Timeout.InfiniteTimeSpan, cancellationToken);

        private async Task<T> RetryAsync<T>(Route route, Func<Json, T> read, TimeSpan patience, CancellationToken cancellationToken)
        {
            ThrowIfStopped(cancellationToken);
            using var limit = CancellationTokenSource.CreateLinkedTokenSource(client.Closing, cancellationToken);
            limit.CancelAfter(patience);
            var retries = new Retries(client, credentials);
            Exception? last = null;
            try
            {
                while (true)
                {
                    try
                    {
                        return read(await TryAsync(route, retries, limit.Token).ConfigureAwait(false));
                    }
                    catch (Exception e) when (!limit.IsCancellationRequested)
                    {
                        last = e;
                        if (retries.PauseAfter(e) is not { } pause)
                        {
                            throw;
                        }
                        await Task.Delay(pause, limit.Token).ConfigureAwait(false);
                    }
                }
            }
            catch (Exception) when (limit.IsCancellationRequested)
            {
                ThrowIfStopped(cancellationToken);
                throw Unreachable(last);
            }
        }

        private async Task<Json> TryAsync(Route route, Retries retries, CancellationToken cancellationToken)
        {
            using var limit = CancellationTokenSource.CreateLinkedTokenSource(cancellationToken);
            limit.CancelAfter(client.Options.CallTimeout);
            using var response = await retries.SendAsync(route, limit.Token).ConfigureAwait(false);
            var text = await ReadTextAsync(response, limit.Token).ConfigureAwait(false);
            return response.IsSuccessStatusCode && JsonParser.ParseObject(text) is { IsNull: false } reply ? reply : throw LineupException.Read(text, response);
        }

        private async IAsyncEnumerable<T> WatchAsync<T>(Route route, Func<Json, T> read, [EnumeratorCancellation] CancellationToken cancellationToken)
        {
            using var stop = CancellationTokenSource.CreateLinkedTokenSource(client.Closing, cancellationToken);
            using var stream = new EventStream(client, route, new Retries(client, credentials), broke => LastBreak = broke, stop.Token);
            while (await NextAsync().ConfigureAwait(false) is { IsNull: false } next)
            {
                yield return read(next);
            }

            async Task<Json> NextAsync()
            {
                try
                {
                    return await stream.NextAsync().ConfigureAwait(false);
                }
                catch (Exception) when (stop.IsCancellationRequested)
                {
                    ThrowIfStopped(cancellationToken);
                    throw;
                }
            }
        }
    }
}
