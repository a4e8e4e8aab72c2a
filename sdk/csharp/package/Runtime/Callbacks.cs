#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;

namespace Lineup.Client
{
    /// <summary>Runs the game's callbacks on its context, one at a time and in order, which a context alone does not promise.</summary>
    internal sealed class Callbacks
    {
        private readonly Queue<Action> queue = new();
        private readonly SynchronizationContext context;
        private readonly Action<Exception> report;
        private readonly Func<bool> closed;
        private bool draining;

        internal Callbacks(SynchronizationContext? context, Action<Exception> report, Func<bool> closed)
        {
            this.context = context ?? new SynchronizationContext();
            this.report = report;
            this.closed = closed;
        }

        /// <summary>Looks the handlers up when their turn comes, so one that has been removed by then is not called.</summary>
        internal void Raise<T>(Func<Action<T>?> handlers, T value) => Post(() => Call(handlers(), value));

        /// <summary>Is for what has been posted. One handler's failure does not keep the event from the rest.</summary>
        internal void Call<T>(Action<T>? handlers, T value)
        {
            foreach (var handler in handlers?.GetInvocationList() ?? Array.Empty<Delegate>())
            {
                Run(() => ((Action<T>)handler)(value));
            }
        }

        internal void Post(Action callback)
        {
            lock (queue)
            {
                queue.Enqueue(callback);
                if (draining)
                {
                    return;
                }
                draining = true;
            }
            context.Post(Drain, null);
        }

        private void Drain(object? unused)
        {
            while (Next() is { } callback)
            {
                Run(callback);
            }
        }

        private Action? Next()
        {
            lock (queue)
            {
                draining = queue.TryDequeue(out var callback);
                return callback;
            }
        }

        private void Run(Action callback)
        {
            try
            {
                if (!closed())
                {
                    callback();
                }
            }
            catch (Exception e)
            {
                report(e);
            }
        }
    }
}
