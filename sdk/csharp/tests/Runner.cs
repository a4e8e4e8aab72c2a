using System;
using System.Diagnostics;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Threading;
using System.Threading.Tasks;
using Lineup.Client;

namespace Lineup.Tests;

/// <summary>Runs each public method of the tests' classes on a game loop. A test framework would need a package registry.</summary>
internal static class Runner
{
    internal static GameLoopContext Loop { get; private set; } = null!;

    private static int Main()
    {
        // Nothing may depend on how the player writes numbers and dates.
        var odd = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        (odd.NumberFormat.NumberDecimalSeparator, odd.NumberFormat.NumberGroupSeparator, odd.NumberFormat.NegativeSign) = (",", ".", "\u2212");
        odd.DateTimeFormat.TimeSeparator = ".";
        CultureInfo.CurrentCulture = CultureInfo.DefaultThreadCurrentCulture = odd;

        var failures = 0;
        var classes = typeof(Runner).Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal));
        foreach (var test in classes.SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static)))
        {
            Loop = GameLoopContext.Install();
            var running = (Task)test.Invoke(null, null);
            for (var since = Stopwatch.StartNew(); !running.IsCompleted && since.Elapsed.TotalSeconds < 45; Thread.Sleep(1))
            {
                Loop.Pump();
            }
            failures += running.IsCompletedSuccessfully ? 0 : 1;
            Console.WriteLine(running.IsCompletedSuccessfully ? $"ok {test.Name}" : $"FAIL {test.Name}: {running.Status} {running.Exception?.InnerException}");
        }
        return failures;
    }

    internal static void Equal<T>(T got, T want)
    {
        if (!Equals(got, want))
        {
            throw new InvalidOperationException($"got {got}, want {want}");
        }
    }

    internal static async Task<LineupException> Fails(Task call, string reason)
    {
        try
        {
            await call;
        }
        catch (LineupException e)
        {
            Equal(e.Reason, reason);
            return e;
        }
        throw new InvalidOperationException("it should fail with " + reason);
    }

    internal static async Task Until(Func<bool> done)
    {
        while (!done())
        {
            await Task.Yield();
        }
    }
}
