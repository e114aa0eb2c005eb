// cAdvisor's own clients, against a server that test_go_clients.py starts. That node has a Docker
// container named "web", and the environment says what the node has and what "web" uses.
package clients

import (
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	clientv1 "github.com/google/cadvisor/client"
	clientv2 "github.com/google/cadvisor/client/v2"
	v1 "github.com/google/cadvisor/info/v1"
	v2 "github.com/google/cadvisor/info/v2"
)

var (
	url       = os.Getenv("URL")
	webPath   = os.Getenv("WEB_PATH")
	webCores  = number("WEB_CORES")
	webMemory = number("WEB_MEMORY")
	tolerance = number("TOLERANCE")
	oldClient = must(clientv1.NewClient(url))
	newClient = must(clientv2.NewClient(url))
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func number(name string) float64 { return must(strconv.ParseFloat(os.Getenv(name), 64)) }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, not %v", what, got, want)
	}
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= want*tolerance) {
		t.Errorf("%s is %v, not about %v", what, got, want)
	}
}

func checkWeb(t *testing.T, info v1.ContainerInfo, samples int) {
	t.Helper()
	equal(t, "name", info.Name, webPath)
	equal(t, "alias", info.Aliases[0], "web")
	equal(t, "namespace", info.Namespace, "docker")
	equal(t, "image", info.Spec.Image, "example.test/box:1.0")
	equal(t, "label", info.Spec.Labels["tier"], "front")
	equal(t, "samples", len(info.Stats), samples)
	first, last := info.Stats[0], info.Stats[samples-1]
	used := float64(last.Cpu.Usage.Total - first.Cpu.Usage.Total)
	near(t, "cores", used/float64(last.Timestamp.Sub(first.Timestamp)), webCores)
	near(t, "working set", float64(last.Memory.WorkingSet), webMemory)
}

func TestMachine(t *testing.T) {
	attributes := must(newClient.Attributes())
	for _, machine := range []*v1.MachineInfo{
		must(oldClient.MachineInfo()), must(newClient.MachineInfo()),
		{NumCores: attributes.NumCores, MemoryCapacity: attributes.MemoryCapacity, Topology: attributes.Topology},
	} {
		equal(t, "cores", float64(machine.NumCores), number("NODE_CORES"))
		equal(t, "memory", float64(machine.MemoryCapacity), number("NODE_MEMORY"))
		equal(t, "having a topology", len(machine.Topology[0].Cores[0].Threads) > 0, true)
	}
	equal(t, "version", must(newClient.VersionInfo()), strconv.Quote(attributes.CadvisorVersion))
}

func TestV1Containers(t *testing.T) {
	four := &v1.ContainerInfoRequest{NumStats: 4}
	checkWeb(t, *must(oldClient.ContainerInfo(webPath, four)), 4)
	checkWeb(t, must(oldClient.DockerContainer("web", four)), 4)
	checkWeb(t, must(oldClient.AllDockerContainers(four))[0], 4)

	tree := must(oldClient.SubcontainersInfo("/docker", four))
	equal(t, "containers", len(tree), 2)
	equal(t, "child", tree[0].Subcontainers[0].Name, webPath)
	checkWeb(t, tree[1], 4)

	span := &v1.ContainerInfoRequest{Start: tree[1].Stats[0].Timestamp, End: tree[1].Stats[2].Timestamp}
	checkWeb(t, *must(oldClient.ContainerInfo(webPath, span)), 3)
	equal(t, "root", must(oldClient.ContainerInfo("/", nil)).Name, "/")

	_, err := oldClient.ContainerInfo("/nope", four)
	equal(t, "refusal", strings.Contains(err.Error(), "unknown container"), true)
}

func TestV2Stats(t *testing.T) {
	age := time.Minute
	for name, options := range map[string]v2.RequestOptions{
		"web":   {IdType: v2.TypeDocker, Count: 4},
		webPath: {IdType: v2.TypeName, Count: 4, MaxAge: &age},
		"/":     {IdType: v2.TypeName, Count: 4, Recursive: true},
	} {
		web := must(newClient.Stats(name, &options))[webPath]
		equal(t, "alias", web.Spec.Aliases[0], "web")
		near(t, "quota", float64(web.Spec.Cpu.Quota)/float64(web.Spec.Cpu.Period), webCores)
		equal(t, "samples", len(web.Stats), 4)
		nanocores := 0.0
		for _, sample := range web.Stats[1:] {
			nanocores += float64(sample.CpuInst.Usage.Total) / 3
			near(t, "working set", float64(sample.Memory.WorkingSet), webMemory)
		}
		near(t, "cores", nanocores/1e9, webCores)
	}
}

func TestMachineStats(t *testing.T) {
	stats := must(newClient.MachineStats())
	last := stats[len(stats)-1]
	equal(t, "counting the load's CPU", float64(last.CpuInst.Usage.Total) > webCores*1e9/2, true)
	equal(t, "counting the load's memory", float64(last.Memory.WorkingSet) >= webMemory, true)
	equal(t, "having a filesystem", slices.ContainsFunc(last.Filesystem, func(fs v2.MachineFsStats) bool {
		return *fs.Capacity > 0 && *fs.Usage <= *fs.Capacity
	}), true)
}

func TestPastEvents(t *testing.T) {
	events := must(oldClient.EventStaticInfo(webPath + "?creation_events=true"))
	equal(t, "events", len(events), 1)
	equal(t, "type", events[0].EventType, v1.EventContainerCreation)
	equal(t, "container", events[0].ContainerName, webPath)
}

// The driver keeps making containers whose names start with /brief.
func TestEventStream(t *testing.T) {
	events, ended := make(chan *v1.Event), make(chan error)
	go func() {
		ended <- oldClient.EventStreamingInfo("?stream=true&creation_events=true&subcontainers=true", events)
	}()
	select {
	case event := <-events:
		equal(t, "being brief", strings.HasPrefix(event.ContainerName, "/brief"), true)
		equal(t, "type", event.EventType, v1.EventContainerCreation)
	case err := <-ended:
		t.Fatalf("the stream ended: %v", err)
	case <-time.After(30 * time.Second):
		t.Fatal("no event came")
	}
}
