package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"deckhand/e2e/internal/standin"
)

const megabyte = 1e6

// megabytesIn reads a field of one of the kernel's reports on memory.
func megabytesIn(report, field string) float64 {
	kibibytes := regexp.MustCompile(field + `:\s*(\d+) kB`).FindSubmatch(must(os.ReadFile(report)))[1]
	return float64(must(strconv.Atoi(string(kibibytes)))) * 1024 / megabyte
}

func memoryOf(p *process, field string) float64 {
	return megabytesIn(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid), field)
}

// cpuOf is the processor time that a process has used, its own and the kernel's for it.
func cpuOf(p *process) time.Duration {
	const tick = 10 * time.Millisecond
	fields := strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.command.Process.Pid)))))
	return time.Duration(must(strconv.Atoi(fields[13]))+must(strconv.Atoi(fields[14]))) * tick
}

// BenchmarkIdleGateway starts a gateway with both platforms, times it until it listens on both, and weighs it once it has been left alone.
func BenchmarkIdleGateway(b *testing.B) {
	const starts, leftAlone = 7, 2 * time.Second
	i := newInstall(b, hello.script)
	var ready timings
	var private, resident []float64
	for range starts {
		slack, telegram := standin.NewSlack(b), standin.NewTelegram(b)
		i.set(append(slack.Env(), telegram.Env()...)...)
		began := time.Now()
		p := i.command("serve").start()
		slack.WaitConnected()
		telegram.WaitConnected()
		ready = append(ready, time.Since(began))
		time.Sleep(leftAlone)
		private, resident = append(private, memoryOf(p, "RssAnon")), append(resident, memoryOf(p, "VmRSS"))
		p.signal(syscall.SIGTERM).wantExit(0)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ready.milliseconds(), "ms/ready")
	b.ReportMetric(slices.Max(private), "MB/private")
	b.ReportMetric(slices.Max(resident), "MB/resident")
}

// crowdModel holds back its first replies until everybody's task has begun. Then it has each
// keep a plan for a few steps, thinking 2 to 4 s over each, and answers with the person's own words.
type crowdModel struct {
	everybody sync.WaitGroup

	mu      sync.Mutex
	replied map[string]time.Time
	// steps are the gateway's part of each: from a reply to the next request.
	steps timings
}

const crowdSteps = 5

func (c *crowdModel) script(request standin.Request) standin.Reply {
	words := regexp.MustCompile(`I am number \d+`).FindString(string(request.Raw))
	step := strings.Count(string(request.Raw), `"role":"tool"`)
	if step == 0 {
		c.everybody.Done()
		c.everybody.Wait()
	}
	time.Sleep(2*time.Second + rand.N(2*time.Second))
	c.mu.Lock()
	defer c.mu.Unlock()
	if step > 0 {
		c.steps = append(c.steps, request.Received.Sub(c.replied[words]))
	}
	if c.replied[words] = time.Now(); step == crowdSteps {
		return standin.Say("You said: " + words + ", and then: " + request.LastToolText())
	}
	return standin.Call("plan", args{"items": []args{{"text": fmt.Sprint(words, " at step ", step), "status": "done"}}})
}

// BenchmarkConversations has as many people in mid-task at once, none of whom runs code.
func BenchmarkConversations(b *testing.B) {
	for _, people := range []int{100, 1000} {
		b.Run(fmt.Sprint(people), func(b *testing.B) {
			model := &crowdModel{replied: map[string]time.Time{}}
			model.everybody.Add(people)
			s := serverFor(b, standin.NewTelegram(b), model.script).start()
			began, threads := time.Now(), make([]*thread, people)
			for n := range threads {
				threads[n] = s.dm(fmt.Sprint("p", n))
				threads[n].send(fmt.Sprint("I am number ", n))
			}
			eventually(b, "every task to begin", func() bool { return len(s.model.Requests()) >= people })
			begun, usedBefore := time.Since(began), cpuOf(s.process)
			eventually(b, "every last step", func() bool { return len(s.model.Requests()) >= people*(crowdSteps+1) })
			used := cpuOf(s.process) - usedBefore
			for n, person := range threads {
				person.see(fmt.Sprintf("You said: I am number %d, and then: The plan is in todo.md", n))
			}
			answered := time.Since(began)
			for _, person := range threads {
				wantOnce(b, person.shown(), "You said")
			}

			model.mu.Lock()
			defer model.mu.Unlock()
			slices.Sort(model.steps)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(model.steps.milliseconds(), "ms/step")
			b.ReportMetric(float64(model.steps[len(model.steps)*99/100].Milliseconds()), "ms/step-p99")
			b.ReportMetric(1000*used.Seconds()/float64(len(model.steps)), "ms/cpu-per-step")
			b.ReportMetric(memoryOf(s.process, "VmHWM"), "MB/peak-resident")
			b.ReportMetric(begun.Seconds(), "s/all-begun")
			b.ReportMetric(answered.Seconds(), "s/all-answered")
			b.ReportMetric(float64(len(s.containers())), "sandboxes")
		})
	}
}
