#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;

namespace Lineup.Client
{
    internal static class Tasks
    {
        /// <summary>The game's code after an await then never runs inside a lock, or on a stream's reader.</summary>
        internal static TaskCompletionSource<T> NewSource<T>() => new(TaskCreationOptions.RunContinuationsAsynchronously);

        /// <summary>Stops waiting even for a task that ignores cancellation, as reads of a response can on Mono.</summary>
        internal static async Task<T> OrCancel<T>(this Task<T> task, CancellationToken cancellationToken)
        {
            var cancelled = NewSource<T>();
            using (cancellationToken.Register(() => cancelled.TrySetCanceled(cancellationToken)))
            {
                task.Forget();
                return await (await Task.WhenAny(task, cancelled.Task).ConfigureAwait(false)).ConfigureAwait(false);
            }
        }

        /// <summary>Keeps a failure that nobody waits for from being reported as unobserved.</summary>
        internal static void Forget(this Task task) =>
            task.ContinueWith(failed => failed.Exception, CancellationToken.None, TaskContinuationOptions.OnlyOnFaulted, TaskScheduler.Default);

        /// <summary>Takes a refusal for one of the given reasons to mean that there is nothing left to do.</summary>
        internal static async Task Unless(this Task call, params string[] reasons)
        {
            try
            {
                await call.ConfigureAwait(false);
            }
            catch (LineupException e) when (Array.IndexOf(reasons, e.Reason) >= 0)
            {
            }
        }
    }
}
