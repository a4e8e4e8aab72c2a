#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;

namespace Lineup.Client
{
    /// <summary>A part of a reply. What is missing, null or of another type reads as empty.</summary>
    internal readonly struct Json
    {
        /// <summary>Null, or a bool, a double, a string, a list of values or a dictionary of them.</summary>
        internal readonly object? Value;

        internal Json(object? value) => Value = value;

        internal Json this[string name] =>
            new(Value is Dictionary<string, object?> fields && fields.TryGetValue(name, out var field) ? field : null);

        internal bool IsNull => Value == null;
        internal bool Flag => Value is true;
        internal string Text => Value as string ?? "";
        internal string Reason => Text == "REASON_UNSPECIFIED" ? "" : Text;
        internal int Whole => (int)Math.Min(Number, int.MaxValue);

        // NaN and the infinities come as strings.
        internal double Number => Value is double number ? number : ParseNumber(Text);

        // .NET counts in units of 100 ns, and rounding up to one could pass its last day.
        internal DateTimeOffset Time => DateTimeOffset.Parse(Regex.Replace(Text, @"(?<=\.\d{7})\d+", ""), CultureInfo.InvariantCulture);

        internal TimeSpan Duration => new((long)Math.Round(ParseNumber(Text.TrimEnd('s')) * TimeSpan.TicksPerSecond));

        internal List<T> List<T>(Func<Json, T> read) =>
            Value is List<object?> items ? items.ConvertAll(item => read(new Json(item))) : new();

        internal Dictionary<string, T> Map<T>(Func<Json, T> read) =>
            Value is Dictionary<string, object?> fields ? fields.ToDictionary(field => field.Key, field => read(new Json(field.Value))) : new();

        internal static double ParseNumber(string? text) =>
            double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out var number) ? number : 0;
    }
}
