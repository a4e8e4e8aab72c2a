#nullable enable
using System.Collections.Generic;
using System.IO;
using System.Text;

namespace Lineup.Client
{
    /// <summary>Cuts the bytes of one connection into server-sent events, however they were split on the way.</summary>
    internal sealed class EventParser
    {
        private const int LargestEvent = 32 << 20;
        private readonly List<byte> line = new();
        private readonly StringBuilder data = new();
        private string name = "", id = "";
        private bool afterReturn;

        /// <summary>The events that are whole. One with no data is a comment, such as a keep-alive.</summary>
        internal Queue<(string Name, string Id, string Data)> Events { get; } = new();

        internal void Add(byte[] bytes, int count)
        {
            for (var i = 0; i < count; i++)
            {
                var next = bytes[i];
                if (next != '\r' && next != '\n')
                {
                    line.Add(next);
                }
                else if (next == '\r' || !afterReturn)
                {
                    EndLine(Encoding.UTF8.GetString(line.ToArray()).TrimStart('\ufeff'));
                    line.Clear();
                }
                afterReturn = next == '\r';
            }
            if (line.Count + data.Length > LargestEvent)
            {
                throw new IOException("An event is larger than any that Lineup sends.");
            }
        }

        private void EndLine(string text)
        {
            var parts = text.Split(':', 2);
            var value = parts.Length < 2 ? "" : parts[1].StartsWith(' ') ? parts[1][1..] : parts[1];
            switch (parts[0])
            {
                case "event":
                    name = value;
                    break;
                case "id":
                    id = value;
                    break;
                case "data":
                    data.Append(value).Append('\n');
                    break;
                case "" when text.Length == 0:
                    Events.Enqueue((name, id, data.ToString()));
                    (name, id) = ("", "");
                    data.Clear();
                    break;
            }
        }
    }
}
