#nullable enable
using System;
using System.Net.Http;
using System.Threading;

namespace Lineup.Client
{
    /// <summary>How a client calls Lineup, and where it calls the game. A client copies them when it is made.</summary>
    public sealed class ClientOptions
    {
        /// <summary>How long one try of a call may take.</summary>
        public TimeSpan CallTimeout { get; set; } = TimeSpan.FromSeconds(20);

        /// <summary>How long a call is tried in all, before it fails as UNREACHABLE. Results and streams have no limit.</summary>
        public TimeSpan Patience { get; set; } = TimeSpan.FromSeconds(60);

        /// <summary>About the pause before the first retry. It doubles up to 10 s.</summary>
        public TimeSpan FirstPause { get; set; } = TimeSpan.FromMilliseconds(250);

        /// <summary>After this much silence a stream connects again. Lineup sends a keep-alive every 15 s.</summary>
        public TimeSpan IdleTimeout { get; set; } = TimeSpan.FromSeconds(40);

        /// <summary>
        /// Where callbacks run: by default the context of whoever makes the client, which in Unity and Godot is the main thread.
        /// With none they run on the thread pool. Either way they run one at a time, in order.
        /// </summary>
        public SynchronizationContext? Context { get; set; }

        /// <summary>
        /// Replaces .NET's HTTP. It is called from any thread, must give a response's body as it arrives, and must follow no redirect.
        /// The client does not dispose of it.
        /// </summary>
        public HttpMessageHandler? Handler { get; set; }

        internal ClientOptions CheckedCopy()
        {
            Check(CallTimeout, nameof(CallTimeout));
            Check(Patience, nameof(Patience));
            Check(FirstPause, nameof(FirstPause));
            Check(IdleTimeout, nameof(IdleTimeout));
            return (ClientOptions)MemberwiseClone();
        }

        private static void Check(TimeSpan time, string name)
        {
            if (time <= TimeSpan.Zero || time > TimeSpan.FromDays(24))
            {
                throw new ArgumentOutOfRangeException(name, time, "It must be above zero, and at most 24 days.");
            }
        }
    }
}
