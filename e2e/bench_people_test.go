package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"

	"deckhand/e2e/internal/standin"
)

// memoryIn is all that is charged to a container, /tmp and the kernel's share included, but
// for the file cache, which the host takes back as it needs to.
func (e *engine) memoryIn(b *testing.B, id string) float64 {
	response := must(e.api.ContainerStatsOneShot(b.Context(), id))
	defer response.Body.Close()
	var stats container.StatsResponse
	must(0, json.NewDecoder(response.Body).Decode(&stats))
	memory := stats.MemoryStats
	if memory.Usage == 0 {
		b.Fatal("the engine does not say how much memory a container takes")
	}
	return float64(memory.Usage-memory.Stats["active_file"]-memory.Stats["inactive_file"]) / megabyte
}

// BenchmarkPeople has ten people do the sample task at once, and then ninety more, and weighs what is running each time.
// Then each asks again, to show that no sandbox has lost its variables.
func BenchmarkPeople(b *testing.B) {
	script := plays{sampleTask: sampleMoves, "and now?": {python("print(df['revenue'].sum().round(1))"), reports}}.script
	s := serverFor(b, standin.NewTelegram(b), script)
	s.set("DECKHAND_MAX_SANDBOXES=100", "DECKHAND_IDLE_TIMEOUT=1h")
	s.start()
	b.ReportMetric(0, "ns/op")
	var everybody []*thread
	available := megabytesIn("/proc/meminfo", "MemAvailable")
	for _, people := range []int{10, 100} {
		began := time.Now()
		for len(everybody) < people {
			person := s.dm(fmt.Sprint("p", len(everybody)))
			person.send(sampleTask, sampleCSV())
			everybody = append(everybody, person)
		}
		for answered := 0; answered < people; { // each is waited for with a patience of its own
			eventually(b, "another answer", func() bool { return strings.Count(s.process.output(), "task ended") > answered })
			answered++
		}
		for _, person := range everybody {
			person.see("Total revenue is " + sampleTotal)
			wantChart(b, person.file("chart.png"))
		}
		b.ReportMetric(time.Since(began).Seconds(), fmt.Sprint("s/answered-", people))
		running := slices.DeleteFunc(s.containers(), func(c container.Summary) bool { return c.State != "running" })
		if len(running) != people {
			b.Fatalf("%d sandboxes are running for %d people", len(running), people)
		}
		var sandboxes float64
		for _, c := range running {
			sandboxes += s.engine.memoryIn(b, c.ID)
		}
		b.ReportMetric(sandboxes/float64(people), fmt.Sprint("MB/sandbox-", people))
		b.ReportMetric((available-megabytesIn("/proc/meminfo", "MemAvailable"))/float64(people), fmt.Sprint("MB/host-per-person-", people))
		b.ReportMetric(memoryOf(s.process, "VmRSS"), fmt.Sprint("MB/gateway-resident-", people))
	}
	var stored int64
	must(0, filepath.Walk(filepath.Join(s.dir, "data"), func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			stored += info.Size()
		}
		return err
	}))
	b.ReportMetric(float64(stored)/1000/float64(len(everybody)), "kB/stored-per-task")

	for _, person := range everybody {
		person.send("and now?")
	}
	for _, person := range everybody {
		person.see("Result: " + strings.TrimSuffix(sampleTotal, "0"))
	}
}

// BenchmarkPeopleWhoBrowse has ten people do the sample task, and weighs their containers. Then each has the browser agent open
// a page of 5,000 elements, and they are weighed again: once while the pages are open, and once when the tasks have ended.
func BenchmarkPeopleWhoBrowse(b *testing.B) {
	const people = 10
	script := plays{sampleTask: sampleMoves, "browse": {calls("delegate", args{"agent": "browser", "goal": "Look"}), says("Finished.")}}
	s := serverFor(b, standin.NewTelegram(b), script.script)
	script["Look"] = []move{
		browses(args{"do": "navigate", "url": newBrowserSites(b, s.install).near + "/large.html"}),
		browses(args{"do": "ask", "text": "Is this the page?"}), says("Seen."),
	}
	s.set("DECKHAND_MAX_SANDBOXES=100", "DECKHAND_IDLE_TIMEOUT=1h")
	s.start()
	b.ReportMetric(0, "ns/op")
	var everybody []*thread
	for n := range people {
		everybody = append(everybody, s.dm(fmt.Sprint("p", n)))
	}
	weighAfter := func(name string, containers int, work func(*thread)) {
		for _, person := range everybody {
			work(person)
		}
		all, total := s.containers(), 0.0
		if len(all) != containers {
			b.Fatalf("%d containers for %d people, want %d", len(all), people, containers)
		}
		for _, c := range all {
			total += s.engine.memoryIn(b, c.ID)
		}
		b.ReportMetric(total/people, "MB/person-"+name)
	}
	weighAfter("without-browser", people, func(person *thread) {
		person.send(sampleTask, sampleCSV())
		person.see("Total revenue is " + sampleTotal)
	})
	weighAfter("page-open", 2*people, func(person *thread) { sendAndSee(person, "browse", "Is this the page?") })
	weighAfter("browser-idle", 2*people, func(person *thread) { sendAndSee(person, "It is", "Finished.") })
}
