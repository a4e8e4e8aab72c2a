# The SDK that .ci/run installs, or else the one on the PATH.
DOTNET ?= $(firstword $(wildcard $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/lineup/dotnet-sdk-8/lib/dotnet/dotnet) dotnet)

.PHONY: lint-csharp

# The analyzers check the layout too, as `dotnet format` would. It has its own folder, so no build without them can stand in for it.
lint-csharp:
	DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
	$(DOTNET) build sdk/csharp/all.proj -v q -p:Lint=true -p:ArtifactsPath=$(CURDIR)/sdk/csharp/artifacts/lint -p:UseSharedCompilation=false -nodeReuse:false
