#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Net;
using System.Net.Http;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;

namespace Lineup.Client
{
    /// <summary>Times round trips to the regions' beacons. A region's latency is its best, since noise only ever adds.</summary>
    internal static class Pinger
    {
        private const int Probes = 4;
        private static readonly TimeSpan probeWait = TimeSpan.FromMilliseconds(400), udpLimit = TimeSpan.FromSeconds(2), httpLimit = TimeSpan.FromSeconds(3);

        internal static async Task<Dictionary<string, double>> MeasureAsync(List<Region> regions, HttpMessageInvoker http, CancellationToken stop)
        {
            var measured = await Task.WhenAll(regions.Select(async region => (region.Id, Best:
                await BestAsync(region.PingUdp, udpLimit, UdpAsync, stop).ConfigureAwait(false)
                ?? await BestAsync(region.PingUrl, httpLimit, (url, trips, limit) => HttpAsync(http, url, trips, limit), stop).ConfigureAwait(false)))).ConfigureAwait(false);
            return measured.Where(region => region.Best != null).ToDictionary(region => region.Id, region => region.Best!.Value);
        }

        private static async Task<double?> BestAsync(string address, TimeSpan time, Func<string, List<TimeSpan>, CancellationToken, Task> ping, CancellationToken stop)
        {
            using var limit = CancellationTokenSource.CreateLinkedTokenSource(stop);
            limit.CancelAfter(time);
            var trips = new List<TimeSpan>();
            try
            {
                if (address.Length > 0 && !stop.IsCancellationRequested)
                {
                    await ping(address, trips, limit.Token).ConfigureAwait(false);
                }
            }
            catch (Exception)
            {
                // However it failed, the trips so far stand.
            }
            return trips.Count > 0 ? Math.Ceiling(trips.Min().TotalMilliseconds * 10) / 10 : null;
        }

        private static async Task UdpAsync(string address, List<TimeSpan> trips, CancellationToken limit)
        {
            var beacon = new Uri("udp://" + address);
            var found = await Dns.GetHostAddressesAsync(beacon.DnsSafeHost).OrCancel(limit).ConfigureAwait(false);
            var host = Array.Find(found, ip => ip.AddressFamily == AddressFamily.InterNetwork) ?? found[0];
            using var socket = new UdpClient(host.AddressFamily);
            socket.Connect(host, beacon.Port);
            var sent = new List<(byte[] Bytes, Stopwatch Since)>();
            Task<UdpReceiveResult>? echo = null;
            for (var i = 0; i < Probes; i++)
            {
                var bytes = Guid.NewGuid().ToByteArray();
                echo ??= socket.ReceiveAsync();
                sent.Add((bytes, Stopwatch.StartNew()));
                socket.Send(bytes, bytes.Length);
                using var wait = CancellationTokenSource.CreateLinkedTokenSource(limit);
                wait.CancelAfter(probeWait);
                try
                {
                    // It may be the late echo of an earlier probe.
                    var back = (await echo.OrCancel(wait.Token).ConfigureAwait(false)).Buffer;
                    trips.AddRange(sent.Where(probe => probe.Bytes.SequenceEqual(back)).Select(probe => probe.Since.Elapsed));
                    echo = null;
                }
                catch (OperationCanceledException) when (!limit.IsCancellationRequested)
                {
                    // That probe is lost or slow.
                }
            }
        }

        private static async Task HttpAsync(HttpMessageInvoker http, string url, List<TimeSpan> trips, CancellationToken limit)
        {
            for (var i = 0; i < Probes; i++)
            {
                using var request = new HttpRequestMessage(HttpMethod.Get, url);
                var since = Stopwatch.StartNew();
                using var response = await http.SendAsync(request, limit).OrCancel(limit).ConfigureAwait(false);
                // A server's error may be a nearby proxy's.
                if ((int)response.StatusCode < 500)
                {
                    trips.Add(since.Elapsed);
                }
            }
        }
    }
}
