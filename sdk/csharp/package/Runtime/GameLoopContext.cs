#nullable enable
using System;
using System.Collections.Concurrent;
using System.Threading;

namespace Lineup.Client
{
    /// <summary>
    /// For an engine that has no SynchronizationContext. Install it on the main thread before making a client, and pump it each frame.
    /// Callbacks, and the code after each await that began on that thread, then run inside <see cref="Pump"/>.
    /// </summary>
    public sealed class GameLoopContext : SynchronizationContext
    {
        private readonly ConcurrentQueue<Action> posted = new();

        private GameLoopContext()
        {
        }

        /// <summary>Makes one the context of the calling thread.</summary>
        public static GameLoopContext Install()
        {
            var context = new GameLoopContext();
            SetSynchronizationContext(context);
            return context;
        }

        /// <summary>Runs what was posted before this call. It never waits.</summary>
        public void Pump()
        {
            for (var left = posted.Count; left > 0 && posted.TryDequeue(out var next); left--)
            {
                next();
            }
        }

        /// <inheritdoc/>
        public override void Post(SendOrPostCallback d, object? state) => posted.Enqueue(() => d(state));

        /// <summary>Is not supported, since it would block until the next frame.</summary>
        public override void Send(SendOrPostCallback d, object? state) => throw new NotSupportedException("Use Post.");

        /// <inheritdoc/>
        public override SynchronizationContext CreateCopy() => this;
    }
}
