#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Lineup.Client
{
    /// <summary>
    /// Parses JSON. The one reader in .NET Standard, JsonReaderWriterFactory, fails on or drops a key named __type and fails
    /// on U+FFFF. A player can put either in an attribute, which would break the stream of everybody in their party.
    /// </summary>
    internal sealed class JsonParser
    {
        private const int MaxDepth = 100;
        private readonly string text;
        private int at;

        private JsonParser(string text) => this.text = text;

        /// <summary>Returns a null value if the text is not one whole JSON object.</summary>
        internal static Json ParseObject(string text)
        {
            var parser = new JsonParser(text.Trim());
            try
            {
                return parser.Value(0) is Dictionary<string, object?> fields && parser.at == parser.text.Length ? new Json(fields) : default;
            }
            catch (Exception e) when (e is FormatException or OverflowException)
            {
                return default;
            }
        }

        private object? Value(int depth)
        {
            Require(depth < MaxDepth);
            if (Take("{"))
            {
                var fields = new Dictionary<string, object?>();
                while (!Take("}"))
                {
                    Require((fields.Count == 0 || Take(",")) && Take("\""));
                    var name = RestOfString();
                    Require(Take(":"));
                    fields[name] = Value(depth + 1);
                }
                return fields;
            }
            if (Take("["))
            {
                var items = new List<object?>();
                while (!Take("]"))
                {
                    Require(items.Count == 0 || Take(","));
                    items.Add(Value(depth + 1));
                }
                return items;
            }
            return Take("\"") ? RestOfString() : Take("true") ? true : Take("false") ? false : Take("null") ? null : (object)Number();
        }

        private double Number()
        {
            var start = at;
            while (at < text.Length && text[at] is (>= '0' and <= '9') or '-' or '+' or '.' or 'e' or 'E')
            {
                at++;
            }
            return double.Parse(text[start..at], NumberStyles.Float, CultureInfo.InvariantCulture);
        }

        private string RestOfString()
        {
            var value = new StringBuilder();
            for (var c = Next(); c != '"'; c = Next())
            {
                value.Append(c != '\\' ? c : Next() switch
                {
                    'b' => '\b',
                    'f' => '\f',
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'u' => (char)ushort.Parse(new string(new[] { Next(), Next(), Next(), Next() }), NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture),
                    var itself => itself,
                });
            }
            return value.ToString();
        }

        private char Next()
        {
            Require(at < text.Length);
            return text[at++];
        }

        private bool Take(string token)
        {
            while (at < text.Length && char.IsWhiteSpace(text[at]))
            {
                at++;
            }
            var found = string.CompareOrdinal(text, at, token, 0, token.Length) == 0;
            at += found ? token.Length : 0;
            return found;
        }

        private static void Require(bool wellFormed)
        {
            if (!wellFormed)
            {
                throw new FormatException("The text is not JSON.");
            }
        }
    }
}
