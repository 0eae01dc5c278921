package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/docker/docker/api/types/container"

	"deckhand/e2e/internal/standin"
)

const megabyte = 1e6

// memoryOf reads a field of a process's status, in megabytes.
func memoryOf(p *process, field string) float64 {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid)))
	return float64(must(strconv.Atoi(string(regexp.MustCompile(field + `:\s*(\d+) kB`).FindSubmatch(status)[1])))) * 1024 / megabyte
}

// memoryIn leaves out the file cache, which the host takes back as it needs to.
func (e *engine) memoryIn(b *testing.B, id string) float64 {
	response := must(e.api.ContainerStatsOneShot(b.Context(), id))
	defer response.Body.Close()
	var stats container.StatsResponse
	must(0, json.NewDecoder(response.Body).Decode(&stats))
	return float64(max(stats.MemoryStats.Stats["total_rss"], stats.MemoryStats.Stats["anon"])) / megabyte
}

// BenchmarkPeople has people do the sample task, two at a time, and weighs what is running once all have been answered.
func BenchmarkPeople(b *testing.B) {
	s := serverFor(b, standin.NewTelegram(b), plays{sampleTask: sampleMoves}.script)
	s.set("DECKHAND_MAX_SANDBOXES=60", "DECKHAND_IDLE_TIMEOUT=1h")
	s.start()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(memoryOf(s.process, "RssAnon"), "MB/gateway-private-idle")
	b.ReportMetric(memoryOf(s.process, "VmRSS"), "MB/gateway-resident-idle")
	people := 0
	for _, target := range []int{10, 60} {
		for ; people < target; people += 2 {
			pair := []*thread{s.dm(fmt.Sprint("p", people)), s.dm(fmt.Sprint("p", people+1))}
			for _, person := range pair {
				person.send(sampleTask, sampleCSV())
			}
			for _, person := range pair {
				person.see("Total revenue is " + sampleTotal)
				wantChart(b, person.file("chart.png"))
			}
		}
		running := slices.DeleteFunc(s.containers(), func(c container.Summary) bool { return c.State != "running" })
		if len(running) != people {
			b.Fatalf("%d sandboxes are running for %d people", len(running), people)
		}
		var sandboxes float64
		for _, c := range running {
			sandboxes += s.engine.memoryIn(b, c.ID)
		}
		b.ReportMetric(sandboxes, fmt.Sprint("MB/sandboxes-", people))
		b.ReportMetric(memoryOf(s.process, "VmRSS"), fmt.Sprint("MB/gateway-resident-", people))
	}
	var stored int64
	must(0, filepath.Walk(filepath.Join(s.dir, "data"), func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			stored += info.Size()
		}
		return err
	}))
	b.ReportMetric(float64(stored)/1000/float64(people), "kB/stored-per-task")
}
