#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;

namespace Lineup.Client
{
    /// <summary>The fields of a request that are set. An older Lineup would refuse one that it does not know, even if empty.</summary>
    internal sealed class Fields : Dictionary<string, object?>
    {
        internal Fields Put(string name, object? value) => value is "" or false or 0 or 0.0 ? this : PutOptional(name, value);

        internal Fields PutOptional(string name, object? value)
        {
            if (value != null)
            {
                this[name] = value;
            }
            return this;
        }

        internal Fields PutList<T>(string name, List<T>? items, Func<T, object?> write) =>
            items?.Count > 0 ? Put(name, items.ConvertAll(item => write(item))) : this;

        internal Fields PutMap<T>(string name, Dictionary<string, T>? items, Func<T, object?> write) =>
            items?.Count > 0 ? Put(name, items.ToDictionary(item => item.Key, item => write(item.Value))) : this;

        /// <summary>A request is written once for all its tries, so they share the id, and the next call gets another.</summary>
        internal static string OrNewId(string? requestId) => string.IsNullOrEmpty(requestId) ? Guid.NewGuid().ToString("N") : requestId!;

        internal static string ToJson(object? value) => value switch
        {
            null => "null",
            bool flag => flag ? "true" : "false",
            int number => number.ToString(CultureInfo.InvariantCulture),
            double number when double.IsFinite(number) => number.ToString("R", CultureInfo.InvariantCulture),
            double number => ToJson(number.ToString(CultureInfo.InvariantCulture)),
            List<object?> items => "[" + string.Join(",", items.Select(ToJson)) + "]",
            Dictionary<string, object?> fields => "{" + string.Join(",", fields.Select(field => ToJson(field.Key) + ":" + ToJson(field.Value))) + "}",
            _ => "\"" + Regex.Replace((string)value, "[\0-\u001f\"\\\\]", Escape) + "\"",
        };

        private static string Escape(Capture sign) => "\\u" + ((int)sign.Value[0]).ToString("x4", CultureInfo.InvariantCulture);
    }
}
