#nullable enable
using System;
using System.Net.Http;
using System.Threading;
using System.Threading.Tasks;

namespace Lineup.Client
{
    /// <summary>The tries of one call or stream: which credential each has, and whether and when another follows.</summary>
    internal sealed class Retries
    {
        private const double LongestPauseSeconds = 10;
        private readonly LineupClient client;
        private readonly CredentialCache credentials;
        private Task<string>? credential;
        private bool justRefreshed;
        private int failures;

        internal Retries(LineupClient client, CredentialCache credentials)
        {
            this.client = client;
            this.credentials = credentials;
        }

        /// <summary>Sends one try, and returns at the reply's headers.</summary>
        internal async Task<HttpResponseMessage> SendAsync(Route route, CancellationToken cancellationToken)
        {
            cancellationToken.ThrowIfCancellationRequested();
            credential = credentials.Get();
            var text = Credential.Clean(await credential.OrCancel(cancellationToken).ConfigureAwait(false));
            return await client.Http.SendAsync(route.ToRequest(client.Url, text), cancellationToken).OrCancel(cancellationToken).ConfigureAwait(false);
        }

        /// <summary>Returns the pause before the next try, or null if there is to be none.</summary>
        internal TimeSpan? PauseAfter(Exception failure)
        {
            // A provider's failure says nothing of Lineup, whatever it throws.
            if (credential is not { IsCompletedSuccessfully: false })
            {
                var refused = failure is LineupException { Reason: Reasons.TokenExpired or Reasons.InvalidCredential };
                var again = refused && justRefreshed;
                justRefreshed = refused;
                if (refused)
                {
                    return credentials.Drop(credential) && !again ? Pause(TimeSpan.Zero) : null;
                }
                if (failure is LineupException refusal)
                {
                    return refusal.RetryAfter is { } asked ? Pause(asked) : null;
                }
            }
            return Pause(TimeSpan.Zero);
        }

        /// <summary>The jitter keeps all whom one outage cut off from coming back at once.</summary>
        internal TimeSpan Pause(TimeSpan least)
        {
            var first = client.Options.FirstPause.TotalSeconds;
            var seconds = Math.Min(first * Math.Pow(2, failures++), Math.Max(first, LongestPauseSeconds));
            return least + TimeSpan.FromSeconds(seconds * (0.5 + (Guid.NewGuid().ToByteArray()[0] / 512.0)));
        }

        internal void Succeeded() => (failures, justRefreshed) = (0, false);
    }
}
