#nullable enable
using System;
using System.Collections.Generic;
using System.Net.Http;

namespace Lineup.Client
{
    /// <summary>The kind of a failure, as gRPC numbers them.</summary>
    public enum ErrorCode
    {
#pragma warning disable CS1591 // gRPC documents these.
        Ok, Cancelled, Unknown, InvalidArgument, DeadlineExceeded, NotFound, AlreadyExists, PermissionDenied, ResourceExhausted,
        FailedPrecondition, Aborted, OutOfRange, Unimplemented, Internal, Unavailable, DataLoss, Unauthenticated,
#pragma warning restore CS1591
    }

    /// <summary>Lineup refused a call, could not be reached, or the client was closed. Branch on <see cref="Reason"/>.</summary>
    public class LineupException : Exception
    {
        internal LineupException(ErrorCode code, string reason, string message, Dictionary<string, string>? metadata = null, Exception? cause = null)
            : base(reason + ": " + message, cause)
        {
            Code = code;
            Reason = reason;
            Metadata = metadata ?? new();
        }

        /// <summary>The kind of failure.</summary>
        public ErrorCode Code { get; }

        /// <summary>One of <see cref="Reasons"/>, or a newer one.</summary>
        public string Reason { get; }

        /// <summary>Facts that go with the reason, such as "until" or "field".</summary>
        public IReadOnlyDictionary<string, string> Metadata { get; }

        /// <summary>The least pause before another try, or null if another cannot help.</summary>
        internal TimeSpan? RetryAfter { get; private set; }

        internal static LineupException Closed() => new(ErrorCode.Cancelled, Reasons.Closed, "the client is closed");

        /// <summary>Reads an error's body, which may be a proxy's. An error within a stream has no response of its own.</summary>
        internal static LineupException Read(string text, HttpResponseMessage? response)
        {
            var body = JsonParser.ParseObject(text);
            var status = (int?)response?.StatusCode;
            var reason = body["reason"].Text;
            var own = reason.Length > 0 && body["code"].Whole > 0;
            var error = own
                ? new LineupException((ErrorCode)body["code"].Whole, reason, body["message"].Text, body["metadata"].Map(value => value.Text))
                : new LineupException(ErrorCode.Unknown, Reasons.UnexpectedReply, $"the reply is not Lineup's, and has the HTTP status {status ?? 200}");
            var passing = reason is Reasons.Unavailable or Reasons.Internal or Reasons.RateLimited or Reasons.Overloaded or Reasons.PartyChanged or Reasons.SigningKeysUnavailable
                || (status is 502 or 503 or 504 && reason != Reasons.ExplanationTooSlow)
                || (!own && status is null or 200 or 408 or 429 or 500);
            if (passing)
            {
                var seconds = Math.Max(body["metadata"]["retry_after"].Number, response?.Headers.RetryAfter?.Delta?.TotalSeconds ?? 0);
                error.RetryAfter = TimeSpan.FromSeconds(seconds > 0 ? Math.Min(seconds, 3600) : 0);
            }
            return error;
        }
    }

    /// <summary>A search ended without a match. The reason is the ticket's, such as SEARCH_TIMEOUT or PLAYER_DECLINED.</summary>
    public sealed class SearchEndedException : LineupException
    {
        internal SearchEndedException(Ticket ticket)
            : base(
                ErrorCode.Aborted,
                ticket.State == TicketState.Assigned ? Reasons.SeatGone : ticket.LastEvent?.Reason ?? "",
                ticket.State == TicketState.Assigned ? "a match was found, but the player no longer has a seat in it" : ticket.LastEvent?.Message ?? "") =>
            Ticket = ticket;

        /// <summary>The ticket in its final state.</summary>
        public Ticket Ticket { get; }
    }
}
