#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Lineup.Client
{
    /// <summary>A player's attribute: a number, a string, a list of strings, or a map from string to number. Assign any of those to it.</summary>
    public sealed class AttributeValue
    {
        private readonly Json json;

        private AttributeValue(object? value) => json = new Json(value);

        /// <summary>The number, if it is one.</summary>
        public double? Number => json.Value as double?;

        /// <summary>The string, if it is one.</summary>
        public string? Text => json.Value as string;

        /// <summary>The list of strings, if it is one.</summary>
        public IReadOnlyList<string>? List => json.Value is List<object?> ? json.List(item => item.Text) : null;

        /// <summary>The map, if it is one.</summary>
        public IReadOnlyDictionary<string, double>? Map => json.Value is Dictionary<string, object?> ? json.Map(item => item.Number) : null;

        /// <summary>Makes a number.</summary>
        public static implicit operator AttributeValue(double number) => double.IsFinite(number)
            ? new AttributeValue(number)
            : throw new ArgumentOutOfRangeException(nameof(number), "An attribute's number must be finite.");

        /// <summary>Makes a string.</summary>
        public static implicit operator AttributeValue(string text) => new(text);

        /// <summary>Makes a list of strings.</summary>
        public static implicit operator AttributeValue(string[] list) => new(new List<object?>(list));

        /// <summary>Makes a map.</summary>
        public static implicit operator AttributeValue(Dictionary<string, double> map) => new(map.ToDictionary(item => item.Key, item => (object?)item.Value));

        /// <summary>Gives the value as JSON.</summary>
        public override string ToString() => Fields.ToJson(json.Value);

        internal static AttributeValue Read(Json json) => new(json.Value);

        internal static object? Write(AttributeValue? attribute) => attribute?.json.Value;
    }
}
