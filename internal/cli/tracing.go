package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/pflag"
	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"
	"google.golang.org/grpc"
)

type tracingFlags struct {
	endpoint string
	ratio    float64
}

func (f *tracingFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.endpoint, "otlp", "", "send OpenTelemetry traces over gRPC to this `URL`, such as http://collector:4317 (default: none)")
	flags.Float64Var(&f.ratio, "trace-ratio", 0.01, "the share of calls to trace, from 0 to 1")
}

// tracer adds spans to a process's calls. The zero value adds none, and costs nothing.
type tracer struct {
	provider *trace.TracerProvider
}

// startTracing must come before the parts that are to be traced.
func (p *process) startTracing(ctx context.Context, flags *tracingFlags, service string) error {
	if flags.endpoint == "" {
		return nil
	}
	if u, err := url.Parse(flags.endpoint); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return fmt.Errorf("--otlp is %q; it must be a URL such as http://collector:4317, or https:// for TLS", flags.endpoint)
	}
	if !(flags.ratio >= 0 && flags.ratio <= 1) {
		return fmt.Errorf("--trace-ratio is %v; it must be from 0 to 1", flags.ratio)
	}
	exporter, err := otlptracegrpc.New(ctx, otlptracegrpc.WithEndpointURL(flags.endpoint))
	if err != nil {
		return fmt.Errorf("--otlp: %w", err)
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { p.log.WithError(err).Warn("cannot send traces") }))
	// The ratio goes by the trace's id, so services agree on it. A caller's own choice is ignored: it may be a player's.
	p.tracer.provider = trace.NewTracerProvider(
		trace.WithBatcher(exporter), trace.WithSampler(trace.TraceIDRatioBased(flags.ratio)),
		trace.WithResource(resource.NewSchemaless(attribute.String("service.name", "lineup-"+service))),
	)
	p.onStop(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		_ = p.tracer.provider.Shutdown(ctx) // The last spans are not worth a slow stop.
	})
	return nil
}

func (t tracer) grpcOptions() []otelgrpc.Option {
	return []otelgrpc.Option{otelgrpc.WithTracerProvider(t.provider), otelgrpc.WithPropagators(propagation.TraceContext{})}
}

func (t tracer) serverOptions() []grpc.ServerOption {
	if t.provider == nil {
		return nil
	}
	return []grpc.ServerOption{grpc.StatsHandler(otelgrpc.NewServerHandler(t.grpcOptions()...))}
}

func (t tracer) dialOptions() []grpc.DialOption {
	if t.provider == nil {
		return nil
	}
	return []grpc.DialOption{grpc.WithStatsHandler(otelgrpc.NewClientHandler(t.grpcOptions()...))}
}

func (t tracer) handler(next http.Handler) http.Handler {
	if t.provider == nil {
		return next
	}
	return otelhttp.NewHandler(next, "api", otelhttp.WithTracerProvider(t.provider), otelhttp.WithPropagators(propagation.TraceContext{}))
}
