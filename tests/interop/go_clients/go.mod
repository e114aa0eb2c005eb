module clients

go 1.25.0

require github.com/google/cadvisor v0.60.5

require (
	github.com/go-logr/logr v1.4.3 // indirect
	github.com/google/cadvisor/lib v0.60.5 // indirect
	k8s.io/klog/v2 v2.130.1 // indirect
)
