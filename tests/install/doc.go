// Package install tests the Helm chart, the Compose file, the image's build context and the monitoring files, with no container engine.
//
// The chart's tests skip without helm on PATH, or fail if LINEUP_TEST_HELM is 1. With etcd, kube-apiserver and kubectl
// on PATH as well, one more installs the chart on an API server of its own, on loopback.
// The monitoring files need promtool, and LINEUP_TEST_PROMTOOL does the same for it.
package install
