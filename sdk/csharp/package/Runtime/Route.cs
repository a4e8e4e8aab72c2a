#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Net.Http;
using System.Text;
using System.Text.RegularExpressions;

namespace Lineup.Client
{
    /// <summary>A call as HTTP, with each of its fields in the path, the query or the body.</summary>
    internal sealed class Route
    {
        private readonly HttpMethod method;
        private readonly string target;
        private readonly string? body;
        private string? badId;

        internal Route(string verb, string path, Fields? request)
        {
            var fields = request ?? throw new ArgumentNullException(nameof(request));
            method = new HttpMethod(verb);
            target = Regex.Replace(path, @"\{(\w+)\}", place => Segment(fields, place.Groups[1].Value));
            LastEventId = fields.Remove("after", out var after) ? Plain(after) : "";
            if (verb is "POST" or "PUT")
            {
                body = Fields.ToJson(fields);
            }
            else if (fields.Count > 0)
            {
                target += "?" + string.Join("&", fields.SelectMany(field =>
                    (field.Value as List<object?> ?? new() { field.Value }).Select(value => field.Key + "=" + Uri.EscapeDataString(Plain(value)))));
            }
        }

        /// <summary>Where a stream resumes. Only with this header does Lineup say that a stream is over.</summary>
        internal string LastEventId { get; set; }

        internal HttpRequestMessage ToRequest(string url, string credential)
        {
            if (badId != null)
            {
                throw new LineupException(ErrorCode.InvalidArgument, Reasons.InvalidField, badId + ": is required, and cannot be . or ..", new() { ["field"] = badId });
            }
            var request = new HttpRequestMessage(method, url + target);
            if (body != null)
            {
                request.Content = new StringContent(body, Encoding.UTF8, "application/json");
            }
            if (credential.Length > 0)
            {
                request.Headers.TryAddWithoutValidation("Authorization", "Bearer " + credential);
            }
            if (LastEventId.Length > 0)
            {
                request.Headers.Add("Last-Event-ID", LastEventId);
            }
            return request;
        }

        private static string Plain(object? value) => value as string ?? Fields.ToJson(value);

        private string Segment(Fields fields, string name)
        {
            // Uri drops a segment of dots however it is escaped, and the call would go to another route.
            if (!fields.Remove(name, out var value) || value is "." or "..")
            {
                badId = name;
            }
            return Uri.EscapeDataString(Plain(value));
        }
    }
}
