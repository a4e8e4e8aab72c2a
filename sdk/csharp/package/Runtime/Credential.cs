#nullable enable
using System;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Lineup.Client
{
    /// <summary>What a client calls Lineup with. A string converts to one, and null is for a Lineup with no authentication.</summary>
    public sealed class Credential
    {
        /// <summary>Makes one that never changes.</summary>
        public Credential(string? text) => Text = Clean(text);

        /// <summary>
        /// Makes one that is fetched at first, and again when Lineup refuses it. The provider is called where callbacks are,
        /// and has the call timeout. If it fails, that counts as an outage, and it is asked again.
        /// </summary>
        public Credential(Func<CancellationToken, Task<string>> provider) => Provider = provider ?? throw new ArgumentNullException(nameof(provider));

        internal string Text { get; } = "";
        internal Func<CancellationToken, Task<string>>? Provider { get; }

        /// <summary>Makes one that never changes.</summary>
        public static implicit operator Credential(string? text) => new(text);

        // A key that was read from a file may have a byte order mark and a line break.
        internal static string Clean(string? text)
        {
            var clean = (text ?? "").TrimStart('\ufeff').Trim();
            return clean.All(c => c is >= ' ' and <= '~')
                ? clean
                : throw new LineupException(ErrorCode.Unauthenticated, Reasons.InvalidCredential, "the credential has a character that is not printable ASCII");
        }
    }

    /// <summary>One client's present credential. Calls that run at once share each request to the provider.</summary>
    internal sealed class CredentialCache
    {
        private readonly object gate = new();
        private readonly Credential credential;
        private readonly LineupClient client;
        private Task<string>? current;

        internal CredentialCache(Credential? credential, LineupClient client)
        {
            this.credential = credential ?? "";
            this.client = client;
        }

        /// <summary>The task stands for that request to the provider, which may give the same text twice.</summary>
        internal Task<string> Get()
        {
            lock (gate)
            {
                if (current == null || current.IsFaulted || current.IsCanceled)
                {
                    current = credential.Provider is { } provider ? AskAsync(provider) : Task.FromResult(credential.Text);
                }
                return current;
            }
        }

        /// <summary>Drops a credential that was refused, and says whether another can be had.</summary>
        internal bool Drop(Task<string>? refused)
        {
            lock (gate)
            {
                current = current == refused ? null : current;
            }
            return credential.Provider != null;
        }

        private async Task<string> AskAsync(Func<CancellationToken, Task<string>> provider)
        {
            using var limit = CancellationTokenSource.CreateLinkedTokenSource(client.Closing);
            limit.CancelAfter(client.Options.CallTimeout);
            var token = limit.Token;
            var asked = Tasks.NewSource<Task<string>>();
            client.Callbacks.Post(() => asked.SetResult(Ask()));
            return await asked.Task.Unwrap().OrCancel(token).ConfigureAwait(false);

            async Task<string> Ask()
            {
                token.ThrowIfCancellationRequested();
                return await provider(token).ConfigureAwait(false);
            }
        }
    }
}
